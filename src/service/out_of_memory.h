#pragma once

#include "thread/thread.h"

namespace siphon {

// What the four -XX:...OnOutOfMemoryError flags ask for, the first time that it is called.
void RunOutOfMemoryActions(Thread& self, const char* message);

}  // namespace siphon
