#include "vm/tiering.h"

#include <algorithm>
#include <cstdio>
#include <set>

#include "base/flags.h"
#include "base/warning.h"
#include "baseline/baseline.h"
#include "codegen/code_cache.h"
#include "codegen/compilation_report.h"
#include "codegen/compile_commands.h"
#include "codegen/frame.h"
#include "codegen/method_state.h"
#include "codegen/profile.h"
#include "codegen/stub_generator.h"
#include "codegen/stubs.h"
#include "codegen/unwind.h"
#include "interpreter/interpreter.h"
#include "metaspace/loader_data.h"
#include "optimizer/optimizer.h"
#include "optimizer/reuse/code_store.h"
#include "service/perf_map.h"
#include "snapshot/boot/boot_recorder.h"
#include "thread/threads.h"
#include "thread/vm_events.h"

namespace siphon {
namespace {

bool UsesOptimizer() { return flags.tiered_stop_at_level >= 4; }

constexpr int32_t kRetryCountdown = 1000;
// So that only one thread compiles a method, and makes its profile.
Mutex<LockRank::kBaselineCompilation> method_locks[64];

// Of RunUnprofiled: the methods that its work has made warm. Null on other threads.
constinit thread_local std::set<Method*>* warmed = nullptr;

// False if its counts are to be forgotten. Else it adds those of earlier runs, which cannot wait
// until baseline code is hot: that counts with no lock, and could undo the addition.
bool BeginProfile(Method& method) {
  // The boot loader's methods are never unloaded.
  if (warmed != nullptr && method.version()->owner == BootLoaderData()) {
    warmed->insert(&method);
    return false;
  }
  code_store->recall_profile(method);
  return true;
}

// False if the code cache is full.
bool TryCompile(Thread& self, Method& method) {
  MethodState& state = *method.state;
  const MutexLock lock(method_locks[Address32(&method) / sizeof(Method) % std::size(method_locks)]);
  if (state.baseline != nullptr || IsHeldInInterpreter(method)) return true;
  const int64_t start = MonotonicNanos();
  if (UsesOptimizer()) BeginProfile(method);
  CodeDraft draft;
  if (!MayBeCompiled(method) || !CompileBaseline(method, UsesOptimizer(), draft)) {
    state.is_not_compilable = true;
    return true;
  }
  BeginBaselineCountdown(state, flags.optimizer_threshold);
  if (InstallCode(self, draft) == nullptr) return false;
  CountCompileTime(MonotonicNanos() - start);
  vm_events.compilation_ended.Post(self, {method, start, draft.machine_code.size()});
  if (ReportsCompilations()) {
    ReportCompilation(fmt::format("baseline  {} ({} bytes to {})", method.FullName(),
                                  method.code->length, draft.machine_code.size()));
  }
  return true;
}

// When the cache is full, all idle code is dropped: what is still hot is back within microseconds.
void Compile(Thread& self, Method& method) {
  if (TryCompile(self, method)) return;
  SweepCodeCache(self, /*drop_idle=*/true);
  if (!TryCompile(self, method)) method.state->is_not_compilable = true;
}

}  // namespace

uintptr_t InterpretedCodeIsHot(Thread& self, Method& method, int bci) {
  MethodState& state = *method.state;
  if (RecordsCallOf(self, method, bci)) {
    state.interpreter_countdown = 0;
    return 0;
  }
  if (!UsesBaseline() || state.is_not_compilable) {
    state.interpreter_countdown = INT32_MAX;
    return 0;
  }
  if (state.baseline == nullptr && ReuseOptimizedCode(self, method)) {
    // This frame finishes where it is, unless it has a long loop.
    state.interpreter_countdown = InitialInterpreterCountdown();
    return 0;
  }
  const auto must_stay = [&] {
    return self.tracers != 0 || (state.marks != nullptr && state.marks->count != 0);
  };
  if (state.baseline == nullptr && !must_stay()) Compile(self, method);
  const CompiledCode* code = must_stay() ? nullptr : LoadAcquire(state.baseline).get();
  // Frames that are still interpreted, or are again after deoptimization, ask at each back edge.
  state.interpreter_countdown = code != nullptr ? 0 : kRetryCountdown;
  if (code == nullptr) return 0;
  return bci == kEntryBci ? code->start() : BaselineEntryAt(*code, bci);
}

// The code of an image counts its calls whatever this run's flags are.
uintptr_t BaselineCountRanOut(Thread& self, Method& method, int bci) {
  if (UsesOptimizer() && MayBeCompiled(method)) {
    if (BeginProfile(method)) return BaselineCodeIsHot(self, method, bci);
    ReuseOptimizedCode(self, method);
  }
  method.state->baseline_countdown = INT32_MAX;
  return 0;
}

ThrowOr<void> RunUnprofiled(FunctionRef<ThrowOr<void>()> work) {
  std::set<Method*> methods;
  warmed = &methods;
  const ThrowOr<void> outcome = work();
  warmed = nullptr;
  for (Method* method : methods) {
    if (const Profile* profile = method->state->profile)
      std::ranges::fill(profile->words.span(), 0);
    BeginBaselineCountdown(*method->state, flags.optimizer_threshold);
  }
  return outcome;
}

std::string InitializeTiers() {
  if (!InitializeCodeCache()) return "Could not reserve the address range of the code cache";
  GenerateStubs();
  GenerateInterpreter();
  return "";
}

void DropCodeThatDefiesFlags(Thread& self) {
  if (!HasCompileRules() && !flags.print_assembly && flags.print_code == nullptr) return;
  // Baseline code keeps no list of the getters that it has inlined.
  const bool limits_inlining =
      HasCompileRules(CompileCommand::kExclude) || HasCompileRules(CompileCommand::kDontInline);
  const SafepointScope safepoint(self, "ApplyCompileCommands");
  ForEachCode([&](CompiledCode& code) {
    if (limits_inlining || !MayBeCompiled(*code.method) || PrintsCodeOf(*code.method)) {
      RetireCode(code);
    }
  });
}

void ShutDownTiers() {
  if (!flags.perf_map) return;
  if (const std::string problem = WritePerfMap(); !problem.empty()) Warn(problem);
}

}  // namespace siphon
