// Finding the references in a part of the old generation without walking it from the start.
#pragma once

#include <bit>

#include "base/processor.h"
#include "heap/live_map.h"
#include "heap/side_table.h"
#include "heap/slots.h"

namespace siphon {

// For each card of the old generation, the object or gap that covers its first byte. Inside
// a thread's buffer it is the buffer's first object, until the buffer is retired.
inline constinit SideTable<NarrowRef, kCardSize> object_starts;

// For the cards that begin from `from` up to `end`.
inline void RecordObjectStart(uintptr_t start, uintptr_t from, uintptr_t end) {
  for (uintptr_t card = AlignUp(from, kCardSize); card < end; card += kCardSize) {
    object_starts[card] = Encode(ObjectAt(start));
  }
}
inline void RecordObjectStart(uintptr_t start, uintptr_t end) {
  RecordObjectStart(start, start, end);
}

inline void WriteOldGap(uintptr_t start, uintptr_t end) {
  WriteGap(start, end);
  RecordObjectStart(start, end);
}

// A bit for each card that a minor collection has found dirty, and that the cycle has not looked at
// since. Only pauses set them, and between cycles all are zero.
inline constexpr size_t kCardGroupSize = 64 * kCardSize;
inline constinit SideTable<uint64_t, kCardGroupSize> changed_cards;

inline void NoteChangedCards(uintptr_t start, uintptr_t end) {
  for (uintptr_t card = AlignDown(start, kCardSize); card < end; card += kCardSize) {
    const uint64_t bit = uint64_t{1} << card / kCardSize % 64;
    if ((LoadAcquire(changed_cards[card]) & bit) != 0) continue;
    __atomic_fetch_or(&changed_cards[card], bit, __ATOMIC_RELAXED);
  }
}

// Clears the bits of the groups from `start` up to `end`, which no other thread is taking.
template <typename Visitor>
void TakeChangedCards(uintptr_t start, uintptr_t end, Visitor visit) {
  for (uintptr_t group = start; group < end; group += kCardGroupSize) {
    uint64_t bits = changed_cards[group];
    if (bits != 0) changed_cards[group] = 0;  // A page that was never written costs no memory.
    for (; bits != 0; bits &= bits - 1) visit(group + std::countr_zero(bits) * kCardSize);
  }
}

// Unless it is inlined, the compiler takes it for one with no effect, and drops the call.
[[gnu::always_inline]] inline void PrefetchCard(uintptr_t card) {
#pragma GCC unroll 8
  for (size_t line = 0; line < kCardSize; line += 64) __builtin_prefetch(ObjectAt(card + line));
  __builtin_prefetch(ObjectAt(card - 64));  // The first object mostly starts there.
  __builtin_prefetch(&object_starts[card]);
}

// Calls `visit(card)` for each, with the next few on their way from memory.
template <typename Visitor>
[[gnu::always_inline]] inline void ForEachCard(std::span<const uint32_t> numbers, Visitor visit) {
  constexpr size_t kLookAhead = 4;
  for (size_t i = 0; i < std::min(numbers.size(), kLookAhead); ++i) {
    PrefetchCard(numbers[i] * kCardSize);
  }
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (i + kLookAhead < numbers.size()) PrefetchCard(numbers[i + kLookAhead] * kCardSize);
    visit(numbers[i] * kCardSize);
  }
}

// Bit i says that the i-th of the 64 values at `address` lies in `range`.
inline uint64_t FindValuesIn(RefRange range, uintptr_t address) {
  static_assert(sizeof(NarrowRef) == sizeof(int32_t));
  return FindValuesInRange(address, range.first(), range.count());
}
// For four bytes that may be anything, and that the program may be writing.
[[gnu::no_sanitize("thread")]] inline NarrowRef ReadAnyValue(uintptr_t address) {
  return RefFromBits(*reinterpret_cast<const volatile NarrowBits*>(address));
}
inline constexpr size_t kSearchStep = 64 * sizeof(NarrowRef);

// Visits the slots from the card at `start` up to `end` that refer into `targets`. It looks for the
// values first, many at a time, and reads objects only to tell references from look-alikes.
template <typename Visitor>
[[gnu::always_inline]] inline void ForEachOldSlotInto(RefRange targets, uintptr_t start,
                                                      uintptr_t end, Visitor visit) {
  uintptr_t object = 0;
  uintptr_t object_end = 0;
  for (uintptr_t step = start; step < end; step += kSearchStep) {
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

// The same for one card's marked objects, with `visit(object, slot)`. It reads no other header, so
// the card may hold dead objects whose classes are gone, or a hole that is being filled.
template <typename Visitor>
[[gnu::always_inline]] inline void ForEachMarkedSlotInto(RefRange targets, uintptr_t card,
                                                         Visitor visit) {
  static_assert(kCardSize == kBlockSize);
  const uint64_t live = LoadAcquire(live_map.bits[card]);
  uintptr_t object = 0;
  uintptr_t object_end = 0;
  for (uintptr_t step = card; live != 0 && step < card + kCardSize; step += kSearchStep) {
    for (uint64_t found = FindValuesIn(targets, step); found != 0; found &= found - 1) {
      const uintptr_t slot = step + __builtin_ctzll(found) * sizeof(NarrowRef);
      const int word = LiveMap::BitOf(slot);
      if ((live >> word & 1) == 0) continue;
      if (object_end <= slot) {
        const uint64_t dead_before = ~live & ((uint64_t{1} << word) - 1);
        const uintptr_t run = dead_before != 0 ? card + std::bit_width(dead_before) * kWordSize
                                               : AddressOf(DecodeRaw(object_starts[card]));
        for (object_end = std::max(object_end, run); object_end <= slot;) {
          object = object_end;
          object_end += ObjectAt(object)->Size();
        }
      }
      if (IsReferenceSlot(ObjectAt(object), slot - object)) {
        visit(ObjectAt(object), *reinterpret_cast<NarrowRef*>(slot));
      }
    }
  }
}

}  // namespace siphon
