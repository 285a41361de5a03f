// -XX:ThreadPriorityPolicy=1. Without it a priority is only a number in the Thread object, since
// Linux lets few processes raise one again.
#pragma once

#include "heap/object.h"

namespace siphon {

// Gives a java.lang.Thread's OS thread, if it runs, the nice value of its priority.
void ApplyThreadPriority(Ref<> java_thread);

}  // namespace siphon
