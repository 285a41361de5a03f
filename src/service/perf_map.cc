#include "service/perf_map.h"

#include <unistd.h>

#include "codegen/code_cache.h"
#include "codegen/stub_names.h"
#include "service/process.h"
#include "service/report.h"
#include "thread/threads.h"

namespace siphon {

std::string WritePerfMap(const std::string& path) {
  Report map;
  const auto add = [&](uintptr_t start, uintptr_t end, std::string_view name) {
    map.Line("{:x} {:x} {}", start, end - start, name);
  };
  ForEachStubRange(
      [&](const char* name, AddressRange range) { add(range.start, range.end, name); });
  {
    const SafepointScope safepoint(*Thread::current, "WritePerfMap");
    ForEachCode([&](const CompiledCode& code) {
      add(code.start(), code.start() + code.code_size,
          (code.tier == Tier::kBaseline ? "baseline " : "optimized ") + code.method->FullName());
    });
  }
  return WriteReportFile(
      path.empty() ? fmt::format("{}/perf-{}.map", kToolDirectory, getpid()) : path, map.text());
}

}  // namespace siphon
