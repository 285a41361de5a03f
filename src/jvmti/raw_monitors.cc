// Raw monitors. Any thread may use them, attached or not, and they never enter the VM while they
// are held: a debugger takes its own to suspend a thread, and to collect is no reason to keep one.
#include <pthread.h>

#include <utility>

#include "jdk/library_objects.h"
#include "jvmti/functions.h"
#include "thread/sleeping.h"

namespace siphon::jvmti {
namespace {

// Null unless the caller may enter the VM.
Thread* ThreadInNativeCode() {
  Thread* self = Thread::Current();
  return self != nullptr && self->mode == ThreadMode::kNative ? self : nullptr;
}

class RawMonitor {
 public:
  static RawMonitor* Of(jrawMonitorID id) {
    auto* monitor = reinterpret_cast<RawMonitor*>(id);
    return monitor != nullptr && monitor->magic_ == kMagic ? monitor : nullptr;
  }

  jvmtiError Destroy() {
    if (!is_own() && !lock_.TryLock()) return JVMTI_ERROR_NOT_MONITOR_OWNER;
    if (waiters_ != nullptr) {
      if (!is_own()) lock_.Unlock();
      return JVMTI_ERROR_NOT_MONITOR_OWNER;
    }
    StoreRelease(magic_, 0U);
    delete this;
    return kOk;
  }

  jvmtiError Enter() {
    if (!is_own()) Acquire();
    ++depth_;
    return kOk;
  }

  jvmtiError Exit() {
    if (!is_own()) return JVMTI_ERROR_NOT_MONITOR_OWNER;
    if (--depth_ == 0) Release();
    return kOk;
  }

  jvmtiError Wait(jlong millis) {
    if (!is_own()) return JVMTI_ERROR_NOT_MONITOR_OWNER;
    Thread* self = ThreadInNativeCode();
    uint32_t own_wakeups = 0;
    Waiter waiter{self != nullptr ? self->wakeups : own_wakeups};
    *LinkTo(nullptr) = &waiter;
    const int depth = std::exchange(depth_, 0);
    Release();
    const bool was_interrupted = Sleep(self, waiter, millis > 0 ? MillisToNanos(millis) : kForever);
    Acquire();
    depth_ = depth;
    *LinkTo(&waiter) = waiter.next;
    return was_interrupted ? JVMTI_ERROR_INTERRUPT : kOk;
  }

  jvmtiError Notify(bool all) {
    if (!is_own()) return JVMTI_ERROR_NOT_MONITOR_OWNER;
    for (Waiter* waiter = waiters_; waiter != nullptr; waiter = waiter->next) {
      if (!waiter->End()) continue;
      FetchAdd(waiter->wakeups, 1U);
      FutexWake(waiter->wakeups);
      if (!all) break;
    }
    return kOk;
  }

 private:
  static constexpr uint32_t kMagic = 0x5241574d;

  // It stays on the list until its thread has the monitor again.
  struct Waiter {
    uint32_t& wakeups;  // A Thread's own, so that an interrupt wakes it too.
    Waiter* next = nullptr;
    bool is_over = false;

    // False if its wait had ended already.
    bool End() { return !__atomic_exchange_n(&is_over, true, __ATOMIC_SEQ_CST); }
  };

  // True if it was interrupted.
  static bool Sleep(Thread* self, Waiter& waiter, int64_t nanos) {
    const int64_t start = MonotonicNanos();
    for (;;) {
      const uint32_t seen = LoadAcquire(waiter.wakeups);
      if (self != nullptr && CurrentPhase() == kLive) {
        const RunningScope running(*self);
        if (IsInterrupted(*self) && waiter.End()) return TakeInterrupt(*self);
      }
      const int64_t left = nanos == kForever ? kForever : nanos - (MonotonicNanos() - start);
      if (nanos != kForever && left <= 0) waiter.End();
      if (LoadAcquire(waiter.is_over)) return false;
      FutexWait(waiter.wakeups, seen, left);
    }
  }

  bool is_own() const { return LoadAcquire(owner_) == pthread_self(); }

  Waiter** LinkTo(const Waiter* waiter) {
    Waiter** link = &waiters_;
    while (*link != waiter) link = &(*link)->next;
    return link;
  }

  // A suspended thread waits for its resumption without the monitor.
  void Acquire() {
    Thread* self = ThreadInNativeCode();
    for (lock_.Lock(); self != nullptr && LoadAcquire(self->suspend_count) != 0; lock_.Lock()) {
      lock_.Unlock();
      const RunningScope resumed(*self);
    }
    StoreRelease(owner_, pthread_self());
  }

  void Release() {
    StoreRelease(owner_, pthread_t{});
    lock_.Unlock();
  }

  uint32_t magic_ = kMagic;
  LockWord lock_;
  pthread_t owner_{};
  // These two are the owner's.
  int depth_ = 0;
  Waiter* waiters_ = nullptr;
};

jvmtiError CreateRawMonitor(Environment& /*env*/, const char& /*name*/, jrawMonitorID& result) {
  result = reinterpret_cast<jrawMonitorID>(new RawMonitor());
  return kOk;
}

template <auto kOperation, auto... kFixed>
jvmtiError Apply(Environment& /*env*/, jrawMonitorID id) {
  RawMonitor* monitor = RawMonitor::Of(id);
  return monitor != nullptr ? (monitor->*kOperation)(kFixed...) : JVMTI_ERROR_INVALID_MONITOR;
}

jvmtiError RawMonitorWait(Environment& /*env*/, jrawMonitorID id, jlong millis) {
  RawMonitor* monitor = RawMonitor::Of(id);
  return monitor != nullptr ? monitor->Wait(millis) : JVMTI_ERROR_INVALID_MONITOR;
}

}  // namespace

void AddRawMonitorFunctions(Table& table) {
  table.CreateRawMonitor = Function<CreateRawMonitor, kOnLoad | kLive>;
  table.DestroyRawMonitor = Function<Apply<&RawMonitor::Destroy>, kOnLoad | kLive>;
  table.RawMonitorEnter = Function<Apply<&RawMonitor::Enter>, kAnyPhase>;
  table.RawMonitorExit = Function<Apply<&RawMonitor::Exit>, kAnyPhase>;
  table.RawMonitorWait = Function<RawMonitorWait, kAnyPhase>;
  table.RawMonitorNotify = Function<Apply<&RawMonitor::Notify, false>, kAnyPhase>;
  table.RawMonitorNotifyAll = Function<Apply<&RawMonitor::Notify, true>, kAnyPhase>;
}

}  // namespace siphon::jvmti
