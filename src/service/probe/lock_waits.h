// Samples of the time that threads, platform or virtual, wait for monitors and locks.
#pragma once

#include <string>
#include <vector>

#include "thread/stack_walk.h"

namespace siphon::probe {

struct LockWait {
  std::vector<JavaFrame> frames;  // The newest first.
  std::string lock_class;
  int64_t nanos = 0;  // With the waits that it stands for.
};

// It runs on the thread that has waited, and must not collect.
using LockWaitTaker = void (*)(const LockWait&);
void SampleLockWaits(LockWaitTaker take);
void StopSamplingLockWaits();

}  // namespace siphon::probe
