// A walk over the objects of one space, which may stop and go on in a later pause.
#pragma once

#include <algorithm>

#include "heap/cards.h"
#include "heap/clearing.h"
#include "heap/sweep.h"

namespace siphon {

// An object or a gap that starts at `address` or a little before, whatever was swept meanwhile.
inline uintptr_t OldStartNear(uintptr_t address) {
  const uintptr_t card = AlignDown(address, kCardSize);
  const uintptr_t first_alive = SkipUnsweptDead(card);
  return first_alive != card ? first_alive : AddressOf(DecodeRaw(object_starts[card]));
}

// At a safepoint, as ForEachObject. `rest` is at first the used part of a space, and shrinks to
// what is left; the object for which `visit` gives false is left too. A young space must not have
// been collected since. True once nothing is left.
template <typename Visitor>
bool WalkPartOf(AddressRange& rest, bool is_old, Visitor visit) {
  const NoGcScope no_gc;
  const uintptr_t first = rest.start;
  const uintptr_t end = is_old ? std::min(rest.end, spaces.old.top) : rest.end;
  uintptr_t address = is_old && first < end ? OldStartNear(first) : first;
  while ((address = SkipUnsweptDead(address)) < end) {
    Object* object = ObjectAt(address);
    // It stops only at an object, since a thread may fill a gap.
    if (!IsGap(object) && address >= first) {
      ClearIfDoomed(object);
      rest.start = address;
      if (!visit(Ref<>(object))) return false;
    }
    address += SizeOfObjectOrGap(object);
  }
  rest.start = rest.end;
  return true;
}

}  // namespace siphon
