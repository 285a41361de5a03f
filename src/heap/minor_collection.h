// The minor collection: copies what is reachable in Eden and one survivor space to the other
// survivor space, or to the old generation once it is old enough or finds no room.
#pragma once

#include "heap/heap.h"
#include "heap/inspection.h"

namespace siphon {

struct MinorOutcome {
  // Both by the age before the collection.
  size_t kept_young[AgeTable::kAges] = {};
  size_t promoted[AgeTable::kAges] = {};
  int workers = 1;
};

MinorOutcome RunMinorCollection(Roots& roots, int tenuring_threshold);

}  // namespace siphon
