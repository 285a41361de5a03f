// An index that is linear in the counter is in bounds on every turn if it is at both ends of the
// counter's range. That is checked before the loop, in longs, where nothing wraps around.
#include "optimizer/loops/counted_loop.h"
#include "optimizer/loops/hot_loops.h"
#include "optimizer/passes/passes.h"
#include "optimizer/passes/simplify.h"

namespace siphon::optimizer {
namespace {

using enum Opcode;

constexpr int kMostDepth = 4;
constexpr float kFewestTurnsOfStride = 8;
// Directions, beside 1 and -1.
constexpr int kNotLinear = 0;
constexpr int kEitherWay = 2;

class RangeChecks {
 public:
  RangeChecks(Graph& graph, Loop& loop, const CountedLoop& counted)
      : graph_(graph), loop_(loop), counted_(counted), state_(loop.PredicateState()) {}

  void Run() {
    const bool is_strided = counted_.stride != nullptr;
    if (counted_.step == 1 && counted_.is_strict() && counted_.bias == 0 && !is_strided)
      MarkCounter();
    if (state_ == nullptr || counted_.counter->kind != Kind::kInt) return;
    for (Block* block : loop_.blocks) {
      if (block->loop != &loop_) continue;
      const bool is_in_every_turn = block->Dominates(loop_.latch());
      bool is_after_test = block != counted_.test->block && counted_.test->block->Dominates(block);
      if (!is_in_every_turn && !(is_after_test && IsWorthGuessing(block))) continue;
      for (Node* node : block->nodes()) {
        is_after_test |= node == counted_.test;
        if (!node->Is(kBoundsCheck) || node->Has(Node::kNoRecompile)) continue;
        // A guard's limit may be far beyond where the loop is really left.
        if (is_after_test || (counted_.test->Is(kBranch) && !is_strided))
          TryToRemove(node, is_after_test, is_in_every_turn);
      }
    }
  }

 private:
  // A test of the counter on the way to the block is likely what keeps its indices in bounds.
  bool IsWorthGuessing(const Block* block) const {
    if (block->frequency < loop_.header->frequency * 0.3F || loop_.GuessState() == nullptr)
      return false;
    for (; !block->Dominates(loop_.latch()); block = block->dominator) {
      const Node* end = block->dominator->last;
      if (end->Is(kBranch) && (DirectionOf(end->input(0), kMostDepth) != kNotLinear ||
                               DirectionOf(end->input(1), kMostDepth) != kNotLinear)) {
        return false;
      }
    }
    return true;
  }

  void TryToRemove(Node* check, bool is_after_test, bool is_in_every_turn) {
    Node* index = check->input(0);
    const int direction = DirectionOf(index, kMostDepth);
    if (direction == kNotLinear || !loop_.IsInvariant(check->input(1))) return;
    if (first_ == nullptr) BoundCounter();
    reason_ = is_in_every_turn ? TrapReason::kLoopPredicate : TrapReason::kLoopGuard;
    const bool ascends = counted_.step > 0;
    // What comes before the test also sees the value that fails it.
    Node* last =
        is_after_test ? last_ : Make(ascends ? kMax : kMin, {first_, Plus(last_, counted_.step)});
    if (counted_.stride != nullptr && !IsAtMostCounter(index)) last = LastOfStride();
    Node* low = At(index, first_);
    Node* high = At(index, last);
    if (std::abs(direction) == kEitherWay) {
      std::tie(low, high) = std::pair(Make(kMin, {low, high}), Make(kMax, {low, high}));
    } else if ((direction > 0) != ascends) {
      std::swap(low, high);
    }
    Require({Condition::kGreaterOrEqual, low, graph_.Long(0)});
    Require({Condition::kLess, high, Widen(check->input(1))});
    if (ascends && Unwrap(index) == counted_.counter) counted_.counter->flags |= Node::kNonNegative;
    // A scale may be zero.
    loop_.walks_array |= std::abs(direction) != kEitherWay;
    check->op = kRefine;
    check->state = nullptr;
    check->inputs.Truncate(1);
  }

  // Such an index is in bounds up to the limit, if the limit is a length.
  bool IsAtMostCounter(Node* index) const {
    index = Unwrap(index);
    return index == counted_.counter ||
           (index->Is(kAdd) && Unwrap(index->input(0)) == counted_.counter &&
            RangeOf(index->input(1)).high <= 0);
  }

  // It takes a division. The guard against a stride of zero might not stay ahead of that.
  Node* LastOfStride() {
    Node* span = Make(kMax, {Make(kSub, {last_, first_}), graph_.Long(0)});
    Node* stride = Make(kMax, {Widen(counted_.stride), graph_.Long(1)});
    return Make(kSub, {last_, Make(kRem, {span, stride})});
  }

  // Once it is known not to overflow.
  void MarkCounter() {
    if (counted_.step > 0 && RangeOf(counted_.start).low >= 0) {
      counted_.counter->flags |= Node::kNonNegative;
    }
  }

  // 1 if the value rises with the counter and -1 if it falls. Under a scale that is not a constant
  // it is kEitherWay, of either sign.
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
    if (value->Is(kMul) && may_scale && !right->is_constant()) {
      if (loop_.IsInvariant(left)) std::swap(left, right);
      // Anything wider than the counter might carry the product out of a long.
      return loop_.IsInvariant(right) && Unwrap(left) == counted_.counter ? kEitherWay : kNotLinear;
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
    guard->reason = reason_;
    guard->state = state_;
    graph_.InsertBefore(loop_.preheader()->last, guard);
  }

  void BoundCounter() {
    const int sign = counted_.step > 0 ? 1 : -1;
    const int bias = counted_.bias;
    first_ = Widen(counted_.start);
    last_ = Plus(Widen(counted_.limit), -bias - (counted_.is_strict() ? sign : 0));
    if (counted_.step != sign) {  // Its steps may fall short of that.
      Node* span = Make(kSub, {sign > 0 ? last_ : first_, sign > 0 ? first_ : last_});
      Node* rest =
          Make(kRem, {Make(kMax, {span, graph_.Long(0)}), graph_.Long(std::abs(counted_.step))});
      last_ = Make(sign > 0 ? kSub : kAdd, {last_, rest});
    }
    const auto require_int = [&](Node* value, int side) {
      Require(side > 0 ? Test{Condition::kLessOrEqual, value, graph_.Long(INT32_MAX)}
                       : Test{Condition::kGreaterOrEqual, value, graph_.Long(INT32_MIN)});
    };
    if (counted_.stride != nullptr) {
      Require({Condition::kGreater, counted_.stride, graph_.Int(0)});
      require_int(Make(kAdd, {last_, Widen(counted_.stride)}), 1);
    }
    if (bias != 0) require_int(Plus(first_, bias), bias);
    require_int(Plus(last_, counted_.step + (bias * sign > 0 ? bias : 0)), sign);
    MarkCounter();
  }

  Graph& graph_;
  Loop& loop_;
  const CountedLoop counted_;
  FrameState* const state_;
  TrapReason reason_ = TrapReason::kLoopPredicate;
  // The counter in the first turn and in the last that passes the test, as longs.
  Node* first_ = nullptr;
  Node* last_ = nullptr;
};

}  // namespace

void EliminateRangeChecks(Graph& graph) {
  // Outer loops first: an inner counter often starts from an outer one.
  for (auto loop = graph.loops().rbegin(); loop != graph.loops().rend(); ++loop) {
    std::optional<CountedLoop> counted = FindCountedLoop(**loop);
    if (!counted && TurnsOf(**loop) >= kFewestTurnsOfStride) counted = FindStridedLoop(**loop);
    if (counted) RangeChecks(graph, **loop, *counted).Run();
  }
}

}  // namespace siphon::optimizer
