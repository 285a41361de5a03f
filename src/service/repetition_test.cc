#include "service/repetition.h"

#include <gtest/gtest.h>

#include <vector>

namespace siphon {
namespace {

Repetition Find(const std::vector<uint64_t>& items) { return FindRepetition(items); }

TEST(Repetition, SkipsWhatPrecedesAndFollowsTheCycle) {
  const Repetition cycle = Find({9, 8, 1, 2, 3, 1, 2, 3, 1, 2, 3, 7});
  EXPECT_EQ(cycle.start, 2U);
  EXPECT_EQ(cycle.period, 3U);
}

TEST(Repetition, PrefersTheWholeCycleToARunInsideIt) {
  EXPECT_EQ(Find({1, 1, 1, 2, 1, 1, 1, 2, 1, 1, 1, 2}).period, 4U);
}

TEST(Repetition, NeedsThreeTurns) {
  EXPECT_EQ(Find({}).period, 0U);
  EXPECT_EQ(Find({1, 2, 1, 2, 3, 4}).period, 0U);
  EXPECT_EQ(Find({5, 5, 5}).period, 1U);
}

}  // namespace
}  // namespace siphon
