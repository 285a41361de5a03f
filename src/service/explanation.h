// When an OutOfMemoryError or a StackOverflowError ends a thread, standard error also says which
// area ran out, its limit, the flag that sets it, and what filled it.
#pragma once

#include "runtime/exceptions/exceptions.h"

namespace siphon {

// Before the error is thrown: once the stack has unwound, the evidence may be garbage.
void NoteWhatFilled(Thread& self, Exhausted area);
// Other throwables need no explanation.
void ExplainUncaught(Thread& self, Handle<> throwable);

}  // namespace siphon
