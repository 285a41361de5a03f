// A walk over the heap's objects that, for a brief request, lets the program run in between.
#pragma once

#include "service/probe/pause.h"

namespace siphon::probe {

// Visits the objects that exist at the start, dead ones included. `begin` is called first, and
// again if a collection has spoilt what was seen so far. Both run in a pause, and may not collect.
// False if the request has failed.
//
// While the program runs, an object that is promoted may be visited a second time, and so may one
// that a cycle evacuates, or not at all. Classes stay loaded until the caller next blocks.
bool WalkHeap(const Request& request, FunctionRef<void()> begin,
              FunctionRef<void(Ref<>, Pause&)> visit);

}  // namespace siphon::probe
