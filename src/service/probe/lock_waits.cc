#include "service/probe/lock_waits.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <random>
#include <unordered_map>
#include <utility>

#include "service/probe/call_tree.h"
#include "service/probe/values.h"
#include "thread/continuation.h"
#include "thread/vm_events.h"

namespace siphon::probe {
namespace {

// A platform thread walks its stack about this often at most, as does a carrier for one lock.
constexpr int64_t kNanosPerSample = 1'000'000;
constexpr int64_t kFadingNanos = 16 * kNanosPerSample;
// A sample's chance halves for each so many sampled waits that have not ended.
constexpr size_t kUnmountedPerHalving = 256;

// A virtual thread's wait, whose frames are noted as it begins. They keep their methods loaded.
struct UnmountedWait {
  LockWait wait;
  int64_t start_nanos;
  int64_t count;  // Of the waits that it stands for.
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

// Thins a stream of waits to about `kept` in each kFadingNanos.
struct Pace {
  int64_t OneIn(int64_t now, int64_t kept) {
    const auto passed = static_cast<double>(now - std::exchange(last_nanos, now));
    waits = waits * std::exp(-passed / kFadingNanos) + 1;
    return std::max<int64_t>(1, static_cast<int64_t>(waits) / kept);
  }

  int64_t last_nanos = 0;
  double waits = 0;  // Each fades with its age.
};

// By lot, since waits come in bursts whose first is unlike the rest. The first lot is among those
// for one lock, so that a busy one hides no other. 0 if this wait is not sampled.
int64_t CountToStandFor(Ref<> awaited) {
  constexpr size_t kLocks = 13, kMostHalvings = 20;
  constexpr int64_t kKeptOfLock = kFadingNanos / kNanosPerSample;
  struct Lots {
    std::minstd_rand random{static_cast<uint32_t>(MonotonicNanos())};
    std::pair<NarrowRef, Pace> of_locks[kLocks] = {};
    Pace of_all;
  };
  // Apart, since a library that is loaded late gets little thread-local storage.
  static thread_local const auto lots = std::make_unique<Lots>();
  auto& [random, of_locks, of_all] = *lots;
  const int64_t now = MonotonicNanos();
  auto& [last_lock, of_lock] = of_locks[BitsOf(Encode(awaited)) % kLocks];
  if (std::exchange(last_lock, Encode(awaited)) != Encode(awaited)) of_lock = {};
  const int64_t first = of_lock.OneIn(now, kKeptOfLock);
  if (random() % first != 0) return 0;
  const size_t halvings = LoadAcquire(unmounted_count) / kUnmountedPerHalving;
  const int64_t second =
      std::max(of_all.OneIn(now, 2 * kKeptOfLock), int64_t{1} << std::min(halvings, kMostHalvings));
  return random() % second == 0 ? first * second : 0;
}

void OnLeavingCarrier(Thread& self, Ref<> monitor) {
  Ref<> awaited = monitor != nullptr ? monitor : LockParkedFor(self);
  const int64_t count = awaited != nullptr ? CountToStandFor(awaited) : 0;
  if (count == 0) return;
  UnmountedWait sample{{ProfiledFramesOf(self), NameOf(awaited->klass)}, MonotonicNanos(), count};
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
