#include "debugging/control.h"

#include <algorithm>

#include "codegen/abandoned_code.h"
#include "codegen/method_state.h"
#include "codegen/tool_needs.h"
#include "interpreter/tracing.h"
#include "optimizer/frames.h"

namespace siphon {
namespace {

constinit uint8_t prepared_tools = 0;

void SetBit(uint8_t& tools, Tracer tool, bool is_set) {
  const auto bit = static_cast<uint8_t>(tool);
  tools = is_set ? tools | bit : tools & ~bit;
}

}  // namespace

void AddMark(Method& method, int bci, MarkedFor reach) {
  MethodState& state = StateOf(method);
  MarkInstruction(state, bci);
  // A routine may have stood in for the method.
  if (reach == MarkedFor::kEveryCall && state.marks->holds++ == 0) UpdateEntry(method);
}

void RemoveMark(Method& method, int bci, MarkedFor reach) {
  MethodState& state = *method.state;
  UnmarkInstruction(state, bci);
  if (reach == MarkedFor::kEveryCall && --state.marks->holds == 0) UpdateEntry(method);
}

void HoldNativeMethod(Method& method) {
  MethodState& state = StateOf(method);
  if (state.marks != nullptr) return;
  state.marks = method.version()->owner->arena.New<Marks>();
  state.marks->holds = 1;
  UpdateEntry(method);
}

void AbandonCodeOfHeldMethods() { AbandonCodeOf(&IsHeldInInterpreter); }

void AbandonCode(CompiledCode& code) {
  code.tier == Tier::kOptimized ? DeoptimizeForTool(code) : AbandonBaselineCode(code);
  code.is_abandoned = true;
}

void AbandonCodeOf(FunctionRef<bool(const Method&)> is_chosen) {
  ForEachCode([&](CompiledCode& code) {
    const auto matters = [&](const Method* method) { return is_chosen(*method); };
    if (matters(code.method) || std::ranges::any_of(code.inlined, matters)) AbandonCode(code);
  });
}

void AbandonFrames(const JavaStack& stack) {
  stack.ForEachActivation([](const Activation& activation) {
    if (activation.frame.code != nullptr) AbandonCode(*activation.frame.code);
    return true;
  });
}

bool HasCompiledFrames(const JavaStack& stack) {
  bool found = false;
  stack.ForEachActivation([&](const Activation& activation) {
    found = activation.frame.code != nullptr && !activation.frame.code->is_abandoned;
    return !found;
  });
  return found;
}

void PrepareTracing(Tracer tool, bool is_prepared) {
  SetBit(prepared_tools, tool, is_prepared);
  SwitchTracing(prepared_tools != 0);
}

void SetTraced(Thread& thread, Tracer tool, bool is_traced) {
  SetBit(thread.tracers, tool, is_traced);
}

void ShowAllThrows(bool shows) {
  if (shows == tool_needs.sees_throws) return;
  tool_needs.sees_throws = shows;
  if (!shows) return;
  ForEachCode([](CompiledCode& code) {
    if (code.hides_throws) AbandonCode(code);
  });
}

}  // namespace siphon
