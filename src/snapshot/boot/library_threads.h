// The threads that the library has started as it booted: the reference handler, the finalizer and
// the common cleaner. An image has no stacks, so each runs again from its start, or is made anew.
#pragma once

#include <string>

#include "thread/thread.h"

namespace siphon {

// In the builder, as the last Java code that it runs.
ThrowOr<void> DetachThreads(Thread& self);
// At a safepoint. Whether all but `self` wait for work.
bool AreOthersIdle(const Thread& self);
// At that safepoint. Returns why they cannot be saved as they are, or nothing.
std::string SuspendThreads(Thread& self);

// In a run, in this order.
void ResumeMainThread(Thread& self);
// Runs System.initPhase1, so that the threads which it makes get the ids that they had.
ThrowOr<void> RepeatPhase1(Thread& self);
ThrowOr<void> ResumeOtherThreads(Thread& self);

}  // namespace siphon
