// Finding the references in a part of the old generation without walking it from the start.
#pragma once

#include "base/processor.h"
#include "heap/side_table.h"
#include "heap/slots.h"

namespace siphon {

// For each card of the old generation, the object or gap that covers its first byte.
inline constinit SideTable<NarrowRef, kCardSize> object_starts;

inline void RecordObjectStart(uintptr_t start, uintptr_t end) {
  for (uintptr_t card = AlignUp(start, kCardSize); card < end; card += kCardSize) {
    object_starts[card] = Encode(ObjectAt(start));
  }
}

inline void WriteOldGap(uintptr_t start, uintptr_t end) {
  WriteGap(start, end);
  RecordObjectStart(start, end);
}

// Bit i says that the i-th of the 64 values at `address` lies in `range`.
inline uint64_t FindValuesIn(RefRange range, uintptr_t address) {
  static_assert(sizeof(NarrowRef) == sizeof(int32_t));
  return FindValuesInRange(address, range.first(), range.count());
}

// Visits the slots from the card at `start` up to `end` that refer into `targets`. It looks for the
// values first, many at a time, and reads objects only to tell references from look-alikes.
template <typename Visitor>
[[gnu::always_inline]] inline void ForEachOldSlotInto(RefRange targets, uintptr_t start,
                                                      uintptr_t end, Visitor visit) {
  constexpr size_t kStep = 64 * sizeof(NarrowRef);
  uintptr_t object = 0;
  uintptr_t object_end = 0;
  for (uintptr_t step = start; step < end; step += kStep) {
    for (uint64_t found = FindValuesIn(targets, step); found != 0; found &= found - 1) {
      const uintptr_t slot = step + __builtin_ctzll(found) * sizeof(NarrowRef);
      if (slot >= end) return;
      if (object_end < AlignDown(slot, kCardSize)) {
        object_end = AddressOf(DecodeRaw(object_starts[slot]));
      }
      while (object_end <= slot) {
        object = object_end;
        object_end += SizeOfObjectOrGap(ObjectAt(object));
      }
      if (!IsGap(ObjectAt(object)) && IsReferenceSlot(ObjectAt(object), slot - object)) {
        visit(*reinterpret_cast<NarrowRef*>(slot));
      }
    }
  }
}

}  // namespace siphon
