// Optimized frames, as the frame walker and the tools see them.
#pragma once

#include <optional>
#include <span>

#include "codegen/frame.h"

namespace siphon {

// For Tiers, which describes them.
bool WalkInlinedMethods(const Frame& frame, FunctionRef<bool(Method*, int bci)> visit);
void VisitOptimizedFrame(const Frame& frame, SlotVisitor visit);
std::optional<Continuation> UnwindOptimizedFrame(Thread& self, const Frame& frame);
bool HandleOptimizedFault(Thread& self, CompiledCode& code, int signal, void* context);

// For the newest frame of a thread that stands still. If it has stopped to poll or to allocate, and
// so still relies on what it read before, it goes on in the interpreter. Its code stays in use.
void DeoptimizeUnlessInCall(const Frame& frame);

// The rest is for a tool, at a safepoint.

struct InspectedSlot {
  bool is_dead = false;  // Nothing reads it again, so the code does not keep it.
  uint64_t bits = 0;
  const Class* replaced = nullptr;  // The class of an object that was never allocated.
};

// The JVMS frames that it stands for, the innermost first. A long or a double is in its second
// slot.
void ReadOptimizedFrame(const Frame& frame,
                        FunctionRef<void(Method&, int bci, std::span<const InspectedSlot>)> visit);

// Retires the frame's code. Each frame of it goes on in the interpreter.
void DeoptimizeForTool(const Frame& frame);

}  // namespace siphon
