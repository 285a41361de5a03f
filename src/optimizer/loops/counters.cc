// Brings a loop's counting into the one form that the later passes know: a single counter that runs
// towards an invariant limit.
#include "optimizer/loops/counted_loop.h"
#include "optimizer/loops/hot_loops.h"
#include "optimizer/passes/passes.h"

namespace siphon::optimizer {
namespace {

using enum Opcode;
using enum Condition;

class Counters {
 public:
  Counters(Graph& graph, const Loop& loop)
      : graph_(graph), loop_(loop), position_(loop.preheader()->last) {}

  bool has_changed() const { return has_changed_; }

  void Run() {
    std::optional<CountedLoop> counted = FindCountedLoop(loop_);
    if (!counted || counted->test->Is(kGuard)) {
      ForEachLoopTest(loop_, [&](const LoopTest& test) {
        return test.node->Is(kBranch) && (OrderInequality(test) || FindMeetingPoint(test));
      });
      if (has_changed_) counted = FindCountedLoop(loop_);
    }
    if (!counted) return;
    for (Node* phi : PhisOf(loop_)) {
      if (phi != counted->counter) FollowCounter(phi, *counted);
    }
  }

 private:
  Node* Make(Opcode op, Kind kind, std::initializer_list<Node*> inputs) {
    return InsertSimplified(graph_, position_, graph_.NewNode(op, kind, inputs));
  }
  Node* Make(Opcode op, Node* left, int64_t right) {
    return Make(op, left->kind, {left, graph_.Constant(left->kind, right)});
  }
  Node* FirstOf(const Induction& value) { return Make(kAdd, value.counter->input(0), value.bias); }

  bool Replace(const LoopTest& test, Test goes_on) {
    const bool stays_if_true = test.node->block->successors[0] == test.body;
    test.node->condition = stays_if_true ? goes_on.condition : Negate(goes_on.condition);
    test.node->inputs[0] = goes_on.left;
    test.node->inputs[1] = goes_on.right;
    return has_changed_ = true;
  }

  // `i != n` is `i < n` if i starts no higher, which is a guess.
  bool OrderInequality(const LoopTest& test) {
    auto [condition, value, limit] = test.goes_on;
    if (loop_.IsInvariant(value)) std::swap(value, limit);
    const std::optional<Induction> tested = AsInduction(loop_, value);
    FrameState* state = loop_.GuessState();
    if (condition != kNotEqual || !tested || std::abs(tested->step) != 1 ||
        !loop_.IsInvariant(limit) || state == nullptr || !(TurnsOf(loop_) >= kFewestTurns)) {
      return false;
    }
    Node* guard = graph_.NewNode(kGuard, Kind::kVoid, {FirstOf(*tested), limit});
    guard->condition = tested->step > 0 ? kLessOrEqual : kGreaterOrEqual;
    guard->reason = TrapReason::kLoopGuard;
    guard->state = state;
    graph_.InsertBefore(position_, guard);
    return Replace(test, {tested->step > 0 ? kLess : kGreater, value, limit});
  }

  // Two ints that run towards each other meet halfway.
  bool FindMeetingPoint(const LoopTest& test) {
    auto [condition, low, high] = test.goes_on;
    if (condition == kGreater) std::swap(low, high);
    if ((condition != kLess && condition != kGreater) || low->kind != Kind::kInt) return false;
    const std::optional<Induction> rising = AsInduction(loop_, low);
    const std::optional<Induction> falling = AsInduction(loop_, high);
    if (!rising || !falling || rising->step != 1 || falling->step != -1) return false;
    Node* sum = Make(kAdd, Kind::kLong,
                     {Make(kConvert, Kind::kLong, {FirstOf(*rising)}),
                      Make(kConvert, Kind::kLong, {FirstOf(*falling)})});
    Node* middle = Make(kShr, Kind::kLong, {Make(kAdd, sum, 1), graph_.Int(1)});
    return Replace(test, {kLess, low, Make(kConvert, Kind::kInt, {middle})});
  }

  // Another phi that steps by a multiple of the counter's step becomes a function of the counter.
  void FollowCounter(Node* phi, const CountedLoop& counted) {
    const std::optional<Induction> other = AsInduction(loop_, phi);
    if (!other || other->step % counted.step != 0) return;
    const Kind kind = phi->kind;
    const bool may_wrap = std::abs(counted.step) != 1 || counted.bias != 0 || !counted.is_strict();
    if (kind == Kind::kLong && counted.counter->kind == Kind::kInt && may_wrap) return;
    const int factor = other->step / counted.step;
    const auto scaled = [&](Node* counter) {
      return Make(kMul, Make(kConvert, kind, {counter}), std::abs(factor));
    };
    Node* base = Make(factor > 0 ? kSub : kAdd, kind, {phi->input(0), scaled(counted.start)});
    position_ = loop_.header->first;
    Node* distance = scaled(counted.counter);
    graph_.Replace(
        phi, factor > 0 ? Make(kAdd, kind, {distance, base}) : Make(kSub, kind, {base, distance}));
    position_ = loop_.preheader()->last;
    has_changed_ = true;
  }

  static constexpr float kFewestTurns = 4;

  Graph& graph_;
  const Loop& loop_;
  Node* position_;  // New nodes go before it.
  bool has_changed_ = false;
};

bool OnlyCounts(const Loop& loop, const CountedLoop& counted) {
  for (const Block* block : loop.blocks) {
    for (const Node* node : block->nodes()) {
      if (node != counted.test && !node->HasProperty(kPure) && !node->Is(kGoto) &&
          !node->Is(kPoll) && !node->Is(kCheckpoint)) {
        return false;
      }
    }
  }
  return loop.is_innermost && counted.test->Is(kBranch) && PhisOf(loop).size() == 1;
}

// A loop that only counts starts where it would end.
bool SkipTurns(Graph& graph, const Loop& loop) {
  const std::optional<CountedLoop> counted = FindCountedLoop(loop);
  if (!counted || std::abs(counted->step) != 1 || !OnlyCounts(loop, *counted)) return false;
  const Range limit = RangeOf(counted->limit);
  if (!counted->is_strict() && (limit.low <= INT32_MIN || limit.high >= INT32_MAX)) return false;
  const Kind kind = counted->counter->kind;
  const auto make = [&](Opcode op, Node* left, Node* right) {
    return InsertSimplified(graph, loop.preheader()->last, graph.NewNode(op, kind, {left, right}));
  };
  Node* bias = graph.Constant(kind, counted->bias);
  Node* end =
      make(kAdd, counted->limit, graph.Constant(kind, counted->is_strict() ? 0 : counted->step));
  Node* last = make(counted->step > 0 ? kMax : kMin, make(kAdd, counted->start, bias), end);
  counted->counter->inputs[0] = make(kSub, last, bias);
  loop.SetTurns(1);
  LeaveAtTest(graph, loop, *counted);
  return true;
}

}  // namespace

void SimplifyCounters(Graph& graph) {
  bool changed = false;
  for (const Loop* loop : graph.loops()) {
    if (!loop->is_innermost) continue;
    Counters counters(graph, *loop);
    counters.Run();
    changed |= counters.has_changed();
  }
  if (changed) {
    NumberValues(graph);
    RemoveDeadCode(graph);
  }
  changed = false;
  for (const Loop* loop : graph.loops()) changed |= SkipTurns(graph, *loop);
  if (changed) graph.Analyze();
}

}  // namespace siphon::optimizer
