// The threads that work on the concurrent cycle (heap/cycle.h): the markers, which start when the
// heap first needs them, and the program's own when those fall behind.
#pragma once

#include "thread/thread.h"

namespace siphon {

// After each collection: starts or wakes the markers if there is work for them.
void WakeMarkers();

// Before a slow allocation: does as much of the cycle's work as keeps it in time.
void HelpCycleIfBehind(Thread& self);
// Works until no cycle is reclaiming.
void FinishCycle(Thread& self);
// That, and then a whole new one. `cause` is as for CollectFully.
void RunWholeCycle(Thread& self, const char* cause);

// Has dead loaders found: by a cycle that it does not wait for, or by a full collection if that is
// brief.
void CollectForMetadata(Thread& self);

}  // namespace siphon
