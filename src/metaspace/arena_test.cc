#include "metaspace/arena.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <thread>
#include <vector>

#include "base/address_map.h"

namespace siphon {
namespace {

bool IsFilledWith(const void* memory, size_t size, uint8_t value) {
  const auto* bytes = static_cast<const uint8_t*>(memory);
  return std::all_of(bytes, bytes + size, [&](uint8_t byte) { return byte == value; });
}

TEST(Arena, BlocksAreZeroedAlignedAndApart) {
  Arena arena;
  std::vector<std::pair<void*, size_t>> blocks;
  for (size_t size = 1; size < 2 * kMiB; size += size / 3 + 1) {
    void* block = arena.Allocate(size);
    EXPECT_EQ(Address32(block) % 8, 0);
    EXPECT_TRUE(IsFilledWith(block, size, 0));
    blocks.emplace_back(memset(block, blocks.size() + 1, size), size);
  }
  for (size_t i = 0; i < blocks.size(); ++i) {
    EXPECT_TRUE(IsFilledWith(blocks[i].first, blocks[i].second, i + 1));
  }
  arena.Release();
}

TEST(Arena, StartsSmallAndWastesLittle) {
  Arena arena;
  arena.Allocate(100);
  EXPECT_LE(arena.committed(), 1 * kKiB);
  for (int i = 0; i < 20'000; ++i) arena.Allocate(100 + i % 400);
  EXPECT_LT(arena.committed(), arena.used() * 11 / 10);
  arena.Release();
}

TEST(Arena, ReleaseUndoesTheTotalsAndRecyclesTheChunks) {
  const size_t used = MetaspaceUsed();
  const size_t committed = MetaspaceCommitted();
  Arena arena;
  void* first = memset(arena.Allocate(64), 0xff, 64);
  EXPECT_EQ(MetaspaceUsed(), used + 64);
  EXPECT_EQ(MetaspaceCommitted(), committed + arena.committed());
  arena.Release();
  EXPECT_EQ(MetaspaceUsed(), used);
  EXPECT_EQ(MetaspaceCommitted(), committed);
  EXPECT_EQ(arena.Allocate(64), first);
  EXPECT_TRUE(IsFilledWith(first, 64, 0));
  arena.Release();
}

TEST(Arena, ThreadsGetDistinctBlocks) {
  Arena arena;
  std::vector<void*> blocks(40'000);
  const auto fill = [&](size_t first) {
    for (size_t i = first; i < blocks.size(); i += 2) blocks[i] = arena.Allocate(24);
  };
  std::thread other(fill, 1);
  fill(0);
  other.join();
  std::sort(blocks.begin(), blocks.end());
  EXPECT_EQ(std::adjacent_find(blocks.begin(), blocks.end()), blocks.end());
  arena.Release();
}

TEST(Tables, AFreedOneComesBackZeroed) {
  for (const size_t size : {1, 16, 24, 1000, 16'385, 100'001}) {
    void* table = memset(AllocateTable(size), 0xff, size);
    void* neighbour = memset(AllocateTable(size), 0xee, size);
    FreeTable(table, size);
    EXPECT_EQ(AllocateTable(size), table);
    EXPECT_TRUE(IsFilledWith(table, size, 0));
    EXPECT_TRUE(IsFilledWith(neighbour, size, 0xee));
  }
}

}  // namespace
}  // namespace siphon
