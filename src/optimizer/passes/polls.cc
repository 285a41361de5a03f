#include "codegen/frame.h"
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

// No longer than a collection would take to copy the array that it walks.
bool IsBrief(const Loop& loop, const CountedLoop& counted) {
  constexpr int64_t kMostTurns = 1 << 16;
  const Range start = RangeOf(counted.start);
  const Range limit = RangeOf(counted.limit);
  const __int128 span =
      counted.step > 0 ? __int128{limit.high} - start.low : __int128{start.high} - limit.low;
  return loop.walks_array || span <= kMostTurns ||
         (start.low >= 0 && Unwrap(counted.limit)->Is(Opcode::kArrayLength));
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
    if (counted && (loop->walks_array || MustEnd(*counted)) && IsBrief(*loop, *counted) &&
        !HasCall(loop->blocks.span()) && !HasRoutineOverArray(*loop)) {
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
