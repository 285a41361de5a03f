// The concurrent cycle, which collects the old generation while the program runs: it marks, sweeps,
// and then may evacuate. It has no pause of its own kind. Minor ones start and end its marking, and
// unload classes beside its sweep.
//
// The heap starts no thread for it. Any running thread may do a slice of the work, and since a
// slice has no safepoint in it, a pause always finds the cycle at rest.
#pragma once

#include "heap/heap.h"

namespace siphon {

enum class CyclePhase : uint8_t { kIdle, kMarking, kSweeping, kEvacuating };
CyclePhase PhaseOfCycle();
// Of the newest. It changes only at a safepoint.
int64_t CycleStartNanos();
// Whether it has yet to free what it will.
inline bool IsCycleReclaiming() {
  const CyclePhase phase = PhaseOfCycle();
  return phase == CyclePhase::kMarking || phase == CyclePhase::kSweeping;
}

enum class CycleNeed {
  kNothing,
  kWork,
  kPatience,  // Other threads have all the work that there is.
  kPause,     // It wants CollectYoung, once NanosUntilCyclePause() have passed.
};
// A slice. With the usual effort it takes a fraction of a millisecond.
CycleNeed AdvanceCycle(Roots& roots, int effort = 48);
// Leaves the program its share of the time.
int64_t NanosUntilCyclePause();

// The part of its usual copying that the next minor pause should do, to have time for the cycle.
double CopyingShareBesideCycle();

// Whether the program is filling the old generation faster than the cycle goes, and should help.
bool IsCycleBehind();

// Whether it should not even allocate until the cycle has gone further.
bool IsCycleUrgent();

enum class CycleAim {
  kRoom,
  kThoroughness,  // It first promotes all young objects, which would count as roots.
  kShrinking,     // That, and it gives back all the memory that it can.
};
// At a safepoint, unless IsCycleReclaiming(): a minor collection that starts a cycle.
void StartCycle(Roots& roots, const char* cause, CycleAim aim);

// False if a full collection would be brief, or if the heap is too small or too full for cycles.
bool PrefersCycle();
// Whether an object that TryAllocate has refused should wait for a cycle to end.
bool NeedsCycleBefore(size_t bytes);
// What an idle program could give back, at most.
size_t ReturnableBytes();

}  // namespace siphon
