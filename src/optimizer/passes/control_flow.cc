#include "optimizer/passes/jump_threading.h"
#include "optimizer/passes/passes.h"
#include "optimizer/passes/simplify.h"

namespace siphon::optimizer {
namespace {

using enum Opcode;

// A branch that goes one way more often than this is predicted well enough.
constexpr float kMostBiasForSelect = 0.85;
constexpr int kMostSpeculatedNodes = 2;

// How many nodes it has, if all are cheap and safe on the other path too.
int SpeculationCost(const Block* arm) {
  int cost = 0;
  for (const Node* node : arm->nodes()) {
    if (node->Is(kGoto) || node->Is(kCheckpoint)) continue;
    const bool is_cheap = node->Is(kAdd) || node->Is(kSub) || node->Is(kNeg) || node->Is(kNarrow) ||
                          (node->op >= kAnd && node->op <= kMax);
    cost += is_cheap && !IsFloating(node->kind) ? 1 : kMostSpeculatedNodes + 1;
  }
  return cost;
}

bool TryMakeSelects(Graph& graph, Block* merge) {
  if (merge->predecessors.size() != 2 || merge->is_loop_header() || merge->phis.size() > 2)
    return false;
  Block* const arms[] = {merge->predecessors[0], merge->predecessors[1]};
  if (arms[0]->predecessors.size() != 1 || arms[1]->predecessors.size() != 1) return false;
  Block* head = arms[0]->predecessors[0];
  Node* branch = head->last;
  if (arms[1]->predecessors[0] != head || !branch->Is(kBranch)) return false;
  if (SpeculationCost(arms[0]) + SpeculationCost(arms[1]) > kMostSpeculatedNodes) return false;
  const bool is_biased = std::max(arms[0]->frequency, arms[1]->frequency) >
                         kMostBiasForSelect * (arms[0]->frequency + arms[1]->frequency);
  for (const Node* phi : merge->phis) {
    const bool is_truth = phi->kind == Kind::kInt && phi->input(0)->is_constant() &&
                          phi->input(1)->IsConstant(phi->input(0)->value ^ 1);
    if (phi->kind != Kind::kInt && phi->kind != Kind::kLong) return false;
    if (is_biased && !is_truth) return false;
  }
  if (merge->phis.size() > 1 && branch->condition >= Condition::kSubtype) return false;
  for (Block* arm : arms) {
    for (Node* node : arm->nodes()) {
      if (node->Is(kGoto)) continue;
      graph.Remove(node);
      // A Checkpoint's state holds for its own arm alone.
      if (!node->Is(kCheckpoint)) graph.InsertBefore(branch, node);
    }
  }
  const int if_true = head->successors[0] == arms[0] ? 0 : 1;
  for (Node* phi : merge->phis) {
    Node* select = graph.NewNode(
        kSelect, phi->kind,
        {branch->input(0), branch->input(1), phi->input(if_true), phi->input(1 - if_true)});
    select->condition = branch->condition;
    graph.Replace(phi, InsertSimplified(graph, branch, select));
  }
  merge->phis.Truncate(0);
  graph.KeepOnlySuccessor(head, 0);
  graph.RemovePredecessor(merge, 1 - if_true);
  return true;
}

}  // namespace

void JoinBlocks(Graph& graph) {
  for (Block* block : graph.blocks()) {
    while (block->last != nullptr && block->last->Is(kGoto)) {
      Block* next = block->successors[0];
      if (next->predecessors.size() != 1) break;
      for (Node* phi : next->phis) {
        if (phi->replacement == nullptr) graph.Replace(phi, phi->input(0));
      }
      graph.Remove(block->last);
      for (Node* node : next->nodes()) graph.Append(block, node);
      block->successors = next->successors;
      for (Block* successor : block->successors) {
        successor->predecessors[successor->predecessors.IndexOf(next)] = block;
      }
      next->first = next->last = nullptr;
    }
  }
  graph.Analyze();
}

void SimplifyControlFlow(Graph& graph) {
  JoinBlocks(graph);
  if (ThreadSimpleJumps(graph)) JoinBlocks(graph);
  bool changed = false;
  for (Block* block : graph.blocks()) changed |= TryMakeSelects(graph, block);
  if (!changed) return;
  graph.Analyze();
  JoinBlocks(graph);
}

}  // namespace siphon::optimizer
