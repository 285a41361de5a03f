// The free room between the old generation's objects.
//
// A hole is a gap that is on a list. Small ones are chained through themselves, by class of size,
// and a thread takes a whole chain at a time. Large ones are in one ordered set. A request gets the
// smallest hole that fits, which keeps the large ones whole, and is cut from the hole's end, so the
// rest stays a gap with the same start.
#pragma once

#include "heap/spaces.h"

namespace siphon {

// A smaller gap is a crumb: filling it would cost more than it gives.
inline constexpr size_t kSmallestHole = 128;
inline constexpr size_t kLargeHole = 32 * kKiB;
// Nearly any object fits one of this size.
inline constexpr size_t kOpenHole = 384 * kKiB;

// In bytes. What threads hold in their caches is counted once they give it back.
struct HoleTotals {
  size_t all, open, crumbs;
};
HoleTotals CountHoles();

// One thread's way to the holes. It must not outlast a pause's start.
class HoleCache {
 public:
  static constexpr int kClasses = 32;

  HoleCache() = default;
  ~HoleCache() { GiveBack(); }
  HoleCache(const HoleCache&) = delete;

  // The range is a gap already.
  void Add(uintptr_t start, uintptr_t end);
  // From `least` to `most` bytes, not zeroed, or none.
  AddressRange Take(size_t least, size_t most);
  void GiveBack();

 private:
  bool Refill(int size_class);
  AddressRange TakeLarge(size_t least, size_t most);

  NarrowRef chains_[kClasses] = {};
  uint32_t filled_classes_ = 0;
  size_t added_ = 0;  // It wraps if more was taken.
  size_t crumbs_ = 0;
};

// At a safepoint. The holes stay gaps.
void ForgetHoles();
// Gives the huge pages inside holes back to the OS, up to about `bytes` of them.
void DiscardHoles(size_t bytes);

}  // namespace siphon
