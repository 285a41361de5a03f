// Samples of where threads run, and of where they allocate.
#include <algorithm>
#include <cmath>
#include <utility>

#include "service/process.h"
#include "service/recorder/sources.h"
#include "service/recorder/vm_event.h"
#include "service/sampler/sampler.h"

namespace siphon::recorder {
namespace {

constexpr uint64_t kFewestBytes = 64 * kKiB;  // Between two samples of one thread's allocations.

void EmitSample(const Type& type, const Sample& sample) {
  const Stack stack(sample.frames, sample.is_truncated);
  Emit(
      type, sample.thread, {sample.nanos},
      {{"sampledThread", sample.java_thread}, {"stackTrace", &stack}, {"state", "STATE_RUNNABLE"}});
}

void OnExecution(const Sample& sample) {
  static const Type& type = TypeNamed("jdk.ExecutionSample");
  if (sample.mode == ThreadMode::kRunning) EmitSample(type, sample);
}

void OnNativeCode(const Sample& sample) {
  static const Type& type = TypeNamed("jdk.NativeMethodSample");
  EmitSample(type, sample);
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

bool SetSamplingPeriod(Thread& self, const Type& type, int64_t nanos) {
  const bool is_native = type.name == "jdk.NativeMethodSample";
  const SampleListener listener = is_native ? OnNativeCode : OnExecution;
  if (nanos == 0) return StopSampling(self, listener), true;
  return StartSampling(self, listener,
                       {is_native ? SampledTime::kNativeWall : SampledTime::kProcessor, nanos,
                        LoadAcquire(Stack::most_frames)});
}

void SampleAllocation(Thread& self, const Class* klass) {
  static const Type& type = TypeNamed("jdk.ObjectAllocationSample");
  static constinit thread_local uint64_t booked = 0, considered = 0;
  static constinit thread_local int64_t booked_in_recording = 0;
  const uint64_t allocated = self.tlab.allocated_bytes();
  if (allocated < considered) booked = considered = 0;  // It has detached, and attached again.
  // Asking reads the clock, so it asks ever less often while the answer is no.
  if (allocated - considered < std::max(kFewestBytes, (considered - booked) / 4)) return;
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
