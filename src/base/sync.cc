#include "base/sync.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>

#include "base/check.h"
#include "base/processor.h"

namespace siphon {

constexpr int64_t kNanosPerSecond = 1'000'000'000;

int64_t MonotonicNanos() {
  timespec now{};
  CHECK(clock_gettime(CLOCK_MONOTONIC, &now) == 0);
  return now.tv_sec * kNanosPerSecond + now.tv_nsec;
}

void FutexWait(uint32_t& word, uint32_t value, int64_t nanos) {
  const timespec limit{nanos / kNanosPerSecond, nanos % kNanosPerSecond};
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, nanos < 0 ? nullptr : &limit);
}

void FutexWake(uint32_t& word, int count) { syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, count); }

void LockWord::LockContended() {
  for (int spins = 0; spins < 100; ++spins) {
    if (LoadAcquire(state_) == kFree && TryLock()) return;
    SpinPause();
  }
  while (__atomic_exchange_n(&state_, kContended, __ATOMIC_ACQUIRE) != kFree) {
    FutexWait(state_, kContended);
  }
}

void Condition::WaitWithout(LockWord& lock, int64_t nanos) {
  FetchAdd(waiters_, 1U);
  const uint32_t seen = LoadAcquire(generation_);
  lock.Unlock();
  FutexWait(generation_, seen, nanos);
  FetchAdd(waiters_, -1U);
  lock.Lock();
}

void Condition::NotifyAll() {
  FetchAdd(generation_, 1U);
  if (LoadAcquire(waiters_) != 0) FutexWake(generation_);
}

}  // namespace siphon
