#include "metaspace/loader_data.h"

#include <gtest/gtest.h>

#include <vector>

namespace siphon {
namespace {

TEST(LoaderData, RootSlotsStayPutAndAreAllListed) {
  LoaderData* data = NewLoaderData(nullptr);
  std::vector<NarrowRef*> slots;
  for (NarrowBits value = 0; value < 1000; ++value)
    slots.push_back(data->NewRoot(NarrowRef{value}));
  for (NarrowBits value = 0; value < 1000; ++value) ASSERT_EQ(BitsOf(*slots[value]), value);
  size_t listed = 0;
  for (RootChunk* chunk = data->roots; chunk != nullptr; chunk = chunk->next) {
    EXPECT_TRUE(chunk->may_hold_young);
    listed += chunk->slots().size();
  }
  EXPECT_EQ(listed, slots.size());
}

TEST(LoaderData, OnlyTheUnmarkedAreReleased) {
  LoaderData* dead = NewLoaderData(nullptr);
  LoaderData* live = NewLoaderData(BootLoaderData());
  EXPECT_EQ(dead->loader, dead);
  EXPECT_EQ(live->loader, BootLoaderData());
  const size_t used = MetaspaceUsed();
  dead->arena.Allocate(5000);
  ForEachLoaderData([&](LoaderData& data) { data.is_marked = &data != dead ? 1 : 0; });
  SetUnmarkedLoadersAside();
  EXPECT_TRUE(dead->is_dead);
  EXPECT_EQ(FirstDeadLoader(), dead);
  EXPECT_FALSE(ReleaseDeadLoaders([] { return false; }));
  EXPECT_TRUE(ReleaseDeadLoaders([] { return true; }));
  EXPECT_EQ(MetaspaceUsed(), used);
  bool saw_live = false;
  ForEachLoaderData([&](LoaderData& data) {
    EXPECT_NE(&data, dead);
    saw_live |= &data == live;
  });
  EXPECT_TRUE(saw_live);
}

}  // namespace
}  // namespace siphon
