// Lets collections pass over the frames of threads that have not run since the last one.
//
// A collection puts a thread to rest if its frames hold no young object. Its poll limit then stays
// raised, so it cannot go on without ending its rest. Others change its frames only in a handshake
// or at a safepoint, and those end the rest too, unless the safepoint is for a collection alone.
#pragma once

#include "thread/thread.h"

namespace siphon {

// Just inside a SafepointScope in which nothing but the collector changes frames.
void LetThreadsRestOn();

// The rest need that scope. Each is VisitThreadRoots for all threads, less some resting ones'
// frames. This leaves out only old objects.
void VisitThreadRootsForMinor(SlotVisitor visit);
// This leaves out only what it has visited since, or when, `is_first` was last true.
void VisitThreadRootsForMarking(bool is_first, SlotVisitor visit);

}  // namespace siphon
