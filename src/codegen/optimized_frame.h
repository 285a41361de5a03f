// What the frame walker, the unwinder and the fault handler ask about optimized frames. The
// optimizer, which alone knows their layout, defines these.
#pragma once

#include <optional>

#include "codegen/frame.h"

namespace siphon {

// The innermost method first. Stops, and returns false, when `visit` does.
bool WalkInlinedMethods(const Frame& frame, FunctionRef<bool(Method*, int bci)> visit);

// Each slot that holds a reference, once: its own arguments too, but not a callee's.
void VisitOptimizedFrame(const Frame& frame, SlotVisitor visit);

// An exception is pending, and all frames newer than `frame` are dead, though still walkable from
// the anchor. Gives nothing if the frame is simply to be dropped; the unwinder then releases the
// locks that were taken under its fp. Otherwise it gives where to go on.
std::optional<Continuation> UnwindOptimizedFrame(Thread& self, const Frame& frame);

// A signal arose at an instruction of `code`. True if `context`, a ucontext_t, was redirected.
bool HandleOptimizedFault(Thread& self, CompiledCode& code, int signal, void* context);

}  // namespace siphon
