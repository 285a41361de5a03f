#include "base/packing.h"

#include <gtest/gtest.h>

namespace siphon {
namespace {

TEST(PackingTest, KeepsArraysOfAnyWidthAndLength) {
  const std::vector<uint8_t> odd = {1, 0, 3};
  const std::vector<uint32_t> none;
  const std::vector<uint64_t> wide = {UINT64_MAX, 0};
  const std::string bytes = Pack(odd, none, wide);

  Unpacker in(bytes);
  EXPECT_EQ(in.Next<uint8_t>(), odd);
  EXPECT_EQ(in.Next<uint32_t>(), none);
  EXPECT_EQ(in.Next<uint64_t>(), wide);
}

TEST(PackingDeathTest, NeverReadsPastTheEnd) {
  const std::string bytes = Pack(std::vector<uint32_t>{1, 2});
  Unpacker in(std::string_view(bytes).substr(0, bytes.size() - 1));
  EXPECT_DEATH(in.Next<uint32_t>(), "");
}

}  // namespace
}  // namespace siphon
