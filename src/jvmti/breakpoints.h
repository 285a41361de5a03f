// Breakpoints, each of which is a mark on its instruction (debugging/control.h).
#pragma once

#include "jvmti/environment.h"
#include "thread/thread.h"

namespace siphon::jvmti {

// To each environment that has one there.
void PostBreakpoint(Thread& self, Method& method, int bci);

// At a safepoint.
void DropBreakpoints(const Environment& env);

}  // namespace siphon::jvmti
