#include "service/repetition.h"

#include <algorithm>

namespace siphon {

Repetition FindRepetition(std::span<const uint64_t> items) {
  constexpr size_t kLeastTurns = 3, kLongestPeriod = 512;
  for (size_t period = 1; period <= std::min(items.size() / kLeastTurns, kLongestPeriod);
       ++period) {
    const size_t wanted = std::max(kLeastTurns * period, items.size() / 2);
    size_t start = 0;
    for (size_t i = period; i < items.size(); ++i) {
      if (items[i] != items[i - period]) start = i - period + 1;
      if (i + 1 - start >= wanted) return {start, period};
    }
  }
  return {};
}

}  // namespace siphon
