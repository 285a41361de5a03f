// Locks made of one futex word. They are plain data, zero when free, so metadata may hold them.
//
// Waiting here does not let a safepoint begin. Hold a Mutex only for work that cannot collect, and
// wait for anything slower inside a BlockedScope. Each has a place in the order of lock_ranks.h,
// and what it guards is marked as lock_annotations.h describes.
#pragma once

#include <cstdint>

#include "base/lock_annotations.h"
#include "base/lock_ranks.h"

namespace siphon {

template <typename T>
T LoadAcquire(const T& place) {
  T value;
  __atomic_load(&place, &value, __ATOMIC_ACQUIRE);
  return value;
}
// For data that is GUARDED_BY a lock, where a value that may be out of date will do.
template <typename T>
T LoadWithoutLock(const T* place) {
  return LoadAcquire(*place);
}
template <typename T>
void StoreRelease(T& place, T value) {
  __atomic_store(&place, &value, __ATOMIC_RELEASE);
}
// On failure `expected` receives the value found.
template <typename T>
bool CompareAndSwap(T& place, T& expected, T value) {
  return __atomic_compare_exchange(&place, &expected, &value, false, __ATOMIC_SEQ_CST,
                                   __ATOMIC_SEQ_CST);
}
template <typename T>
T FetchAdd(T& place, T amount) {
  return __atomic_fetch_add(&place, amount, __ATOMIC_SEQ_CST);
}

inline constexpr int64_t kForever = -1;
int64_t MonotonicNanos();

// Sleeps while `word` holds `value`, for at most `nanos`. May return early.
void FutexWait(uint32_t& word, uint32_t value, int64_t nanos = kForever);
void FutexWake(uint32_t& word, int count = INT32_MAX);

// The part of a Mutex that is the same for all ranks.
class LockWord {
 public:
  bool TryLock() {
    uint32_t expected = kFree;
    return CompareAndSwap(state_, expected, kHeld);
  }
  void Lock() {
    if (!TryLock()) LockContended();
  }
  void Unlock() {
    if (__atomic_exchange_n(&state_, kFree, __ATOMIC_RELEASE) == kContended) FutexWake(state_, 1);
  }

 private:
  static constexpr uint32_t kFree = 0, kHeld = 1, kContended = 2;
  void LockContended();
  uint32_t state_ = kFree;
};

template <LockRank kRank>
class CAPABILITY("mutex") Mutex {
 public:
  // It does not wait, so the order does not bind it.
  bool TryLock() TRY_ACQUIRE(true) {
    if (!word_.TryLock()) return false;
    lock_order::NoteLocked(kRank);
    return true;
  }
  void Lock() ACQUIRE() {
    lock_order::CheckMayWaitFor(kRank);
    word_.Lock();
    lock_order::NoteLocked(kRank);
  }
  void Unlock() RELEASE() {
    lock_order::NoteUnlocked(kRank);
    word_.Unlock();
  }

  // These two let code touch the guarded data where the analysis cannot see that it may. The second
  // is for when no other thread can take the lock: at start-up, or at a safepoint if only running
  // threads take it.
  void AssertHeld() const ASSERT_CAPABILITY() { lock_order::CheckHeld(kRank); }
  void AssumeNoRivals() const ASSERT_CAPABILITY() {}

 private:
  friend class Condition;
  LockWord word_;
};

template <LockRank kRank>
class SCOPED_CAPABILITY MutexLock {
 public:
  explicit MutexLock(Mutex<kRank>& mutex) ACQUIRE(mutex) : mutex_(mutex) { mutex.Lock(); }
  ~MutexLock() RELEASE() { mutex_.Unlock(); }
  MutexLock(const MutexLock&) = delete;
  MutexLock& operator=(const MutexLock&) = delete;

 private:
  Mutex<kRank>& mutex_;
};

class Condition {
 public:
  // May return early: call it in a loop.
  template <LockRank kRank>
  void Wait(Mutex<kRank>& mutex, int64_t nanos = kForever) REQUIRES(mutex) {
    lock_order::NoteUnlocked(kRank);
    lock_order::CheckMayWaitFor(kRank);
    WaitWithout(mutex.word_, nanos);
    lock_order::NoteLocked(kRank);
  }
  void NotifyAll();

 private:
  void WaitWithout(LockWord& lock, int64_t nanos);

  uint32_t generation_ = 0;
  uint32_t waiters_ = 0;
};

}  // namespace siphon
