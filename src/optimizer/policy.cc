#include "codegen/method_state.h"
#include "codegen/optimized_frame.h"
#include "optimizer/optimizer.h"
#include "runtime/loading.h"

namespace siphon {

uintptr_t BaselineCodeIsHot(Thread& /*self*/, Method& method, int /*bci*/) {
  StateOf(method).baseline_countdown = INT32_MAX;
  return 0;
}

// No optimized code exists, so there are no such frames and no assumptions.
bool WalkInlinedMethods(const Frame&, FunctionRef<bool(Method*, int)>) { UNREACHABLE(); }
void VisitOptimizedFrame(const Frame&, SlotVisitor) { UNREACHABLE(); }
std::optional<Continuation> UnwindOptimizedFrame(Thread&, const Frame&) { UNREACHABLE(); }
bool HandleOptimizedFault(Thread&, CompiledCode&, int, void*) { return false; }
void HierarchyChanged(Thread&, Class*) {}
void CallSiteChanged(Thread&, Handle<>) {}

}  // namespace siphon
