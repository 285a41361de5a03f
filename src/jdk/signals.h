// Signals that Java code or the tools handle. They are delivered on the thread "Signal Dispatcher".
#pragma once

#include "thread/thread.h"

namespace siphon {

// Catches SIGQUIT from now on, and runs `handler` for each, in running mode and inside a
// HandleScope. Call it once the library has booted.
void HandleQuitSignal(void (*handler)(Thread&));

}  // namespace siphon
