// One compilation from bytecode to installed code.
#include <algorithm>

#include "base/flags.h"
#include "base/vm_output.h"
#include "codegen/compilation_report.h"
#include "codegen/compile_commands.h"
#include "codegen/compiler_accounts.h"
#include "optimizer/backend/low_code.h"
#include "optimizer/builder/builder.h"
#include "optimizer/graph/zone_usage.h"
#include "optimizer/passes/passes.h"
#include "runtime/redefinition/versions.h"
#include "thread/vm_events.h"

namespace siphon::optimizer {
namespace {

#ifdef SIPHON_DEBUG
constexpr bool kAlwaysVerify = true;
#else
constexpr bool kAlwaysVerify = false;
#endif

bool IsPrinted(const Graph& graph) {
  return flags.print_graph != nullptr &&
         graph.method()->FullName().find(flags.print_graph) != std::string::npos;
}

void Print(const Graph& graph, const char* step, const std::string& text) {
  PrintVmOutput(fmt::format("== {} after {}\n{}", graph.method()->FullName(), step, text));
}

void RunPasses(Graph& graph) {
  const bool prints = IsPrinted(graph);
  const auto after = [&](const char* pass) {
    if (prints) Print(graph, pass, PrintGraph(graph));
    if (!kAlwaysVerify && !prints && !flags.stress_deopt) return;
    const std::string error = VerifyGraph(graph);
    if (!error.empty())
      Fatal("bad graph of {} after {}: {}", graph.method()->FullName(), pass, error);
  };
  after("BuildGraph");
#define SIPHON_RUN_PASS(pass, is_wanted) \
  if (is_wanted) {                       \
    pass(graph);                         \
    after(#pass);                        \
  }
  SIPHON_PASSES(SIPHON_RUN_PASS)
#undef SIPHON_RUN_PASS
}

// False if the code is too large.
bool GenerateCode(Graph& graph, std::span<const Assumption> assumptions, CodeDraft& draft) {
  const bool prints = IsPrinted(graph);
  LowCode code = SelectInstructions(graph);
  if (prints) Print(graph, "SelectInstructions", PrintLowCode(code));
  SiteWriter sites(assumptions);
  AllocateRegisters(code, sites);
  if (prints) Print(graph, "AllocateRegisters", PrintLowCode(code));
  ArrangeBlocks(code);
  if (prints) Print(graph, "ArrangeBlocks", PrintLowCode(code));
  return EmitCode(code, sites, draft);
}

}  // namespace

void Compile(Thread& self, Method& method, int entry_bci) {
  const int64_t start = MonotonicNanos();
  const size_t earlier_bytes = ZoneBytesTaken();
  Compilation compilation(self, &method, entry_bci);
  if (PrintsInliningInto(method))
    PrintVmOutput(fmt::format("inlining into {}\n", method.FullName()));
  BuildGraph(compilation);
  CodeDraft draft{&method, Tier::kOptimized, entry_bci};
  if (compilation.failure() == nullptr) {
    const BlockedScope safe(self);
    RunPasses(compilation.graph());
    if (!GenerateCode(compilation.graph(), compilation.assumptions(), draft))
      compilation.Fail("too large");
  }
  const char* failure = compilation.failure();
  if (failure != nullptr && compilation.inlining() == Inlining::kThorough) {
    StateOf(method).inlining = Inlining::kSettled;
  } else if (failure != nullptr) {
    StateOf(method).is_not_optimizable = true;
  } else if (compilation.Install(draft) == nullptr) {
    failure = "out of date, or no room";
    // A redefinition is not the method's fault.
    if (std::ranges::none_of(draft.inlined, [](const Method* used) { return IsObsolete(*used); }))
      StateOf(method).is_not_optimizable = ++StateOf(method).invalidations > INT8_MAX;
  }
  const int64_t nanos = MonotonicNanos() - start;
  CountCompileTime(nanos);
  AccountMemory(method, ZoneBytesTaken() - earlier_bytes);
  if (failure != nullptr) AccountFailed(method, entry_bci, failure);
  vm_events.compilation_ended.Post(
      self, {method, start, draft.machine_code.size(), true, entry_bci >= 0, failure});
  if (!ReportsCompilations()) return;
  const std::string name =
      method.FullName() + (entry_bci >= 0 ? fmt::format(" @{}", entry_bci) : "");
  ReportCompilation(
      failure != nullptr
          ? fmt::format("not optimized {}: {}", name, failure)
          : fmt::format("optimized {} ({} bytes to {} and {} of tables, {} nodes, {} us){}", name,
                        method.code->length, draft.machine_code.size(), draft.data.size(),
                        compilation.graph().node_count(), nanos / 1000,
                        compilation.inlining() == Inlining::kThorough ? ", thoroughly" : ""));
}

}  // namespace siphon::optimizer
