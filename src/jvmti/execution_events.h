// The events that come from running bytecode: steps, entries and exits, and exceptions.
#pragma once

#include "thread/handles.h"

namespace siphon::jvmti {

// For a thread that has just started, or has just taken up or put down a virtual thread: sets what
// is watched of it. `mounting` is the virtual thread whose frames it is about to resume, or null.
void WatchCurrentThread(Thread& self, Handle<> mounting);

}  // namespace siphon::jvmti
