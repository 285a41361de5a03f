// Where the time goes: a call tree each for processor time, wall time, allocation and lock waits.
#include <algorithm>
#include <array>
#include <utility>

#include "service/probe/call_tree.h"
#include "service/probe/lock_waits.h"
#include "service/probe/request.h"
#include "service/probe/values.h"
#include "service/process.h"
#include "service/sampler/sampler.h"
#include "thread/vm_events.h"

namespace siphon::probe {
namespace {

enum Kind { kCpu, kWall, kAllocation, kLocks, kKindCount };
constexpr char kKindNames[][12] = {"cpu", "wall", "allocation", "locks"};
constexpr int64_t kNanosPerMicro = 1000;
constexpr int64_t kCpuPeriodNanos = 10 * kNanosPerMilli;
constexpr int64_t kWallPeriodNanos = 50 * kNanosPerMilli;
// A thread walks its stack about this often for its allocations.
constexpr int64_t kAllocationPeriodNanos = 10 * kNanosPerMilli;
constexpr uint64_t kFewestBytesPerSample = 64 * kKiB;

using Trees = std::array<CallTree, kKindCount>;
// As the connection's, it is taken under any other lock, and none under it.
constinit Mutex<LockRank::kProbeConnection> lock;
constinit Trees* trees GUARDED_BY(lock) = nullptr;
constinit bool is_on = false;
constinit uint32_t switched_on = 0;  // How often.

int64_t UptimeMillis() { return UptimeNanos() / kNanosPerMilli; }

void Add(Kind kind, const WeighedStack& sample) {
  const MutexLock hold(lock);
  if (trees != nullptr) (*trees)[kind].Add(sample);
}

CallTree::Copy CopyOf(Kind kind) {
  const MutexLock hold(lock);
  return trees != nullptr ? (*trees)[kind].MakeCopy() : CallTree(UptimeMillis()).MakeCopy();
}

void AddTime(Kind kind, const Sample& sample, std::string_view below) {
  Add(kind, {(sample.nanos - VmStartNanos()) / kNanosPerMilli, sample.weight_nanos / kNanosPerMicro,
             sample.frames, sample.is_truncated, below});
}

void OnCpuSample(const Sample& sample) { AddTime(kCpu, sample, ""); }
void OnWallSample(const Sample& sample) { AddTime(kWall, sample, ThreadName(sample.thread)); }

// A sample is due after a number of bytes and not after a time, so that a site's share of the
// samples is its share of the bytes. That number follows the thread's pace.
void OnAllocation(Thread& self, const Class* klass) {
  struct Pace {
    uint32_t switched_on;
    uint64_t booked, step;
    int64_t nanos;
  };
  static constinit thread_local Pace pace = {};
  const uint64_t allocated = self.tlab.allocated_bytes();
  if (pace.switched_on != LoadAcquire(switched_on) || allocated < pace.booked) {
    pace = {LoadAcquire(switched_on), allocated, kFewestBytesPerSample, 0};
  }
  if (allocated - pace.booked < pace.step) return;
  const int64_t now = MonotonicNanos();
  const bool is_early = now - std::exchange(pace.nanos, now) < kAllocationPeriodNanos;
  pace.step = std::max(is_early ? pace.step * 3 / 2 : pace.step * 5 / 7, kFewestBytesPerSample);
  const uint64_t bytes = allocated - std::exchange(pace.booked, allocated);
  const std::vector<JavaFrame> frames = ProfiledFramesOf(self);
  Add(kAllocation, {UptimeMillis(), static_cast<int64_t>(bytes), frames,
                    frames.size() == kMostProfiledFrames, "", NameOf(klass)});
}

void OnLockWait(const LockWait& wait) {
  Add(kLocks, {UptimeMillis(), wait.nanos / kNanosPerMicro, wait.frames,
               wait.frames.size() == kMostProfiledFrames, "", wait.lock_class});
}

}  // namespace

void StopProfiling(Thread& self) {
  if (!std::exchange(is_on, false)) return;
  StopSampling(self, OnCpuSample);
  StopSampling(self, OnWallSample);
  vm_events.slow_allocation.Unsubscribe(OnAllocation);
  StopSamplingLockWaits();
}

void ForgetProfiles() {
  const MutexLock hold(lock);
  delete std::exchange(trees, nullptr);
}

void SwitchProfiling(const Request& request) {
  if (request.Number("on", 1) == 0) return StopProfiling(request.self);
  if (std::exchange(is_on, true)) return;
  {
    const CallTree empty(UptimeMillis());
    const MutexLock hold(lock);
    if (trees == nullptr) trees = new Trees{empty, empty, empty, empty};
  }
  FetchAdd(switched_on, 1U);
  vm_events.slow_allocation.Subscribe(OnAllocation);
  SampleLockWaits(OnLockWait);
  Thread& self = request.self;
  if (StartSampling(self, OnCpuSample,
                    {SampledTime::kProcessor, kCpuPeriodNanos, kMostProfiledFrames}) &&
      StartSampling(self, OnWallSample,
                    {SampledTime::kWall, kWallPeriodNanos, kMostProfiledFrames})) {
    return;
  }
  StopProfiling(self);
  request.Fail("The sampler cannot start.");
}

void DescribeProfile(const Request& request) {
  const auto* name = std::ranges::find(kKindNames, request.Text("kind"));
  if (name == std::end(kKindNames)) {
    return request.Fail("The kind of a profile is cpu, wall, allocation or locks.");
  }
  request.out.Bool("sampling", is_on);
  const BlockedScope blocked(request.self);  // No collection waits for a large answer.
  CopyOf(static_cast<Kind>(name - kKindNames)).Write(request.out);
}

}  // namespace siphon::probe
