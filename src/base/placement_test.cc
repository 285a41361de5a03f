#include "base/placement.h"

#include <gtest/gtest.h>

#include "base/virtual_memory.h"

namespace siphon {
namespace {

// Sixty-four free units, of which a host holds one page in the 10th, the 50th and the 60th.
class PlacementTest : public testing::Test {
 protected:
  void SetUp() override {
    const uintptr_t address = ReserveAddresses(65 * kPlacementUnit);
    Unreserve(address, 65 * kPlacementUnit);
    first_ = AlignUp(address, kPlacementUnit);
    for (const int unit : {10, 50, 60}) ASSERT_TRUE(ReserveAt(At(unit) + kPageSize, kPageSize));
  }
  void TearDown() override { Unreserve(At(0), At(64) - At(0)); }

  uintptr_t At(int unit) const { return first_ + unit * kPlacementUnit; }
  AddressRange Place(int units) { return ReserveWithin({At(0), At(64)}, units * kPlacementUnit); }

 private:
  uintptr_t first_ = 0;
};

TEST_F(PlacementTest, TakesTheTopOfTheHighestGapThatFits) {
  EXPECT_EQ(Place(5).start, At(55));
  EXPECT_EQ(Place(5).start, At(45));
  EXPECT_EQ(Place(3).start, At(61));
}

TEST_F(PlacementTest, SettlesForTheLargestGapAndKeepsNoOther) {
  const AddressRange range = Place(45);
  EXPECT_EQ(range.start, At(11));
  EXPECT_EQ(range.end, At(50));
  EXPECT_FALSE(ReserveAt(At(11), kPageSize));
  EXPECT_EQ(Place(45).size(), 10 * kPlacementUnit);
  EXPECT_EQ(Place(45).size(), 9 * kPlacementUnit);
  EXPECT_EQ(Place(45).size(), 3 * kPlacementUnit);
  EXPECT_EQ(Place(1).size(), 0U);
}

}  // namespace
}  // namespace siphon
