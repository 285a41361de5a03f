// What the passes ask about a graph: simplest forms, ranges, facts, counted loops, the layout and
// liveness. The passes themselves have text tests, in tests/passes.
#include <gmock/gmock.h>

#include <random>
#include <vector>

#include "optimizer/loops/counted_loop.h"
#include "optimizer/passes/facts.h"
#include "optimizer/passes/simplify.h"
#include "optimizer/testing/sketch.h"

namespace siphon::optimizer {
namespace {

using enum Opcode;
using enum Condition;

int64_t Wrap(Kind kind, __int128 value) {
  return kind == Kind::kInt ? static_cast<int32_t>(value) : static_cast<int64_t>(value);
}

// Java's arithmetic, written apart from the simplifier's. Every parameter has the value `x`.
int64_t Evaluate(const Node* node, int64_t x) {
  if (node->Is(kConstant)) return node->value;
  if (node->Is(kParameter)) return Wrap(node->kind, x);
  const __int128 a = Evaluate(node->input(0), x);
  const __int128 b = node->input_count() > 1 ? Evaluate(node->input(1), x) : 0;
  const int bits = node->kind == Kind::kInt ? 32 : 64;
  const int count = static_cast<int>(b & (bits - 1));
  const auto pattern = static_cast<unsigned __int128>(a & ((__int128{1} << bits) - 1));
  const auto exact = [&]() -> __int128 {
    // clang-format off
    switch (node->op) {
      case kAdd: return a + b;
      case kSub: return a - b;
      case kMul: return a * b;
      case kDiv: return a / b;
      case kRem: return a % b;
      case kAnd: return a & b;
      case kOr: return a | b;
      case kXor: return a ^ b;
      case kShl: return pattern << count;
      case kShr: return a >> count;
      case kUshr: return pattern >> count;
      case kRotateRight: return pattern >> count | pattern << (bits - count);
      case kMin: return std::min(a, b);
      case kMax: return std::max(a, b);
      case kMulHigh: return a * b >> 64;
      case kNeg: return -a;
      case kAbs: return a < 0 ? -a : a;
      case kConvert: return a;
      default: ADD_FAILURE() << "cannot evaluate " << NameOf(node->op); return 0;
    }
    // clang-format on
  };
  return Wrap(node->kind, exact());
}

bool Holds(Condition condition, int64_t a, int64_t b) {
  const uint64_t x = a;
  const uint64_t y = b;
  const bool outcomes[] = {a == b,  a != b,  (a < b), a >= b, a <= b,
                           (a > b), (x < y), x >= y,  x <= y, (x > y)};
  if (condition >= kNoCommonBits) return ((a & b) == 0) == (condition == kNoCommonBits);
  return outcomes[static_cast<int>(condition)];
}

// Each random expression is built twice: as it is, and simplified at every step.
class ExpressionTest : public testing::TestWithParam<Kind> {
 protected:
  struct Twins {
    Node* plain;
    Node* simplified;
  };

  ExpressionTest() { graph.Return(graph.entry(), x); }

  // Mostly small, or next to a power of two.
  int64_t Number() {
    const uint64_t base = random() % 2 == 0 ? 0 : uint64_t{1} << random() % 64;
    const uint64_t near = random() % 8 == 0 ? random() : base + random() % 7 - 3;
    return Wrap(kind, random() % 4 == 0 ? -near : near);
  }
  Twins Constant(Kind of, int64_t value) {
    return {graph.Constant(of, value), graph.Constant(of, value)};
  }
  Twins Make(Opcode op, std::initializer_list<Twins> inputs) {
    Node* plain = graph.NewNode(op, kind);
    Node* other = graph.NewNode(op, kind);
    for (const Twins& input : inputs) {
      plain->inputs.Add(graph.zone(), input.plain);
      other->inputs.Add(graph.zone(), input.simplified);
    }
    return {plain, InsertSimplified(graph, graph.entry()->last, other)};
  }
  Twins Expression(int depth) {
    if (depth == 0) return random() % 2 == 0 ? Twins{x, x} : Constant(kind, Number());
    constexpr Opcode kOps[] = {kAdd, kSub, kMul,  kDiv,         kRem, kAnd, kOr,  kXor,
                               kShl, kShr, kUshr, kRotateRight, kMin, kMax, kNeg, kAbs};
    const Opcode op = kOps[random() % std::size(kOps)];
    const Twins left = Expression(depth - 1);
    if (op == kNeg || op == kAbs) return Make(op, {left});
    if (op == kDiv || op == kRem) {
      const int64_t divisor = Number();
      return Make(op, {left, Constant(kind, divisor != 0 ? divisor : 10)});
    }
    if (op >= kShl && op <= kRotateRight && kind == Kind::kLong) {
      return Make(op, {left, Constant(Kind::kInt, Number())});
    }
    return Make(op, {left, Expression(static_cast<int>(random() % depth))});
  }
  Condition AnyCondition() { return static_cast<Condition>(random() % 10); }

  const Kind kind = GetParam();
  std::mt19937_64 random{1};
  Sketch graph;
  Node* const x = graph.Parameter(kind);
};

TEST_P(ExpressionTest, SimplifyingKeepsTheValueWhichLiesInTheRange) {
  for (int round = 0; round < 4000; ++round) {
    const Twins twins = Expression(1 + round % 3);
    for (int i = 0; i < 8; ++i) {
      const int64_t given = Number();
      const int64_t value = Evaluate(twins.plain, given);
      ASSERT_EQ(Evaluate(twins.simplified, given), value) << round << " with " << given;
      for (Node* node : {twins.plain, twins.simplified}) {
        const Range range = RangeOf(node);
        ASSERT_TRUE(range.low <= value && value <= range.high) << round << " with " << given;
      }
    }
  }
}

TEST_P(ExpressionTest, ASimplifiedTestHasTheSameOutcome) {
  int decided = 0;
  for (int round = 0; round < 4000; ++round) {
    const optimizer::Test plain{AnyCondition(), Expression(round % 3).simplified,
                                Expression(round % 2).simplified};
    optimizer::Test test = plain;
    const std::optional<bool> outcome = SimplifyTest(graph, test);
    decided += outcome.has_value();
    for (int i = 0; i < 8; ++i) {
      const int64_t given = Number();
      const auto holds = [&](const optimizer::Test& one) {
        return Holds(one.condition, Evaluate(one.left, given), Evaluate(one.right, given));
      };
      ASSERT_EQ(outcome.value_or(holds(test)), holds(plain)) << round << " with " << given;
    }
  }
  EXPECT_GT(decided, 400);
}

TEST_P(ExpressionTest, WhatFollowsFromTrueFactsIsTrue) {
  graph.Analyze();
  int decided = 0;
  for (int round = 0; round < 1000; ++round) {
    const int64_t given = Number();
    Facts facts(graph);
    for (int i = 0; i < 4; ++i) {
      Node* right = Expression(i % 2).simplified;
      const Condition asked = AnyCondition();
      const bool holds = Holds(asked, given, Evaluate(right, given));
      if (const auto verdict = facts.Decide({asked, x, right}, graph.entry())) {
        ASSERT_EQ(verdict->holds, holds) << round;
        ++decided;
      }
      facts.Add({holds ? asked : Negate(asked), x, right}, graph.entry(), nullptr);
    }
  }
  EXPECT_GT(decided, 100);
}

TEST_P(ExpressionTest, CostlyAndNeedlessOperationsGo) {
  const Twins value{x, x};
  const auto with = [&](Opcode op, Twins left, int64_t right) {
    return Make(op, {left, Constant(op == kShl || op == kUshr ? Kind::kInt : kind, right)});
  };
  EXPECT_EQ(with(kSub, with(kAdd, value, 5), 5).simplified, x);
  EXPECT_TRUE(with(kMul, value, 8).simplified->Is(kShl));
  EXPECT_TRUE(with(kRem, with(kUshr, value, 1), 8).simplified->Is(kAnd));
  const Twins rotated = Make(kOr, {with(kShl, value, -3), with(kUshr, value, 3)});
  EXPECT_TRUE(rotated.simplified->Is(kRotateRight));
  with(kDiv, value, 7);
  for (const Node* node : graph.entry()->nodes()) EXPECT_FALSE(node->Is(kDiv) || node->Is(kRem));
}

INSTANTIATE_TEST_SUITE_P(BothWidths, ExpressionTest, testing::Values(Kind::kInt, Kind::kLong));

TEST(FactsTest, AFactHoldsOnlyWhereItsBlockDominates) {
  Sketch graph;
  Node* x = graph.Parameter();
  const auto [small, large] = graph.Branch(graph.entry(), kBelow, x, graph.Int(10));
  graph.Analyze();
  Facts facts(graph);
  facts.Add({kBelow, x, graph.Int(10)}, small, nullptr);
  const auto verdict = facts.Decide({kLess, x, graph.Int(0)}, small);
  ASSERT_TRUE(verdict.has_value());
  EXPECT_FALSE(verdict->holds);
  EXPECT_FALSE(facts.Decide({kLess, x, graph.Int(9)}, small).has_value());
  EXPECT_FALSE(facts.Decide({kLess, x, graph.Int(0)}, large).has_value());
}

// The step that is found, or 0.
int32_t CountedStep(Condition condition, int32_t step) {
  Sketch graph;
  const auto loop = graph.BeginLoop(graph.entry(), graph.Parameter(), condition);
  graph.EndLoop(loop, loop.body, step);
  graph.Return(loop.exit, loop.counter);
  graph.Analyze();
  const std::optional<CountedLoop> counted = FindCountedLoop(*loop.header->loop);
  return counted ? counted->step : 0;
}

TEST(CountedLoopTest, TheCounterMustStepTowardsItsLimit) {
  EXPECT_EQ(CountedStep(kLess, 3), 3);
  EXPECT_EQ(CountedStep(kGreaterOrEqual, -1), -1);
  EXPECT_EQ(CountedStep(kLess, -1), 0);
  EXPECT_EQ(CountedStep(kNotEqual, 1), 0);
  EXPECT_EQ(CountedStep(kLess, INT32_MAX), 0);
}

}  // namespace
}  // namespace siphon::optimizer
