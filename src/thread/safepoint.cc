// A safepoint raises every other thread's poll limit, and waits until none of them is running.
#include <algorithm>

#include "base/check.h"
#include "base/events.h"
#include "base/flags.h"
#include "base/log.h"
#include "base/log_options.h"
#include "base/processor.h"
#include "thread/monitors.h"
#include "thread/thread_list.h"
#include "thread/threads.h"

namespace siphon {
namespace {

// A thread that turns safe does not fence, so it can miss the request and fail to announce itself.
constexpr int64_t kRecheckNanos = 100'000;
constexpr int kSpinsBeforeSleep = 200;
// The least time between two safepoints of one thread: enough for the others to wake and go on.
constexpr int64_t kGraceNanos = 100'000;

Thread* coordinator = nullptr;
int depth = 0;
uint32_t arrivals = 0;  // Futex: counts threads that turned safe.
uint32_t releases = 0;  // Futex: counts ended safepoints.
SafepointTotals totals;
int64_t reached_nanos = 0;   // When the last thread stopped.
int64_t released_nanos = 0;  // When the previous safepoint ended.
constinit thread_local int64_t last_end_nanos = 0;

bool MustStayStopped(Thread& thread) {
  Thread* current = LoadAcquire(coordinator);
  return current != &thread && (current != nullptr || LoadAcquire(thread.suspend_count) != 0);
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
    const uint32_t seen = LoadAcquire(arrivals);
    if (LoadAcquire(thread.mode) != ThreadMode::kRunning) return;
    if (spins < kSpinsBeforeSleep) {
      SpinPause();
    } else if (may_time_out &&
               (MonotonicNanos() - start_nanos) / 1'000'000 >= flags.safepoint_timeout_delay) {
      ReportTimeout(thread, reason);
      may_time_out = false;
    } else {
      FutexWait(arrivals, seen, kRecheckNanos);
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
  lock_order::CheckMayWaitFor(LockRank::kWorld);
  while (!WorldLock().TryLock()) {
    const BlockedScope blocked(self);
    WorldLock().Lock();
    // A suspended thread stops where the scope ends, and resuming it takes this lock.
    if (self.suspend_count == 0) return;
    WorldLock().Unlock();
  }
}

void Thread::AnnounceSafe() {
  FetchAdd(arrivals, 1U);
  FutexWake(arrivals);
}

void Thread::StopAtSafepoint() {
  while (MustStayStopped(*this)) {
    StoreRelease(mode, ThreadMode::kBlocked);
    AnnounceSafe();
    for (uint32_t seen = LoadAcquire(releases); MustStayStopped(*this);
         seen = LoadAcquire(releases)) {
      FutexWait(releases, seen);
    }
    __atomic_store_n(reinterpret_cast<uint32_t*>(&mode), 0, __ATOMIC_SEQ_CST);
  }
}

SafepointScope::SafepointScope(Thread& self, const char* reason) : reason_(reason) {
  if (LoadAcquire(coordinator) != &self) {
    LetOthersRun(self);
    LockWorld(self);
    start_nanos_ = MonotonicNanos();
    StoreRelease(coordinator, &self);
    ForEachThread([&](Thread& thread) {
      if (&thread != &self) StoreRelease(thread.poll_limit, UINTPTR_MAX);
    });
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
  ForEachThread([](Thread& thread) {
    const bool has_request = thread.suspend_count != 0 || thread.async_exception != kNullRef;
    StoreRelease(thread.poll_limit, has_request ? UINTPTR_MAX : thread.stack_limit);
  });
  StoreRelease<Thread*>(coordinator, nullptr);
  FetchAdd(releases, 1U);
  WorldLock().Unlock();
  FutexWake(releases);
  last_end_nanos = MonotonicNanos();
}

SafepointTotals GetSafepointTotals() { return totals; }

void SuspendThread(Thread& target) { target.suspend_count = 1; }
void ResumeThread(Thread& target) { target.suspend_count = 0; }

void SendAsyncException(Thread& target, Object* throwable) {
  target.async_exception = Encode(throwable);
  if (Object* java_thread = Decode(target.java_thread)) {
    java_thread->At<bool>(core.offsets.thread_interrupted) = true;
    Interrupt(java_thread);
  }
}

}  // namespace siphon
