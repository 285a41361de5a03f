#include "runtime/objects/cycles.h"

#include <algorithm>
#include <ctime>
#include <utility>

#include "base/flags.h"
#include "heap/cycle.h"
#include "heap/idle_watch.h"
#include "heap/inspection.h"
#include "runtime/objects/collection.h"
#include "thread/pause_events.h"
#include "thread/threads.h"

namespace siphon {
namespace {

constexpr int64_t kPatienceNanos = 200'000;
// An allocation helps for no longer, so that no one request pays for many.
constexpr int64_t kLongestHelpNanos = 1'000'000;
constexpr int64_t kLeastStressRestNanos = 2'000'000;

constinit bool has_markers = false;
constinit uint32_t news = 0;  // Futex.

void Sleep(Thread& self, uint32_t seen, int64_t nanos) {
  const BlockedScope blocked(self);
  FutexWait(news, seen, nanos);
}

void Start(Thread& self, const char* cause, CycleAim aim) {
  CollectIf(
      self, "StartCycle", [] { return !IsCycleReclaiming(); },
      [&](Roots& roots) { StartCycle(roots, cause, aim); });
}

CycleNeed Advance() {
  if (!cycle_advanced.has_listeners()) return AdvanceCycle(VmRoots());
  const bool is_marking = PhaseOfCycle() == CyclePhase::kMarking;
  const int64_t start = MonotonicNanos();
  const CycleNeed need = AdvanceCycle(VmRoots());
  if (need == CycleNeed::kWork) cycle_advanced.Post(is_marking, start);
  return need;
}

// One step of whatever the cycle needs. False if it needs nothing.
bool Serve(Thread& self) {
  const uint32_t seen = LoadAcquire(news);
  const int64_t collections = CollectionCount();
  const CycleNeed need = Advance();
  if (need == CycleNeed::kWork) {
    self.Poll();
  } else if (need == CycleNeed::kPatience) {
    Sleep(self, seen, kPatienceNanos);
  } else if (need == CycleNeed::kPause) {
    const int64_t nanos = NanosUntilCyclePause();
    const char* cause = PhaseOfCycle() == CyclePhase::kMarking    ? "Remark"
                        : PhaseOfCycle() == CyclePhase::kSweeping ? "Unloading"
                                                                  : "Evacuation";
    if (nanos > 0) {
      Sleep(self, seen, nanos);
    } else {
      CollectIf(
          self, "CollectForCycle", [&] { return CollectionCount() == collections; },
          [&](Roots& roots) { CollectYoung(roots, cause); });
    }
  }
  return need != CycleNeed::kNothing;
}

// What a cycle evacuates goes back to the OS only in the next one's sweep.
void ReturnMemory(Thread& self) {
  bool has_evacuated = true;
  for (int cycles = 0; cycles < 2 && std::exchange(has_evacuated, false); ++cycles) {
    Start(self, "Idle", CycleAim::kShrinking);
    while (Serve(self)) has_evacuated |= PhaseOfCycle() == CyclePhase::kEvacuating;
  }
}

// Of the whole process, or a constant if the kernel does not tell.
int64_t ProcessorNanos() { return std::clock() * (1'000'000'000 / CLOCKS_PER_SEC); }

void RunFirstMarker(Thread& self) {
  IdleWatch idle(MonotonicNanos());
  for (uint64_t round = 0;; ++round) {
    const uint32_t seen = LoadAcquire(news);
    const int64_t start = MonotonicNanos();
    while (Serve(self)) continue;
    if (flags.stress_gc_cycles) {
      uint32_t never_changes = 0;
      {
        const BlockedScope blocked(self);
        FutexWait(never_changes, 0,
                  std::max((MonotonicNanos() - start) / 2, kLeastStressRestNanos));
      }
      Start(self, "Stress", round % 2 == 0 ? CycleAim::kThoroughness : CycleAim::kRoom);
    } else if (idle.IsTimeToReturn(MonotonicNanos())) {
      const int64_t work = ProcessorNanos();
      ReturnMemory(self);
      idle.AfterReturning(MonotonicNanos(), ProcessorNanos() - work);
    } else {
      Sleep(self, seen, idle.NanosLeft(MonotonicNanos()));
    }
  }
}

// Only marking can be shared.
void RunOtherMarker(Thread& self) {
  for (;;) {
    const uint32_t seen = LoadAcquire(news);
    const CycleNeed need = PhaseOfCycle() == CyclePhase::kMarking ? Advance() : CycleNeed::kNothing;
    if (need == CycleNeed::kWork) {
      self.Poll();
    } else {
      Sleep(self, seen, need == CycleNeed::kPatience ? kPatienceNanos : kForever);
    }
  }
}

}  // namespace

// If the OS refuses a thread, the program's own do the work.
void WakeMarkers() {
  const bool has_work = PhaseOfCycle() != CyclePhase::kIdle;
  if (!LoadAcquire(has_markers)) {
    if (!has_work && !flags.stress_gc_cycles && !IdleWatch::HasMuchToReturn()) return;
    if (bool expected = false; !CompareAndSwap(has_markers, expected, true)) return;
    StoreRelease(has_markers, StartInternalThread("GC Marker", RunFirstMarker));
    for (int64_t i = 1; i < flags.concurrent_gc_threads && has_markers; ++i) {
      if (!StartInternalThread("GC Marker", RunOtherMarker)) break;
    }
  } else if (has_work) {
    FetchAdd(news, 1U);
    FutexWake(news);
  }
}

void HelpCycleIfBehind(Thread& self) {
  // One cycle after another may fail to make room. Then the allocation goes on to a full
  // collection.
  const int64_t cycle = CycleStartNanos();
  while (IsCycleUrgent() && CycleStartNanos() == cycle) Serve(self);
  if (!IsCycleBehind()) return;
  const int64_t deadline = MonotonicNanos() + kLongestHelpNanos;
  while (Advance() == CycleNeed::kWork) {
    self.Poll();
    if (!IsCycleBehind() || MonotonicNanos() >= deadline) return;
  }
}

void FinishCycle(Thread& self) {
  const int64_t markings = GetCollectorTotals(Collector::kCycle).count;
  // Another may start before this thread looks again.
  const auto is_over = [&] {
    return PhaseOfCycle() == CyclePhase::kMarking
               ? GetCollectorTotals(Collector::kCycle).count != markings
               : !IsCycleReclaiming();
  };
  while (!is_over()) Serve(self);
}

void RunWholeCycle(Thread& self, const char* cause) {
  if (self.critical_depth != 0) return;
  FinishCycle(self);
  Start(self, cause, CycleAim::kThoroughness);
  FinishCycle(self);
}

void CollectForMetadata(Thread& self) {
  constexpr const char* kCause = "Metadata GC Threshold";
  if (!PrefersCycle()) return CollectFully(self, kCause);
  if (!IsCycleReclaiming() && self.critical_depth == 0)
    Start(self, kCause, CycleAim::kThoroughness);
}

}  // namespace siphon
