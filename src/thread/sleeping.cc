#include "thread/sleeping.h"

#include <sched.h>

#include "thread/monitors.h"
#include "thread/threads.h"
#include "thread/vm_events.h"

namespace siphon {
namespace {

// Thread::park_permit.
constexpr uint32_t kNoPermit = 0, kPermit = 1, kParked = 2;

uint32_t SwapPermit(Thread& thread, uint32_t permit) {
  return __atomic_exchange_n(&thread.park_permit, permit, __ATOMIC_SEQ_CST);
}

void GivePermit(Thread& thread) {
  if (SwapPermit(thread, kPermit) == kParked) FutexWake(thread.park_permit);
}

}  // namespace

void SetStatus(Thread& thread, ThreadStatus status) {
  if (thread.java_thread == kNullRef) return;
  if (Ref<> fields = PlatformFieldsOf(Decode(thread.java_thread))) {
    StoreRelease(fields->At<ThreadStatus>(core.offsets.thread_status), status);
  }
}

StatusScope::StatusScope(Thread& self, ThreadStatus status)
    : self_(self), status_(status), start_nanos_(MonotonicNanos()) {
  ++(status == ThreadStatus::kBlockedOnMonitor ? self.blocked_count : self.waited_count);
  SetStatus(self, status);
}

StatusScope::~StatusScope() {
  (status_ == ThreadStatus::kBlockedOnMonitor ? self_.blocked_nanos : self_.waited_nanos) +=
      MonotonicNanos() - start_nanos_;
  SetStatus(self_, ThreadStatus::kRunnable);
}

void SleepUntil(Thread& self, int64_t nanos, FunctionRef<bool()> is_done) {
  MayCollect();
  const int64_t start = nanos == kForever ? 0 : MonotonicNanos();
  for (uint32_t seen = LoadAcquire(self.wakeups); !is_done(); seen = LoadAcquire(self.wakeups)) {
    int64_t left = kForever;
    if (nanos != kForever) {
      left = nanos - (MonotonicNanos() - start);
      if (left <= 0) return;
    }
    const BlockedScope blocked(self);
    FutexWait(self.wakeups, seen, left);
  }
}

void Wake(Thread& thread) {
  FetchAdd(thread.wakeups, 1U);
  FutexWake(thread.wakeups);
}

bool IsInterrupted(const Thread& thread) {
  Ref<> java_thread = Decode(thread.java_thread);
  return java_thread != nullptr &&
         LoadAcquire(java_thread->At<bool>(core.offsets.thread_interrupted));
}

bool TakeInterrupt(Thread& self) {
  if (!IsInterrupted(self)) return false;
  __atomic_store_n(&Decode(self.java_thread)->At<bool>(core.offsets.thread_interrupted), false,
                   __ATOMIC_SEQ_CST);
  return true;
}

ThrowOr<void> Sleep(Thread& self, int64_t nanos) {
  if (nanos == 0) {
    const BlockedScope blocked(self);
    sched_yield();
  } else {
    const StatusScope status(self, ThreadStatus::kSleeping);
    SleepUntil(self, nanos, [&] { return IsInterrupted(self); });
    vm_events.wait_ended.Post(self, {EndedWait::kSleep, status.start_nanos(), nanos});
  }
  if (TakeInterrupt(self)) return self.Throw(CoreClass::kInterruptedException, "sleep interrupted");
  return {};
}

void Park(Thread& self, int64_t nanos) {
  MayCollect();
  if (SwapPermit(self, kNoPermit) == kPermit || IsInterrupted(self) || nanos == 0) return;
  uint32_t expected = kNoPermit;
  if (CompareAndSwap(self.park_permit, expected, kParked)) {
    const StatusScope status(
        self, nanos == kForever ? ThreadStatus::kParked : ThreadStatus::kTimedParked);
    {
      const BlockedScope blocked(self);
      FutexWait(self.park_permit, kParked, nanos);
    }
    vm_events.wait_ended.Post(self, {EndedWait::kPark, status.start_nanos(), nanos});
  }
  SwapPermit(self, kNoPermit);
}

void Unpark(Ref<> java_thread) {
  if (Thread* thread = NativeThreadOf(java_thread)) GivePermit(*thread);
}

void Interrupt(Ref<> java_thread) {
  if (Thread* thread = NativeThreadOf(java_thread)) {
    GivePermit(*thread);
    if (thread != Thread::Current()) Wake(*thread);
  }
}

}  // namespace siphon
