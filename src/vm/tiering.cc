#include "vm/tiering.h"

#include <unistd.h>

#include <cstdio>

#include "base/flags.h"
#include "codegen/code_cache.h"
#include "codegen/frame.h"
#include "codegen/method_state.h"
#include "codegen/stub_generator.h"
#include "codegen/stubs.h"
#include "codegen/unwind.h"
#include "interpreter/interpreter.h"

namespace siphon {
namespace {

bool UsesBaseline() { return flags.use_compiler && flags.tiered_stop_at_level > 0; }

void WritePerfMap() {
  FILE* file = std::fopen(fmt::format("/tmp/perf-{}.map", getpid()).c_str(), "we");
  if (file == nullptr) return std::perror("Siphon: cannot write the perf map");
  const auto write = [&](uintptr_t start, uintptr_t end, std::string_view name) {
    std::fputs(fmt::format("{:x} {:x} {}\n", start, end - start, name).c_str(), file);
  };
  write(kCodeCacheBase, stubs.intrinsics_start, "stubs");
  write(stubs.intrinsics_start, stubs.intrinsics_end, "intrinsic stubs");
  write(stubs.interpreter_start, stubs.interpreter_end, "interpreter");
  ForEachCode([&](const CompiledCode& code) {
    write(code.start(), code.start() + code.code_size,
          (code.tier == Tier::kBaseline ? "baseline " : "optimized ") + code.method->FullName());
  });
  std::fclose(file);
}

}  // namespace

int32_t InitialInterpreterCountdown() {
  if (!UsesBaseline()) return INT32_MAX;
  return flags.use_interpreter ? static_cast<int32_t>(flags.baseline_threshold) : 0;
}

uintptr_t InterpretedCodeIsHot(Thread& self, Method& method, int bci) {
  method.state->interpreter_countdown = INT32_MAX;
  return 0;
}

std::string InitializeTiers() {
  if (!InitializeCodeCache()) return "Could not reserve the address range of the code cache";
  GenerateStubs();
  GenerateInterpreter();
  return "";
}

void ShutDownTiers() {
  if (flags.perf_map) WritePerfMap();
}

}  // namespace siphon
