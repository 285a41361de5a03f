#include "optimizer/builder/block_map.h"

#include <gmock/gmock.h>

#include <vector>

#include "runtime/testing/running_vm.h"

namespace siphon::optimizer {
namespace {

using testing::ElementsAre;

class BlockMapTest : public VmTest {
 protected:
  BlockMap MapOf(const char* code, int entry_bci = -1) {
    ClassBuilder builder;
    builder.AddMethod({.max_locals = 100, .code = code});
    return {zone, Define(builder)->methods[0], entry_bci};
  }
  static std::vector<int> StartsOf(const BlockMap& map) {
    std::vector<int> starts;
    for (const BytecodeBlock* block : map.blocks()) starts.push_back(block->start);
    return starts;
  }
  // Each edge back must lead to the header of a loop around its source.
  static void ExpectReducible(const BlockMap& map) {
    ASSERT_TRUE(map.is_reducible());
    for (const BytecodeBlock* block : map.blocks()) {
      for (const auto& edge : block->successors) {
        if (edge.target->order > block->order) continue;
        EXPECT_TRUE(edge.target->is_loop_header() && block->IsInLoop(edge.target));
      }
    }
  }

  Zone zone;
};

// The blocks start at 0, 2 (the outer loop), 4 (the inner one), 11 and 15.
constexpr char kNestedLoops[] =
    "iconst_0 istore_0 "
    "outer: iconst_0 istore_1 "
    "inner: iinc 1 1 iload_1 ifne inner "
    "iload_0 ifne outer "
    "return";

TEST_F(BlockMapTest, LoopsNestAndKnowTheLocalsThatTheyAssign) {
  const BlockMap map = MapOf(kNestedLoops);
  ASSERT_THAT(StartsOf(map), ElementsAre(0, 2, 4, 11, 15));
  const BytecodeBlock* outer = map.blocks()[1];
  EXPECT_EQ(map.blocks()[2]->outer_loop, outer);
  EXPECT_EQ(map.blocks()[3]->loop, outer);
  EXPECT_EQ(map.blocks()[4]->loop, nullptr);
  EXPECT_TRUE(outer->assigned_locals.Has(1));
  EXPECT_FALSE(outer->assigned_locals.Has(0));
}

TEST_F(BlockMapTest, AnEntryAtAnInnerLoopFinishesTheTurnInACopy) {
  const BlockMap map = MapOf(kNestedLoops, 4);
  ExpectReducible(map);
  EXPECT_EQ(map.blocks().front()->start, 4);
  EXPECT_THAT(StartsOf(map), testing::UnorderedElementsAre(4, 11, 2, 4, 11, 15));
}

TEST_F(BlockMapTest, ALoopWithTwoEntriesIsCopiedUntilItHasOne) {
  const BlockMap map = MapOf("iload_0 ifne b  a: iinc 0 1  b: iload_0 ifne a  return");
  ExpectReducible(map);
  EXPECT_EQ(map.blocks().size(), 5U);
}

TEST_F(BlockMapTest, ALocalIsLiveAroundALoopUntilItIsWritten) {
  const BlockMap map = MapOf(kNestedLoops);
  EXPECT_FALSE(map.IsLive(0, 0));
  EXPECT_TRUE(map.IsLive(2, 0));
  EXPECT_FALSE(map.IsLive(2, 1));
  EXPECT_TRUE(map.IsLive(8, 1));
  EXPECT_FALSE(map.IsLive(11, 1));
  EXPECT_FALSE(map.IsLive(15, 0));
}

TEST_F(BlockMapTest, AHandlerThatNeverRanHasNoBlockButKeepsItsLocalsLive) {
  const BlockMap map =
      MapOf("from: nop to: return handler: lload 70 return .catch from to handler any");
  EXPECT_THAT(StartsOf(map), ElementsAre(0));
  EXPECT_TRUE(map.IsLive(0, 71));
  EXPECT_FALSE(map.IsLive(0, 70));
  EXPECT_FALSE(map.IsLive(1, 71));
}

}  // namespace
}  // namespace siphon::optimizer
