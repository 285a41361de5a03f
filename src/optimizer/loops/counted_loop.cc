#include "optimizer/loops/counted_loop.h"

namespace siphon::optimizer {
namespace {

constexpr int kLargestStep = 1 << 16;

// `value` as a node plus a small constant.
std::pair<Node*, int32_t> SplitConstant(Node* value) {
  value = Unwrap(value);
  if (value->Is(Opcode::kAdd) && value->input(1)->is_constant() &&
      value->input(1)->value >= -kLargestStep && value->input(1)->value <= kLargestStep) {
    return {Unwrap(value->input(0)), static_cast<int32_t>(value->input(1)->value)};
  }
  return {value, 0};
}

std::optional<CountedLoop> Match(const Loop& loop, const LoopTest& test) {
  Test goes_on = test.goes_on;
  if (goes_on.condition < Condition::kLess || goes_on.condition > Condition::kGreater) return {};
  if (loop.IsInvariant(goes_on.left))
    goes_on = {Commute(goes_on.condition), goes_on.right, goes_on.left};
  const std::optional<Induction> tested = AsInduction(loop, goes_on.left);
  const bool ascends =
      goes_on.condition == Condition::kLess || goes_on.condition == Condition::kLessOrEqual;
  if (!tested || !loop.IsInvariant(goes_on.right) || (tested->step > 0) != ascends) return {};
  const auto [counter, step, bias] = *tested;
  return CountedLoop{counter,           counter->input(0), step,      bias,
                     goes_on.condition, goes_on.right,     test.node, test.body};
}

}  // namespace

std::optional<Induction> AsInduction(const Loop& loop, Node* value) {
  if (value->kind != Kind::kInt && value->kind != Kind::kLong) return {};
  const auto [counter, bias] = SplitConstant(value);
  if (!counter->Is(Opcode::kPhi) || counter->block != loop.header) return {};
  const auto [previous, step] = SplitConstant(counter->input(1));
  if (previous != counter || step == 0) return {};
  return Induction{counter, step, bias};
}

void ForEachLoopTest(const Loop& loop, FunctionRef<bool(const LoopTest&)> visit) {
  for (const Opcode op : {Opcode::kBranch, Opcode::kGuard}) {
    for (Block* block : loop.blocks) {
      if (block->loop != &loop || !block->Dominates(loop.latch())) continue;
      for (Node* node : NodeRange(op == Opcode::kBranch ? block->last : block->first)) {
        if (!node->Is(op)) continue;
        LoopTest test{node, {node->condition, node->input(0), node->input(1)}, block};
        if (op == Opcode::kBranch) {
          const bool stays_if_true = loop.Contains(block->successors[0]);
          if (stays_if_true == loop.Contains(block->successors[1])) continue;
          if (!stays_if_true) test.goes_on.condition = Negate(node->condition);
          test.body = block->successors[stays_if_true ? 0 : 1];
        }
        if (visit(test)) return;
      }
    }
  }
}

std::optional<CountedLoop> FindCountedLoop(const Loop& loop) {
  std::optional<CountedLoop> counted;
  ForEachLoopTest(loop, [&](const LoopTest& test) {
    counted = Match(loop, test);
    return counted.has_value();
  });
  return counted;
}

std::optional<CountedLoop> FindStridedLoop(const Loop& loop) {
  std::optional<CountedLoop> counted;
  ForEachLoopTest(loop, [&](const LoopTest& test) {
    const auto [condition, tested, limit] = test.goes_on;
    Node* counter = Unwrap(tested);
    if ((condition != Condition::kLess && condition != Condition::kLessOrEqual) ||
        !test.node->Is(Opcode::kBranch) || !loop.IsInvariant(limit) ||
        counter->kind != Kind::kInt || !counter->Is(Opcode::kPhi) ||
        counter->block != loop.header) {
      return false;
    }
    const Node* next = Unwrap(counter->input(1));
    if (!next->Is(Opcode::kAdd)) return false;
    const int own = Unwrap(next->input(0)) == counter ? 0 : 1;
    Node* stride = next->input(1 - own);
    if (Unwrap(next->input(own)) != counter || !loop.IsInvariant(stride)) return false;
    counted = {counter, counter->input(0), 1, 0, condition, limit, test.node, test.body, stride};
    return true;
  });
  return counted;
}

void LeaveAtTest(Graph& graph, const Loop& loop, const CountedLoop& counted) {
  Block* block = counted.test->block;
  graph.KeepOnlySuccessor(block, loop.Contains(block->successors[0]) ? 1 : 0);
}

}  // namespace siphon::optimizer
