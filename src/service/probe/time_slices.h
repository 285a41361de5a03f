// Amounts by key and time. Slices merge in pairs as the time grows, so an hour takes about as much
// room as a minute.
#pragma once

#include <cstdint>
#include <unordered_map>

#include "service/probe/json.h"

namespace siphon::probe {

class TimeSlices {
 public:
  static constexpr int64_t kFirstWidthMillis = 125;
  static constexpr int64_t kMostSlices = 256;

  explicit TimeSlices(int64_t start_millis)
      : start_millis_(start_millis - start_millis % kFirstWidthMillis) {}

  void Add(int64_t millis, uint32_t key, int64_t amount);
  // Adds `startMillis`, `sliceMillis` and `cells`. That is a flat list, in no order, of a slice, a
  // key and the sum of its amounts; `in_full`, also of their number and the largest.
  void Write(Json& out, bool in_full) const;

 private:
  struct Cell {
    int64_t sum = 0, count = 0, largest = 0;
  };
  void Merge(uint64_t slice, uint32_t key, const Cell& cell);

  const int64_t start_millis_;
  int64_t width_millis_ = kFirstWidthMillis;
  std::unordered_map<uint64_t, Cell> cells_;  // By slice, in the high half, and key.
};

}  // namespace siphon::probe
