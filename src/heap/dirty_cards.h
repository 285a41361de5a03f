// The first step of a minor collection: from the dirty cards to the slots that refer to young
// objects. It is over before any object is promoted, since a card with a half-filled hole in it
// cannot be walked.
#pragma once

#include "heap/spaces.h"
#include "heap/workers.h"

namespace siphon {

// A task is a slot's address or, with this bit, up to 32 neighbouring slots: a mask above the
// number of their group. So an array full of young objects takes few tasks.
inline constexpr Task kSlotGroupBit = 2;
inline constexpr size_t kSlotGroupSize = 32 * sizeof(NarrowRef);

template <typename Visitor>
void ForEachSlotOfGroup(Task task, Visitor visit) {
  auto* slots = reinterpret_cast<NarrowRef*>((static_cast<uint32_t>(task) >> 2) * kSlotGroupSize);
  // Backwards, so that the objects are copied in their order.
  for (uint32_t mask = task >> 32; mask != 0;) {
    const int last = 31 - __builtin_clz(mask);
    visit(slots[last]);
    mask ^= 1U << last;
  }
}

struct CardCounts {
  size_t dirty = 0;
  size_t useful = 0;  // Those that referred to a young object.
};

// Cleans the cards and pushes their tasks. With `notes_changes` it keeps them in `changed_cards`.
CardCounts ScanDirtyCards(RefRange condemned, bool notes_changes, TaskStack& stack);

}  // namespace siphon
