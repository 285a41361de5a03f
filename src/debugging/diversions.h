// Ending an activation before its time, or making a call again.
//
// A listener of the event `instruction` calls these for its own thread's newest frame, as the last
// thing that it does, and gives the result as the event's diversion.
#pragma once

#include "debugging/activations.h"

namespace siphon {

// Releases the frame's locks. The caller may be in any tier.
Continuation ReturnAtOnce(Thread& self, Value result);

// Whether the caller can run its instruction again. It needs the callee's arguments, and after them
// `last_operand` if this sets that.
bool CanRepeatCall(const JavaStack& stack, const Activation& caller, const Activation& callee,
                   Ref<>& last_operand);
// For a frame that has just come back from the invoke instruction at `bci`. There is a value for
// each slot of those.
Continuation RepeatCall(Thread& self, int bci, std::span<const Value> arguments);

}  // namespace siphon
