// Optimized frames, as the frame walker and the tools see them.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "codegen/frame.h"

namespace siphon {

struct FrameEdits;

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
  bool is_dead = false;             // Nothing reads it again, so the code does not keep it.
  uint64_t bits = 0;                // Of a replaced object, its index in FrameEdits::objects.
  const Class* replaced = nullptr;  // The class of an object that was never allocated.
};

// The JVMS frames that it stands for, the innermost first. A long or a double is in its second
// slot.
void ReadOptimizedFrame(const Frame& frame,
                        FunctionRef<void(Method&, int bci, std::span<const InspectedSlot>)> visit);

// The objects that one of them has locked, oldest first. `depth` counts from the outermost.
std::vector<InspectedSlot> ReadOptimizedLocks(const Frame& frame, int depth);

// Retires the code. Each frame of it goes on in the interpreter.
void DeoptimizeForTool(CompiledCode& code);

// Fills in the `objects` of the edits, without a collection. False if the heap has no room.
[[nodiscard]] bool AllocateReplacedObjects(Thread& self, const Frame& frame, FrameEdits& edits);

// On any running thread: a way to `next` that first writes `words` to the stack, from its sp up.
Continuation ResumeWithWords(Continuation next, std::span<const uint64_t> words);

}  // namespace siphon
