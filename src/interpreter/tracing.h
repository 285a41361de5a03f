// Watching the interpreter instruction by instruction. Until that is asked for it costs nothing:
// it works by overwriting the dispatch tables.
#pragma once

#include "thread/thread.h"

namespace siphon {

// At a safepoint. Starts or stops the posting of the event `instruction`, by whether it has
// listeners.
void UpdateInstructionEvents();

// Makes the chosen baseline frames of a stopped thread go on in the interpreter, if they are in a
// call of a Java method or at the poll of a loop.
void ReturnToInterpreter(Thread& thread, FunctionRef<bool(const Method&)> is_chosen);

}  // namespace siphon
