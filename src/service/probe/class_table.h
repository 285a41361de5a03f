#pragma once

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "metaspace/class.h"

namespace siphon::probe {

// A Row for each class, found quickly enough to be looked up for each object of the heap.
template <typename Row>
class ClassTable {
 public:
  Row& operator[](const Class* klass) {
    Cached& cached = cache_[(Address32(klass) * 0x9e3779b9U) >> (32 - kCacheBits)];
    if (cached.klass != klass) cached = {klass, &rows_[klass]};
    return *cached.row;
  }

  // By descending `order`.
  std::vector<std::pair<const Class*, Row>> Sorted(uint64_t Row::*order) const {
    std::vector<std::pair<const Class*, Row>> rows(rows_.begin(), rows_.end());
    std::sort(rows.begin(), rows.end(),
              [&](const auto& a, const auto& b) { return a.second.*order > b.second.*order; });
    return rows;
  }

 private:
  static constexpr int kCacheBits = 10;
  struct Cached {
    const Class* klass;
    Row* row;
  };
  std::unordered_map<const Class*, Row> rows_;
  Cached cache_[1 << kCacheBits] = {};
};

}  // namespace siphon::probe
