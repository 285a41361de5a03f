#include "heap/spaces.h"

#include <algorithm>
#include <cstring>

#include "base/virtual_memory.h"

namespace siphon {

void Space::Zero(uintptr_t from, uintptr_t to) const {
  to = std::min(to, LoadAcquire(touched_end));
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

}  // namespace siphon
