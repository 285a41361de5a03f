// The Compiler.* commands.
#include "base/flags.h"
#include "codegen/code_cache.h"
#include "codegen/execution.h"
#include "codegen/method_state.h"
#include "runtime/loading/loading.h"
#include "service/commands/command.h"
#include "service/perf_map.h"
#include "thread/threads.h"

namespace siphon {
namespace {

ThrowOr<void> CodeCache(Thread&, const CommandArguments&, Report& report) {
  const CodeCacheUsage usage = GetCodeCacheUsage();
  report.Line("CodeCache: size={}Kb used={}Kb max_used={}Kb free={}Kb", usage.limit / kKiB,
              usage.used / kKiB, usage.peak_used / kKiB, (usage.limit - usage.used) / kKiB);
  report.Line(" bounds [{:#018x}, {:#018x}, {:#018x}]", bases.code_cache,
              bases.code_cache + usage.committed, bases.code_cache + usage.limit);
  report.Line(" nmethods={} baseline={} optimized={} deoptimizations={}",
              usage.baseline_methods + usage.optimized_methods, usage.baseline_methods,
              usage.optimized_methods, usage.deoptimizations);
  report.Line(" compilation: {}", flags.use_compiler ? "enabled" : "disabled (interpreter mode)");
  return {};
}

ThrowOr<void> CodeList(Thread& self, const CommandArguments&, Report& report) {
  const SafepointScope safepoint(self, "PrintCodeList");
  ForEachCode([&](CompiledCode& code) {
    if (code.is_retired) return;
    report.Line("{:9} {} [{:#018x} - {:#018x}]",
                code.tier == Tier::kOptimized ? "optimized" : "baseline", code.method->FullName(),
                code.start(), code.start() + code.code_size);
  });
  return {};
}

// Baseline code is made at once by the thread that needs it, so only the optimizer has a queue.
ThrowOr<void> Queue(Thread& self, const CommandArguments&, Report& report) {
  const SafepointScope safepoint(self, "PrintCompileQueue");
  Report queued;
  ForEachClass([&](const Class& klass) {
    for (const Method& method : klass.methods) {
      if (method.state == nullptr || !method.state->is_queued) continue;
      queued.Line("{} ({} bytes)", method.FullName(), method.code->length);
    }
  });
  report.Line("Optimizer's compile queue, with the current compiles:");
  report.Add(queued.text().empty() ? "Empty\n" : queued.text());
  return {};
}

ThrowOr<void> PerfMap(Thread&, const CommandArguments&, Report& report) {
  if (const std::string problem = WritePerfMap(); !problem.empty()) report.Line("{}", problem);
  return {};
}

constexpr Command kCommands[] = {
    {"Compiler.codecache", "Print the use of the code cache.", "Low", CodeCache},
    {"Compiler.codelist", "Print every compiled method.", "Medium", CodeList},
    {"Compiler.queue", "Print the methods that wait for the optimizer.", "Low", Queue},
    {"Compiler.perfmap", "Write /tmp/perf-<pid>.map for perf.", "Low", PerfMap},
};

}  // namespace

std::span<const Command> CompilerCommands() { return kCommands; }

}  // namespace siphon
