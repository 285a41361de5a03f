#include "codegen/frame.h"
#include "codegen/method_state.h"
#include "optimizer/loops/counted_loop.h"
#include "optimizer/passes/passes.h"
#include "optimizer/passes/simplify.h"

namespace siphon::optimizer {
namespace {

bool HasCall(std::span<Block* const> blocks) {
  for (const Block* block : blocks) {
    for (const Node* node : block->nodes()) {
      if (node->is_call()) return true;
    }
  }
  return false;
}

// A routine may work through megabytes in each call.
bool HasRoutineOverArray(const Loop& loop) {
  for (const Block* block : loop.blocks) {
    for (const Node* node : block->nodes()) {
      if (!node->Is(Opcode::kCallLeaf)) continue;
      // Memory outside the heap is named by a long.
      const auto is_memory = [](const Node* in) {
        return in->kind == Kind::kReference || in->kind == Kind::kLong;
      };
      if (std::ranges::any_of(node->inputs, is_memory)) return true;
    }
  }
  return false;
}

bool MustEnd(const CountedLoop& loop) {
  if (loop.counter->Has(Node::kNonNegative)) return true;
  const bool is_strict =
      loop.condition == Condition::kLess || loop.condition == Condition::kGreater;
  const Range limit = RangeOf(loop.limit);
  const int64_t highest = loop.counter->kind == Kind::kInt ? INT32_MAX : INT64_MAX;
  return loop.step > 0 ? limit.high <= highest - (loop.step - is_strict)
                       : limit.low >= ~highest - (loop.step + is_strict);
}

bool IsKnownToBeBrief(const CountedLoop& loop) {
  const Range start = RangeOf(loop.start);
  const Range limit = RangeOf(loop.limit);
  const __int128 span =
      loop.step > 0 ? __int128{limit.high} - start.low : __int128{start.high} - limit.low;
  return span <= kTurnsBetweenPolls;
}

// One long loop speaks for all of its method's, so that they do not fail one after the other.
bool HasLongLoop(const Method& method) {
  bool has_one = false;
  ForEachTrap(method, [&](uint16_t /*bci*/, TrapReason reason) {
    has_one |= reason == TrapReason::kLongLoop;
  });
  return has_one;
}

// Most arrays are short, and a check before the loop is cheaper than a poll in it.
bool GuessIsBrief(Graph& graph, const Loop& loop, const CountedLoop& counted) {
  const bool ends_with_array =
      RangeOf(counted.start).low >= 0 && Unwrap(counted.limit)->Is(Opcode::kArrayLength);
  FrameState* state = loop.PredicateState();
  if (!(loop.walks_array || ends_with_array) || state == nullptr || HasLongLoop(*state->method))
    return false;
  const int64_t most = std::min<int64_t>(kTurnsBetweenPolls * std::abs(counted.step), INT32_MAX);
  const Kind kind = counted.counter->kind;
  Node* end = loop.preheader()->last;
  Node* low = counted.step > 0 ? counted.start : counted.limit;
  Node* high = counted.step > 0 ? counted.limit : counted.start;
  Node* span = InsertSimplified(graph, end, graph.NewNode(Opcode::kSub, kind, {high, low}));
  Node* guard = graph.NewNode(Opcode::kGuard, Kind::kVoid, {span, graph.Constant(kind, most)});
  guard->condition = Condition::kLessOrEqual;
  guard->reason = TrapReason::kLongLoop;
  guard->state = state;
  graph.InsertBefore(end, guard);
  return true;
}

void RemovePollOf(Graph& graph, Block* block, bool at_entry) {
  for (Node* node : block->nodes()) {
    if (node->Is(Opcode::kPoll) && (node->state->bci == kEntryBci) == at_entry) graph.Remove(node);
  }
}

}  // namespace

void RemovePolls(Graph& graph) {
  for (const Loop* loop : graph.loops()) {
    if (!loop->is_innermost) continue;
    const std::optional<CountedLoop> counted = FindCountedLoop(*loop);
    if (counted && (loop->walks_array || MustEnd(*counted)) && !HasCall(loop->blocks.span()) &&
        !HasRoutineOverArray(*loop) &&
        (IsKnownToBeBrief(*counted) || GuessIsBrief(graph, *loop, *counted))) {
      RemovePollOf(graph, loop->latch(), false);
    }
  }
  // A small frame that calls nothing fits in the room that the VM keeps below the stack's limit.
  constexpr int kMostNodesOfSmallFrame = 1000;
  if (graph.node_count() <= kMostNodesOfSmallFrame && !HasCall(graph.blocks())) {
    RemovePollOf(graph, graph.entry(), true);
  }
}

}  // namespace siphon::optimizer
