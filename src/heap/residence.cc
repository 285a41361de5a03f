#include "heap/residence.h"

#include <sys/mman.h>

#include <algorithm>
#include <utility>

#include "base/virtual_memory.h"
#include "heap/allocator.h"
#include "heap/workers.h"

namespace siphon {
namespace {

// Each space may end in a huge page that it hardly uses.
constexpr size_t kHugePageRounding = 4 * kHugePageSize;
constexpr size_t kSmallestEden = 4 * kPageSize;
// For each byte that survives: its copy, and the gaps that copying leaves.
constexpr double kCopyRoom = 1.25;
// That, and room for the objects that start in the old generation.
constexpr double kCopyAndGrowthRoom = 1.5;

struct Plan {
  uintptr_t old_top = 0;
  uintptr_t old_end = 0;
  bool uses_huge_pages = true;
};
constinit Plan plan;

size_t Excess(size_t bytes, size_t limit) { return bytes - std::min(bytes, limit); }
size_t Scaled(size_t bytes, double factor) {
  return static_cast<size_t>(static_cast<double>(bytes) * factor);
}

// For Eden and its copies.
size_t FreeRoom() {
  return Excess(HeapLimitWithLoan() + spaces.sizes.max.survivor,
                spaces.old.used() + 2 * spaces.from().used());
}

size_t SpareSurvivorBytes() {
  size_t bytes = 0;
  for (const Space& space : spaces.survivors) {
    bytes += std::max({space.touched_end, space.end, space.start + spaces.sizes.min.survivor}) -
             space.start;
  }
  return bytes;
}

void DiscardPagesAbove(Space& space, uintptr_t address) {
  const uintptr_t kept_end = AlignUp(std::max(address, space.top), kPageSize);
  if (kept_end >= space.committed_end) return;
  Discard(kept_end, space.committed_end - kept_end);
  space.touched_end = std::min(space.touched_end, kept_end);
}

// The huge pages that are there stay. A refusal costs a little memory or speed.
void UseHugePages(bool uses_them) {
  if (std::exchange(plan.uses_huge_pages, uses_them) == uses_them) return;
  for (const Space* space : {&spaces.old, &spaces.eden, &spaces.from(), &spaces.to()}) {
    const uintptr_t first = space->start + kHugePageSize;
    if (uses_them) {
      AdviseHugePages(first, space->reserved_end - first);
    } else {
      madvise(BytesAt(first), space->reserved_end - first, MADV_NOHUGEPAGE);
    }
  }
}

}  // namespace

size_t LargestResidentEden(double surviving) {
  const size_t bytes = Scaled(FreeRoom(), 1 / (1 + kCopyAndGrowthRoom * surviving));
  return std::max(AlignDown(bytes, kPageSize), kSmallestEden);
}

void PlanResidence(double surviving) {
  const size_t eden = spaces.eden.capacity();
  size_t spare = Excess(FreeRoom(), Scaled(eden, 1 + kCopyRoom * surviving));
  // Half of what is spare may go to pages that are not needed, which saves faults.
  const size_t allowance = spare / 2;
  UseHugePages(allowance >= kHugePageRounding);
  if (plan.uses_huge_pages) spare -= kHugePageRounding;
  const size_t unneeded = SpareSurvivorBytes() + Excess(spaces.eden.committed_end, spaces.eden.end);
  if (allowance >= kHugePageRounding + unneeded) {
    spare -= unneeded;
  } else {
    DiscardPagesAbove(spaces.eden, spaces.eden.end);
    for (Space& space : spaces.survivors) DiscardPagesAbove(space, space.top);
  }
  plan.old_top = spaces.old.top + spare;
  plan.old_end = plan.old_top + Excess(Scaled(eden, surviving), spaces.to().capacity());
  if (spaces.old.touched_end > plan.old_end) PopulateInBackground(0, 0);
  if (spaces.old.touched_end > plan.old_end || !plan.uses_huge_pages) {
    DiscardPagesAbove(spaces.old, plan.old_end);
  }
}

void ForgetResidencePlan() { plan = {}; }

uintptr_t ResidentOldTop() { return plan.old_top; }
uintptr_t ResidentOldEnd() { return plan.old_end; }

bool LacksRoomToCopyYoung() { return 2 * spaces.eden.capacity() > FreeRoom(); }

}  // namespace siphon
