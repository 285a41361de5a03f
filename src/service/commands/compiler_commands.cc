// The Compiler.* commands.
#include "base/flags.h"
#include "base/text.h"
#include "codegen/code_cache.h"
#include "codegen/compiler_accounts.h"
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

ThrowOr<void> PerfMap(Thread&, const CommandArguments& arguments, Report& report) {
  const std::string problem = WritePerfMap(arguments.Text("filename"));
  if (!problem.empty()) report.Line("{}", problem);
  return {};
}

ThrowOr<void> Memory(Thread& self, const CommandArguments& arguments, Report& report) {
  const std::optional<uint64_t> least =
      arguments.Has("minsize") ? ParseSize(arguments.Text("minsize")) : 0;
  if (!least) {
    return self.Throw(CoreClass::kIllegalArgumentException, "Invalid minsize option: \"{}\".",
                      arguments.Text("minsize"));
  }
  report.Line("Compilation memory statistics\n\nThe optimizer's {} largest compilations:",
              kLargestKept);
  report.Line("{:>10} {:>10} method", "bytes", "bytecodes");
  for (const CompileMemory& compile : LargestCompilations()) {
    if (compile.bytes < *least) break;
    report.Line("{:10} {:10} {}", compile.bytes, compile.bytecodes, compile.method);
  }
  return {};
}

constexpr Parameter kPerfMapParameters[] = {
    {"filename", "Another file to write", Parameter::kFile, Parameter::kOptional},
};
constexpr Parameter kMemoryParameters[] = {
    {"minsize", "Leave out compilations that took less memory", Parameter::kText},
    {"verbose", "Accepted; the report is the same"},
    {"legend", "Accepted; the report is the same"},
};

constexpr Command kCommands[] = {
    {"Compiler.codecache", "Print the use of the code cache.", "Low", CodeCache},
    {"Compiler.codelist", "Print every compiled method.", "Medium", CodeList},
    {"Compiler.queue", "Print the methods that wait for the optimizer.", "Low", Queue},
    {"Compiler.perfmap", "Write /tmp/perf-<pid>.map for perf.", "Low", PerfMap, kPerfMapParameters,
     Access::kControl},
    {"Compiler.memory", "Print the compilations that took most memory.", "Low", Memory,
     kMemoryParameters},
};

}  // namespace

std::span<const Command> CompilerCommands() { return kCommands; }

}  // namespace siphon
