#include "optimizer/loops/counted_loop.h"

#include "optimizer/passes/simplify.h"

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

std::optional<CountedLoop> Match(const Loop& loop, Test goes_on, Node* test, Block* body) {
  if (IsFloating(goes_on.left->kind) || goes_on.condition < Condition::kLess ||
      goes_on.condition > Condition::kGreater) {
    return {};
  }
  if (loop.IsInvariant(goes_on.left))
    goes_on = {Commute(goes_on.condition), goes_on.right, goes_on.left};
  const auto [counter, bias] = SplitConstant(goes_on.left);
  if (!loop.IsInvariant(goes_on.right) || !counter->Is(Opcode::kPhi) ||
      counter->block != loop.header) {
    return {};
  }
  const auto [previous, step] = SplitConstant(counter->input(1));
  const bool ascends =
      goes_on.condition == Condition::kLess || goes_on.condition == Condition::kLessOrEqual;
  if (previous != counter || step == 0 || (step > 0) != ascends) return {};
  return CountedLoop{counter,           counter->input(0), step, bias,
                     goes_on.condition, goes_on.right,     test, body};
}

}  // namespace

std::optional<CountedLoop> FindCountedLoop(const Loop& loop) {
  for (const Opcode op : {Opcode::kBranch, Opcode::kGuard}) {
    for (Block* block : loop.blocks) {
      if (block->loop != &loop || !block->Dominates(loop.latch())) continue;
      for (Node* node : NodeRange(op == Opcode::kBranch ? block->last : block->first)) {
        if (!node->Is(op)) continue;
        Test goes_on{node->condition, node->input(0), node->input(1)};
        Block* body = block;
        if (op == Opcode::kBranch) {
          const bool stays_if_true = loop.Contains(block->successors[0]);
          if (stays_if_true == loop.Contains(block->successors[1])) continue;
          if (!stays_if_true) goes_on.condition = Negate(goes_on.condition);
          body = block->successors[stays_if_true ? 0 : 1];
        }
        if (const auto counted = Match(loop, goes_on, node, body)) return counted;
      }
    }
  }
  return {};
}

}  // namespace siphon::optimizer
