// The layout of the counter file (version 2.0): a prologue, then one entry for each counter.
#pragma once

#include <span>
#include <string_view>

#include "service/counters/library_counters.h"

namespace siphon {

// One pass over all counters. Every pass names them in the same order: the first adds the entries,
// and later ones overwrite the values and may add more. What does not fit is left out.
class CounterPass {
 public:
  // `memory` is zero before the first pass.
  CounterPass(std::span<char> memory, int64_t ticks);
  ~CounterPass();
  CounterPass(const CounterPass&) = delete;

  void Long(std::string_view name, Units units, Variability variability, int64_t value);
  // `value` is cut to `capacity` bytes, the final zero among them.
  void Text(std::string_view name, Variability variability, std::string_view value,
            size_t capacity);

 private:
  // The place of the next counter's value, or null.
  char* Next(std::string_view name, Units units, Variability variability, size_t size);

  std::span<char> memory_;
  int64_t ticks_;
  size_t offset_;
  bool is_full_ = false;
};

}  // namespace siphon
