// The state of ThreadMXBean that the general attributes reach.
#pragma once

#include "thread/thread.h"

namespace siphon::management {

// The VM always keeps these figures. The switches decide only whether the bean shows them.
struct ThreadSwitches {
  bool contention = false;
  bool cpu_time = true;
  bool allocation = true;
};
inline constinit ThreadSwitches thread_switches;

// An id of 0 stands for all threads.
void ResetContention(int64_t id, bool counts_too);
int CountInternalThreads();

}  // namespace siphon::management
