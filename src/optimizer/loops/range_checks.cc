// An index that is linear in the counter is in bounds on every turn if it is at both ends of the
// counter's range. That is checked before the loop, in longs, where nothing wraps around.
#include "optimizer/loops/counted_loop.h"
#include "optimizer/passes/passes.h"
#include "optimizer/passes/simplify.h"

namespace siphon::optimizer {
namespace {

using enum Opcode;

class RangeChecks {
 public:
  RangeChecks(Graph& graph, Loop& loop, const CountedLoop& counted)
      : graph_(graph), loop_(loop), counted_(counted), state_(loop.PredicateState()) {}

  void Run() {
    const bool is_strict =
        counted_.condition == Condition::kLess || counted_.condition == Condition::kGreater;
    if (counted_.step == 1 && is_strict && counted_.bias == 0) MarkCounter();
    if (state_ == nullptr || counted_.counter->kind != Kind::kInt) return;
    for (Block* block : loop_.blocks) {
      if (block->loop != &loop_ || !counted_.body->Dominates(block) ||
          !block->Dominates(loop_.latch())) {
        continue;
      }
      for (Node* node : NodeRange(block == counted_.test->block ? counted_.test : block->first)) {
        if (!node->Is(kBoundsCheck) || node->Has(Node::kNoRecompile)) continue;
        const int direction = DirectionOf(node->input(0), 4);
        if (direction == 0 || !loop_.IsInvariant(node->input(1))) continue;
        if (lowest_ == nullptr) BoundCounter(is_strict);
        Require({Condition::kGreaterOrEqual, At(node->input(0), direction > 0 ? lowest_ : highest_),
                 graph_.Long(0)});
        Require({Condition::kLess, At(node->input(0), direction > 0 ? highest_ : lowest_),
                 Widen(node->input(1))});
        if (counted_.step > 0 && Unwrap(node->input(0)) == counted_.counter)
          counted_.counter->flags |= Node::kNonNegative;
        loop_.walks_array = true;
        node->op = kRefine;
        node->state = nullptr;
        node->inputs.Truncate(1);
      }
    }
  }

 private:
  // Once it is known not to overflow.
  void MarkCounter() {
    if (counted_.step > 0 && RangeOf(counted_.start).low >= 0) {
      counted_.counter->flags |= Node::kNonNegative;
    }
  }

  // 1 if the value rises with the counter, -1 if it falls, and 0 if it is not linear in it.
  int DirectionOf(Node* value, int depth, bool may_scale = true) const {
    value = Unwrap(value);
    if (value == counted_.counter) return 1;
    if (depth-- == 0 || value->input_count() != 2) return 0;
    Node* left = value->input(0);
    Node* right = value->input(1);
    if (value->Is(kAdd) || value->Is(kSub)) {
      if (loop_.IsInvariant(right)) return DirectionOf(left, depth, may_scale);
      if (!loop_.IsInvariant(left)) return 0;
      return (value->Is(kSub) ? -1 : 1) * DirectionOf(right, depth, may_scale);
    }
    const bool scales = may_scale && right->is_constant() && right->value > 0 &&
                        right->value <= (value->Is(kShl)   ? 16
                                         : value->Is(kMul) ? 1 << 16
                                                           : 0);
    return scales ? DirectionOf(left, depth, false) : 0;
  }

  Node* Make(Opcode op, std::initializer_list<Node*> inputs) {
    return InsertSimplified(graph_, loop_.preheader()->last,
                            graph_.NewNode(op, Kind::kLong, inputs));
  }
  Node* Widen(Node* value) { return Make(kConvert, {value}); }
  Node* Plus(Node* value, int64_t constant) { return Make(kAdd, {value, graph_.Long(constant)}); }

  Node* At(Node* value, Node* counter) {
    if (loop_.IsInvariant(value)) return Widen(value);
    value = Unwrap(value);
    if (value == counted_.counter) return counter;
    return Make(value->op, {At(value->input(0), counter),
                            value->Is(kShl) ? value->input(1) : At(value->input(1), counter)});
  }

  void Require(Test test) {
    Node* left = test.left;
    if (test.condition == Condition::kLess && left->Is(kAdd) && left->input(1)->is_constant() &&
        left->input(1)->value < 0 && left->input(0)->Is(kConvert) && test.right->Is(kConvert) &&
        Unwrap(left->input(0)->input(0)) == Unwrap(test.right->input(0))) {
      return;  // The limit is the length.
    }
    if (SimplifyTest(graph_, test).value_or(false)) return;
    Node* guard = graph_.NewNode(kGuard, Kind::kVoid, {test.left, test.right});
    guard->condition = test.condition;
    guard->reason = TrapReason::kLoopPredicate;
    guard->state = state_;
    graph_.InsertBefore(loop_.preheader()->last, guard);
  }

  void BoundCounter(bool is_strict) {
    const int sign = counted_.step > 0 ? 1 : -1;
    const int bias = counted_.bias;
    Node* first = Widen(counted_.start);
    Node* last = Plus(Widen(counted_.limit), -bias - (is_strict ? sign : 0));
    const auto require_int = [&](Node* value, int side) {
      Require(side > 0 ? Test{Condition::kLessOrEqual, value, graph_.Long(INT32_MAX)}
                       : Test{Condition::kGreaterOrEqual, value, graph_.Long(INT32_MIN)});
    };
    if (bias != 0) require_int(Plus(first, bias), bias);
    require_int(Plus(last, counted_.step + (bias * sign > 0 ? bias : 0)), sign);
    lowest_ = sign > 0 ? first : last;
    highest_ = sign > 0 ? last : first;
    MarkCounter();
  }

  Graph& graph_;
  Loop& loop_;
  const CountedLoop counted_;
  FrameState* const state_;
  Node* lowest_ = nullptr;
  Node* highest_ = nullptr;
};

}  // namespace

void EliminateRangeChecks(Graph& graph) {
  // Outer loops first: an inner counter often starts from an outer one.
  for (auto loop = graph.loops().rbegin(); loop != graph.loops().rend(); ++loop) {
    if (const auto counted = FindCountedLoop(**loop)) RangeChecks(graph, **loop, *counted).Run();
  }
}

}  // namespace siphon::optimizer
