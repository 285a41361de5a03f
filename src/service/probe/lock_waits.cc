#include "service/probe/lock_waits.h"

#include <unordered_map>
#include <utility>

#include "service/probe/call_tree.h"
#include "service/probe/values.h"
#include "thread/continuation.h"
#include "thread/vm_events.h"

namespace siphon::probe {
namespace {

// A platform thread walks its stack at most this often.
constexpr int64_t kNanosPerSample = 1'000'000;
constexpr size_t kMostUnmounted = 1024;

// A virtual thread's wait, whose frames are noted as it begins. They keep their methods loaded.
struct UnmountedWait {
  LockWait wait;
  int64_t start_nanos;
  int64_t count;  // Of the waits on its carrier since the last sample.
};

// As the connection's, it is taken under any other lock, and none under it.
constinit Mutex<LockRank::kProbeConnection> lock;
constinit std::unordered_map<int64_t, UnmountedWait>* unmounted GUARDED_BY(lock) = nullptr;
constinit size_t unmounted_count = 0;
constinit LockWaitTaker take_sample = nullptr;

// Null unless the thread parks for a lock. Threads also park for conditions, latches and work.
Ref<> LockParkedFor(const Thread& self) {
  if (self.current_thread == kNullRef) return nullptr;
  Ref<> blocker = Decode(self.current_thread)->GetReference(core.offsets.thread_park_blocker);
  const std::string_view name = blocker != nullptr ? blocker->klass->name->view() : "";
  const bool is_lock = name.starts_with("java/util/concurrent/locks/Reentrant") ||
                       name == "java/util/concurrent/locks/StampedLock";
  return is_lock ? blocker : nullptr;
}

int64_t CurrentThreadId(const Thread& self) {
  return Decode(self.current_thread)->At<int64_t>(core.offsets.thread_id);
}

void OnWaitEnded(Thread& self, const EndedWait& wait) {
  static constinit thread_local int64_t unbooked_nanos = 0;
  Ref<> awaited = wait.kind == EndedWait::kEnter  ? wait.monitor.get()
                  : wait.kind == EndedWait::kPark ? LockParkedFor(self)
                                                  : nullptr;
  if (awaited == nullptr) return;
  unbooked_nanos += MonotonicNanos() - wait.start_nanos;
  if (unbooked_nanos < kNanosPerSample) return;
  LoadAcquire(take_sample)(
      {ProfiledFramesOf(self), NameOf(awaited->klass), std::exchange(unbooked_nanos, 0)});
}

void OnLeavingCarrier(Thread& self, Ref<> monitor) {
  static constinit thread_local int64_t unbooked_count = 0, next_sample_nanos = 0;
  Ref<> awaited = monitor != nullptr ? monitor : LockParkedFor(self);
  if (awaited == nullptr) return;
  ++unbooked_count;
  const int64_t now = MonotonicNanos();
  if (now < next_sample_nanos || LoadAcquire(unmounted_count) >= kMostUnmounted) return;
  next_sample_nanos = now + kNanosPerSample;
  UnmountedWait sample{
      {ProfiledFramesOf(self), NameOf(awaited->klass)}, now, std::exchange(unbooked_count, 0)};
  const MutexLock hold(lock);
  if (unmounted == nullptr) return;
  (*unmounted)[CurrentThreadId(self)] = std::move(sample);
  StoreRelease(unmounted_count, unmounted->size());
}

void OnBackOnCarrier(Thread& self) {
  if (LoadAcquire(unmounted_count) == 0) return;
  lock.Lock();
  auto found = unmounted != nullptr ? unmounted->extract(CurrentThreadId(self))
                                    : std::unordered_map<int64_t, UnmountedWait>::node_type();
  if (found) StoreRelease(unmounted_count, unmounted->size());
  lock.Unlock();
  if (!found) return;
  auto& [wait, start_nanos, count] = found.mapped();
  wait.nanos = (MonotonicNanos() - start_nanos) * count;
  LoadAcquire(take_sample)(wait);
}

}  // namespace

void SampleLockWaits(LockWaitTaker take) {
  StoreRelease(take_sample, take);
  {
    const MutexLock hold(lock);
    unmounted = new std::unordered_map<int64_t, UnmountedWait>;
  }
  vm_events.wait_ended.Subscribe(OnWaitEnded);
  vm_events.back_on_carrier.Subscribe(OnBackOnCarrier);
  vm_events.leaving_carrier.Subscribe(OnLeavingCarrier);
}

void StopSamplingLockWaits() {
  vm_events.leaving_carrier.Unsubscribe(OnLeavingCarrier);
  vm_events.back_on_carrier.Unsubscribe(OnBackOnCarrier);
  vm_events.wait_ended.Unsubscribe(OnWaitEnded);
  const MutexLock hold(lock);
  delete std::exchange(unmounted, nullptr);
  StoreRelease(unmounted_count, size_t{0});
}

}  // namespace siphon::probe
