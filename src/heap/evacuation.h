// Undoes fragmentation a little at a time, by emptying a few plots of the old generation per pause.
//
// After a marking, a survey of the live map picks the emptiest plots as candidates. The sweep keeps
// their holes off the lists, and remembers each card that seems to refer into one; minor
// collections add the cards that change afterwards. A pause then moves all objects out of a
// candidate, dead or not, and updates the remembered cards, the young objects and the roots.
#pragma once

#include "heap/heap.h"
#include "heap/sweep.h"

namespace siphon {

inline constexpr size_t kPlotSize = 512 * kKiB;

// At the safepoint at which a marking ends, after StartSweep. It is to leave `wanted_bytes` of the
// old generation in empty plots, those that are empty already included.
void PlanEvacuation(size_t wanted_bytes);
// Whether cards that change must be noted, and those of promoted objects too.
bool IsEvacuationPlanned();

// For the one thread that sweeps. The survey comes first, and gives false when it is over.
bool SurveySome();
void RememberMarkedCards(uintptr_t start, uintptr_t end);
struct Candidate;
// Null unless the plot at `start` is one. It has not been swept.
Candidate* OpenCandidate(uintptr_t start);
void Withhold(Candidate& candidate, AddressRange gap);
// On any thread.
size_t WithheldBytes();

// On any running thread. No evacuation moves an old object between these. A full collection does.
void PinOldObject(NarrowRef object);
void UnpinOldObject(NarrowRef object);

// These need a safepoint. The first belongs after each minor collection.
void RememberChangedCards();
// After that, once all is swept. It goes on while `goes_on` says so, and keeps the old generation's
// top below `limit`. The evacuation is over when no candidate is left.
void EvacuateSome(Roots& roots, uintptr_t limit, FunctionRef<bool()> goes_on);
// The candidates that are left stay, and their gaps become holes.
void EndEvacuation();

}  // namespace siphon
