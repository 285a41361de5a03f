#include "service/probe/lock_waits.h"

#include <algorithm>
#include <random>
#include <unordered_map>
#include <utility>

#include "service/probe/call_tree.h"
#include "service/probe/values.h"
#include "thread/continuation.h"
#include "thread/vm_events.h"

namespace siphon::probe {
namespace {

// A platform thread walks its stack about this often at most.
constexpr int64_t kNanosPerSample = 1'000'000;
// A carrier takes this many samples, and then halves or doubles their chance to keep its pace.
constexpr int kSamplesPerRound = 64;
// The chance also halves for each so many sampled waits that have not ended.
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

// By lot, since waits come in bursts whose first is unlike the rest. 0 if this one is not sampled.
int64_t CountToStandFor() {
  struct Pace {
    std::minstd_rand random{static_cast<uint32_t>(MonotonicNanos())};
    int64_t round_start_nanos = MonotonicNanos();
    int samples = 0;
    size_t halvings = 0;
  };
  static thread_local Pace pace;
  constexpr size_t kMostHalvings = 30;
  const size_t for_crowd = LoadAcquire(unmounted_count) / kUnmountedPerHalving;
  const int64_t count = int64_t{1} << std::min(std::max(pace.halvings, for_crowd), kMostHalvings);
  if (pace.random() % count != 0) return 0;
  const int64_t now = MonotonicNanos();
  const bool is_late = now - pace.round_start_nanos > kSamplesPerRound * kNanosPerSample;
  if (!is_late && ++pace.samples < kSamplesPerRound) return count;
  pace.halvings = is_late ? pace.halvings - (pace.halvings != 0 ? 1 : 0) : pace.halvings + 1;
  pace.round_start_nanos = now;
  pace.samples = 0;
  return count;
}

void OnLeavingCarrier(Thread& self, Ref<> monitor) {
  Ref<> awaited = monitor != nullptr ? monitor : LockParkedFor(self);
  const int64_t count = awaited != nullptr ? CountToStandFor() : 0;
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
