#include "service/probe/characters.h"

#include <gtest/gtest.h>

namespace siphon::probe {
namespace {

TEST(Characters, APartIsFoundInAnyCase) {
  EXPECT_TRUE(ContainsInAnyCase("shop.Till", "P.tILL"));
  EXPECT_TRUE(ContainsInAnyCase("shop.Änderung", ".änd"));
  EXPECT_TRUE(ContainsInAnyCase("ΚΟΣΜΟΣ", "μος"));
  EXPECT_TRUE(ContainsInAnyCase("商店.Касса", "店.кАс"));
  EXPECT_TRUE(ContainsInAnyCase("", ""));
  EXPECT_FALSE(ContainsInAnyCase("shop.Änderung", "and"));
  EXPECT_FALSE(ContainsInAnyCase("Till", "tills"));
}

}  // namespace
}  // namespace siphon::probe
