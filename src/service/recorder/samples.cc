// Samples of where threads run, and of where they allocate.
#include <algorithm>
#include <cmath>
#include <utility>

#include "service/process.h"
#include "service/recorder/sources.h"
#include "service/recorder/vm_event.h"
#include "thread/handshake.h"
#include "thread/threads.h"

namespace siphon::recorder {
namespace {

struct Sampling {
  const char* type_name;
  ThreadMode mode;  // Of the threads that it is about.
  size_t most_threads;
  int64_t period_nanos = 0;
  int64_t due_nanos = 0;
  size_t next_thread = 0;
};
constinit Sampling samplings[] = {{"jdk.ExecutionSample", ThreadMode::kRunning, 8},
                                  {"jdk.NativeMethodSample", ThreadMode::kNative, 1}};
constexpr uint64_t kFewestBytes = 64 * kKiB;  // Between two samples of one thread's allocations.

constinit bool has_thread = false;
constinit uint32_t changes = 0;  // Futex.

// The threads take turns if there are too many for one round.
std::vector<int> ChooseThreads(Sampling& sampling) {
  std::vector<int> ids;
  {
    const ThreadListScope list;
    ForEachThread([&](Thread& thread) {
      if (!thread.is_internal && LoadAcquire(thread.mode) == sampling.mode) {
        ids.push_back(thread.os_id);
      }
    });
  }
  if (ids.size() <= sampling.most_threads) return ids;
  sampling.next_thread = (sampling.next_thread + sampling.most_threads) % ids.size();
  std::rotate(ids.begin(), ids.begin() + static_cast<ptrdiff_t>(sampling.next_thread), ids.end());
  ids.resize(sampling.most_threads);
  return ids;
}

void EmitSample(const Type& type, Thread& target) {
  const Stack stack(target);
  if (stack.is_empty()) return;
  Emit(type, target, {},
       {{"sampledThread", &target}, {"stackTrace", &stack}, {"state", "STATE_RUNNABLE"}});
}

void SampleThreads(Thread& self, Sampling& sampling) {
  static const Type& running_type = TypeNamed("jdk.ExecutionSample");
  static const Type& native_type = TypeNamed("jdk.NativeMethodSample");
  const std::vector<int> ids = ChooseThreads(sampling);
  if (ids.empty()) return;
  const auto is_chosen = [&](Thread& thread) {
    return std::ranges::count(ids, thread.os_id) != 0 && LoadAcquire(thread.mode) == sampling.mode;
  };
  if (sampling.mode == ThreadMode::kRunning) {
    // To wait for a thread that has no processor would cost more than all the samples.
    static constexpr auto kSampleSelf = [](Thread& target) { EmitSample(running_type, target); };
    return LeaveHandshakes(is_chosen, kSampleSelf);
  }
  const auto find = [&] {
    Thread* found = nullptr;
    ForEachThread([&](Thread& thread) { found = is_chosen(thread) ? &thread : found; });
    return found;
  };
  Handshake(self, "Sample", find, [&](Thread& target) {
    if (&target != Thread::Current()) EmitSample(native_type, target);  // Else it has returned.
  });
}

void SampleForever(Thread& self) {
  for (;;) {
    const uint32_t seen = LoadAcquire(changes);
    int64_t wake_nanos = INT64_MAX;
    for (Sampling& sampling : samplings) {
      const int64_t period = LoadAcquire(sampling.period_nanos);
      if (period == 0) continue;
      const int64_t now = Ticks();
      sampling.due_nanos = std::min(sampling.due_nanos, now + period);
      if (sampling.due_nanos <= now) {
        SampleThreads(self, sampling);
        sampling.due_nanos = std::max(sampling.due_nanos + period, now + period / 2);
      }
      wake_nanos = std::min(wake_nanos, sampling.due_nanos);
    }
    WriteEventsIfMany(self);
    const BlockedScope blocked(self);
    FutexWait(changes, seen,
              wake_nanos == INT64_MAX ? kForever : std::max<int64_t>(wake_nanos - Ticks(), 0));
  }
}

// Each sample spends its share of the throttle's period. The further ahead of the clock that has
// run, the more bytes the next sample needs, so bursts are seen and samples follow bytes, not time.
bool MaySample(const Type& type, uint64_t bytes) {
  constexpr double kDoublings = 14;
  static constinit int64_t spent_until = 0;
  const int64_t count = LoadAcquire(type.throttle_count);
  const int64_t period = LoadAcquire(type.throttle_millis) * kNanosPerMilli;
  if (count <= 0 || period <= 0) return count != 0;
  const int64_t now = Ticks();
  int64_t seen = LoadAcquire(spent_until);
  const int64_t from = std::clamp(seen, now, now + period);
  const double spent = static_cast<double>(from - now) / static_cast<double>(period);
  return from + period / count <= now + period &&
         static_cast<double>(bytes) >= double{kFewestBytes} * std::exp2(kDoublings * spent) &&
         CompareAndSwap(spent_until, seen, from + period / count);
}

}  // namespace

bool SetSamplingPeriod(const Type& type, int64_t nanos) {
  for (Sampling& sampling : samplings) {
    if (type.name == sampling.type_name) StoreRelease(sampling.period_nanos, nanos);
  }
  FetchAdd(changes, 1U);
  FutexWake(changes);
  if (nanos == 0 || has_thread) return true;
  has_thread = StartInternalThread("JFR Sampler", SampleForever);
  return has_thread;
}

void SampleAllocation(Thread& self, const Class* klass) {
  static const Type& type = TypeNamed("jdk.ObjectAllocationSample");
  static constinit thread_local uint64_t booked = 0, considered = 0;
  static constinit thread_local int64_t booked_in_recording = 0;
  const uint64_t allocated = self.tlab.allocated_bytes();
  if (allocated < considered) booked = considered = 0;  // It has detached, and attached again.
  if (allocated - considered < kFewestBytes) return;
  considered = allocated;
  // What it allocated before the recording is no sample's.
  if (std::exchange(booked_in_recording, RecordingNumber()) != RecordingNumber()) {
    booked = allocated;
  } else if (MaySample(type, allocated - booked)) {
    Emit(type, self, {},
         {{"objectClass", klass}, {"weight", allocated - std::exchange(booked, allocated)}});
  }
}

}  // namespace siphon::recorder
