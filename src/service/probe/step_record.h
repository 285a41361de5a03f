#pragma once

#include "service/probe/json.h"
#include "thread/thread.h"

namespace siphon::probe {

// Adds the state of `self` before the instruction of its newest frame, which is interpreted. With
// `surroundings`, also its callers, its class's statics and the objects that all those refer to.
void WriteStep(Json& out, Thread& self, bool surroundings);

}  // namespace siphon::probe
