#include "service/probe/time_slices.h"

#include <algorithm>

namespace siphon::probe {
namespace {

using Cell = TimeSlices::Table::Cell;
using Cells = TimeSlices::Table::Cells;
using Slice = TimeSlices::Table::Slice;

void Absorb(Cell& total, const Cell& cell) {
  total.sum += cell.sum;
  total.count += cell.count;
  total.largest = std::max(total.largest, cell.largest);
}

}  // namespace

void TimeSlices::Thin(Cells& cells) {
  while (cells.size() > most_keys_) {
    std::ranges::sort(cells, std::greater(), &Cell::sum);
    size_t kept = cells.size() - (cells.size() + 2) / 4 * 2;
    for (size_t i = kept; i < cells.size(); i += 2) {
      Cell pooled = cells[i];
      Absorb(pooled, cells[i + 1]);
      lot_ = lot_ * 6364136223846793005 + 1442695040888963407;
      const auto drawn = static_cast<int64_t>(__uint128_t{lot_} * pooled.sum >> 64);
      if (drawn < cells[i + 1].sum) pooled.key = cells[i + 1].key;
      cells[kept++] = pooled;
    }
    cells.resize(kept);
    if (kept <= most_keys_) std::ranges::sort(cells, {}, &Cell::key);
  }
}

void TimeSlices::MergeOnePair() {
  const auto first = std::ranges::adjacent_find(
      table_.slices, {}, [&](const Slice& slice) { return table_.NumberOf(slice); });
  has_pairs_ = first != table_.slices.end();
  if (!has_pairs_) return;
  Cells both;
  std::ranges::merge(*first[0].cells, *first[1].cells, std::back_inserter(both), {}, &Cell::key,
                     &Cell::key);
  const auto merged = std::make_shared<Cells>();
  for (const Cell& cell : both) {
    const bool is_new = merged->empty() || merged->back().key != cell.key;
    is_new ? merged->push_back(cell) : Absorb(merged->back(), cell);
  }
  Thin(*merged);
  first->cells = merged;
  table_.slices.erase(first + 1);
}

Cells& TimeSlices::CellsToChange(int64_t since_millis) {
  const int64_t number = since_millis / table_.width_millis;
  auto slice = std::ranges::lower_bound(table_.slices, number, {},
                                        [&](const Slice& next) { return table_.NumberOf(next); });
  if (slice == table_.slices.end() || table_.NumberOf(*slice) != number) {
    slice = table_.slices.insert(slice, {since_millis, std::make_shared<Cells>()});
  }
  if (slice->cells.use_count() > 1) slice->cells = std::make_shared<Cells>(*slice->cells);
  return *slice->cells;
}

void TimeSlices::Add(int64_t millis, uint32_t key, int64_t amount) {
  const int64_t since = std::max<int64_t>(millis - table_.start_millis, 0);
  for (; since / table_.width_millis >= kMostSlices; table_.width_millis *= 2) has_pairs_ = true;
  if (has_pairs_) MergeOnePair();
  Cells& cells = CellsToChange(since);
  const Cell added = {key, amount, 1, amount};
  const auto place = std::ranges::lower_bound(cells, key, {}, &Cell::key);
  if (place != cells.end() && place->key == key) return Absorb(*place, added);
  cells.insert(place, added);
  Thin(cells);
}

void TimeSlices::Table::Write(Json& out, bool in_full) const {
  out.Number("startMillis", start_millis);
  out.Number("sliceMillis", width_millis);
  out.Array("cells", [&] {
    for (const Slice& slice : slices) {
      for (const Cell& cell : *slice.cells) {
        out.Number(nullptr, NumberOf(slice));
        out.Number(nullptr, cell.key);
        out.Number(nullptr, cell.sum);
        if (!in_full) continue;
        out.Number(nullptr, cell.count);
        out.Number(nullptr, cell.largest);
      }
    }
  });
}

}  // namespace siphon::probe
