// A safepoint raises every other thread's poll limit, and waits until none of them is running.
#include <algorithm>
#include <utility>

#include "base/check.h"
#include "base/events.h"
#include "base/flags.h"
#include "base/log.h"
#include "base/log_options.h"
#include "base/processor.h"
#include "thread/monitors.h"
#include "thread/pause_events.h"
#include "thread/resting_threads.h"
#include "thread/thread_list.h"
#include "thread/threads.h"

namespace siphon {
namespace {

constexpr int64_t kRecheckNanos = 100'000;
// The least time between two safepoints of one thread: enough for the others to wake and go on.
constexpr int64_t kGraceNanos = 100'000;

// Held to change a poll limit or `coordinator`, so that the end of one reason to stop hides no
// other.
constinit Mutex<LockRank::kStopRequests> requests_lock;
Thread* coordinator GUARDED_BY(requests_lock) = nullptr;
int depth = 0;
bool lets_threads_rest = false;
uint32_t arrivals = 0;  // Futex: see CountArrivals().
uint32_t releases = 0;  // Futex: counts ended safepoints and suspensions.
SafepointTotals totals;
int64_t reached_nanos = 0;   // When the last thread stopped.
int64_t released_nanos = 0;  // When the previous safepoint ended.
constinit thread_local int64_t last_end_nanos = 0;

bool IsCoordinator(const Thread& thread) { return LoadWithoutLock(&coordinator) == &thread; }

bool MustStayStopped(const Thread& thread) {
  return LoadWithoutLock(&coordinator) != nullptr || LoadAcquire(thread.suspend_count) != 0;
}

void SetPollLimit(Thread& thread) REQUIRES(requests_lock) {
  const bool is_asked =
      (coordinator != nullptr && coordinator != &thread) ||
      LoadAcquire(thread.handshakes) != nullptr || LoadAcquire(thread.suspend_count) != 0 ||
      LoadAcquire(RestOf(thread)) != Rest::kNone || LoadAcquire(thread.async_exception) != kNullRef;
  StoreRelease(thread.poll_limit, is_asked ? UINTPTR_MAX : LoadAcquire(thread.stack_limit));
}

// Under the world lock. Null ends the safepoint.
void SetCoordinator(Thread* thread) {
  const MutexLock lock(requests_lock);
  StoreRelease(coordinator, thread);
  ForEachThread([](Thread& each) {
    requests_lock.AssertHeld();
    SetPollLimit(each);
  });
}

// Without a poll: the caller must look for reasons to stop before it touches the heap.
void MarkRunning(Thread& self) {
  __atomic_store_n(reinterpret_cast<uint32_t*>(&self.mode), 0, __ATOMIC_SEQ_CST);
}

void ReportTimeout(const Thread& thread, const char* reason) {
  LOG(kSafepoint, kWarning, "Timeout detected: thread nid={:#x} has not reached \"{}\" in {} ms",
      thread.os_id, reason, flags.safepoint_timeout_delay);
  if (!flags.abort_on_safepoint_timeout) return;
  Fatal("Safepoint sync time longer than {}ms detected when executing {}",
        flags.safepoint_timeout_delay, reason);
}

void WaitUntilSafe(Thread& thread, const char* reason, int64_t start_nanos) {
  bool may_time_out = flags.safepoint_timeout;
  for (int spins = 0;; ++spins) {
    const uint32_t seen = CountArrivals();
    if (LoadAcquire(thread.mode) != ThreadMode::kRunning) return;
    if (spins < kSpinsBeforeSleep) {
      SpinPause();
    } else if (may_time_out &&
               (MonotonicNanos() - start_nanos) / 1'000'000 >= flags.safepoint_timeout_delay) {
      ReportTimeout(thread, reason);
      may_time_out = false;
    } else {
      AwaitArrival(seen);
    }
  }
}

void LetOthersRun(Thread& self) {
  if (MonotonicNanos() - last_end_nanos >= kGraceNanos) return;
  const BlockedScope blocked(self);
  uint32_t never_changes = 0;
  FutexWait(never_changes, 0, kGraceNanos);
}

}  // namespace

void LockWorld(Thread& self) {
  MayCollect();
  lock_order::CheckMayWaitFor(LockRank::kWorld);
  while (!WorldLock().TryLock()) {
    self.BecomeSafe(ThreadMode::kBlocked);
    WorldLock().Lock();
    // A poll here could leave the thread suspended with the lock.
    MarkRunning(self);
    EndRest(self);
    if (LoadAcquire(self.handshakes) != nullptr) ServeHandshakes(self);
    if (LoadAcquire(self.suspend_count) == 0) return;
    WorldLock().Unlock();
    self.Poll();
  }
}

void UpdatePollLimit(Thread& thread) {
  const MutexLock lock(requests_lock);
  SetPollLimit(thread);
}

void EndRest(Thread& thread) {
  if (LoadAcquire(RestOf(thread)) == Rest::kNone) return;
  StoreRelease(RestOf(thread), Rest::kNone);
  UpdatePollLimit(thread);
}

void LetThreadsRestOn() {
  if (depth > 1) return EndAllRests();
  lets_threads_rest = true;
}

uint32_t CountArrivals() { return LoadAcquire(arrivals); }

void AnnounceArrival() {
  FetchAdd(arrivals, 1U);
  FutexWake(arrivals);
}

void AwaitArrival(uint32_t count_seen) { FutexWait(arrivals, count_seen, kRecheckNanos); }

void Thread::AnnounceSafe() { AnnounceArrival(); }

void Thread::StopAtSafepoint() {
  if (IsCoordinator(*this)) return;
  for (;;) {
    // First, since a handshake that is just ending may have suspended the thread.
    const bool has_handshakes = LoadAcquire(handshakes) != nullptr;
    if (MustStayStopped(*this)) {
      StoreRelease(mode, ThreadMode::kBlocked);
      AnnounceArrival();
      for (uint32_t seen = LoadAcquire(releases); MustStayStopped(*this);
           seen = LoadAcquire(releases)) {
        FutexWait(releases, seen);
      }
      MarkRunning(*this);
    } else if (has_handshakes) {
      ServeHandshakes(*this);
    } else {
      // No safepoint is under way, and the next waits for this thread.
      EndRest(*this);
      return;
    }
  }
}

SafepointScope::SafepointScope(Thread& self, const char* reason) : reason_(reason) {
  if (!IsCoordinator(self)) {
    LetOthersRun(self);
    LockWorld(self);
    start_nanos_ = MonotonicNanos();
    SetCoordinator(&self);
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    ForEachThread([&](Thread& thread) {
      if (&thread != &self) WaitUntilSafe(thread, reason, start_nanos_);
    });
    reached_nanos = MonotonicNanos();
    totals.sync_nanos += reached_nanos - start_nanos_;
  }
  ++depth;
}

SafepointScope::~SafepointScope() {
  if (--depth != 0) return;
  if (!std::exchange(lets_threads_rest, false)) EndAllRests();
  pause_ending.Post(reason_, start_nanos_);
  const int64_t now = MonotonicNanos();
  ++totals.count;
  totals.nanos += now - start_nanos_;
  // Log parsers expect every field, that of the housekeeping which Siphon does not do among them.
  LOG(kSafepoint, kInfo,
      "Safepoint \"{}\", Time since last: {} ns, Reaching safepoint: {} ns, Cleanup: 0 ns, "
      "At safepoint: {} ns, Total: {} ns",
      reason_, start_nanos_ - std::max(released_nanos, LogClockStart()),
      reached_nanos - start_nanos_, now - reached_nanos, now - start_nanos_);
  released_nanos = now;
  NoteEvent(EventLog::kOperations, {"Safepoint ", reason_});
  SetCoordinator(nullptr);
  FetchAdd(releases, 1U);
  WorldLock().Unlock();
  FutexWake(releases);
  last_end_nanos = MonotonicNanos();
}

SafepointTotals GetSafepointTotals() { return totals; }

void SuspendThread(Thread& target) { StoreRelease(target.suspend_count, 1U); }

void ResumeThread(Thread& target) {
  StoreRelease(target.suspend_count, 0U);
  FetchAdd(releases, 1U);
  FutexWake(releases);
}

void SetAsyncException(Thread& self, Ref<> throwable) {
  StoreRelease(self.async_exception, Encode(throwable));
  UpdatePollLimit(self);
}

void SendAsyncException(Thread& target, Ref<> throwable) {
  StoreRelease(target.async_exception, Encode(throwable));
  if (Ref<> java_thread = Decode(target.java_thread)) {
    java_thread->At<bool>(core.offsets.thread_interrupted) = true;
    Interrupt(java_thread);
  }
}

}  // namespace siphon
