// Amounts by key and time. Slices merge in pairs as the time grows, so an hour takes about as much
// room as a minute.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "service/probe/json.h"

namespace siphon::probe {

class TimeSlices {
 public:
  static constexpr int64_t kFirstWidthMillis = 125;
  static constexpr int64_t kMostSlices = 256;

  // It is quick to copy, so that it can be written out while threads go on adding.
  struct Table {
    struct Cell {
      uint32_t slice, key;
      int64_t sum, count, largest;
    };
    int64_t start_millis;
    int64_t width_millis = kFirstWidthMillis;
    std::vector<Cell> cells = {};

    // Adds `startMillis`, `sliceMillis` and `cells`. That is a flat list, in no order, of a slice,
    // a key and the sum of its amounts; `in_full`, also of their number and the largest.
    void Write(Json& out, bool in_full) const;
  };

  explicit TimeSlices(int64_t start_millis)
      : table_{start_millis - start_millis % kFirstWidthMillis} {}

  void Add(int64_t millis, uint32_t key, int64_t amount);
  const Table& table() const { return table_; }

 private:
  void Merge(const Table::Cell& cell);

  Table table_;
  std::unordered_map<uint64_t, uint32_t> indices_;  // By slice, in the high half, and key.
};

}  // namespace siphon::probe
