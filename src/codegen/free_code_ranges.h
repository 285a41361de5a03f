// The gaps between the blocks of the code cache. Each is described in its own first bytes, and is
// on two lists: one by address, to merge neighbours, and one of its size, to find the best fit.
#pragma once

#include "codegen/code_space.h"
#include "metaspace/pointer.h"

namespace siphon {

// Sizes are multiples of kCodeBlockAlignment.
class FreeCodeRanges {
 public:
  // Quick for addresses that ascend, as those of a sweep do.
  void Add(uintptr_t start, size_t size);
  // 0 only if no range is large enough.
  uintptr_t Take(size_t size);

  // Gives the pages inside the larger ranges back to the OS.
  void DiscardPages();
  size_t discarded_bytes() const { return discarded_bytes_; }

 private:
  struct Range;
  // Each size below this has a bin of its own. From here on a bin holds a power of two.
  static constexpr size_t kExactBelow = 8 * kKiB;
  static constexpr int kBinCount = kExactBelow / kCodeBlockAlignment + 16;

  static int BinOf(size_t size);
  void Resize(Range& range, size_t size);
  void Absorb(Range& range, Range& next);
  void Remove(Range& range);

  Ptr32<Range> lowest_;
  Ptr32<Range> last_added_;
  Ptr32<Range> bins_[kBinCount];
  size_t discarded_bytes_ = 0;
};

}  // namespace siphon
