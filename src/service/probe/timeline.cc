// What stopped or slowed the program, and when: pauses, concurrent phases, deoptimizations,
// compilations, pinned virtual threads, and the heap's use beside them.
#include <unordered_map>
#include <utility>

#include "heap/inspection.h"
#include "service/probe/frames.h"
#include "service/probe/request.h"
#include "service/probe/time_slices.h"
#include "service/probe/values.h"
#include "service/probe/virtual_threads.h"
#include "service/process.h"
#include "thread/continuation.h"
#include "thread/pause_events.h"
#include "thread/vm_events.h"

namespace siphon::probe {
namespace {

constexpr size_t kMostKinds = 20'000;
constexpr int64_t kNanosPerMicro = 1000;

struct Timeline {
  Json kinds;                                      // The elements of an array.
  std::unordered_map<std::string, uint32_t> keys;  // By the text of each.
  TimeSlices slices{UptimeNanos() / kNanosPerMilli};
};
// As the connection's, it is taken under any other lock, and none under it.
constinit Mutex<LockRank::kProbeConnection> lock;
constinit Timeline* timeline GUARDED_BY(lock) = nullptr;

void Note(const char* lane, int64_t nanos, int64_t amount, FunctionRef<void(Json&)> describe) {
  Json kind;
  kind.Object(nullptr, [&] {
    kind.Text("lane", lane);
    describe(kind);
  });
  const MutexLock hold(lock);
  if (timeline == nullptr) return;
  const bool fits = timeline->keys.size() < kMostKinds || timeline->keys.contains(kind.text());
  const auto [entry, is_new] = timeline->keys.try_emplace(
      fits ? kind.text() : fmt::format(R"({{"lane":"{}"}})", lane), timeline->keys.size());
  if (is_new) timeline->kinds.Raw(nullptr, entry->first);
  timeline->slices.Add((nanos - VmStartNanos()) / kNanosPerMilli, entry->second, amount);
}

void NoteSince(const char* lane, int64_t start_nanos, FunctionRef<void(Json&)> describe) {
  Note(lane, start_nanos, (MonotonicNanos() - start_nanos) / kNanosPerMicro, describe);
}

void NoteHeapUse(const char* lane, size_t bytes) {
  Note(lane, MonotonicNanos(), static_cast<int64_t>(bytes), [](Json& /*kind*/) {});
}

void OnPauseEnding(const char* reason, int64_t start_nanos) {
  const CollectionRecord& full = GetCollectorTotals(Collector::kFull).last;
  const bool is_full = full.start_nanos >= start_nanos;
  const CollectionRecord& last = is_full ? full : GetCollectorTotals(Collector::kMinor).last;
  const bool has_collected = last.start_nanos >= start_nanos;
  NoteSince("pause", start_nanos, [&](Json& kind) {
    if (has_collected) kind.Text("collection", is_full ? "full" : "minor");
    kind.Text("cause", has_collected ? last.cause : reason);
  });
  size_t before = 0;
  for (const PoolUsage& pool : last.before) before += pool.used;
  NoteHeapUse("heap", has_collected ? before : GetHeapUsage().used);
  if (has_collected) NoteHeapUse("heapAfter", GetHeapUsage().used);
}

void OnCycleAdvanced(bool is_marking, int64_t start_nanos) {
  NoteSince("concurrent", start_nanos, [&](Json& kind) {
    kind.Text("collection", is_marking ? "marking" : "sweeping");
    const bool helps = !Thread::Current()->is_internal;
    kind.Text("cause", helps ? "by the program's threads" : "by the collector's threads");
  });
}

void OnDeoptimized(const Method& method, int bci, const char* reason) {
  Note("deoptimization", MonotonicNanos(), 0, [&](Json& kind) {
    kind.Text("cause", reason);
    WritePosition(kind, method, bci);
  });
}

void OnCompilationEnded(Thread& /*self*/, const EndedCompilation& compilation) {
  NoteSince("compilation", compilation.start_nanos, [&](Json& kind) {
    kind.Text("tier", compilation.is_optimized ? "optimized" : "baseline");
    if (compilation.failure != nullptr) kind.Text("cause", compilation.failure);
    if (compilation.is_optimized) WriteMethodName(kind, compilation.method);
  });
}

void OnWaitEnded(Thread& self, const EndedWait& wait) {
  if (VirtualThreadEntry(self) == nullptr || self.current_thread == self.java_thread) return;
  NoteSince("pinned", wait.start_nanos, [&](Json& kind) {
    kind.Text("cause", PinReason(self));
    WalkJavaFrames(self, [&](const JavaFrame& frame) {
      if (IsInLibrary(frame.method->holder)) return true;
      WritePosition(kind, *frame.method, frame.bci);
      return false;
    });
  });
}

}  // namespace

void StartTimeline() {
  {
    const MutexLock hold(lock);
    timeline = new Timeline();
  }
  pause_ending.Subscribe(OnPauseEnding);
  cycle_advanced.Subscribe(OnCycleAdvanced);
  vm_events.deoptimized.Subscribe(OnDeoptimized);
  vm_events.compilation_ended.Subscribe(OnCompilationEnded);
  vm_events.wait_ended.Subscribe(OnWaitEnded);
}

void EndTimeline() {
  pause_ending.Unsubscribe(OnPauseEnding);
  cycle_advanced.Unsubscribe(OnCycleAdvanced);
  vm_events.deoptimized.Unsubscribe(OnDeoptimized);
  vm_events.compilation_ended.Unsubscribe(OnCompilationEnded);
  vm_events.wait_ended.Unsubscribe(OnWaitEnded);
  const MutexLock hold(lock);
  delete std::exchange(timeline, nullptr);
}

void DescribeTimeline(const Request& request) {
  NoteHeapUse("heap", GetHeapUsage().used);
  const BlockedScope blocked(request.self);  // No collection waits for a large answer.
  TimeSlices::Table slices = {};
  {
    const MutexLock hold(lock);
    request.out.Raw("kinds", '[' + timeline->kinds.text() + ']');
    slices = timeline->slices.table();
  }
  slices.Write(request.out, true);
}

}  // namespace siphon::probe
