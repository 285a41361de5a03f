// When to collect what, and how large each space should be.
//
// The spaces start small. Eden grows while minor collections take more than a few percent of the
// time and keep to their goal. The old generation is collected before it is much larger than its
// live data: by a concurrent cycle, or fully if the heap has too little room for that.
#pragma once

#include "base/sync.h"
#include "heap/minor_collection.h"

namespace siphon {

double PauseGoalNanos();

class Policy {
 public:
  // Gives the spaces their first sizes.
  void Start(int64_t now);

  // Whether the next minor collection would probably overfill the old generation.
  bool PrefersFullCollection() const;
  bool IsOldOverfull() const;
  // Whether full collections have long been freeing next to nothing. An error is then
  // better than a program that seems to hang.
  bool IsStarved() const;
  void AfterGivingUp() { starved_collections_ = 0; }
  // Lets Eden grow to hold a few objects of this size, which tend to die as young as small ones.
  void BeforeCollectingFor(size_t bytes);
  void AfterMinorCollection(const MinorOutcome& outcome, int64_t start_nanos, int64_t end_nanos);
  // `is_requested`: no lack of memory caused it, so the program may have gone quiet.
  void AfterFullCollection(bool is_requested, int64_t start_nanos, int64_t end_nanos);
  // After the old generation has taken an object beyond its capacity.
  void AfterOldGrew();
  // Frees the memory of the empty Eden for such an object, until that or AfterLargeObject().
  void GiveUpEden();

  // These, up to AfterMarking, may be asked on any running thread.
  bool UsesCycles() const { return uses_cycles_; }
  bool IsFullCollectionBrief() const;
  bool IsCycleDue() const;
  // Whether the old generation may take an object without a pause, and without a cycle ending.
  bool AdmitsToOld(size_t bytes) const;
  bool IsCycleNeededFor(size_t bytes) const;
  // What it may take in before a cycle that starts now should be over.
  size_t RoomForCycle(size_t taken) const;
  // What a minor collection would probably promote now.
  size_t PendingPromotion() const;
  // The address that the old generation's top stays below, to leave a small Eden.
  uintptr_t OldEndLimit() const;
  // The room for objects of any size: in large holes, and from the top up to that limit.
  size_t OpenRoom() const;
  bool IsOpenRoomScarce() const;
  // The next minor collection might take it all.
  bool IsOpenRoomExhausted() const;

  // While nearly all that is allocated survives, copying it only costs time, and a small Eden much
  // time. Threads then take their buffers from the old generation, for ever longer streaks with one
  // ordinary collection between them. The young generation stays empty, so pauses read no card.
  bool IsPretenuring() const { return is_pretenuring_; }
  bool MayPretenure(size_t bytes) const {
    return LoadAcquire(streak_left_) > 0 && AdmitsToOld(bytes);
  }
  void CountPretenured(size_t bytes) { FetchAdd(streak_left_, -static_cast<ptrdiff_t>(bytes)); }
  uintptr_t PretenuringLimit() const;
  // At a safepoint, when the old generation has no room for it.
  void GiveUpPretenuring();

  // `work_nanos` is what the marking has taken of all threads.
  void AfterMarking(size_t live, int64_t work_nanos, bool shrinks);
  // Whether the old generation's top is far above what it needs.
  bool IsOldOverextended() const;
  // How much of it should be in empty plots once the cycle is over.
  size_t WantedEmptyBytes(bool shrinks) const;
  void AfterSweep();
  // After a cycle has made open room.
  void NoteOpenRoom() { open_room_ = std::max(open_room_, OpenRoom()); }
  // After the old generation has taken an object beside a cycle.
  void AfterLargeObject();

  // How long an unused soft reference is kept.
  int64_t SoftReferenceMillis() const;
  const AgeTable& ages() const { return ages_; }

 private:
  size_t SoftLimit() const;
  bool IsCycleDueAt(size_t taken) const;
  void JudgeAgeing(const MinorOutcome& outcome);
  void JudgePretenuring(const MinorOutcome& outcome, double time_share);
  void ChooseTenuringThreshold();
  void PrepareForPromotion(size_t bytes, size_t kept_young) const;
  void ChooseEdenSize(double time_share, size_t survived);
  void FitEdenToGoal(const MinorOutcome& outcome, double time_share);
  double NanosThatEdenDecides(const MinorOutcome& outcome);
  void ResizeYoung();
  void ResizeEden(size_t capacity, size_t slack);
  size_t HeadroomToDouble(double time_share) const;
  void ResizeOld(size_t headroom);
  void PlanCycles();

  AgeTable ages_{};
  int futile_ageings_ = 0;        // Minor collections in a row that ageing gained little from.
  int direct_promotions_ = 0;     // Minor collections still to come that promote at once.
  int starved_collections_ = 0;   // Full collections in a row that left the heap all but full.
  bool is_eden_refused_ = false;  // The kernel has no memory for even the smallest.
  size_t eden_size_ = 0;
  size_t limit_for_memory_ = SIZE_MAX;
  size_t eden_for_goal_ = 0;
  size_t fitting_eden_ = SIZE_MAX;  // The largest that would keep to the goal.
  size_t eden_forgone_ = 0;
  double nanos_in_flight_ = 0;  // A running mean: see NanosThatEdenDecides.
  double nanos_per_eden_byte_ = 0;
  double promoted_per_eden_byte_ = 1;
  size_t live_ = 0;      // In the old generation, after the last full collection or cycle.
  size_t crumbs_ = 0;    // As the last sweep found them.
  size_t unfilled_ = 0;  // In small holes, when the last marking ended.
  size_t promoted_since_ = 0;
  bool uses_cycles_ = false;
  // Of what the old generation has taken: a cycle starts at the first and should end by the second.
  size_t trigger_ = 0;
  size_t deadline_ = 0;
  bool is_pretenuring_ = false;
  int pretenuring_ban_ = 0;  // In minor collections.
  size_t streak_ = 0;        // The last one's bytes, or 0 if most objects have died since.
  ptrdiff_t streak_left_ = 0;
  size_t open_room_ = 0;  // The most since the last marking.
  size_t expected_promotion_ = 0;
  // Decaying sums over the recent minor collections.
  double minor_nanos_ = 0;
  double elapsed_nanos_ = 0;
  int64_t last_collection_end_ = 0;
  int64_t last_full_end_ = 0;
};
inline constinit Policy policy;

}  // namespace siphon
