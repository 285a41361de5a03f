#include "base/placement.h"

#include <algorithm>
#include <cerrno>
#include <utility>

#include "base/virtual_memory.h"

namespace siphon {
namespace {

static_assert(kPlacementUnit >= kNullGuardSize);

// Reserves as much as is free just below `end`, up to `most` bytes. Asking the kernel for each
// piece needs no /proc, and cannot race with the host's threads.
AddressRange ReserveDownFrom(uintptr_t end, size_t most) {
  AddressRange range{end, end};
  for (size_t step = kPlacementUnit; step >= kPlacementUnit && range.size() < most;) {
    step = std::min(step, most - range.size());
    if (ReserveAt(range.start - step, step)) {
      range.start -= step;
      step *= 2;
    } else {
      step = AlignDown(step / 2, kPlacementUnit);
    }
  }
  return range;
}

void Release(AddressRange range) {
  if (range.size() != 0) Unreserve(range.start, range.size());
}

}  // namespace

bool ReserveLowHomes() {
  static const bool are_ours =
      bases.heap >= kHeapHome && ReserveAt(kMetaspaceHome, kLowAreasLimit - kMetaspaceHome);
  return are_ours;
}

AddressRange ReserveWithin(AddressRange bounds, size_t size) {
  size = AlignUp(size, kPlacementUnit);
  AddressRange largest;
  for (uintptr_t end = bounds.end; end > bounds.start && largest.size() < size;) {
    errno = 0;
    AddressRange found = ReserveDownFrom(end, std::min(size, end - bounds.start));
    const bool is_refused = found.size() < size && errno != 0 && errno != EEXIST;
    end = found.start - kPlacementUnit;
    if (found.size() > largest.size()) std::swap(found, largest);
    Release(found);
    if (is_refused) {  // A limit, which holds at any address.
      Release(largest);
      return {};
    }
  }
  return largest;
}

AddressRange ReserveLow(size_t size, size_t least) {
  uintptr_t limit = ReserveLowHomes() ? kMetaspaceHome : kLowAreasLimit;
  if (bases.heap < kHeapHome) limit = bases.heap;  // One that is too large for its home.
  const AddressRange range = ReserveWithin({kPlacementUnit, limit}, size);
  if (range.size() >= least) return range;
  Release(range);
  return {};
}

bool AreAreasAtHome() { return ReserveLowHomes() && bases.heap == kHeapHome; }

}  // namespace siphon
