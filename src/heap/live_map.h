// A marking's side tables: one bit for each word of a live object, and for the full collection the
// address to which each object slides.
#pragma once

#include <algorithm>

#include "base/processor.h"
#include "heap/side_table.h"

namespace siphon {

inline constexpr size_t kBlockSize = 64 * kWordSize;  // What one word of the bitmap covers.
inline constexpr size_t kRegionSize = 64 * kKiB;      // What a worker compacts at a time.

// `bits` and `overhangs` are all zero between collections and cycles.
struct LiveMap {
  SideTable<uint64_t, kBlockSize> bits;
  // Where the first live word of each block goes.
  SideTable<NarrowBits, kBlockSize> destinations;
  // The end of the live object that reaches into a region from an earlier one, or 0.
  SideTable<NarrowRef, kRegionSize> overhangs;

  static int BitOf(uintptr_t address) { return address / kWordSize % 64; }

  bool IsLive(NarrowRef object) const {
    return (bits[AddressOf(DecodeRaw(object))] >> BitsOf(object) % 64 & 1) != 0;
  }
  NarrowRef Destination(NarrowRef object) const {
    const uintptr_t address = AddressOf(DecodeRaw(object));
    const uint64_t earlier = (uint64_t{1} << BitsOf(object) % 64) - 1;
    return NarrowRef{destinations[address] + CountBits(bits[address] & earlier)};
  }
  // The first live or dead word from `address` on, or `end`.
  uintptr_t NextLive(uintptr_t address, uintptr_t end) const { return Next(address, end, 0); }
  uintptr_t NextDead(uintptr_t address, uintptr_t end) const { return Next(address, end, ~0ULL); }

 private:
  uintptr_t Next(uintptr_t address, uintptr_t end, uint64_t flip) const {
    for (; address < end; address = AlignDown(address, kBlockSize) + kBlockSize) {
      const uint64_t found = (bits[address] ^ flip) >> BitOf(address);
      if (found != 0) return std::min(address + __builtin_ctzll(found) * kWordSize, end);
    }
    return end;
  }
};
inline constinit LiveMap live_map;

}  // namespace siphon
