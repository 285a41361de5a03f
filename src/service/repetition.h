// Finds the cycle in a runaway recursion's stack trace.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace siphon {

struct Repetition {
  size_t start = 0;
  size_t period = 0;  // 0 if nothing repeats.
};

// The shortest cycle that comes at least three times in a row and covers half of `items`. What
// precedes and follows it may be anything.
Repetition FindRepetition(std::span<const uint64_t> items);

}  // namespace siphon
