#include "heap/policy.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/flags.h"
#include "base/machine.h"
#include "heap/allocator.h"
#include "heap/backing.h"
#include "heap/cards.h"
#include "heap/cycle.h"
#include "heap/evacuation.h"
#include "heap/held_arrays.h"
#include "heap/holes.h"
#include "heap/live_map.h"
#include "heap/ready_pages.h"
#include "heap/residence.h"
#include "heap/sweep.h"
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
constexpr size_t kSlackDivisor = 32;
constexpr size_t kLeastOldHeadroom = 8 * kMiB;
constexpr size_t kAmpleHeadroom = 64 * kMiB;
// G1 cannot go on without one free region of this size, so no program counts on doing with less.
constexpr size_t kStarvedBelow = 1 * kMiB;
constexpr int kMostStarvedCollections = 8;

// Copying gets this share of the pause's goal. The rest is for surprises, and for the cycle.
constexpr double kCopyingShare = 0.6;
constexpr size_t kLeastEdenForGoal = 1 * kMiB;
// In goals: how long pauses may copy what is in flight without Eden shrinking.
constexpr double kMeanInFlight = 1.5;
constexpr double kLongestInFlight = 3;
// Before anything is known, half of Eden is taken to survive, unless a flag asks for a larger one.
constexpr double kFirstNanosPerEdenByte = 0.7;
constexpr size_t kSmallestHeapWithCycles = 32 * kMiB;
// Marking and moving so much takes about as long as a pause may.
constexpr size_t kMostForBriefFull = 8 * kMiB;
// A cycle needs this much to run in, and this part of the heap.
constexpr size_t kLeastCycleRoom = 4 * kMiB;
constexpr size_t kLeastCycleRoomDivisor = 24;

// The share of Eden that must survive for objects to start in the old generation.
constexpr double kPretenureAbove = 0.6;
constexpr size_t kLongestStreak = 64 * kMiB;
constexpr int kPretenuringBan = 8;

size_t Excess(size_t bytes, size_t limit) { return bytes - std::min(bytes, limit); }

size_t Scaled(size_t bytes, double factor) {
  return static_cast<size_t>(std::min(static_cast<double>(bytes) * factor, double{kRefReach}));
}

size_t MostOldExtent() {
  const size_t usable = spaces.sizes.max.usable();
  return std::max(spaces.sizes.max.old, Excess(usable, std::max(usable / 64, 2 * kMiB)));
}

size_t WithFreePercent(size_t live, int64_t percent) {
  return percent >= 100 ? SIZE_MAX : live * 100 / (100 - percent);
}

size_t OldLimit() { return std::max(spaces.sizes.max.old, spaces.old.capacity()); }

// A default heap is a share of the memory, and a container's limit may have been lowered since.
size_t LimitForMemory() {
  if (WasGiven(&flags.max_heap_size) || WasGiven(&flags.max_ram)) return SIZE_MAX;
  const double share = static_cast<double>(AvailableMemory()) / static_cast<double>(flags.max_ram);
  return share < 1 ? Scaled(flags.max_heap_size, share) : SIZE_MAX;
}

}  // namespace

double PauseGoalNanos() {
  return std::min(static_cast<double>(flags.max_gc_pause_millis) * 1e6, 1e12);
}

// A tool may change the flag at any time.
size_t Policy::SoftLimit() const {
  const size_t limit = flags.soft_max_heap_size;
  return std::min(limit != 0 && limit < flags.max_heap_size ? limit : SIZE_MAX, limit_for_memory_);
}

void Policy::Start(int64_t now) {
  *this = {};
  last_collection_end_ = last_full_end_ = now;
  eden_size_ = spaces.sizes.min.eden;
  eden_for_goal_ = Scaled(1, kCopyingShare * PauseGoalNanos() / kFirstNanosPerEdenByte);
  eden_for_goal_ = std::max(eden_for_goal_, std::min(eden_size_, kEdenAlwaysAllowed));
  spaces.old.end = spaces.old.start + spaces.sizes.min.old;
  PlanCycles();
  ResizeYoung();
  ChooseTenuringThreshold();
}

bool Policy::PrefersFullCollection() const {
  if (uses_cycles_) return is_eden_refused_ || IsOldOverfull();
  const size_t promotion = std::min(expected_promotion_, spaces.eden.used() + spaces.from().used());
  return is_eden_refused_ || spaces.old.top > spaces.old.end ||
         spaces.old.used() + promotion > OldLimit();
}

// Promotion may go past the old generation's limit, until Eden is down to half of what that leaves.
bool Policy::IsOldOverfull() const {
  if (!uses_cycles_) return spaces.old.used() > OldLimit();
  return spaces.old.used() > std::midpoint(MostOldExtent(), spaces.sizes.max.usable());
}

bool Policy::IsStarved() const {
  return flags.use_gc_overhead_limit && starved_collections_ >= kMostStarvedCollections;
}

void Policy::BeforeCollectingFor(size_t bytes) {
  if (bytes <= kEdenAlwaysAllowed / 2) {
    const size_t wanted = std::min(4 * bytes, kEdenAlwaysAllowed);
    eden_size_ = std::max(eden_size_, wanted);
    if (static_cast<double>(wanted) * nanos_per_eden_byte_ <= kCopyingShare * PauseGoalNanos()) {
      eden_for_goal_ = std::max(eden_for_goal_, wanted);
    }
  }
}

void Policy::AfterMinorCollection(const MinorOutcome& outcome, int64_t start_nanos,
                                  int64_t end_nanos) {
  const size_t promoted = outcome.promoted_bytes();
  expected_promotion_ = (expected_promotion_ + promoted) / 2;
  promoted_since_ += promoted;
  minor_nanos_ = minor_nanos_ / 2 + static_cast<double>(end_nanos - start_nanos);
  elapsed_nanos_ = elapsed_nanos_ / 2 + static_cast<double>(end_nanos - last_collection_end_);
  last_collection_end_ = end_nanos;

  const size_t survived = outcome.kept_young[0] + outcome.promoted[0];
  // A collection that the cycle has asked for says little about Eden's size.
  if (outcome.eden_bytes >= spaces.eden.capacity() / 2) {
    promoted_per_eden_byte_ =
        static_cast<double>(promoted) / static_cast<double>(outcome.eden_bytes + 1);
    ChooseEdenSize(minor_nanos_ / elapsed_nanos_, survived);
    FitEdenToGoal(outcome, minor_nanos_ / elapsed_nanos_);
  }
  if (LimitForMemory() != limit_for_memory_) ResizeOld(0);
  JudgeAgeing(outcome);
  JudgePretenuring(outcome, minor_nanos_ / elapsed_nanos_);
  ResizeYoung();
  std::copy_n(outcome.kept_young, AgeTable::kAges - 1, ages_.bytes + 1);
  ages_.bytes[AgeTable::kAges - 1] += outcome.kept_young[AgeTable::kAges - 1];
  ChooseTenuringThreshold();
  const size_t due = std::reduce(ages_.bytes + ages_.tenuring_threshold, std::end(ages_.bytes));
  PrepareForPromotion(streak_ != 0 ? spaces.eden.capacity() : std::max(promoted, due),
                      ages_.tenuring_threshold != 0 ? survived : 0);
}

void Policy::AfterFullCollection(bool is_requested, int64_t start_nanos, int64_t end_nanos) {
  const double share = static_cast<double>(end_nanos - start_nanos) /
                       static_cast<double>(end_nanos - last_full_end_ + 1);
  last_collection_end_ = last_full_end_ = end_nanos;
  if (is_requested) eden_forgone_ = 0;
  const size_t headroom = is_requested ? 0 : HeadroomToDouble(share);
  live_ = spaces.old.used();
  promoted_since_ = streak_ = crumbs_ = 0;
  is_pretenuring_ = false;
  SettleHeapLoan();
  // Only minor collections measure promotion, so an old estimate must not rule them out for good.
  expected_promotion_ -= expected_promotion_ / 4;
  PopulateInBackground(0, 0);
  WantPagesReady({});
  ResizeOld(headroom);
  open_room_ = OpenRoom();
  if (is_requested) eden_size_ = std::min(eden_size_, std::max(eden_size_ / 2, live_));
  ResizeYoung();
  const size_t limit = HeapLimitWithLoan();
  const bool is_starved = is_eden_refused_ || live_ > limit - std::min(limit / 100, kStarvedBelow);
  starved_collections_ = is_starved && !is_requested ? starved_collections_ + 1 : 0;
  std::fill_n(ages_.bytes, AgeTable::kAges, 0);
  ChooseTenuringThreshold();
}

// Has the memory ready that the next minor collection will probably copy into.
void Policy::PrepareForPromotion(size_t bytes, size_t kept_young) const {
  Space& old = spaces.old;
  const uintptr_t start = std::max(old.top, old.touched_end);
  const uintptr_t limit = uses_cycles_ ? OldEndLimit() : old.start + OldLimit();
  const size_t ahead = bytes != 0 ? BytesToPopulateAhead() : 0;
  if (ahead >= kHugePageSize) StartHelpers();
  const size_t ample = bytes + bytes / 4;
  const size_t free = CountHoles().all + UnsweptDeadBytes();
  // The holes may be too small for what comes, or not swept in time.
  const size_t needed = std::max(Excess(ample, free), std::min(ample, ahead));
  const uintptr_t end = std::min({old.top + std::max(Excess(ample + ahead, free), needed), limit,
                                  ResidentOldEnd(), LoadAcquire(old.committed_end)});
  PagesToCopyInto pages;
  // If the old generation is full, the next collection promotes nothing.
  if (uses_cycles_ || old.top <= old.end) {
    pages.old = {old.top, std::clamp(end, old.top, old.top + needed)};
    if (start < end) {
      PopulateInBackground(start, end);
      old.touched_end = end;
    }
  }
  Space& to = spaces.to();
  const uintptr_t survivors_end = std::min(to.start + kept_young + kept_young / 2, to.end);
  if (kept_young != 0 && CommitUpTo(to, to.end)) {
    pages.survivors = {to.start, survivors_end};
    to.touched_end = std::max(to.touched_end, survivors_end);
  }
  WantPagesReady(pages);
}

void Policy::AfterOldGrew() {
  live_ = spaces.old.used();
  ResizeOld(0);
  ResizeYoung();
  open_room_ = OpenRoom();
}

bool Policy::IsFullCollectionBrief() const {
  return live_ + promoted_since_ + spaces.from().used() + expected_promotion_ <= kMostForBriefFull;
}

bool Policy::IsCycleDue() const {
  if (!uses_cycles_) return false;
  return IsCycleDueAt(OldTakenBytes() + expected_promotion_ / 2);
}

// A cycle ends any evacuation, which is the cure for a lack of open room.
bool Policy::IsCycleDueAt(size_t taken) const {
  if (PhaseOfCycle() == CyclePhase::kEvacuating) return taken > std::midpoint(trigger_, deadline_);
  // Another cycle can make open room only if the last one did, or if much has happened since.
  const size_t notable = Excess(MostOldExtent(), live_) / 8;
  return taken > trigger_ ||
         (IsOpenRoomScarce() && (open_room_ > 2 * notable || taken > live_ + notable));
}

bool Policy::AdmitsToOld(size_t bytes) const {
  const size_t taken = OldTakenBytes() + bytes;
  return IsCycleReclaiming() ? taken <= deadline_ : !IsCycleDueAt(taken);
}

bool Policy::IsCycleNeededFor(size_t bytes) const {
  return OldTakenBytes() + bytes > deadline_ || spaces.old.used() + bytes > MostOldExtent();
}

size_t Policy::RoomForCycle(size_t taken) const {
  return std::max(Excess(deadline_, taken), (deadline_ - trigger_) / 2);
}

size_t Policy::PendingPromotion() const {
  return Scaled(spaces.eden.used(), promoted_per_eden_byte_);
}

uintptr_t Policy::OldEndLimit() const { return spaces.old.start + MostOldExtent(); }

size_t Policy::OpenRoom() const {
  return CountHoles().open + Excess(MostOldExtent(), spaces.old.used());
}

bool Policy::IsOpenRoomScarce() const {
  return OpenRoom() < std::max(open_room_ / 3, Excess(MostOldExtent(), live_) / 8);
}

bool Policy::IsOpenRoomExhausted() const {
  return uses_cycles_ && OpenRoom() < std::min(spaces.eden.capacity() + 2 * kPlotSize,
                                               Excess(MostOldExtent(), live_) / 4);
}

void Policy::AfterMarking(size_t live, int64_t work_nanos, bool shrinks) {
  const int64_t now = MonotonicNanos();
  const size_t headroom = HeadroomToDouble(static_cast<double>(work_nanos) /
                                           static_cast<double>(now - last_full_end_ + 1));
  last_full_end_ = now;
  live_ = live;
  promoted_since_ = open_room_ = 0;
  unfilled_ = CountHoles().all - CountHoles().open;
  if (shrinks) {
    spaces.old.end = spaces.old.start;
    eden_size_ = eden_forgone_ = streak_ = 0;
    is_pretenuring_ = false;
    PopulateInBackground(0, 0);
  }
  ResizeOld(shrinks ? 0 : headroom);
}

bool Policy::IsOldOverextended() const { return spaces.old.used() > deadline_ + deadline_ / 4; }

// A part of the free room should be open. It is a larger one if the top cannot rise much, and the
// program has shown that it cannot fill small holes.
size_t Policy::WantedEmptyBytes(bool shrinks) const {
  const size_t extent = spaces.old.used();
  if (shrinks || IsOldOverextended())
    return Excess(extent, std::max(deadline_, spaces.sizes.min.old));
  const size_t ample = deadline_ + deadline_ / 8 + kLeastOldHeadroom;
  const size_t bound = std::min(ample, MostOldExtent());
  const size_t free = Excess(bound, live_);
  const size_t open = free / 4 + (bound == ample ? 0 : std::min(free / 4, 2 * unfilled_));
  return std::max(Excess(open, Excess(bound, extent)), Excess(crumbs_, free / 4));
}

// Crumbs cannot be used, so they call for room as live objects do.
void Policy::AfterSweep() {
  crumbs_ = CountHoles().crumbs;
  live_ += crumbs_;
  ResizeOld(0);
  NoteOpenRoom();
}

void Policy::AfterLargeObject() {
  if (OldTakenBytes() > deadline_) {
    live_ = OldTakenBytes();
    ResizeOld(0);
  }
  ResizeYoung();
}

void Policy::GiveUpEden() {
  spaces.eden.end = spaces.eden.top;
  LimitClaimsBetweenHeldArrays(spaces.eden.start);
  UncommitAbove(spaces.eden, spaces.eden.end);
}

int64_t Policy::SoftReferenceMillis() const {
  const size_t limit = spaces.sizes.max.usable();
  const size_t free = limit - std::min(limit, live_);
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

void Policy::JudgePretenuring(const MinorOutcome& outcome, double time_share) {
  // An evacuation reads in each pause all the cards that have changed.
  const bool is_allowed = (uses_cycles_ || flags.stress_gc_cycles) && flags.use_tlab &&
                          flags.stress_gc_interval == 0 && !spaces.sizes.is_young_given &&
                          !WasGiven(&flags.max_tenuring_threshold) && !IsEvacuationPlanned() &&
                          (pretenuring_ban_ == 0 || --pretenuring_ban_ == 0);
  if (is_pretenuring_) {
    is_pretenuring_ = is_allowed && streak_left_ > 0;
    return;
  }
  const size_t eden = spaces.eden.capacity();
  if (flags.stress_gc_cycles) {
    streak_ = CollectionCount() % 3 == 0 ? 256 * kKiB : 0;
  } else if (outcome.eden_bytes < eden / 2) {
    return;
  } else if (outcome.kept_young[0] + outcome.promoted[0] <
                 Scaled(outcome.eden_bytes, kPretenureAbove) ||
             (streak_ == 0 && time_share <= kGrowEdenFastAbove)) {
    streak_ = 0;
  } else {
    // What the program allocates after it has changed its ways stays until a cycle.
    streak_ = std::clamp(2 * streak_, eden,
                         std::max(eden, std::min(OldTakenBytes() / 4, kLongestStreak)));
  }
  if (!is_allowed) streak_ = 0;
  is_pretenuring_ = streak_ != 0 && spaces.from().used() == 0;
  streak_left_ = static_cast<ptrdiff_t>(streak_);
  if (is_pretenuring_) promoted_since_ += streak_;
}

uintptr_t Policy::PretenuringLimit() const {
  return std::min({spaces.old.start + deadline_ + deadline_ / 16, OldEndLimit(), ResidentOldTop()});
}

void Policy::GiveUpPretenuring() {
  is_pretenuring_ = false;
  streak_ = 0;
  pretenuring_ban_ = kPretenuringBan;
}

void Policy::ChooseTenuringThreshold() {
  ages_.desired_survivor_bytes = spaces.to().capacity() * flags.target_survivor_ratio / 100;
  int age = 1;
  for (size_t total = 0; age < AgeTable::kAges; ++age) {
    total += ages_.bytes[age];
    if (total > ages_.desired_survivor_bytes) break;
  }
  if (direct_promotions_ > 0 || streak_ != 0) age = 0;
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

// What the copying would have taken with one helper fewer, since one may be busy or slow to wake.
//
// Survivors that nearly all come from Eden's newer half are in flight: a structure that is being
// built, and will die soon. A smaller Eden would copy as much of it, more often, and then promote
// it. So unless the goal was asked for, that part is left out while its mean is near the goal.
double Policy::NanosThatEdenDecides(const MinorOutcome& outcome) {
  const double nanos = outcome.variable_nanos;
  const double slowing =
      std::max(1 / (outcome.leader_share * std::max(outcome.workers - 1, 1)), 1.0);
  const double in_flight = nanos * std::max(2 * outcome.newer_share - 1, 0.0);
  nanos_in_flight_ += (in_flight - nanos_in_flight_) / 4;
  const bool is_borne = !WasGiven(&flags.max_gc_pause_millis) && in_flight > nanos / 2 &&
                        in_flight <= kLongestInFlight * PauseGoalNanos() &&
                        nanos_in_flight_ <= kMeanInFlight * PauseGoalNanos();
  return (is_borne ? nanos - in_flight : nanos) * std::min<double>(slowing, outcome.workers);
}

// A long pause counts at once, and is forgotten slowly. Eden is not made so small that the fixed
// part of the pauses, which comes from threads and the like, would take most of the time.
void Policy::FitEdenToGoal(const MinorOutcome& outcome, double time_share) {
  const double cost = NanosThatEdenDecides(outcome) / static_cast<double>(outcome.eden_bytes + 1);
  nanos_per_eden_byte_ = std::max(cost, 0.8 * nanos_per_eden_byte_ + 0.2 * cost);
  const double share = kCopyingShare * PauseGoalNanos();
  const double budget = std::max({share - outcome.fixed_nanos, share / 2, outcome.fixed_nanos});
  const size_t fitting = Scaled(1, budget / (nanos_per_eden_byte_ + 1e-9));
  fitting_eden_ = fitting;
  const size_t present = spaces.eden.capacity();
  if (time_share < kShrinkEdenBelow && streak_ == 0) eden_forgone_ -= eden_forgone_ / 8;
  if (time_share > kGrowEdenAbove)
    eden_forgone_ = Excess(kEdenAlwaysAllowed, std::max(fitting, present)) / 4 * 3;
  if (fitting < present - present / 8) {
    eden_for_goal_ = fitting;
  } else if (fitting > present + present / 4) {
    // The larger it is, the longer the pause when the program next begins to keep what it makes.
    const size_t most =
        time_share > kGrowEdenAbove ? 2 * present : std::min(2 * present, kEdenAlwaysAllowed);
    eden_for_goal_ = std::min(fitting, std::max(most, eden_for_goal_));
  }
}

void Policy::ResizeYoung() {
  const HeapSizes& sizes = spaces.sizes;
  eden_size_ = std::min(eden_size_, SoftLimit() / 4);  // With the survivor spaces, under a third.
  eden_size_ = std::clamp(AlignUp(eden_size_, kSpaceAlignment), sizes.min.eden, sizes.max.eden);
  const size_t least = sizes.is_young_given ? sizes.min.eden : kLeastEdenForGoal;
  const size_t wanted =
      std::min(eden_size_, std::max(AlignUp(eden_for_goal_, kSpaceAlignment), least));
  eden_size_ = std::max(wanted, sizes.min.eden);
  const size_t taken = std::max(spaces.old.used(), spaces.old.capacity()) + spaces.from().used();
  // An Eden that a flag has sized yields only to what has been seen to survive.
  const double seen = elapsed_nanos_ != 0 ? std::min(promoted_per_eden_byte_, 1.0) : 0;
  const double surviving = sizes.is_young_given ? seen : 1;
  const size_t room = std::min(Excess(HeapLimitWithLoan(), taken), LargestResidentEden(surviving));
  size_t capacity = wanted;
  if (const double share = CopyingShareBesideCycle(); share < 1) {
    capacity =
        std::min(capacity, std::max(AlignUp(Scaled(fitting_eden_, share), kSpaceAlignment), least));
  }
  capacity = std::min({capacity + BytesHeldInEden(), sizes.max.eden, room});
  // Beside a large old generation the young one keeps some memory that it may soon want again. To
  // give it up and take it back, a pause would wait for the kernel.
  const size_t slack =
      std::min({spaces.old.used() / kSlackDivisor, kEdenAlwaysAllowed, (room - capacity) / 2});
  ResizeEden(capacity, slack);

  size_t survivor = AlignDown(std::min(wanted, eden_size_) / flags.survivor_ratio, kSpaceAlignment);
  const size_t least_survivor =
      wanted >= sizes.min.eden ? sizes.min.survivor
                               : std::min(sizes.min.survivor, AlignUp(wanted / 4, kSpaceAlignment));
  survivor = std::clamp(survivor, least_survivor, sizes.max.survivor);
  survivor = std::max(survivor, AlignUp(spaces.from().used(), kSpaceAlignment));
  for (Space& space : spaces.survivors) {
    space.end = space.start + survivor;
    UncommitAbove(space, std::max(space.end + slack / 4, space.start + sizes.min.survivor));
  }
  PlanResidence(surviving);
}

// To `capacity`, or to as much of it as the kernel has memory for.
void Policy::ResizeEden(size_t capacity, size_t slack) {
  Space& eden = spaces.eden;
  const auto commit = [&] { return CommitUpTo(eden, eden.end) && CommitOldFor(spaces.old.top); };
  is_eden_refused_ = false;
  // Memory that was touched in advance stays, while the old generation does not need it.
  const bool keeps_initial = flags.always_pre_touch && spaces.old.used() <= spaces.sizes.max.old;
  do {
    eden.end = std::max(eden.start + capacity, eden.top);
    LimitClaimsBetweenHeldArrays(eden.start + capacity);
    UncommitAbove(eden, std::max(eden.end + std::exchange(slack, 0),
                                 eden.start + (keeps_initial ? spaces.sizes.min.eden : 0)));
    if (commit()) return;
    AfterPopulating([] { UncommitOldBeyond(spaces.old.top); });
    if (commit()) return;
    capacity = eden_size_ = AlignDown(capacity / 2, kSpaceAlignment);
  } while (capacity >= kSmallestRefusedEden);
  is_eden_refused_ = true;
  GiveUpEden();
}

// What the last full collection or cycle left free, or 0 if there was no hurry since.
size_t Policy::HeadroomToDouble(double time_share) const {
  return time_share > kGrowOldFastAbove ? Excess(spaces.old.capacity(), live_) : 0;
}

void Policy::PlanCycles() {
  const size_t most = MostOldExtent();
  const size_t room = Excess(most, live_);
  uses_cycles_ = flags.max_heap_size >= kSmallestHeapWithCycles &&
                 room >= std::max(kLeastCycleRoom, most / kLeastCycleRoomDivisor);
  const size_t headroom = Excess(spaces.old.capacity(), live_);
  deadline_ = live_ + std::min(headroom + headroom / 8, room - room / 8);
  trigger_ = live_ + (deadline_ - live_) / 3 * 2;
}

void Policy::ResizeOld(size_t headroom) {
  const HeapSizes& sizes = spaces.sizes;
  Space& old = spaces.old;
  const size_t live = live_;
  if (elapsed_nanos_ != 0 || CollectionCount() != 0) limit_for_memory_ = LimitForMemory();
  // More is promoted from an Eden that the goal keeps small, and the memory that it saves is room
  // for that.
  const size_t least_headroom = kLeastOldHeadroom + eden_forgone_;
  const size_t least =
      std::max(WithFreePercent(live, flags.min_heap_free_ratio), live + least_headroom);
  const size_t most = std::max(WithFreePercent(live, flags.max_heap_free_ratio), least);
  size_t capacity = std::clamp(old.capacity(), least, most);
  capacity =
      std::max(capacity, std::min(live + 2 * headroom, std::max(most, live + kAmpleHeadroom)));
  capacity = std::min(capacity,
                      std::max(SoftLimit() / 3 * 2, live + std::max(live / 8, kLeastOldHeadroom)));
  const size_t wanted = capacity;
  capacity = std::clamp(capacity, sizes.min.old, sizes.max.old);
  // Live data that all but fills the old generation would make every collection a full one. It
  // then shares the heap's remaining room with Eden.
  const size_t room = HeapLimitWithLoan() - std::min(HeapLimitWithLoan(), live);
  if (live > sizes.max.old / 10 * 9 && room > sizes.max.usable() / 16) {
    capacity = std::max(capacity, live + room / 2);
  }
  // Cycles need room to run in, and a small Eden does not need all of its share.
  PlanCycles();
  if (uses_cycles_ && !sizes.is_young_given) {
    capacity = std::max(
        sizes.min.old,
        std::min(wanted, std::max(sizes.max.old, live + std::min(live / 5 * 2, room / 4 * 3))));
  }
  old.end = old.start + AlignUp(capacity, kSpaceAlignment);
  PlanCycles();

  const uintptr_t touched_end = old.touched_end;
  old.DiscardAbove(old.end);
  TryBetweenPopulating([&] { UncommitOldBeyond(std::max(old.top, old.end)); });
  if (old.touched_end < touched_end) {
    object_starts.Discard(old.touched_end, touched_end);
    live_map.bits.Discard(old.touched_end, touched_end);
    live_map.destinations.Discard(old.touched_end, touched_end);
  }
}

}  // namespace siphon
