// The checks of segments, buffers and lists, and the bounds checks of loops that count in longs.
//
// A value that is linear in the counter and does not wrap around is in bounds on every turn if it
// is on the first and the last. One whose low bits never change is aligned if it is on the first.
// Those turns are checked before the loop, unless it has none.
#include <bit>

#include "optimizer/loops/hot_loops.h"
#include "optimizer/loops/linear_values.h"
#include "optimizer/passes/passes.h"
#include "optimizer/passes/simplify.h"

namespace siphon::optimizer {
namespace {

using enum Opcode;
using enum Condition;

constexpr float kFewestTurns = 8;

bool IsOrder(Condition condition) { return condition >= kLess && condition <= kGreater; }

void AddGuard(Graph& graph, Node* position, Test test, FrameState* state) {
  if (SimplifyTest(graph, test).value_or(false)) return;
  Node* guard = graph.NewNode(kGuard, Kind::kVoid, {test.left, test.right});
  guard->condition = test.condition;
  guard->reason = TrapReason::kLoopGuard;
  guard->state = state;
  graph.InsertBefore(position, guard);
}

// An int that runs up to a segment's length is compared as a long. The length must fit in an int
// anyway, and then the loop is a counted one.
void NarrowLimit(Graph& graph, const Loop& loop, FrameState* state) {
  for (Node* test : loop.header->nodes()) {
    if ((!test->Is(kBranch) && !test->Is(kGuard)) || !IsOrder(test->condition)) continue;
    const Node* wide = test->input(0);
    Node* limit = test->input(1);
    if (limit->kind != Kind::kLong || !loop.IsInvariant(limit) || !wide->Is(kConvert)) continue;
    Node* counter = Unwrap(wide->input(0));
    if (counter->kind != Kind::kInt || !counter->Is(kPhi) || counter->block != loop.header)
      continue;
    Node* end = loop.preheader()->last;
    Node* narrow = InsertSimplified(graph, end, graph.NewNode(kConvert, Kind::kInt, {limit}));
    Node* again = InsertSimplified(graph, end, graph.NewNode(kConvert, Kind::kLong, {narrow}));
    AddGuard(graph, end, {kEqual, again, limit}, state);
    test->inputs[0] = counter;
    test->inputs[1] = narrow;
    return;
  }
}

class LinearChecks {
 public:
  LinearChecks(Graph& graph, const Loop& loop, const CountedLoop& counted, FrameState* state)
      : graph_(graph),
        loop_(loop),
        counted_(counted),
        state_(state),
        kind_(counted.counter->kind),
        has_raw_access_(loop.HasRawAccess()) {}

  // True if it has added blocks.
  bool Run() {
    for (Block* block : loop_.blocks) {
      if (block->loop != &loop_ || !counted_.body->Dominates(block) ||
          !block->Dominates(loop_.latch())) {
        continue;
      }
      for (Node* node :
           NodeRange(block == counted_.test->block ? counted_.test->next : block->first)) {
        if (IsCandidate(node)) TryToHoist(node);
        // A buffer checks an int, and only then makes an address of it.
        if (end_ == nullptr || !node->is_raw_access()) continue;
        if (const auto offset = AsLinear(loop_, counted_, node->input(1)))
          RequireExactWidenings(*offset);
      }
    }
    if (end_ == nullptr) return false;
    Require({kBelowOrEqual, span_, graph_.Long(longest_span_)});
    return true;
  }

 private:
  bool IsCandidate(const Node* node) const {
    if (node->Is(kBoundsCheck)) return kind_ == Kind::kLong && !node->Has(Node::kNoRecompile);
    if (!node->Is(kGuard) || IsFloating(node->input(0)->kind)) return false;
    // That one has failed somewhere says little: all segments share it.
    if (node->reason == TrapReason::kRange && node->input(0)->kind == Kind::kLong) return true;
    if (node->Has(Node::kNoRecompile)) return false;
    const bool is_of_library = node->state->method->holder->loader() == BootLoaderData();
    if (has_raw_access_ && is_of_library) return true;
    // While a loop is in its first run, a path that was not taken may well be on a later turn.
    return (is_of_library || !graph_.is_loop_entry()) && TurnsOf(loop_) >= kFewestTurns &&
           loop_.is_innermost && !IsBusyCalling(loop_);
  }

  void TryToHoist(Node* check) {
    Test test{check->Is(kGuard) ? check->condition : kBelow, check->input(0), check->input(1)};
    if (test.left->kind == Kind::kReference) return;
    if (!loop_.IsInvariant(test.right) && test.condition < kSubtype)
      test = {Commute(test.condition), test.right, test.left};
    if (!loop_.IsInvariant(test.right) || !CanHoist(test)) return;
    if (end_ == nullptr) Begin();
    Hoist(test);
    if (check->Is(kGuard)) return graph_.Replace(check, graph_.Null());
    check->op = kRefine;
    check->state = nullptr;
    check->inputs.Truncate(1);
  }

  // The library tests several signs at once.
  bool TestsSigns(Test test) const {
    return test.condition == kGreaterOrEqual && test.right->IsConstant(0) && test.left->Is(kOr) &&
           !loop_.IsInvariant(test.left);
  }

  bool CanHoist(Test test) const {
    if (TestsSigns(test)) {
      return CanHoist({test.condition, test.left->input(0), test.right}) &&
             CanHoist({test.condition, test.left->input(1), test.right});
    }
    if (test.condition == kNoCommonBits) {
      return test.right->is_constant() &&
             HasSteadyBits(loop_, counted_, test.left,
                           std::bit_width(static_cast<uint64_t>(test.right->value)));
    }
    return (IsOrder(test.condition) || test.condition == kBelow) &&
           AsLinear(loop_, counted_, test.left);
  }

  void Hoist(Test test) {
    const auto [condition, value, bound] = test;
    if (TestsSigns(test)) {
      Hoist({condition, value->input(0), bound});
      return Hoist({condition, value->input(1), bound});
    }
    if (condition == kNoCommonBits) return Require({condition, At(value, counted_.start), bound});
    RequireExactWidenings(*AsLinear(loop_, counted_, value));
    const auto [lowest, highest] = EndsOf(value);
    if (condition == kBelow) Require({kGreaterOrEqual, lowest, graph_.Constant(value->kind, 0)});
    Require({condition, condition == kGreater || condition == kGreaterOrEqual ? lowest : highest,
             bound});
  }

  void RequireExactWidenings(const LinearValue& linear) {
    for (Node* widening : linear.widenings) {
      Node* narrow = widening->input(0);
      EndsOf(narrow);
      if (narrow->Is(kRefine)) continue;
      // As after a bounds check, this tells later passes that it does not wrap around.
      widening->inputs[0] =
          graph_.InsertBefore(widening, graph_.NewNode(kRefine, Kind::kInt, {narrow}));
    }
  }

  // If it changes by less than its kind can hold, and ends beyond where it began, it has not
  // wrapped.
  std::pair<Node*, Node*> EndsOf(Node* value) {
    const int64_t slope = AsLinear(loop_, counted_, value)->slope;
    Node* lowest = At(value, counted_.start);
    if (slope == 0) return {lowest, lowest};
    Node* highest = At(value, last_);
    if ((slope > 0) != (counted_.step > 0)) std::swap(lowest, highest);
    if (Unwrap(value) == counted_.counter && counted_.bias == 0) return {lowest, highest};
    const int64_t room = value->kind == Kind::kInt ? int64_t{UINT32_MAX} : INT64_MAX;
    longest_span_ = std::min(longest_span_, room / std::abs(slope));
    Require({kLessOrEqual, lowest, highest});
    return {lowest, highest};
  }

  // Makes the block for the checks, and finds the counter's last value there.
  void Begin() {
    Block* before = loop_.SplitPreheader(graph_);
    Node* branch = graph_.Append(
        before, graph_.NewNode(kBranch, Kind::kVoid, {counted_.start, counted_.limit}));
    branch->condition = counted_.condition;
    end_ = branch;
    Node* first_tested = branch->inputs[0] = Plus(counted_.start, counted_.bias);
    constexpr float kShareWithTurns = 0.95;
    for (const float share : {kShareWithTurns, 1 - kShareWithTurns}) {
      Block* arm = graph_.NewBlock(before->frequency * share);
      graph_.Append(arm, graph_.NewNode(kGoto, Kind::kVoid));
      graph_.AddEdge(before, arm);
      graph_.AddEdge(arm, loop_.preheader());
    }
    end_ = before->successors[0]->last;

    const bool ascends = counted_.step > 0;
    const int64_t stride = std::abs(counted_.step);
    const int strict = counted_.condition == kLess || counted_.condition == kGreater ? 1 : 0;
    // The value that fails the loop's test must not have wrapped around.
    const int64_t highest = kind_ == Kind::kInt ? INT32_MAX : INT64_MAX;
    Require(
        {ascends ? kLessOrEqual : kGreaterOrEqual, counted_.limit,
         graph_.Constant(kind_, ascends ? highest - stride + strict : ~highest + stride - strict)});
    Node* from = Make(kConvert, Kind::kLong, {first_tested});
    Node* to = Make(kConvert, Kind::kLong, {counted_.limit});
    span_ = Plus(Make(kSub, Kind::kLong, {ascends ? to : from, ascends ? from : to}), -strict);
    Node* covered = std::has_single_bit(static_cast<uint64_t>(stride))
                        ? Make(kAnd, Kind::kLong, {span_, graph_.Long(-stride)})
                        : Make(kSub, Kind::kLong,
                               {span_, Make(kRem, Kind::kLong, {span_, graph_.Long(stride)})});
    last_ = Make(ascends ? kAdd : kSub, kind_, {counted_.start, Make(kConvert, kind_, {covered})});
  }

  Node* Make(Opcode op, Kind kind, std::initializer_list<Node*> inputs) {
    return InsertSimplified(graph_, end_, graph_.NewNode(op, kind, inputs));
  }
  Node* Plus(Node* value, int64_t constant) {
    return Make(kAdd, value->kind, {value, graph_.Constant(value->kind, constant)});
  }
  Node* At(Node* value, Node* counter) {
    return ValueAt(graph_, loop_, counted_, value, counter, end_);
  }
  void Require(Test test) { AddGuard(graph_, end_, test, state_); }

  Graph& graph_;
  const Loop& loop_;
  const CountedLoop counted_;
  FrameState* const state_;
  const Kind kind_;
  const bool has_raw_access_;
  Node* end_ = nullptr;   // Of the block with the checks.
  Node* span_ = nullptr;  // No less than the distance from the first counter to the last.
  Node* last_ = nullptr;
  int64_t longest_span_ = INT64_MAX;
};

}  // namespace

void HoistLinearChecks(Graph& graph) {
  bool changed = false;
  // Outer loops first, since they do not know of the blocks that are added inside them.
  for (auto each = graph.loops().rbegin(); each != graph.loops().rend(); ++each) {
    const Loop& loop = **each;
    FrameState* state = loop.GuessState();
    if (state == nullptr) continue;
    if (loop.HasRawAccess()) NarrowLimit(graph, loop, state);
    if (const std::optional<CountedLoop> counted = FindCountedLoop(loop))
      changed |= LinearChecks(graph, loop, *counted, state).Run();
  }
  if (changed) graph.Analyze();
}

}  // namespace siphon::optimizer
