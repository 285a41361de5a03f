#include "service/perf_map.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "codegen/code_cache.h"
#include "codegen/stubs.h"
#include "service/process.h"
#include "service/report.h"
#include "thread/threads.h"

namespace siphon {

std::string WritePerfMap() {
  Report map;
  const auto add = [&](uintptr_t start, uintptr_t end, std::string_view name) {
    map.Line("{:x} {:x} {}", start, end - start, name);
  };
  add(bases.code_cache, stubs.intrinsics_start, "stubs");
  add(stubs.intrinsics_start, stubs.intrinsics_end, "intrinsic stubs");
  add(stubs.interpreter_start, stubs.interpreter_end, "interpreter");
  {
    const SafepointScope safepoint(*Thread::current, "WritePerfMap");
    ForEachCode([&](const CompiledCode& code) {
      add(code.start(), code.start() + code.code_size,
          (code.tier == Tier::kBaseline ? "baseline " : "optimized ") + code.method->FullName());
    });
  }
  const std::string path = fmt::format("{}/perf-{}.map", kToolDirectory, getpid());
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0644);
  bool is_written = file >= 0 && WriteFully(file, map.text());
  if (file >= 0 && close(file) != 0) is_written = false;
  return is_written ? "" : fmt::format("Unable to write {}: {}", path, strerror(errno));
}

}  // namespace siphon
