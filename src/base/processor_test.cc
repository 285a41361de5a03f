// What each architecture must give, against the plain way to compute it.
#include "base/processor.h"

#include <gtest/gtest.h>

#include <bit>
#include <random>

namespace siphon {
namespace {

TEST(ProcessorTest, CountsBits) {
  std::mt19937_64 random(1);
  for (const uint64_t bits : {uint64_t{0}, ~uint64_t{0}, random(), random(), random()}) {
    EXPECT_EQ(CountBits(bits), std::popcount(bits));
  }
}

TEST(ProcessorTest, FindsValuesAtBothEndsOfARange) {
  std::mt19937 random(1);
  for (const uint32_t first : {0U, 5U, 0x7fff'fffcU, 0x8000'0000U, 0xffff'fff0U}) {
    for (uint32_t count = 0; count < 10; ++count) {
      alignas(16) uint32_t values[64];
      uint64_t expected = 0;
      for (int i = 0; i < 64; ++i) {
        values[i] = i % 4 == 0 ? random() : first - 2 + random() % 14;
        if (values[i] >= first && values[i] < first + count) expected |= uint64_t{1} << i;
      }
      EXPECT_EQ(FindValuesInRange(reinterpret_cast<uintptr_t>(values), first, count), expected);
    }
  }
}

TEST(ProcessorTest, SeesAnyByteThatIsNotZero) {
  alignas(16) uint8_t bytes[64] = {};
  EXPECT_TRUE(IsAllZero<sizeof bytes>(bytes));
  for (uint8_t& byte : bytes) {
    byte = 1;
    EXPECT_FALSE(IsAllZero<sizeof bytes>(bytes));
    byte = 0;
  }
}

}  // namespace
}  // namespace siphon
