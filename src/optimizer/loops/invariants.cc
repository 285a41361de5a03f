#include <optional>

#include "optimizer/passes/passes.h"

namespace siphon::optimizer {
namespace {

constexpr size_t kMostArraysToTellApart = 2;

// The arrays that the loop stores to at that location, if they are invariant and few, and nothing
// else writes there.
std::optional<std::vector<Node*>> ArraysWritten(const Loop& loop, Location location) {
  std::vector<Node*> arrays;
  for (const Block* block : loop.blocks) {
    for (const Node* node : block->nodes()) {
      if ((node->kills() >> location & 1) == 0) continue;
      if (!node->Is(Opcode::kStoreElement) || node->Has(Node::kVolatile | Node::kOrdered))
        return {};
      Node* array = Unwrap(node->input(0));
      if (!loop.IsInvariant(array)) return {};
      if (std::ranges::find(arrays, array) == arrays.end()) arrays.push_back(array);
      if (arrays.size() > kMostArraysToTellApart) return {};
    }
  }
  return arrays;
}

// Guesses, ahead of the loop, that the array of an invariant load is none of those that it writes.
bool GuardAgainstAliases(Graph& graph, const Loop& loop, const Node* load, FrameState* state) {
  if (!load->Is(Opcode::kLoadElement) || load->kills() != 0 || !loop.is_innermost ||
      !loop.IsInvariant(load->input(0)) || !loop.IsInvariant(load->input(1))) {
    return false;
  }
  Node* own = Unwrap(load->input(0));
  const auto others = ArraysWritten(loop, load->location);
  if (!others || std::ranges::find(*others, own) != others->end()) return false;
  for (Node* other : *others) {
    Node* guard = graph.NewNode(Opcode::kGuard, Kind::kVoid, {own, other});
    guard->condition = Condition::kNotEqual;
    guard->reason = TrapReason::kLoopGuard;
    guard->state = state;
    graph.InsertBefore(loop.preheader()->last, guard);
  }
  return true;
}

void HoistFrom(Graph& graph, const Loop& loop) {
  const LocationSet kills = loop.Kills();
  FrameState* const state = loop.PredicateState();
  const bool moves_guards = loop.GuessState() != nullptr;
  Block* preheader = loop.preheader();
  for (Block* block : loop.blocks) {
    if (block->loop != &loop || block->frequency < preheader->frequency * 0.9) continue;
    // A check that some turns skip may be skipped just because it would fail.
    const bool is_in_every_turn = block->Dominates(loop.latch());
    const bool is_common = block->frequency > loop.header->frequency * 0.3;
    for (Node* node : block->nodes()) {
      bool may_move = node->HasProperty(kPure);
      if (node->HasProperty(kReads)) {
        may_move = (kills >> node->location & 1) == 0 && node->kills() == 0;
        if (!may_move && moves_guards && is_in_every_turn)
          may_move = GuardAgainstAliases(graph, loop, node, state);
      } else if (node->Is(Opcode::kRefine)) {
        may_move = node->input_count() == 2 && !node->input(1)->is_constant();
      } else if (node->HasProperty(kChecks) && !node->Has(Node::kNoRecompile)) {
        if (node->Is(Opcode::kNullCheck) || node->Is(Opcode::kBoundsCheck)) {
          may_move = is_in_every_turn ? state != nullptr : is_common && moves_guards;
        } else {
          may_move = node->Is(Opcode::kGuard) && moves_guards && is_in_every_turn;
        }
      }
      for (int i = 0; may_move && i < node->input_count(); ++i) {
        may_move = loop.IsInvariant(node->input(i));
      }
      if (!may_move) continue;
      graph.Remove(node);
      graph.InsertBefore(preheader->last, node);
      if (!node->HasProperty(kChecks)) continue;
      node->state = state;
      node->reason = is_in_every_turn && !node->Is(Opcode::kGuard) ? TrapReason::kLoopPredicate
                                                                   : TrapReason::kLoopGuard;
    }
  }
}

}  // namespace

void HoistInvariants(Graph& graph) {
  for (const Loop* loop : graph.loops()) HoistFrom(graph, *loop);
}

}  // namespace siphon::optimizer
