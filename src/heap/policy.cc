#include "heap/policy.h"

#include <algorithm>
#include <numeric>

#include "base/flags.h"
#include "heap/allocator.h"
#include "heap/backing.h"
#include "heap/cards.h"
#include "heap/live_map.h"
#include "heap/workers.h"

namespace siphon {
namespace {

// Shares of the elapsed time.
constexpr double kGrowEdenAbove = 0.03;
constexpr double kGrowEdenFastAbove = 0.09;
constexpr double kShrinkEdenBelow = 0.005;
constexpr double kGrowOldFastAbove = 0.05;

// Eden outgrows this only along with the old generation. While a program builds up its data most of
// what it allocates survives, and then a larger Eden costs memory and saves no time.
constexpr size_t kEdenAlwaysAllowed = 32 * kMiB;
// Unless collections are costly although most objects die.
constexpr size_t kEdenAllowedInNeed = 256 * kMiB;
// When memory is refused, Eden halves down to this, and then goes.
constexpr size_t kSmallestRefusedEden = 512 * kKiB;
constexpr size_t kLeastOldHeadroom = 8 * kMiB;
constexpr size_t kAmpleHeadroom = 64 * kMiB;
// G1 cannot go on without one free region of this size, so no program counts on doing with less.
constexpr size_t kStarvedBelow = 1 * kMiB;
constexpr int kMostStarvedCollections = 8;

size_t WithFreePercent(size_t live, int64_t percent) {
  return percent >= 100 ? SIZE_MAX : live * 100 / (100 - percent);
}

size_t OldLimit() { return std::max(spaces.sizes.max.old, spaces.old.capacity()); }

// A tool may change it at any time.
size_t SoftLimit() {
  const size_t limit = flags.soft_max_heap_size;
  return limit != 0 && limit < flags.max_heap_size ? limit : SIZE_MAX;
}

}  // namespace

void Policy::Start(int64_t now) {
  *this = {};
  last_collection_end_ = last_full_end_ = now;
  eden_size_ = spaces.sizes.min.eden;
  spaces.old.end = spaces.old.start + spaces.sizes.min.old;
  ResizeYoung();
  ChooseTenuringThreshold();
}

bool Policy::PrefersFullCollection() const {
  const size_t promotion = std::min(expected_promotion_, spaces.eden.used() + spaces.from().used());
  return is_eden_refused_ || spaces.old.top > spaces.old.end ||
         spaces.old.used() + promotion > OldLimit();
}

bool Policy::IsOldOverfull() const { return spaces.old.used() > OldLimit(); }

bool Policy::IsStarved() const {
  return flags.use_gc_overhead_limit && starved_collections_ >= kMostStarvedCollections;
}

void Policy::BeforeCollectingFor(size_t bytes) {
  if (bytes <= kEdenAlwaysAllowed / 2) {
    eden_size_ = std::max(eden_size_, std::min(4 * bytes, kEdenAlwaysAllowed));
  }
}

void Policy::AfterMinorCollection(const MinorOutcome& outcome, int64_t start_nanos,
                                  int64_t end_nanos) {
  const size_t promoted = std::reduce(std::begin(outcome.promoted), std::end(outcome.promoted));
  expected_promotion_ = (expected_promotion_ + promoted) / 2;
  minor_nanos_ = minor_nanos_ / 2 + static_cast<double>(end_nanos - start_nanos);
  elapsed_nanos_ = elapsed_nanos_ / 2 + static_cast<double>(end_nanos - last_collection_end_);
  last_collection_end_ = end_nanos;

  const size_t survived = outcome.kept_young[0] + outcome.promoted[0];
  ChooseEdenSize(minor_nanos_ / elapsed_nanos_, survived);
  JudgeAgeing(outcome);
  ResizeYoung();
  std::copy_n(outcome.kept_young, AgeTable::kAges - 1, ages_.bytes + 1);
  ages_.bytes[AgeTable::kAges - 1] += outcome.kept_young[AgeTable::kAges - 1];
  ChooseTenuringThreshold();
  const size_t due = std::reduce(ages_.bytes + ages_.tenuring_threshold, std::end(ages_.bytes));
  PrepareForPromotion(std::max(promoted, due));
}

void Policy::AfterFullCollection(bool is_requested, int64_t start_nanos, int64_t end_nanos) {
  const double share = static_cast<double>(end_nanos - start_nanos) /
                       static_cast<double>(end_nanos - last_full_end_ + 1);
  last_collection_end_ = last_full_end_ = end_nanos;
  const size_t headroom = spaces.old.capacity() - std::min(spaces.old.capacity(), live_after_full_);
  live_after_full_ = spaces.old.used();
  SettleHeapLoan();
  // Only minor collections measure promotion, so an old estimate must not rule them out for good.
  expected_promotion_ -= expected_promotion_ / 4;
  PopulateInBackground(0, 0);
  ResizeOld(!is_requested && share > kGrowOldFastAbove ? headroom : 0);
  if (is_requested) eden_size_ = std::min(eden_size_, std::max(eden_size_ / 2, live_after_full_));
  ResizeYoung();
  const size_t limit = HeapLimitWithLoan();
  const bool is_starved =
      is_eden_refused_ || live_after_full_ > limit - std::min(limit / 100, kStarvedBelow);
  starved_collections_ = is_starved && !is_requested ? starved_collections_ + 1 : 0;
  std::fill_n(ages_.bytes, AgeTable::kAges, 0);
  ChooseTenuringThreshold();
}

// Has the memory ready that the next minor collection will probably promote into.
void Policy::PrepareForPromotion(size_t bytes) const {
  Space& old = spaces.old;
  const uintptr_t start = std::max(old.top, old.touched_end);
  const uintptr_t end =
      std::min({old.top + bytes + bytes / 4, old.start + OldLimit(), old.committed_end});
  // If the old generation is full, the next collection promotes nothing.
  if (start >= end || old.top > old.end) return;
  PopulateInBackground(start, end);
  old.touched_end = end;
}

void Policy::AfterOldGrew() {
  live_after_full_ = spaces.old.used();
  ResizeOld(0);
  ResizeYoung();
}

void Policy::GiveUpEden() {
  spaces.eden.end = spaces.eden.top;
  UncommitAbove(spaces.eden, spaces.eden.end);
}

int64_t Policy::SoftReferenceMillis() const {
  const size_t limit = spaces.sizes.max.usable();
  const size_t free = limit - std::min(limit, live_after_full_);
  return static_cast<int64_t>(free / kMiB) * flags.soft_ref_lru_policy_ms_per_mb;
}

// When a steady stream of objects outlives its first collection and then its second too, the
// survivor spaces only add copies. They are then bypassed for a while, each time for longer, and
// tried again.
void Policy::JudgeAgeing(const MinorOutcome& outcome) {
  if (direct_promotions_ > 0) {
    --direct_promotions_;
    return;
  }
  const size_t cohort = ages_.bytes[1];
  if (cohort == 0 || WasGiven(&flags.max_tenuring_threshold)) return;
  const size_t notable = spaces.to().capacity() / 8;
  const bool is_stream = cohort > notable && outcome.kept_young[0] + outcome.promoted[0] > notable;
  const bool is_futile = is_stream && outcome.kept_young[1] + outcome.promoted[1] > cohort / 4 * 3;
  futile_ageings_ = is_futile ? futile_ageings_ + 1 : 0;
  if (futile_ageings_ > 1) direct_promotions_ = 1 << std::min(futile_ageings_, 4);
}

void Policy::ChooseTenuringThreshold() {
  ages_.desired_survivor_bytes = spaces.to().capacity() * flags.target_survivor_ratio / 100;
  int age = 1;
  for (size_t total = 0; age < AgeTable::kAges; ++age) {
    total += ages_.bytes[age];
    if (total > ages_.desired_survivor_bytes) break;
  }
  if (direct_promotions_ > 0) age = 0;
  ages_.tenuring_threshold = std::min<int>(age, flags.max_tenuring_threshold);
}

void Policy::ChooseEdenSize(double time_share, size_t survived) {
  if (time_share < kShrinkEdenBelow) eden_size_ -= eden_size_ / 8;
  if (time_share <= kGrowEdenAbove) return;
  const bool is_urgent = time_share > kGrowEdenFastAbove;
  const size_t allowed =
      is_urgent && survived < eden_size_ / 2 ? kEdenAllowedInNeed : kEdenAlwaysAllowed;
  eden_size_ = std::min(is_urgent ? eden_size_ * 2 : eden_size_ * 3 / 2,
                        std::max({allowed, spaces.old.used(), eden_size_}));
}

void Policy::ResizeYoung() {
  const HeapSizes& sizes = spaces.sizes;
  eden_size_ = std::min(eden_size_, SoftLimit() / 4);  // With the survivor spaces, under a third.
  eden_size_ = std::clamp(AlignUp(eden_size_, kSpaceAlignment), sizes.min.eden, sizes.max.eden);
  const size_t taken = std::max(spaces.old.used(), spaces.old.capacity()) + spaces.from().used();
  const size_t room = HeapLimitWithLoan() - std::min(HeapLimitWithLoan(), taken);
  ResizeEden(std::min(eden_size_, room));

  size_t survivor = AlignDown(eden_size_ / flags.survivor_ratio, kSpaceAlignment);
  survivor = std::clamp(survivor, sizes.min.survivor, sizes.max.survivor);
  survivor = std::max(survivor, AlignUp(spaces.from().used(), kSpaceAlignment));
  for (Space& space : spaces.survivors) {
    space.end = space.start + survivor;
    UncommitAbove(space, space.end);
  }
}

// To `capacity`, or to as much of it as the kernel has memory for.
void Policy::ResizeEden(size_t capacity) {
  Space& eden = spaces.eden;
  const auto commit = [&] { return CommitUpTo(eden, eden.end) && CommitOldFor(spaces.old.top); };
  is_eden_refused_ = false;
  do {
    eden.end = std::max(eden.start + capacity, eden.top);
    UncommitAbove(eden, eden.end);
    if (commit()) return;
    UncommitOldBeyond(spaces.old.top);
    if (commit()) return;
    capacity = eden_size_ = AlignDown(capacity / 2, kSpaceAlignment);
  } while (capacity >= kSmallestRefusedEden);
  is_eden_refused_ = true;
  GiveUpEden();
}

// `headroom` is what the last full collection left free, or 0 if there was no hurry since.
void Policy::ResizeOld(size_t headroom) {
  const HeapSizes& sizes = spaces.sizes;
  Space& old = spaces.old;
  const size_t live = old.used();
  const size_t least =
      std::max(WithFreePercent(live, flags.min_heap_free_ratio), live + kLeastOldHeadroom);
  const size_t most = std::max(WithFreePercent(live, flags.max_heap_free_ratio), least);
  size_t capacity = std::clamp(old.capacity(), least, most);
  capacity =
      std::max(capacity, std::min(live + 2 * headroom, std::max(most, live + kAmpleHeadroom)));
  capacity = std::min(capacity,
                      std::max(SoftLimit() / 3 * 2, live + std::max(live / 8, kLeastOldHeadroom)));
  capacity = std::clamp(capacity, sizes.min.old, sizes.max.old);
  // Live data that all but fills the old generation would make every collection a full one. It
  // then shares the heap's remaining room with Eden.
  const size_t room = HeapLimitWithLoan() - std::min(HeapLimitWithLoan(), live);
  if (live > sizes.max.old / 10 * 9 && room > sizes.max.usable() / 16) {
    capacity = std::max(capacity, live + room / 2);
  }
  old.end = old.start + AlignUp(capacity, kSpaceAlignment);

  const uintptr_t touched_end = old.touched_end;
  old.DiscardAbove(old.end);
  UncommitOldBeyond(std::max(old.top, old.end));
  if (old.touched_end < touched_end) {
    object_starts.Discard(old.touched_end, touched_end);
    live_map.bits.Discard(old.touched_end, touched_end);
    live_map.destinations.Discard(old.touched_end, touched_end);
  }
}

}  // namespace siphon
