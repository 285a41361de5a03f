// Samples of where Java threads spend their time, for the VM's own tools.
//
// A thread that is at work is stopped by a timer on its own processor clock, at whatever
// instruction it has reached. So samples have no bias to safepoints, and no signal reaches a thread
// that waits in a system call. A thread that waits is read from outside.
#pragma once

#include <span>

#include "thread/stack_walk.h"

namespace siphon {

enum class SampledTime : uint8_t {
  kProcessor,   // In Java code, the VM or native code.
  kWall,        // Of every platform thread, whether it works or waits.
  kNativeWall,  // One of the threads that are in native code, in each period and by turns.
};

struct SamplingPlan {
  SampledTime time;
  // The kernel looks at processor clocks at its ticks, each 1 to 10 ms. A shorter period gives
  // fewer samples than it asks for, and heavier ones.
  int64_t period_nanos;
  int most_frames;
};

struct Sample {
  Thread& thread;
  Ref<> java_thread;     // The virtual thread, if the frames are known to be those of one.
  int64_t nanos;         // When it was taken, by MonotonicNanos().
  int64_t weight_nanos;  // The time that it stands for.
  ThreadMode mode;
  std::span<const JavaFrame> frames;  // Newest first, and never empty. Their `fp` means nothing.
  bool is_truncated;
};

// Called a little after the sample was taken, on any running thread, and never on two at once. It
// may not collect, block, or take a lock that ranks before kThreadCensus. The methods may be
// unloaded once it has returned.
using SampleListener = void (*)(const Sample&);

// A listener has one plan, so this replaces any that it had. False if four others are sampling, or
// if there is no thread or no free signal for it. It does not collect.
[[nodiscard]] bool StartSampling(Thread& self, SampleListener listener, SamplingPlan plan);
// These hand over the samples that are waiting: all, or the last of a listener. Neither collects.
void FlushSamples(Thread& self);
void StopSampling(Thread& self, SampleListener listener);

}  // namespace siphon
