// A StackOverflowError in the midst of taking or releasing a lock of java.util.concurrent would
// leave it held for ever, so that code may run a little past the stack's limit.
#pragma once

#include "thread/thread.h"

namespace siphon {

// For a new frame that ends at `sp`, past the limit, and is the thread's newest.
bool MayUseReservedStack(Thread& self, uintptr_t sp);

}  // namespace siphon
