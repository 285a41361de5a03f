// Locks made of one futex word. They are plain data, zero when free, so metadata may hold them.
//
// Waiting here does not let a safepoint begin. Hold a Mutex only for work that cannot collect, and
// wait for anything slower inside a BlockedScope.
#pragma once

#include <cstdint>

namespace siphon {

template <typename T>
T LoadAcquire(const T& place) {
  T value;
  __atomic_load(&place, &value, __ATOMIC_ACQUIRE);
  return value;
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

class Mutex {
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

class MutexLock {
 public:
  explicit MutexLock(Mutex& mutex) : mutex_(mutex) { mutex.Lock(); }
  ~MutexLock() { mutex_.Unlock(); }
  MutexLock(const MutexLock&) = delete;
  MutexLock& operator=(const MutexLock&) = delete;

 private:
  Mutex& mutex_;
};

class Condition {
 public:
  // May return early: call it in a loop.
  void Wait(Mutex& mutex, int64_t nanos = kForever);
  void NotifyAll();

 private:
  uint32_t generation_ = 0;
  uint32_t waiters_ = 0;
};

}  // namespace siphon
