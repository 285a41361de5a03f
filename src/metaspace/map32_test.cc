#include "metaspace/map32.h"

#include <gtest/gtest.h>

namespace siphon {
namespace {

TEST(Map32, KeepsEveryEntryAsItGrows) {
  Arena arena;
  Map32 map;
  EXPECT_EQ(map.Get(8), 0);
  for (uint32_t i = 1; i <= 5000; ++i) map.Put(arena, i << 16, i);
  for (uint32_t i = 1; i <= 5000; ++i) {
    ASSERT_EQ(map.Get(i << 16), i);
    ASSERT_EQ(map.Get(i), 0);
  }
  EXPECT_EQ(map.Get(0), 0);
  arena.Release();
}

TEST(Map32, ASecondPutReplacesTheValue) {
  Arena arena;
  Map32 map;
  map.Put(arena, 7, 1);
  map.Put(arena, 7, 20);
  map.Put(arena, 9, 300);
  uint32_t sum = 0;
  map.ForEachValue([&](uint32_t value) { sum += value; });
  EXPECT_EQ(sum, 320);
  arena.Release();
}

TEST(Map32, ReservedRoomNeedsNoMoreMemory) {
  Arena arena;
  Map32 map;
  map.Reserve(arena, 770);
  const size_t used = arena.used();
  for (uint32_t i = 1; i <= 770; ++i) map.Put(arena, i, i);
  EXPECT_EQ(arena.used(), used);
  arena.Release();
}

}  // namespace
}  // namespace siphon
