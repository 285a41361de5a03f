// Suspending threads. A suspended virtual thread holds up its carrier, or the next one that it
// gets. A carrier's own suspension begins only once it carries nothing, so that a debugger which
// has stopped all threads can still step one virtual thread.
#pragma once

#include "thread/thread.h"

namespace siphon::jvmti {

// Any running thread may ask.
bool IsSuspended(Ref<> java_thread);

// `self` has just taken up or put down a virtual thread. It waits while what it is now is
// suspended.
void HonorSuspension(Thread& self);

}  // namespace siphon::jvmti
