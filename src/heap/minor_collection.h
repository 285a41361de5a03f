// The minor collection: copies what is reachable in Eden and one survivor space to the other
// survivor space, or to the old generation once it is old enough or finds no room.
#pragma once

#include <numeric>
#include <vector>

#include "heap/heap.h"
#include "heap/inspection.h"

namespace siphon {

struct MinorPlan {
  int tenuring_threshold;
  // For the concurrent cycle: what goes into `changed_cards`, and whether `noted_roots` is filled.
  bool notes_cards = false;
  bool notes_promotions = false;
  bool notes_roots = false;
};

struct MinorOutcome {
  // Both by the age before the collection.
  size_t kept_young[AgeTable::kAges] = {};
  size_t promoted[AgeTable::kAges] = {};
  int workers = 1;
  size_t eden_bytes = 0;
  size_t dirty_cards = 0;
  // Processor time of the leading thread: what a smaller Eden would not save, and what it would.
  double fixed_nanos = 0;
  double variable_nanos = 0;
  // Shares of the copying: what the leading thread did, and what was in Eden's newer half.
  double leader_share = 1;
  double newer_share = 0;
  // What those roots of code and of marked loaders refer to that were new or young.
  std::vector<NarrowRef> noted_roots;

  size_t promoted_bytes() const { return std::reduce(std::begin(promoted), std::end(promoted)); }
};

MinorOutcome RunMinorCollection(Roots& roots, const MinorPlan& plan);
// Just before that: the object counts as copied. The caller restores its header afterwards.
void ForwardToItself(Object* object);

}  // namespace siphon
