// What lets people look into a running VM: beans, counters, attach, dumps and explanations.
#pragma once

#include "thread/thread.h"

namespace siphon {

// Before the library boots. The VM's uptime counts from here.
void PrepareServices();
// Once the library has booted; `self` is running.
ThrowOr<void> StartServices(Thread& self);
// As the VM exits: removes the counter file and the attach socket. Safe in a signal handler.
void StopServices();

}  // namespace siphon
