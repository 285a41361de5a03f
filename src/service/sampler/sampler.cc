// Who samples, and the thread that hands out their samples.
//
// Wall time is booked to each thread in every round. One that waits is sampled there and then. One
// that works owes the time, and pays with the next sample that its timer takes while it works.
#include "service/sampler/sampler.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "base/machine.h"
#include "runtime/objects/collection.h"
#include "service/process.h"
#include "service/sampler/sample_timers.h"
#include "thread/continuation.h"
#include "thread/handshake.h"
#include "thread/threads.h"
#include "thread/vm_events.h"

namespace siphon {
namespace {

constexpr int64_t kShortestPeriod = kNanosPerMilli;
constexpr int64_t kDrainPeriod = 50 * kNanosPerMilli;
constexpr size_t kMostWaitersInRound = 64;

struct Watched {
  int64_t start_nanos;  // Of the thread, whose memory another may get.
  std::optional<timer_t> timer;
  int64_t booked_until;
  int64_t owed_nanos = 0;
};

// A thread whose turn it is to be read from outside.
struct Turn {
  Thread* thread;
  int64_t start_nanos;
  int64_t booked_until;
};

class Session {
 public:
  Session(int number, SampleListener to, SamplingPlan how)
      : listener(to), plan(how), due_nanos(MonotonicNanos() + round_nanos()) {
    if (plan.time == SampledTime::kNativeWall) return;
    // With room for rounds that come late.
    const size_t capacity = 128 + 2 * AvailableProcessors() * (round_nanos() / plan.period_nanos);
    queue_.emplace(number, plan.period_nanos, plan.most_frames, capacity);
  }
  ~Session() {
    for (const auto& [thread, watched] : threads_) StopTimer(watched);
  }
  Session(const Session&) = delete;

  int64_t round_nanos() const {
    return plan.time == SampledTime::kProcessor ? kDrainPeriod : plan.period_nanos;
  }

  void Watch(Thread& thread) {
    Forget(thread);
    threads_[&thread] = {thread.start_nanos, queue_ ? queue_->StartTimer(thread) : std::nullopt,
                         MonotonicNanos()};
  }
  void Forget(Thread& thread) {
    if (const auto old = threads_.extract(&thread)) StopTimer(old.mapped());
  }

  void Drain() {
    if (!queue_) return;
    const ThreadListScope list;
    queue_->Drain([&](Sample sample) {
      if (plan.time == SampledTime::kWall) {
        const auto found = threads_.find(&sample.thread);
        if (sample.mode != ThreadMode::kRunning || found == threads_.end()) return;
        sample.weight_nanos = std::exchange(found->second.owed_nanos, 0);
      }
      if (sample.weight_nanos != 0) listener(sample);
    });
  }

  void DropUnloaded() {
    if (queue_) queue_->DropUnloaded();
  }

  // Those that have gone longest without one.
  std::vector<Turn> ChooseTurns() {
    std::vector<Turn> turns;
    if (plan.time == SampledTime::kProcessor) return turns;
    const bool is_wall = plan.time == SampledTime::kWall;
    const int64_t now = MonotonicNanos();
    for (auto& [thread, watched] : threads_) {
      const ThreadMode mode = LoadAcquire(thread->mode);
      if (is_wall ? mode != ThreadMode::kRunning : mode == ThreadMode::kNative) {
        turns.push_back({thread, watched.start_nanos, watched.booked_until});
      } else {
        watched.owed_nanos += now - std::exchange(watched.booked_until, now);
      }
    }
    const auto end =
        turns.begin() + std::min<ptrdiff_t>(std::ssize(turns), is_wall ? kMostWaitersInRound : 1);
    std::ranges::nth_element(turns, end, {}, &Turn::booked_until);
    turns.erase(end, turns.end());
    return turns;
  }

  // In a handshake.
  void SampleWaiter(Thread& thread) {
    const auto found = threads_.find(&thread);
    if (found == threads_.end()) return;
    const int64_t now = MonotonicNanos();
    const int64_t weight = now - std::exchange(found->second.booked_until, now);
    if (&thread == Thread::Current()) {  // It has gone back to work, and on to a poll.
      found->second.owed_nanos += weight;
      return;
    }
    frames_.clear();
    bool is_truncated = false;
    WalkJavaFrames(thread, [&](const JavaFrame& frame) {
      is_truncated = std::ssize(frames_) == plan.most_frames;
      if (!is_truncated) frames_.push_back(frame);
      return !is_truncated;
    });
    if (frames_.empty()) return;
    // One that wakes now says that it runs, and waits for the handshake.
    const bool is_native =
        plan.time == SampledTime::kNativeWall || LoadAcquire(thread.mode) == ThreadMode::kNative;
    const bool is_virtual = VirtualThreadEntry(thread) != nullptr;
    listener({thread, Decode(is_virtual ? thread.current_thread : thread.java_thread), now, weight,
              is_native ? ThreadMode::kNative : ThreadMode::kBlocked, frames_, is_truncated});
  }

  const SampleListener listener;
  const SamplingPlan plan;
  int64_t due_nanos;

 private:
  static void StopTimer(const Watched& watched) {
    if (watched.timer) CHECK(timer_delete(*watched.timer) == 0);
  }

  std::optional<SampleQueue> queue_;
  std::unordered_map<Thread*, Watched> threads_;
  std::vector<JavaFrame> frames_;
};

constinit Mutex<LockRank::kSampler> lock;  // Only running threads take it.
constinit Session* sessions[kMostSampleQueues] GUARDED_BY(lock) = {};
constinit bool has_thread GUARDED_BY(lock) = false;
constinit uint32_t changes = 0;  // Futex.

void ForEachSession(FunctionRef<void(Session&)> visit) {
  const MutexLock hold(lock);
  for (Session* session : sessions) {
    if (session != nullptr) visit(*session);
  }
}

void OnThreadStarted(Thread& self) {
  ForEachSession([&](Session& session) { session.Watch(self); });
}

void OnThreadEnding(Thread& self) {
  ForEachSession([&](Session& session) {
    session.Drain();
    session.Forget(self);
  });
}

class UnloadingWatcher final : public CollectionClient {
  void DropDeadCode(FunctionRef<bool(NarrowRef)> /*is_live*/) override {
    ForEachSession([](Session& session) { session.DropUnloaded(); });
  }
};

// Gives the time of its next round.
int64_t RunRoundIfDue(Thread& self, int number) {
  std::vector<Turn> turns;
  int64_t next_nanos = INT64_MAX;
  SampleListener listener = nullptr;
  {
    const MutexLock hold(lock);
    Session* session = sessions[number];
    if (session == nullptr) return next_nanos;
    const int64_t now = MonotonicNanos();
    if (session->due_nanos > now) return session->due_nanos;
    const int64_t round = session->round_nanos();
    next_nanos = session->due_nanos = std::max(session->due_nanos + round, now + round / 2);
    turns = session->ChooseTurns();
    session->Drain();
    listener = session->listener;
  }
  for (const Turn& turn : turns) {
    const auto find = [&] {
      return IsStillJavaThread(*turn.thread, turn.start_nanos) ? turn.thread : nullptr;
    };
    Handshake(self, "Sample", find, [&](Thread& stopped) {
      ForEachSession([&](Session& session) {
        if (session.listener == listener) session.SampleWaiter(stopped);
      });
    });
  }
  return next_nanos;
}

void RunRounds(Thread& self) {
  for (;;) {
    const uint32_t seen = LoadAcquire(changes);
    int64_t wake_nanos = INT64_MAX;
    for (int i = 0; i < kMostSampleQueues; ++i) {
      wake_nanos = std::min(wake_nanos, RunRoundIfDue(self, i));
    }
    const BlockedScope blocked(self);
    FutexWait(
        changes, seen,
        wake_nanos == INT64_MAX ? kForever : std::max<int64_t>(wake_nanos - MonotonicNanos(), 0));
  }
}

void End(SampleListener listener) REQUIRES(lock) {
  for (Session*& session : sessions) {
    if (session == nullptr || session->listener != listener) continue;
    session->Drain();
    delete std::exchange(session, nullptr);
  }
}

}  // namespace

bool StartSampling(Thread& /*self*/, SampleListener listener, SamplingPlan plan) {
  static constinit UnloadingWatcher watcher;
  plan.period_nanos = std::max(plan.period_nanos, kShortestPeriod);
  const MutexLock hold(lock);
  End(listener);
  Session** place = std::ranges::find(sessions, nullptr);
  if (place == std::end(sessions) || !ClaimSampleSignal()) return false;
  if (!has_thread) {
    has_thread = StartInternalThread("Sampler", RunRounds);
    if (!has_thread) return false;
    AddCollectionClient(&watcher);
    vm_events.thread_started.Subscribe(OnThreadStarted);
    vm_events.thread_ending.Subscribe(OnThreadEnding);
  }
  Session& session = *(*place = new Session(static_cast<int>(place - sessions), listener, plan));
  const ThreadListScope list;
  // One that has no id yet is about to say that it has started.
  ForEachThread([&](Thread& thread) {
    if (thread.java_thread != kNullRef && LoadAcquire(thread.os_id) != 0) session.Watch(thread);
  });
  FetchAdd(changes, 1U);
  FutexWake(changes);
  return true;
}

void FlushSamples(Thread& /*self*/) {
  ForEachSession([](Session& session) { session.Drain(); });
}

void StopSampling(Thread& /*self*/, SampleListener listener) {
  const MutexLock hold(lock);
  End(listener);
}

}  // namespace siphon
