#include "service/probe/time_slices.h"

#include <algorithm>
#include <utility>

namespace siphon::probe {

void TimeSlices::Merge(uint64_t slice, uint32_t key, const Cell& cell) {
  Cell& total = cells_[slice << 32 | key];
  total = {total.sum + cell.sum, total.count + cell.count, std::max(total.largest, cell.largest)};
}

void TimeSlices::Add(int64_t millis, uint32_t key, int64_t amount) {
  const int64_t since = std::max<int64_t>(millis - start_millis_, 0);
  for (; since / width_millis_ >= kMostSlices; width_millis_ *= 2) {
    for (const auto& [place, cell] : std::exchange(cells_, {})) {
      Merge((place >> 32) / 2, static_cast<uint32_t>(place), cell);
    }
  }
  Merge(since / width_millis_, key, {amount, 1, amount});
}

void TimeSlices::Write(Json& out, bool in_full) const {
  out.Number("startMillis", start_millis_);
  out.Number("sliceMillis", width_millis_);
  out.Array("cells", [&] {
    for (const auto& [place, cell] : cells_) {
      out.Number(nullptr, place >> 32);
      out.Number(nullptr, static_cast<uint32_t>(place));
      out.Number(nullptr, cell.sum);
      if (!in_full) continue;
      out.Number(nullptr, cell.count);
      out.Number(nullptr, cell.largest);
    }
  });
}

}  // namespace siphon::probe
