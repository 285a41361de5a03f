#include "heap/spaces.h"

#include <algorithm>
#include <cstring>

#include "base/virtual_memory.h"

namespace siphon {

void Space::Zero(uintptr_t from, uintptr_t to) const {
  to = std::min(to, touched_end);
  if (from < to) memset(BytesAt(from), 0, to - from);
}

void Space::LowerTop(uintptr_t new_top) {
  touched_end = std::max(touched_end, top);
  top = new_top;
}

void Space::DiscardAbove(uintptr_t address) {
  // Whole huge pages, so that none is split.
  const uintptr_t kept_end = AlignUp(std::max(address, top), kHugePageSize);
  if (kept_end >= touched_end) return;
  Discard(kept_end, AlignUp(touched_end, kHugePageSize) - kept_end);
  touched_end = kept_end;
}

bool ReserveSpaces(const HeapSizes& sizes) {
  spaces = {};
  spaces.sizes = sizes;
  uintptr_t next = kHeapBase;
  const auto place = [&](Space& space, size_t bytes) {
    space = {next, next, next, next};
    next += AlignUp(bytes, kHugePageSize);
  };
  place(spaces.old, sizes.old_reserve);
  place(spaces.survivors[0], sizes.max.survivor);
  place(spaces.eden, sizes.max.eden);
  place(spaces.survivors[1], sizes.max.survivor);
  spaces.reserved_end = next + kHugePageSize;  // Copying may read a little past an object.

  if (!ReserveAt(kHeapBase, spaces.reserved_end - kHeapBase)) return false;
  if (!ReserveAt(kCardTableBase, kCardTableRange)) return false;
  // Each space begins with small pages, so that a short program pays only for what it uses.
  const uintptr_t starts[] = {spaces.old.start, spaces.survivors[0].start, spaces.eden.start,
                              spaces.survivors[1].start, next};
  for (int i = 0; i < 4; ++i) {
    const uintptr_t first = starts[i] + kHugePageSize;
    if (first < starts[i + 1]) AdviseHugePages(first, starts[i + 1] - first);
  }
  return true;
}

void ReleaseSpaces() {
  Unreserve(ObjectAt(kHeapBase), spaces.reserved_end - kHeapBase);
  Unreserve(ObjectAt(kCardTableBase), kCardTableRange);
}

}  // namespace siphon
