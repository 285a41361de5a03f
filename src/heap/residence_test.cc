#include "heap/residence.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "heap/idle_watch.h"
#include "heap/testing/toy_heap.h"

namespace siphon {
namespace {

class ResidenceTest : public ToyHeap {
 protected:
  ResidenceTest() {
    flags.verify_heap = false;
    flags.max_gc_pause_millis = INT32_MAX;
    // No helper brings pages at a time of its own.
    flags.parallel_gc_threads = 1;
  }

  static size_t ResidentBytes() {
    std::vector<unsigned char> pages((spaces.reserved_end - bases.heap) / kPageSize);
    EXPECT_EQ(mincore(BytesAt(bases.heap), pages.size() * kPageSize, pages.data()), 0);
    return std::ranges::count_if(pages, [](int page) { return (page & 1) != 0; }) * kPageSize;
  }

  // A minor collection comes here when it has copied all, and has given up nothing yet.
  void VisitWeak(bool young_only, SlotVisitor visit) override {
    peak_ = std::max(peak_, ResidentBytes());
    ToyHeap::VisitWeak(young_only, visit);
  }

  // Keeps arrays until there are `bytes` of them or the heap is full, and returns their bytes.
  // Every hundredth has the `large` length.
  size_t Fill(size_t bytes, int32_t large = 1000) {
    size_t kept = 0;
    for (int i = 1; kept < bytes; ++i) {
      Array* array = NewArray(bytes_, i % 100 == 0 ? large : 1000);
      if (array == nullptr) break;
      memset(array->data<char>(NoGcScope()), 1, array->length);
      Keep(array);
      kept += array->Size();
    }
    peak_ = std::max(peak_, ResidentBytes());
    return kept;
  }

  void ExpectToFillWithin(size_t heap) {
    Start(heap);
    for (const size_t large : {size_t{1000}, heap / 10}) {
      EXPECT_GT(Fill(SIZE_MAX, static_cast<int32_t>(large)), GetHeapUsage().max / 8 * 7);
      EXPECT_LE(peak_, heap);
      strong_.clear();
    }
  }

  // What a marker thread does once a period. False if it was not the time.
  bool ReturnAfterAPeriod(IdleWatch& watch) {
    now_ += IdleWatch::kPeriod;
    if (!watch.IsTimeToReturn(now_)) return false;
    EndCycle();
    BeginCycle(CycleAim::kShrinking);
    EndCycle();
    watch.AfterReturning(now_, /*work=*/0);
    return true;
  }

  Class* const bytes_ = NewArrayClass(ObjectKind::kPrimitiveArray, 0);
  size_t peak_ = 0;
  int64_t now_ = 0;
};

TEST_F(ResidenceTest, ATinyHeapStaysWithinItsLimit) { ExpectToFillWithin(4 * kMiB); }

TEST_F(ResidenceTest, AHeapWithoutCyclesStaysWithinItsLimit) { ExpectToFillWithin(24 * kMiB); }

TEST_F(ResidenceTest, AHeapWithCyclesStaysWithinItsLimit) { ExpectToFillWithin(96 * kMiB); }

TEST_F(ResidenceTest, AHeapThatIsTouchedInAdvanceStaysWithinItsLimit) {
  flags.always_pre_touch = true;
  ExpectToFillWithin(50 * kMiB);
}

TEST_F(ResidenceTest, AGivenYoungGenerationYieldsToWhatSurvives) {
  flags.new_size = flags.max_new_size = 32 * kMiB;
  Start(64 * kMiB);
  Fill(SIZE_MAX);
  EXPECT_LE(peak_, 64 * kMiB);
}

TEST_F(ResidenceTest, AnIdleProgramReturnsItsMemoryWithinTwoPeriods) {
  flags.initial_heap_size = 4 * kMiB;
  Start(128 * kMiB);
  IdleWatch watch(now_);
  Fill(64 * kMiB);
  for (int i = 0; i < 3; ++i) Minor();
  strong_.clear();
  EXPECT_FALSE(ReturnAfterAPeriod(watch));
  EXPECT_TRUE(ReturnAfterAPeriod(watch));
  EXPECT_LT(ResidentBytes(), 16 * kMiB);
}

TEST_F(ResidenceTest, WhatAnIdleProgramDropsLaterGoesBackToo) {
  flags.initial_heap_size = 4 * kMiB;
  Start(128 * kMiB);
  Fill(64 * kMiB);
  IdleWatch watch(now_);
  EXPECT_TRUE(ReturnAfterAPeriod(watch));
  EXPECT_FALSE(ReturnAfterAPeriod(watch));
  strong_.clear();
  Fill(1);
  EXPECT_TRUE(ReturnAfterAPeriod(watch));
  EXPECT_LT(ResidentBytes(), 16 * kMiB);
}

}  // namespace
}  // namespace siphon
