// Finds addresses for the areas of address_map.h among what the host has mapped already.
#pragma once

#include "base/address_map.h"

namespace siphon {

// What is placed starts and ends at a multiple of this.
inline constexpr size_t kPlacementUnit = 2 * kMiB;

struct AddressRange {
  uintptr_t start = 0;
  uintptr_t end = 0;

  size_t size() const { return end - start; }
};

// Reserves the homes of metadata, code and cards at the first call, all or none. Tells which.
bool ReserveLowHomes();
// Reserves the highest `size` free bytes within `bounds`, which leaves a brk heap the most room.
// If there are not so many in one piece, it reserves the largest piece, which may be empty.
AddressRange ReserveWithin(AddressRange bounds, size_t size);
// The same below 2 GiB, but the result is empty unless it has `least` bytes.
AddressRange ReserveLow(size_t size, size_t least);

// Whether an image fits this run's addresses.
bool AreAreasAtHome();

}  // namespace siphon
