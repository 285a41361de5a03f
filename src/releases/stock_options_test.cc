#include "releases/stock_options.h"

#include <gmock/gmock.h>

#include "base/log_options.h"

namespace siphon {
namespace {

using testing::HasSubstr;

class StockOptionsTest : public testing::TestWithParam<uint8_t> {
 protected:
  StockOptionsTest() {
    linked_jdk = {.feature = GetParam()};
    UseOptionsOfLinkedJdk();
  }
  ~StockOptionsTest() override { linked_jdk = {}; }

  static std::string Give(std::string_view name, std::string_view value) {
    return SetFlag(name, value, FlagOrigin::kCommandLine);
  }
};
INSTANTIATE_TEST_SUITE_P(Jdk, StockOptionsTest, testing::Values(17, 21, 25));

TEST_P(StockOptionsTest, RemembersInertFlagsButKeepsFactsTrue) {
  EXPECT_EQ(Give("G1HeapRegionSize", "1m") + Give("UseCompressedOops", "false"), "");
  EXPECT_EQ(ReadFlag("G1HeapRegionSize")->value, "1048576");
  EXPECT_EQ(ReadFlag("UseCompressedOops")->value, "true");
  EXPECT_THAT(Give("GCTimeRatio", "soon"), HasSubstr("Improperly"));
  EXPECT_FALSE(ReadFlag("G1Heap"));
  EXPECT_FALSE(ReadFlag(""));
}

TEST_P(StockOptionsTest, InertFlagsHaveDefaultsTypesAndReasons) {
  EXPECT_EQ(ReadFlag("MaxInlineSize")->value, "35");
  EXPECT_EQ(ReadFlag("UseLoopPredicate")->AsOption(), "-XX:+UseLoopPredicate");
  EXPECT_EQ(ReadFlag("CompileThresholdScaling")->type, FlagType::kDouble);
  EXPECT_EQ(ReadFlag("VMThreadPriority")->type, FlagType::kInteger);
  EXPECT_EQ(ReadFlag("NativeMemoryTracking")->type, FlagType::kText);
  EXPECT_THAT(ReadFlag("MaxInlineSize")->why_inert, HasSubstr("compilers"));
  EXPECT_FALSE(ReadFlag("PrintGC")->is_inert());
  EXPECT_FALSE(ReadFlag("MaxInlineSize=35"));
}

TEST_P(StockOptionsTest, NoFlagIsBothDeclaredAndInert) {
  ASSERT_EQ(Give("UnlockDiagnosticVMOptions", "true") + Give("UnlockExperimentalVMOptions", "true"),
            "");
  const std::vector<FlagState> all = ListFlags();
  for (size_t i = 1; i < all.size(); ++i) EXPECT_NE(all[i - 1].name, all[i].name);
}

TEST_P(StockOptionsTest, SuggestsOnlyCloseNames) {
  EXPECT_EQ(NearestFlagName("maxheapsiz"), "MaxHeapSize");
  EXPECT_EQ(NearestFlagName("UseG2GC"), "UseG1GC");
  EXPECT_EQ(NearestFlagName("Espresso"), "");
}

TEST_P(StockOptionsTest, EachVersionHasItsOwnFlagsAndTags) {
  EXPECT_EQ(ReadFlag("UseBiasedLocking").has_value(), GetParam() == 17);
  EXPECT_EQ(ReadFlag("ZGenerational").has_value(), GetParam() == 21);
  EXPECT_EQ(ReadFlag("UseCompactObjectHeaders").has_value(), GetParam() == 25);
  EXPECT_EQ(ConfigureLog("biasedlocking").empty(), GetParam() == 17);
  EXPECT_EQ(ConfigureLog("continuations").empty(), GetParam() != 17);
  EXPECT_EQ(ConfigureLog("aot").empty(), GetParam() == 25);
  EXPECT_THAT(ConfigureLog("continuation"), HasSubstr("Invalid tag"));
}

TEST_P(StockOptionsTest, ADroppedFlagIsNotAlsoInert) {
  EXPECT_EQ(VersionThatDropped("ZGenerational").value_or(0), GetParam() == 25 ? 24 : 0);
  EXPECT_FALSE(VersionThatDropped("Generational"));
  for (const FlagState& flag : ListFlags()) {
    EXPECT_FALSE(flag.is_inert() && VersionThatDropped(flag.name)) << flag.name;
  }
}

}  // namespace
}  // namespace siphon
