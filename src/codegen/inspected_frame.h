// What a tool may ask about optimized frames, at a safepoint. The optimizer defines these.
#pragma once

#include "codegen/frame.h"

namespace siphon {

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
