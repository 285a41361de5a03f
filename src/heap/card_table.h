// One byte for each card of the heap, which says that a slot there may refer to a young object.
// Only the barrier and the collectors know of it.
#pragma once

#include "base/address_map.h"

namespace siphon {

inline constexpr int kCardShift = 9;
inline constexpr uint8_t kCleanCard = 0;
inline constexpr uint8_t kDirtyCard = 1;

inline uint8_t* CardOf(const void* slot) {
  return reinterpret_cast<uint8_t*>(bases.card_table +
                                    (reinterpret_cast<uintptr_t>(slot) >> kCardShift));
}

// The card is that of the slot itself, not that of the object's start.
inline void MarkCard(const void* slot) { *CardOf(slot) = kDirtyCard; }
inline void MarkCards(const void* first_slot, const void* last_slot) {
  __builtin_memset(CardOf(first_slot), kDirtyCard, CardOf(last_slot) - CardOf(first_slot) + 1);
}

}  // namespace siphon
