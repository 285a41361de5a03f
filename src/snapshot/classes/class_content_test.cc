#include "snapshot/classes/class_content.h"

#include <gtest/gtest.h>

namespace siphon {
namespace {

constexpr ClassOrigin kPlain{};
constexpr ClassOrigin kHidden{.is_hidden = true};

std::string FileOf(const std::string& name, const std::string& rest) {
  return std::string("\xca\xfe\xba\xbe\0\0\0\x3d\0\x09\x01\0", 12) +
         static_cast<char>(name.size()) + name + rest;
}

bool AreSame(const std::string& first, const std::string& second, ClassOrigin origin) {
  return IsSameContent(AsBytes(first), AsBytes(second), origin);
}

TEST(ClassContentTest, EveryByteCounts) {
  const std::string file = FileOf("A", "the rest of the class");
  EXPECT_TRUE(AreSame(file, file, kPlain));
  EXPECT_FALSE(AreSame(file, file + '\0', kPlain));
  for (size_t i = 0; i < file.size(); ++i) {
    std::string changed = file;
    changed[i] ^= 1;
    EXPECT_FALSE(AreSame(file, changed, kPlain)) << i;
    EXPECT_FALSE(AreSame(file, changed, kHidden)) << i;
  }
}

TEST(ClassContentTest, OnlyTheNumberOfALambdaDoesNot) {
  const std::string first = FileOf("A$$Lambda$9", "rest"), second = FileOf("A$$Lambda$10", "rest");
  EXPECT_TRUE(AreSame(first, second, kHidden));
  EXPECT_EQ(HashOfContent(AsBytes(first), kHidden), HashOfContent(AsBytes(second), kHidden));
  EXPECT_FALSE(AreSame(first, second, kPlain));
  EXPECT_FALSE(AreSame(first, FileOf("B$$Lambda$9", "rest"), kHidden));
  EXPECT_FALSE(AreSame(first, FileOf("A$$Lambda$9", "best"), kHidden));
}

}  // namespace
}  // namespace siphon
