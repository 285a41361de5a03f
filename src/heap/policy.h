// When to collect what, and how large each space should be.
//
// The spaces start small. Eden grows while minor collections take more than a few percent of the
// time, and the old generation is collected before it is much larger than its live data.
#pragma once

#include "heap/minor_collection.h"

namespace siphon {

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
  // Frees the memory of the empty Eden for such an object, until AfterOldGrew().
  void GiveUpEden();

  // How long an unused soft reference is kept.
  int64_t SoftReferenceMillis() const;
  const AgeTable& ages() const { return ages_; }

 private:
  void JudgeAgeing(const MinorOutcome& outcome);
  void ChooseTenuringThreshold();
  void PrepareForPromotion(size_t bytes) const;
  void ChooseEdenSize(double time_share, size_t survived);
  void ResizeYoung();
  void ResizeEden(size_t capacity);
  void ResizeOld(size_t headroom);

  AgeTable ages_{};
  int futile_ageings_ = 0;        // Minor collections in a row that ageing gained little from.
  int direct_promotions_ = 0;     // Minor collections still to come that promote at once.
  int starved_collections_ = 0;   // Full collections in a row that left the heap all but full.
  bool is_eden_refused_ = false;  // The kernel has no memory for even the smallest.
  size_t eden_size_ = 0;
  size_t live_after_full_ = 0;
  size_t expected_promotion_ = 0;
  // Decaying sums over the recent minor collections.
  double minor_nanos_ = 0;
  double elapsed_nanos_ = 0;
  int64_t last_collection_end_ = 0;
  int64_t last_full_end_ = 0;
};
inline constinit Policy policy;

}  // namespace siphon
