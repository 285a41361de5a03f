// Lets collections pass over the frames of threads that have not run since the last one.
//
// A collection puts a thread to rest if its frames hold no young object, and notes the objects and
// the code that they do hold. Its poll limit then stays raised, so it cannot go on without ending
// its rest. Others change its frames only in a handshake or at a safepoint, and those end the rest
// too, unless the safepoint says otherwise.
#pragma once

#include "thread/thread_support.h"

namespace siphon {

// Just inside a SafepointScope in which frames change only through the functions below.
void LetThreadsRestOn();
// At a safepoint, whose end sets the poll limits.
void EndAllRests();

// The rest need that scope. Each is VisitThreadRoots for all threads, without a walk over the
// frames of resting ones. This leaves out only old objects.
void VisitThreadRootsForMinor(SlotVisitor visit);
// This leaves out only what it has visited since, or when, `is_first` was last true.
void VisitThreadRootsForMarking(bool is_first, SlotVisitor visit);
// This presents copies, and the slots themselves if `visit` changes one of a thread's.
void VisitThreadRootsForEvacuation(SlotVisitor visit);

// Some may come more than once.
void ForEachCodeOnStacks(FunctionRef<void(CompiledCode&)> visit);

}  // namespace siphon
