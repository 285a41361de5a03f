// Watching the interpreter instruction by instruction. Until that is asked for it costs nothing:
// it works by overwriting the dispatch tables.
#pragma once

#include "thread/thread.h"

namespace siphon {

// At a safepoint. From now on each thread calls `observer` before each instruction that it
// interprets, with its anchor at that frame and the whole operand stack in memory. The observer may
// block and collect. Null ends it, though a thread may still be inside the last observer.
void ObserveInstructions(void (*observer)(Thread&));

// Makes the chosen baseline frames of a stopped thread go on in the interpreter, if they are in a
// call of a Java method or at the poll of a loop.
void ReturnToInterpreter(Thread& thread, FunctionRef<bool(const Method&)> is_chosen);

}  // namespace siphon
