#include "service/probe/time_slices.h"

#include <algorithm>
#include <utility>

namespace siphon::probe {

void TimeSlices::Merge(const Table::Cell& cell) {
  const auto [index, is_new] =
      indices_.try_emplace(uint64_t{cell.slice} << 32 | cell.key, table_.cells.size());
  if (is_new) return table_.cells.push_back(cell);
  Table::Cell& total = table_.cells[index->second];
  total.sum += cell.sum;
  total.count += cell.count;
  total.largest = std::max(total.largest, cell.largest);
}

void TimeSlices::Add(int64_t millis, uint32_t key, int64_t amount) {
  const int64_t since = std::max<int64_t>(millis - table_.start_millis, 0);
  for (; since / table_.width_millis >= kMostSlices; table_.width_millis *= 2) {
    indices_.clear();
    for (Table::Cell cell : std::exchange(table_.cells, {})) {
      cell.slice /= 2;
      Merge(cell);
    }
  }
  Merge({static_cast<uint32_t>(since / table_.width_millis), key, amount, 1, amount});
}

void TimeSlices::Table::Write(Json& out, bool in_full) const {
  out.Number("startMillis", start_millis);
  out.Number("sliceMillis", width_millis);
  out.Array("cells", [&] {
    for (const Cell& cell : cells) {
      out.Number(nullptr, cell.slice);
      out.Number(nullptr, cell.key);
      out.Number(nullptr, cell.sum);
      if (!in_full) continue;
      out.Number(nullptr, cell.count);
      out.Number(nullptr, cell.largest);
    }
  });
}

}  // namespace siphon::probe
