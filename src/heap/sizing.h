// From the flags to the sizes of the spaces.
#pragma once

#include <cstddef>
#include <string>

namespace siphon {

inline constexpr size_t kSpaceAlignment = 64 * 1024;

struct SpaceSizes {
  size_t eden = 0;
  size_t survivor = 0;  // Each of the two.
  size_t old = 0;

  // One survivor space is always empty.
  size_t usable() const { return eden + survivor + old; }
};

struct HeapSizes {
  SpaceSizes initial;
  SpaceSizes max;
  // What the spaces start with and never shrink below: `initial` where a flag asked for it, and
  // otherwise much less.
  SpaceSizes min;
  size_t old_reserve = 0;       // The old generation's addresses.
  bool is_young_given = false;  // Then the pauses' goal does not make it smaller than `min`.
};

// Also writes the sizes that were left open back to the flags, and with a warning those that had to
// be adjusted. Returns what is wrong, or nothing.
std::string ComputeHeapSizes(HeapSizes& sizes);

}  // namespace siphon
