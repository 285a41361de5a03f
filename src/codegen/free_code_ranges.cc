#include "codegen/free_code_ranges.h"

#include <algorithm>
#include <bit>
#include <new>
#include <utility>

#include "base/virtual_memory.h"

namespace siphon {
namespace {

// Fewer bytes are not worth a system call.
constexpr size_t kLeastDiscard = 16 * kKiB;

}  // namespace

struct FreeCodeRanges::Range {
  Ptr32<Range> lower, higher;
  Ptr32<Range> previous_in_bin, next_in_bin;
  uint32_t size = 0;  // It is in a bin unless this is 0.
  uint32_t discarded = 0;

  uintptr_t start() const { return Address32(this); }
  uintptr_t end() const { return start() + size; }
  uintptr_t first_page() const { return AlignUp(start() + sizeof(Range), kPageSize); }
  size_t page_bytes() const {
    return std::max(AlignDown(end(), kPageSize), first_page()) - first_page();
  }
};

void FreeCodeRanges::Add(uintptr_t start, size_t size) {
  static_assert(sizeof(Range) <= kCodeBlockAlignment);
  Range* lower = Address32(last_added_.get()) < start ? last_added_.get() : nullptr;
  Range* higher = lower != nullptr ? lower->higher : lowest_;
  for (; higher != nullptr && higher->start() < start; higher = higher->higher) lower = higher;

  Range* range = lower;
  if (lower == nullptr || lower->end() != start) {
    range = new (FromAddress32<void>(start)) Range{.lower = lower, .higher = higher};
    (lower != nullptr ? lower->higher : lowest_) = range;
    if (higher != nullptr) higher->lower = range;
  }
  Resize(*range, range->size + size);
  if (higher != nullptr && higher->start() == range->end()) Absorb(*range, *higher);
  last_added_ = range;
}

uintptr_t FreeCodeRanges::Take(size_t size) {
  for (int bin = BinOf(size); bin < kBinCount; ++bin) {
    for (Range* range = bins_[bin]; range != nullptr; range = range->next_in_bin) {
      if (range->size < size) continue;
      const uintptr_t taken = range->end() - size;
      Resize(*range, range->size - size);
      const size_t reused =
          range->discarded - std::min<size_t>(range->discarded, range->page_bytes());
      range->discarded -= reused;
      discarded_bytes_ -= reused;
      if (range->size == 0) Remove(*range);
      return taken;
    }
  }
  return 0;
}

void FreeCodeRanges::DiscardPages() {
  for (int bin = BinOf(kLeastDiscard); bin < kBinCount; ++bin) {
    for (Range* range = bins_[bin]; range != nullptr; range = range->next_in_bin) {
      const size_t more = range->page_bytes() - range->discarded;
      if (more < kLeastDiscard) continue;
      Discard(range->first_page(), range->page_bytes());
      range->discarded += more;
      discarded_bytes_ += more;
    }
  }
}

int FreeCodeRanges::BinOf(size_t size) {
  static_assert(kCodeCacheRange / kExactBelow < 1 << 16);
  const size_t exact = std::min(size, kExactBelow - 1) / kCodeBlockAlignment;
  return static_cast<int>(exact + std::bit_width(size / kExactBelow));
}

void FreeCodeRanges::Resize(Range& range, size_t size) {
  if (range.size != 0) {
    Range* previous = range.previous_in_bin;
    (previous != nullptr ? previous->next_in_bin : bins_[BinOf(range.size)]) = range.next_in_bin;
    if (range.next_in_bin != nullptr) range.next_in_bin->previous_in_bin = previous;
  }
  range.size = size;
  if (size == 0) return;
  range.previous_in_bin = nullptr;
  range.next_in_bin = std::exchange(bins_[BinOf(size)], &range);
  if (range.next_in_bin != nullptr) range.next_in_bin->previous_in_bin = &range;
}

void FreeCodeRanges::Absorb(Range& range, Range& next) {
  range.discarded += next.discarded;
  Resize(range, range.size + next.size);
  Resize(next, 0);
  Remove(next);
}

void FreeCodeRanges::Remove(Range& range) {
  (range.lower != nullptr ? range.lower->higher : lowest_) = range.higher;
  if (range.higher != nullptr) range.higher->lower = range.lower;
  if (last_added_ == &range) last_added_ = range.lower;
}

}  // namespace siphon
