// The zone, the graph and its verifier.
#include "optimizer/graph/graph.h"

#include <gmock/gmock.h>

#include <vector>

#include "optimizer/testing/sketch.h"

namespace siphon::optimizer {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(ZoneTest, AllocationsOfAnySizeAreAlignedZeroedAndApart) {
  Zone zone;
  std::vector<std::span<uint8_t>> arrays;
  for (size_t size = 1; size < 1'000'000; size = size * 3 / 2 + 1) {
    const std::span<uint8_t> array = arrays.emplace_back(zone.NewArray<uint8_t>(size));
    EXPECT_EQ(reinterpret_cast<uintptr_t>(array.data()) % 8, 0U);
    EXPECT_EQ(std::ranges::count(array, 0), std::ssize(array));
    std::ranges::fill(array, arrays.size());
  }
  for (size_t i = 0; i < arrays.size(); ++i) {
    EXPECT_EQ(std::ranges::count(arrays[i], i + 1), std::ssize(arrays[i]));
  }
}

TEST(ZoneTest, AVectorKeepsItsOrderAsItGrowsAndShrinks) {
  Zone zone;
  ZoneVector<int> vector;
  for (int i = 0; i < 5; ++i) vector.Add(zone, 10 * i);
  vector.RemoveAt(1);
  EXPECT_THAT(std::vector(vector.begin(), vector.end()), ElementsAre(0, 20, 30, 40));
  EXPECT_EQ(vector.IndexOf(30), 2);
  EXPECT_EQ(vector.IndexOf(10), -1);
}

TEST(ZoneTest, ABitSetSpansWords) {
  Zone zone;
  BitSet set(zone, 129);
  BitSet more(zone, 129);
  for (const int bit : {0, 63, 65}) set.Add(bit);
  for (const int bit : {64, 128}) more.Add(bit);
  EXPECT_TRUE(set.AddAll(more));
  EXPECT_FALSE(set.AddAll(more));
  set.Remove(65);
  std::vector<int> bits;
  set.ForEach([&](int bit) { bits.push_back(bit); });
  EXPECT_THAT(bits, ElementsAre(0, 63, 64, 128));
}

// return x < 0 ? -x : x
class DiamondTest : public testing::Test {
 protected:
  DiamondTest() {
    graph.Goto(fork.if_true, merge);
    graph.Goto(fork.if_false, merge);
    graph.Return(merge, phi);
    graph.Analyze();
  }

  Sketch graph;
  Node* const x = graph.Parameter();
  const Sketch::Fork fork = graph.Branch(graph.entry(), Condition::kLess, x, graph.Int(0));
  Node* const negated = graph.Add(fork.if_true, Opcode::kNeg, Kind::kInt, {x});
  Block* const merge = graph.NewBlock(1);
  Node* const phi = graph.Phi(merge, {negated, x});
};

TEST_F(DiamondTest, NeitherArmDominatesTheMerge) {
  EXPECT_EQ(VerifyGraph(graph), "");
  EXPECT_THAT(graph.blocks(), ElementsAre(graph.entry(), fork.if_true, fork.if_false, merge));
  EXPECT_EQ(merge->dominator, graph.entry());
  EXPECT_FALSE(fork.if_true->Dominates(merge));
  EXPECT_TRUE(graph.loops().empty());
}

TEST_F(DiamondTest, AnArmThatIsCutOffTakesItsPhiInputAlong) {
  graph.KeepOnlySuccessor(graph.entry(), 1);
  graph.Analyze();
  EXPECT_EQ(VerifyGraph(graph), "");
  EXPECT_THAT(graph.blocks(), ElementsAre(graph.entry(), fork.if_false, merge));
  ASSERT_EQ(phi->input_count(), 1);
  EXPECT_EQ(phi->input(0), x);
}

TEST_F(DiamondTest, UsesFollowAChainOfReplacements) {
  Node* other = graph.InsertBefore(negated, graph.NewNode(Opcode::kAbs, Kind::kInt, {x}));
  graph.Replace(negated, other);
  graph.Replace(other, graph.Int(7));
  EXPECT_EQ(phi->input(0), graph.Int(7));
  EXPECT_TRUE(fork.if_true->first->Is(Opcode::kGoto));
}

TEST_F(DiamondTest, ASplitBlockKeepsItsPlaceAmongThePredecessors) {
  Block* tail = graph.SplitBefore(negated);
  graph.Goto(fork.if_true, tail);
  graph.Analyze();
  EXPECT_EQ(VerifyGraph(graph), "");
  EXPECT_EQ(merge->predecessors[0], tail);
}

TEST_F(DiamondTest, TheVerifierFindsAValueFromTheWrongArm) {
  std::swap(phi->inputs[0], phi->inputs[1]);
  EXPECT_THAT(VerifyGraph(graph), HasSubstr("an input that is not defined at Phi"));
}

TEST_F(DiamondTest, TheVerifierFindsACheckWithoutAState) {
  graph.InsertBefore(negated, graph.NewNode(Opcode::kGuard, Kind::kVoid, {x, x}));
  EXPECT_THAT(VerifyGraph(graph), HasSubstr("no state at Guard"));
}

TEST_F(DiamondTest, TheVerifierFindsACriticalEdge) {
  graph.AddEdge(graph.entry(), merge);
  EXPECT_THAT(VerifyGraph(graph), HasSubstr("a critical edge"));
}

TEST(GraphTest, ConstantsAreSharedByKindAndValue) {
  Sketch graph;
  EXPECT_EQ(graph.Int(-1), graph.Constant(Kind::kInt, 0xffff'ffff));
  EXPECT_NE(graph.Long(-1), graph.Long(0xffff'ffff));
  EXPECT_THAT((std::vector{graph.Long(0), graph.Null()}), Each(testing::Ne(graph.Int(0))));
}

TEST(GraphTest, LoopsNestAndKnowWhatTheyWrite) {
  Sketch graph;
  Node* array = graph.Parameter(Kind::kReference);
  const auto outer = graph.BeginLoop(graph.entry(), graph.Int(10));
  const auto inner = graph.BeginLoop(outer.body, outer.counter);
  graph.EndLoop(inner, inner.body);
  graph.Add(inner.exit, Opcode::kStoreElement, Kind::kVoid, {array, inner.counter, graph.Int(0)})
      ->location = ElementLocation(BasicType::kInt);
  graph.EndLoop(outer, inner.exit);
  graph.Return(outer.exit, outer.counter);
  graph.Analyze();

  EXPECT_EQ(VerifyGraph(graph), "");
  const Loop* inside = inner.header->loop;
  const Loop* around = outer.header->loop;
  EXPECT_THAT(graph.loops(), ElementsAre(inside, around));
  EXPECT_EQ(inside->parent, around);
  EXPECT_EQ(inside->depth, 2);
  EXPECT_TRUE(inside->is_innermost && !around->is_innermost);
  EXPECT_TRUE(around->Contains(inner.body) && !around->Contains(outer.exit));
  EXPECT_TRUE(inside->IsInvariant(outer.counter) && !around->IsInvariant(inner.counter));
  EXPECT_EQ(inside->Kills(), 0U);
  EXPECT_EQ(around->Kills(), LocationSet{1} << ElementLocation(BasicType::kInt));
}

}  // namespace
}  // namespace siphon::optimizer
