#include "codegen/code_space.h"

#include <gtest/gtest.h>

#include <cstring>
#include <map>
#include <random>
#include <vector>

namespace siphon {
namespace {

constexpr size_t kRoom = 256 * kKiB;

// There is one code space in a process, so each test leaves it empty.
class CodeSpaceTest : public testing::Test {
 protected:
  static void SetUpTestSuite() { ASSERT_TRUE(ReserveCodeSpace(kPermanentCodeBytes + kRoom)); }
  void TearDown() override {
    while (!blocks_.empty()) Free(blocks_.begin()->first);
    EXPECT_EQ(GetCodeSpaceUsage().used, 0U);
  }

  uintptr_t Allocate(size_t size) {
    const uintptr_t block = AllocateCodeBlock(size);
    if (block == 0) return 0;
    std::memset(reinterpret_cast<void*>(block), 0xcc, size);
    blocks_[block] = size;
    return block;
  }
  void Free(uintptr_t block) {
    FreeCodeBlock(block, blocks_.at(block));
    blocks_.erase(block);
  }

  void ExpectSameAsModel() {
    std::vector<uintptr_t> listed;
    for (uintptr_t block = 0; (block = CodeBlockAfter(block)) != 0;) listed.push_back(block);
    ASSERT_EQ(listed.size(), blocks_.size());
    size_t index = 0, used = 0;
    uintptr_t end = bases.code_cache + kPermanentCodeBytes;
    for (const auto& [block, size] : blocks_) {
      EXPECT_EQ(listed[index++], block);
      EXPECT_GE(block, end);
      end = block + size;
      used += size;
      EXPECT_EQ(CodeBlockBefore(block), block);
      EXPECT_EQ(CodeBlockBefore(end - 1), block);
    }
    EXPECT_LE(end, bases.code_cache + GetCodeSpaceUsage().limit);
    EXPECT_EQ(GetCodeSpaceUsage().used, used);
  }

  std::map<uintptr_t, size_t> blocks_;
};

TEST_F(CodeSpaceTest, FindsNoBlockOutsideItself) {
  ASSERT_NE(Allocate(kKiB), 0U);
  EXPECT_EQ(CodeBlockBefore(bases.code_cache), 0U);
  EXPECT_EQ(CodeBlockBefore(bases.code_cache + kCodeCacheRange), 0U);
}

TEST_F(CodeSpaceTest, FillsUpExactlyAndMergesWhatIsFreed) {
  std::vector<uintptr_t> all;
  while (const uintptr_t block = Allocate(kKiB)) all.push_back(block);
  ASSERT_EQ(all.size(), kRoom / kKiB);
  for (size_t i = 0; i < all.size(); i += 2) Free(all[i]);
  EXPECT_EQ(Allocate(2 * kKiB), 0U);
  for (size_t i = 1; i < all.size(); i += 2) Free(all[all.size() - i]);
  EXPECT_NE(Allocate(kRoom), 0U);
}

TEST_F(CodeSpaceTest, FindsTheBestGapBehindManySmallOnes) {
  ASSERT_NE(Allocate(kRoom), 0U);
  Free(blocks_.begin()->first);
  const uintptr_t large = Allocate(kKiB);
  std::vector<uintptr_t> small;
  for (int i = 0; i < 400; ++i) small.push_back(Allocate(64));
  for (size_t i = 1; i < small.size(); i += 2) Free(small[i]);
  Free(large);
  EXPECT_EQ(Allocate(kKiB), large);
}

TEST_F(CodeSpaceTest, GivesFreedPagesBack) {
  const uintptr_t block = Allocate(kRoom);
  const size_t committed = GetCodeSpaceUsage().committed;
  Free(block);
  TrimCodeSpace();
  EXPECT_EQ(GetCodeSpaceUsage().committed, committed - kRoom + kPageSize);
  EXPECT_EQ(*reinterpret_cast<uint8_t*>(block + kRoom / 2), 0);
  ASSERT_EQ(Allocate(kRoom), block);
  EXPECT_EQ(GetCodeSpaceUsage().committed, committed);
}

TEST_F(CodeSpaceTest, FollowsAModelThroughRandomUse) {
  std::mt19937 random(1);
  for (int step = 0; step < 20'000; ++step) {
    if (random() % 5 < 3) {
      Allocate((1 + random() % 200) * kCodeBlockAlignment);
    } else if (!blocks_.empty()) {
      Free(std::next(blocks_.begin(), static_cast<int>(random() % blocks_.size()))->first);
    }
    if (step % 70 == 0) TrimCodeSpace();
    if (step % 100 == 0) ExpectSameAsModel();
  }
}

}  // namespace
}  // namespace siphon
