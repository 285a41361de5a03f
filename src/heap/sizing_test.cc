#include "heap/sizing.h"

#include <gmock/gmock.h>

#include "base/address_map.h"
#include "base/flags.h"
#include "heap/reach.h"

namespace siphon {
namespace {

using testing::HasSubstr;

class SizingTest : public testing::Test {
 protected:
  SizingTest() { flags = {.max_ram = 16 * kGiB}; }
  ~SizingTest() override { flags = {}; }
  std::string Compute() { return ComputeHeapSizes(sizes_); }

  HeapSizes sizes_;
};

TEST_F(SizingTest, DefaultsFollowMemoryButStartSmall) {
  flags.max_ram = 2 * kGiB;  // A quarter of it fits in the sanitizer build's heap too.
  ASSERT_EQ(Compute(), "");
  EXPECT_EQ(flags.max_heap_size, 512 * kMiB);
  EXPECT_EQ(flags.initial_heap_size, 32 * kMiB);
  EXPECT_LE(sizes_.min.usable(), 24 * kMiB);
}

TEST_F(SizingTest, ASmallMachineGivesHalf) {
  flags.max_ram = 128 * kMiB;
  ASSERT_EQ(Compute(), "");
  EXPECT_EQ(flags.max_heap_size, 64 * kMiB);
}

TEST_F(SizingTest, AHugeMachineStaysWithinReach) {
  flags.max_ram = 1024 * kGiB;
  ASSERT_EQ(Compute(), "");
  EXPECT_LE(sizes_.old_reserve + flags.max_new_size, kHeapLimit - kHeapHome);
}

TEST_F(SizingTest, GivenSizesAreObeyed) {
  flags.initial_heap_size = flags.max_heap_size = 240 * kMiB;
  flags.new_ratio = 3;
  flags.survivor_ratio = 4;
  ASSERT_EQ(Compute(), "");
  for (const SpaceSizes& sizes : {sizes_.min, sizes_.initial, sizes_.max}) {
    EXPECT_EQ(sizes.eden, 40 * kMiB);
    EXPECT_EQ(sizes.survivor, 10 * kMiB);
    EXPECT_EQ(sizes.old, 180 * kMiB);
  }
}

TEST_F(SizingTest, SizesThatDoNotFitAreAdjusted) {
  for (const Flags& given : {
           Flags{.max_heap_size = 64 * kMiB, .new_size = 64 * kMiB, .max_new_size = 64 * kMiB},
           Flags{.max_heap_size = 64 * kMiB, .new_size = 128 * kMiB},
           Flags{.max_heap_size = 64 * kMiB, .max_new_size = 256 * kMiB},
           Flags{.max_heap_size = 64 * kMiB, .new_size = 48 * kMiB, .max_new_size = 8 * kMiB},
           Flags{.max_heap_size = 64 * kMiB, .new_ratio = 0},
       }) {
    flags = given;
    ASSERT_EQ(Compute(), "");
    EXPECT_EQ(sizes_.max.old, 16 * kMiB);
    EXPECT_LE(flags.new_size, flags.max_new_size);
  }
}

TEST_F(SizingTest, SizesOutOfReachAreLowered) {
  flags.initial_heap_size = flags.max_heap_size = 40 * kGiB;
  flags.new_size = flags.max_new_size = 20 * kGiB;
  ASSERT_EQ(Compute(), "");
  EXPECT_EQ(flags.max_heap_size, LargestHeap());
  EXPECT_LE(sizes_.old_reserve + flags.max_new_size, kHeapLimit - StartOfHeap(LargestHeap()));
}

TEST_F(SizingTest, EachSizeBeyondTheHomeIsObeyedAndFits) {
  for (size_t heap = LargestHeapAtHome(); heap <= LargestHeap(); heap += 2 * kMiB) {
    flags = {.max_heap_size = heap};
    ASSERT_EQ(Compute(), "");
    ASSERT_EQ(flags.max_heap_size, heap);
    ASSERT_LE(StartOfHeap(heap) + sizes_.old_reserve + flags.max_new_size, kHeapLimit - 16 * kMiB);
  }
}

TEST_F(SizingTest, ContradictionsAreRefusedByName) {
  const auto problem_with = [&](const Flags& given) {
    flags = given;
    return Compute();
  };
  EXPECT_THAT(problem_with({.initial_heap_size = 64 * kMiB, .max_heap_size = 32 * kMiB}),
              HasSubstr("-Xms"));
  EXPECT_THAT(problem_with({.max_heap_size = kKiB}), HasSubstr("-Xmx"));
  EXPECT_THAT(problem_with({.min_heap_free_ratio = 80}), HasSubstr("MaxHeapFreeRatio"));
}

}  // namespace
}  // namespace siphon
