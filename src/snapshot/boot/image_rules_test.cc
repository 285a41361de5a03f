#include "snapshot/boot/image_rules.h"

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

TEST(ImageRules, OnlySwitchesAndModuleNamesAreBaked) {
  using enum PropertyEffect;
  EXPECT_EQ(EffectOfProperty("java.naming.security.credentials", "secret"), kNone);
  EXPECT_EQ(EffectOfProperty("java.class.path", "a.jar"), kNone);
  EXPECT_EQ(EffectOfProperty("jdk.module.addopens.3", "java.base/java.io=ALL-UNNAMED"), kBaked);
  EXPECT_EQ(EffectOfProperty("jdk.module.main", "p@ssword"), kBare);
  EXPECT_EQ(EffectOfProperty("jdk.security.filePermCompat", "true"), kBaked);
  EXPECT_EQ(EffectOfProperty("jdk.security.filePermCompat", "secret"), kBare);
  EXPECT_EQ(EffectOfProperty("java.lang.Integer.IntegerCache.high", "20000"), kBaked);
  EXPECT_EQ(EffectOfProperty("java.lang.Integer.IntegerCache.high", "4111111111111111"), kBare);
  EXPECT_EQ(EffectOfProperty("java.security.debug", "true"), kBare);
}

TEST(ImageRules, AReadIsAllowedOnlyToItsReader) {
  const std::span<const ReadRule> calls = CurrentImageRules().calls;
  EXPECT_NE(FindReadRule(calls, "java/lang/System.nanoTime", "java/util/ImmutableCollections"),
            nullptr);
  EXPECT_EQ(FindReadRule(calls, "java/lang/System.nanoTime", "java/util/Random"), nullptr);
  EXPECT_EQ(FindReadRule(calls, "jdk/internal/misc/Unsafe.allocateMemory0", "*"), nullptr);
  EXPECT_EQ(FindClassRule("java/lang/ProcessEnvironment"), nullptr);
}

TEST(ImageRules, TheRenewedClassesAreThoseWithRenewals) {
  const ImageRules rules = CurrentImageRules();
  for (const RenewalRule& renewal : rules.renewals) {
    const ClassRule* rule = FindClassRule(renewal.holder);
    EXPECT_TRUE(rule != nullptr && rule->safety == ClassSafety::kRenewed) << renewal.holder;
  }
  for (const ClassRule& rule : rules.classes) {
    const bool has_renewal = std::ranges::any_of(rules.renewals, [&](const RenewalRule& renewal) {
      return std::string_view(renewal.holder) == rule.name;
    });
    EXPECT_EQ(has_renewal, rule.safety == ClassSafety::kRenewed) << rule.name;
  }
}

}  // namespace
}  // namespace siphon
