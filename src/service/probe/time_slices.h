// Amounts by key and time. Slices merge in pairs as the time grows, so an hour takes about as much
// room as a minute. The program's own threads add to them, so no call takes long.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "service/probe/json.h"

namespace siphon::probe {

class TimeSlices {
 public:
  static constexpr int64_t kFirstWidthMillis = 125;
  static constexpr int64_t kMostSlices = 256;

  // A copy shares the cells, so that it can be written out while threads go on adding.
  struct Table {
    struct Cell {
      uint32_t key;
      int64_t sum, count, largest;
    };
    using Cells = std::vector<Cell>;  // By key.
    struct Slice {
      int64_t since_millis;  // Any moment in it.
      std::shared_ptr<Cells> cells;
    };
    int64_t start_millis;
    int64_t width_millis = kFirstWidthMillis;
    std::vector<Slice> slices = {};  // By time. Those that are yet to merge have the same number.

    int64_t NumberOf(const Slice& slice) const { return slice.since_millis / width_millis; }
    // Adds `startMillis`, `sliceMillis` and `cells`. That is a flat list of a slice, a key and the
    // sum of its amounts; `in_full`, also of their number and the largest.
    void Write(Json& out, bool in_full) const;
  };

  // Beyond `most_keys` in a slice, light keys pool their amounts and draw lots for them. That keeps
  // the total, and favours no key.
  explicit TimeSlices(int64_t start_millis, size_t most_keys = SIZE_MAX)
      : table_{start_millis - start_millis % kFirstWidthMillis}, most_keys_(most_keys) {}

  void Add(int64_t millis, uint32_t key, int64_t amount);
  const Table& table() const { return table_; }

 private:
  Table::Cells& CellsToChange(int64_t since_millis);
  void MergeOnePair();
  void Thin(Table::Cells& cells);

  Table table_;
  size_t most_keys_;
  bool has_pairs_ = false;
  uint64_t lot_ = 0;
};

}  // namespace siphon::probe
