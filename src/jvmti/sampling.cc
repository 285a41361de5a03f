// SampledObjectAlloc. A thread's buffer is made to end where its next sample is due, so the
// allocations in between take the usual fast path.
#include <algorithm>
#include <cmath>
#include <utility>

#include "jvmti/events.h"
#include "thread/threads.h"
#include "thread/vm_events.h"

namespace siphon::jvmti {
namespace {

// These change at a safepoint.
constinit int64_t mean_interval = 512 * kKiB;
constinit uint32_t epoch = 0;  // Counts the changes, at which each thread draws anew.
constinit bool is_sampling = false;

struct Sampler {
  uint64_t due_bytes;  // Of those that the thread has allocated.
  uint64_t random;
  uint32_t epoch;
  bool is_posting;
};
constinit thread_local Sampler sampler{};

// From an exponential distribution, so that no pattern of allocations can hide from the samples.
uint64_t NextInterval(const Thread& self) {
  constexpr uint64_t kMultiplier = 6364136223846793005;  // Of Knuth's MMIX.
  sampler.random = sampler.random * kMultiplier + (uint64_t{self.hash_state} | 1);
  const double uniform = std::ldexp(static_cast<double>((sampler.random >> 11) + 1), -53);
  return static_cast<uint64_t>(-std::log(uniform) * static_cast<double>(mean_interval));
}

void OnAllocated(Thread& self, Handle<> object) {
  if (sampler.is_posting || self.critical_depth != 0) return;
  const size_t size = object->Size();
  if (std::exchange(sampler.epoch, epoch) != epoch) {
    sampler.due_bytes = self.tlab.allocated_bytes() - size + NextInterval(self);
  }
  if (self.tlab.allocated_bytes() > sampler.due_bytes) {
    sampler.is_posting = true;
    Post(self, JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, kJni, kThread, object, object->klass.get(),
         static_cast<jlong>(size));
    sampler.is_posting = false;
    sampler.due_bytes = self.tlab.allocated_bytes() + NextInterval(self);
  }
  const uint64_t room = (sampler.due_bytes - self.tlab.allocated_bytes()) / kRefScale;
  self.tlab.end = std::min(self.tlab.end, self.tlab.top + room);
}

// At a safepoint.
void DrawAnew() {
  ++epoch;
  ForEachThread([](Thread& thread) { thread.tlab.end = thread.tlab.top; });
}

jvmtiError SetHeapSamplingInterval(Caller caller, jint interval) {
  if (interval < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  const SafepointScope safepoint(caller.self, "SetHeapSamplingInterval");
  mean_interval = interval;
  DrawAnew();
  return kOk;
}

}  // namespace

void UpdateSamplingListeners() {
  const bool is_wanted = IsWanted({JVMTI_EVENT_SAMPLED_OBJECT_ALLOC});
  if (is_wanted && !is_sampling) DrawAnew();
  is_sampling = is_wanted;
  Listen(vm_events.object_allocated, OnAllocated, is_wanted);
}

void AddSamplingFunctions(Table& table) {
  constexpr Capability kSamples = Capability::kSampledObjectAllocEvents;
  Offer({kSamples});
  table.SetHeapSamplingInterval = Function<SetHeapSamplingInterval, kOnLoad | kLive, kSamples>;
}

}  // namespace siphon::jvmti
