#include "releases/image_rules.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace siphon {
namespace {

TEST(ImageRules, AStarStandsForAnyEnd) {
  EXPECT_TRUE(MatchesRule("a/B.*", "a/B.get"));
  EXPECT_TRUE(MatchesRule("a/B.get*", "a/B.get"));
  EXPECT_TRUE(MatchesRule("a/B", "a/B"));
  EXPECT_FALSE(MatchesRule("a/B", "a/BC"));
  EXPECT_FALSE(MatchesRule("a/BC", "a/B"));
  EXPECT_FALSE(MatchesRule("a/B", "*"));
}

class ImageRulesOfJdk : public testing::TestWithParam<int> {
 protected:
  void SetUp() override { linked_jdk = {static_cast<uint8_t>(GetParam()), 0}; }
  void TearDown() override { linked_jdk = before_; }

 private:
  const JdkVersion before_ = linked_jdk;
};
INSTANTIATE_TEST_SUITE_P(Each, ImageRulesOfJdk, testing::Values(17, 21, 25));

TEST_P(ImageRulesOfJdk, FreeTextThatTheBootReadsMeansALesserImage) {
  using enum ImageKind;
  EXPECT_EQ(BestImageWith("java.naming.security.credentials", "secret"), kWhole);
  EXPECT_EQ(BestImageWith("jdk.module.addopens.3", "java.base/java.io=ALL-UNNAMED"), kWhole);
  EXPECT_EQ(BestImageWith("jdk.module.main", "p@ssword"), kLayerless);
  EXPECT_EQ(BestImageWith("jdk.module.path", "mods"), kLayerless);
  EXPECT_EQ(BestImageWith("java.lang.Integer.IntegerCache.high", "20000"), kWhole);
  EXPECT_EQ(BestImageWith("java.lang.Integer.IntegerCache.high", "4111111111111111"), kBare);
  EXPECT_EQ(BestImageWith("java.security.debug", "true"), kBare);
}

TEST_P(ImageRulesOfJdk, OnlySwitchesAndModuleNamesAreBaked) {
  using enum ImageKind;
  EXPECT_FALSE(IsBakedProperty("java.naming.security.credentials", kWhole));
  EXPECT_FALSE(IsBakedProperty("java.class.path", kWhole));
  EXPECT_TRUE(IsBakedProperty("jdk.module.main", kWhole));
  EXPECT_FALSE(IsBakedProperty("jdk.module.main", kLayerless));
  EXPECT_FALSE(IsBakedProperty("jdk.module.path", kLayerless));
  EXPECT_TRUE(IsBakedProperty("java.lang.Integer.IntegerCache.high", kLayerless));
  EXPECT_FALSE(IsBakedProperty("java.lang.Integer.IntegerCache.high", kBare));
}

TEST_P(ImageRulesOfJdk, AReadIsAllowedOnlyToItsReader) {
  const std::span<const ReadRule> calls = AllImageRules().calls;
  EXPECT_NE(FindReadRule(calls, "java/lang/System.nanoTime", "java/util/ImmutableCollections"),
            nullptr);
  EXPECT_EQ(FindReadRule(calls, "java/lang/System.nanoTime", "java/util/Random"), nullptr);
  EXPECT_EQ(FindReadRule(calls, "jdk/internal/misc/Unsafe.allocateMemory0", "*"), nullptr);
  EXPECT_EQ(FindClassRule("java/lang/ProcessEnvironment"), nullptr);
}

TEST_P(ImageRulesOfJdk, TheRenewedClassesAreThoseWithRenewals) {
  const ImageRules rules = AllImageRules();
  for (const RenewalRule& renewal : rules.renewals) {
    if (!Applies(renewal)) continue;
    const ClassRule* rule = FindClassRule(renewal.holder);
    EXPECT_TRUE(rule != nullptr && rule->safety == ClassSafety::kRenewed) << renewal.holder;
  }
  for (const ClassRule& rule : rules.classes) {
    if (FindClassRule(rule.name) != &rule) continue;
    const bool has_renewal = std::ranges::any_of(rules.renewals, [&](const RenewalRule& renewal) {
      return std::string_view(renewal.holder) == rule.name && Applies(renewal);
    });
    EXPECT_EQ(has_renewal, rule.safety == ClassSafety::kRenewed) << rule.name;
  }
}

}  // namespace
}  // namespace siphon
