// Signals that Java code or the tools handle. They are delivered on the thread "Signal Dispatcher".
#pragma once

#include "thread/thread.h"

namespace siphon {

// From now on SIGQUIT is the event `quit_signal`. Call it once the library has booted.
void CatchQuitSignal();

// Has the dispatcher call `task` after `delay_nanos`, and again whenever the nanoseconds that it
// returns have passed, which spares the VM a thread. The task has no Thread. There is only one.
void RunPeriodically(int64_t (*task)(), int64_t delay_nanos);

// Once no Java code can run: each signal gets the action that it had before we took it.
void ReturnSignalsToHost();

}  // namespace siphon
