// Keeps the heap's resident pages within -Xmx, even during a collection.
//
// What a minor collection moves is there twice. So Eden takes only a part of the room that is free,
// and between collections the old generation's top leaves room for the copies. Near the limit the
// spaces also give up each page that they do not need, and do without huge pages.
//
// `surviving` is the share of Eden that the next collection is taken to copy.
#pragma once

#include "heap/spaces.h"

namespace siphon {

size_t LargestResidentEden(double surviving);
// At a safepoint, once the young generation has its sizes.
void PlanResidence(double surviving);
// What that plan allows the old generation until the next: its top, and the end of its pages.
uintptr_t ResidentOldTop();
uintptr_t ResidentOldEnd();
// When the spaces are released.
void ForgetResidencePlan();

// Whether a full collection must give up the young generation's pages as it empties them.
bool LacksRoomToCopyYoung();

}  // namespace siphon
