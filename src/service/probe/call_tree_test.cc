#include "service/probe/call_tree.h"

#include <gtest/gtest.h>

namespace siphon::probe {
namespace {

TEST(CallTree, AFullTreeHasRoomForAPathThatComesOften) {
  CallTree tree(0);
  const auto add = [&](int64_t millis, std::string_view below, std::string_view above) {
    tree.Add({millis, 1, {}, false, below, above});
  };
  for (int i = 0; i < 160'000; ++i) add(0, std::to_string(i / 400), std::to_string(i % 400));
  const CallTree::Copy full = tree.MakeCopy();
  ASSERT_TRUE(full.is_full);

  add(1000, "rare", "rare");
  for (int i = 0; i < 100; ++i) add(1000, "caller", "callee");
  const CallTree::Copy later = tree.MakeCopy();
  EXPECT_EQ(later.nodes.size(), full.nodes.size() + 2);
  const auto& newest = later.slices.slices.back().cells->back();
  EXPECT_EQ(newest.key, later.nodes.size() - 1);
  EXPECT_EQ(newest.sum, 96);
}

}  // namespace
}  // namespace siphon::probe
