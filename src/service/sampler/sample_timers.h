// The part of the sampler that runs in signal handlers: timers, and the samples that they take.
#pragma once

#include <ctime>
#include <memory>
#include <optional>
#include <vector>

#include "service/sampler/sampler.h"

namespace siphon {

inline constexpr int kMostSampleQueues = 4;

// Takes a real-time signal that has no handler, and keeps it. False if there is none.
[[nodiscard]] bool ClaimSampleSignal();

// The samples that handlers have taken and that nobody has collected yet. A sample that finds no
// room is lost. The owner is running, and serialises its calls.
class SampleQueue {
 public:
  // No other queue has that number, which is below kMostSampleQueues.
  SampleQueue(int number, int64_t period_nanos, int most_frames, size_t capacity);
  ~SampleQueue();
  SampleQueue(const SampleQueue&) = delete;

  // Nothing if the kernel refuses. The caller deletes the timer.
  std::optional<timer_t> StartTimer(const Thread& thread) const;
  // In a ThreadListScope. Those of threads that have ended are dropped.
  void Drain(FunctionRef<void(const Sample&)> visit);
  // At a safepoint, while `LoaderData::is_marked` tells which are about to be freed.
  void DropUnloaded();

  // In the handler.
  void Take(Thread& self, const void* context, int periods);

 private:
  enum class State : uint8_t { kFree, kFilling, kReady };
  struct Entry {
    State state = State::kFree;
    bool is_truncated = false;
    ThreadMode mode = ThreadMode::kRunning;
    int frame_count = 0;
    int periods = 0;
    Thread* thread = nullptr;
    int64_t thread_start_nanos = 0;
    int64_t nanos = 0;
    NarrowRef* java_thread = nullptr;  // A global handle.
    JavaFrame* frames = nullptr;
  };

  static void Free(Entry& entry);

  const int number_;
  const int64_t period_nanos_;
  const int most_frames_;
  std::vector<Entry> entries_;
  std::unique_ptr<JavaFrame[]> frames_;
};

// In a ThreadListScope: whether that Thread, whose memory is never unmapped, is still the same one.
inline bool IsStillJavaThread(const Thread& thread, int64_t start_nanos) {
  return thread.start_nanos == start_nanos && LoadAcquire(thread.java_thread) != kNullRef;
}

}  // namespace siphon
