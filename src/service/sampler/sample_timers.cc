#include "service/sampler/sample_timers.h"

#include <sched.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <utility>

#include "base/fault_signals.h"
#include "codegen/interrupted_stack.h"
#include "service/process.h"
#include "thread/continuation.h"

namespace siphon {
namespace {

constexpr int kLibrarySignals = 3;  // The JDK's channels use one of the last.

constinit int sample_signal = 0;
constinit SampleQueue* queues[kMostSampleQueues] = {};
constinit int32_t handlers_at_work[kMostSampleQueues] = {};

void HandleSampleSignal(int /*signal*/, siginfo_t* info, void* context) {
  Thread* self = Thread::Current();
  const auto number = static_cast<unsigned>(info->si_value.sival_int);
  if (self == nullptr || info->si_code != SI_TIMER || number >= kMostSampleQueues) return;
  const int saved_errno = errno;
  __atomic_fetch_add(&handlers_at_work[number], 1, __ATOMIC_SEQ_CST);
  if (SampleQueue* queue = __atomic_load_n(&queues[number], __ATOMIC_SEQ_CST)) {
    queue->Take(*self, context, 1 + std::clamp(info->si_overrun, 0, INT32_MAX - 1));
  }
  __atomic_fetch_sub(&handlers_at_work[number], 1, __ATOMIC_SEQ_CST);
  errno = saved_errno;
}

timespec TimeOf(int64_t nanos) { return {nanos / kNanosPerSecond, nanos % kNanosPerSecond}; }

}  // namespace

bool ClaimSampleSignal() {
  for (int signal = SIGRTMAX - kLibrarySignals; sample_signal == 0 && signal >= SIGRTMIN;
       --signal) {
    struct sigaction action {};
    sigset_t blocked;
    CHECK(pthread_sigmask(SIG_BLOCK, nullptr, &blocked) == 0);
    // A host that blocks a signal may be waiting for it.
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL ||
        sigismember(&blocked, signal) == 1) {
      continue;
    }
    action.sa_sigaction = HandleSampleSignal;
    action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
    // Another profiler's signal waits until it can see the program again.
    sigfillset(&action.sa_mask);
    for (const int fault : kFaultSignals) sigdelset(&action.sa_mask, fault);
    if (sigaction(signal, &action, nullptr) == 0) sample_signal = signal;
  }
  return sample_signal != 0;
}

SampleQueue::SampleQueue(int number, int64_t period_nanos, int most_frames, size_t capacity)
    : number_(number),
      period_nanos_(period_nanos),
      most_frames_(most_frames),
      entries_(capacity),
      frames_(std::make_unique_for_overwrite<JavaFrame[]>(capacity * most_frames)) {
  for (JavaFrame* next = frames_.get(); Entry & entry : entries_) {
    entry.java_thread = NewGlobalHandle(nullptr);
    entry.frames = std::exchange(next, next + most_frames);
  }
  StoreRelease(queues[number], this);
}

SampleQueue::~SampleQueue() {
  __atomic_store_n(&queues[number_], nullptr, __ATOMIC_SEQ_CST);
  while (__atomic_load_n(&handlers_at_work[number_], __ATOMIC_SEQ_CST) != 0) sched_yield();
  for (const Entry& entry : entries_) DeleteGlobalHandle(entry.java_thread);
}

std::optional<timer_t> SampleQueue::StartTimer(const Thread& thread) const {
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = sample_signal;
  event.sigev_value.sival_int = number_;
  event._sigev_un._tid = thread.os_id;
  clockid_t clock;
  timer_t timer;
  if (pthread_getcpuclockid(thread.os_thread, &clock) != 0 ||
      timer_create(clock, &event, &timer) != 0) {
    return {};
  }
  // From anywhere in the first period, or a thread that works for less would never be seen.
  const auto phase = static_cast<int64_t>(
      (static_cast<uint64_t>(MonotonicNanos()) * 0x9e37'79b9'7f4a'7c15 >> 1) % period_nanos_);
  const itimerspec times = {TimeOf(period_nanos_), TimeOf(phase + 1)};
  if (timer_settime(timer, 0, &times, nullptr) == 0) return timer;
  CHECK(timer_delete(timer) == 0);
  return {};
}

void SampleQueue::Take(Thread& self, const void* context, int periods) {
  const auto claimed = std::ranges::find_if(entries_, [](Entry& entry) {
    State expected = State::kFree;
    return LoadAcquire(entry.state) == expected &&
           CompareAndSwap(entry.state, expected, State::kFilling);
  });
  if (claimed == entries_.end()) return;
  Entry& entry = *claimed;
  const InterruptedStack stack =
      WalkInterruptedStack(self, context, StackPart::kCurrent, most_frames_,
                           [&](int i, const JavaFrame& frame) { entry.frames[i] = frame; });
  if (stack.frame_count == 0) return StoreRelease(entry.state, State::kFree);
  entry.is_truncated = stack.is_truncated;
  entry.mode = self.mode;
  entry.frame_count = stack.frame_count;
  entry.periods = periods;
  entry.thread = &self;
  entry.thread_start_nanos = self.start_nanos;
  entry.nanos = MonotonicNanos();
  if (stack.is_in_java && VirtualThreadEntry(self) != nullptr) {
    *entry.java_thread = self.current_thread;
  }
  StoreRelease(entry.state, State::kReady);
}

void SampleQueue::Free(Entry& entry) {
  *entry.java_thread = kNullRef;
  StoreRelease(entry.state, State::kFree);
}

void SampleQueue::Drain(FunctionRef<void(const Sample&)> visit) {
  for (Entry& entry : entries_) {
    if (LoadAcquire(entry.state) != State::kReady) continue;
    const NarrowRef platform_thread = LoadAcquire(entry.thread->java_thread);
    if (IsStillJavaThread(*entry.thread, entry.thread_start_nanos)) {
      visit({*entry.thread,
             Decode(*entry.java_thread != kNullRef ? *entry.java_thread : platform_thread),
             entry.nanos,
             entry.periods * period_nanos_,
             entry.mode,
             {entry.frames, static_cast<size_t>(entry.frame_count)},
             entry.is_truncated});
    }
    Free(entry);
  }
}

void SampleQueue::DropUnloaded() {
  const auto is_dead = [](const JavaFrame& frame) {
    return frame.method->version()->owner->is_marked == 0;
  };
  for (Entry& entry : entries_) {
    if (LoadAcquire(entry.state) == State::kReady &&
        std::any_of(entry.frames, entry.frames + entry.frame_count, is_dead)) {
      Free(entry);
    }
  }
}

}  // namespace siphon
