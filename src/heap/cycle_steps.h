// What a pause does for the concurrent cycle.
#pragma once

#include "heap/cycle.h"
#include "heap/minor_collection.h"

namespace siphon::cycle {

// Says what the minor collection must note for the cycle.
void Prepare(MinorPlan& plan);
struct Milestones {
  bool has_marked = false;
  bool has_unloaded = false;
};
// After that collection, as far as the pause's goal allows.
Milestones Continue(Roots& roots, const MinorOutcome& outcome, int64_t pause_start_nanos);
// Last in the pause, if none is reclaiming.
void Begin(Roots& roots, CycleAim aim);
// Before a full collection marks. Leaves the live map clear, and no hole.
void Abandon();

}  // namespace siphon::cycle
