// A thread's allocation buffer. Everything between `top` and `end` is zero already, so allocating
// is a bump of `top` and a store of the class.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/narrow_ref.h"

namespace siphon {

struct Tlab {
  // In units of kRefScale, so that `top` is the next object's NarrowRef. Generated code uses both.
  uint64_t top = 0;
  uint64_t end = 0;

  // The rest is the heap's own.
  uint64_t start = 0;
  uint64_t limit =
      0;  // `end` moves up to here as the buffer is zeroed, a cache-sized step at a time.
  uint64_t desired_words = 0;
  uint64_t retired_bytes = 0;  // Allocated by this thread outside the present buffer.
  uint64_t retired_bytes_at_last_collection = 0;
  uint64_t refills = 0;

  uint64_t allocated_bytes() const { return retired_bytes + (top - start) * kRefScale; }
};

}  // namespace siphon
