#pragma once

#include "codegen/frame.h"
#include "service/probe/json.h"
#include "thread/thread.h"

namespace siphon::probe {

// Adds the state of `self` before the instruction of its newest frame, which is interpreted. With
// `surroundings`, also its callers, its class's statics and the objects that all those refer to.
void WriteStep(Json& out, Thread& self, bool surroundings);
// The bytes between the frame and the base of its stack, so a callee's is larger. It stays the same
// when a virtual thread moves to another carrier.
size_t DepthOf(const Thread& thread, const Frame& frame);

}  // namespace siphon::probe
