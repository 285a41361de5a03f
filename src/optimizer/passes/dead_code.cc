#include "optimizer/passes/passes.h"
#include "optimizer/passes/simplify.h"

namespace siphon::optimizer {
namespace {

void RemoveRedundantPhis(Graph& graph) {
  for (bool changed = true; changed;) {
    changed = false;
    for (Block* block : graph.blocks()) {
      for (Node* phi : block->phis) {
        Node* only = phi->replacement == nullptr ? OnlyValueOf(phi) : nullptr;
        if (only == nullptr) continue;
        graph.Replace(phi, only);
        changed = !graph.loops().empty();
      }
    }
  }
}

bool IsRemovable(const Node* node) {
  return node->HasProperty(kPure | kReads | kRemovable) &&
         !node->Has(Node::kVolatile | Node::kMayFault);
}

}  // namespace

void RemoveDeadCode(Graph& graph) {
  RemoveRedundantPhis(graph);
  const uint32_t live = graph.NewMark();
  std::vector<Node*> work;
  const auto keep = [&](Node* node) {
    if (node->mark == live) return;
    node->mark = live;
    work.push_back(node);
  };
  for (Block* block : graph.blocks()) {
    for (Node* node : block->nodes()) {
      if (!IsRemovable(node)) keep(node);
    }
  }
  while (!work.empty()) {
    const Node* node = work.back();
    work.pop_back();
    for (Node*& input : node->inputs) keep(Resolve(input));
    ForEachNewValue(node->state, live, keep);
  }
  for (Block* block : graph.blocks()) {
    const auto is_dead = [&](const Node* node) { return node->mark != live; };
    block->phis.Truncate(static_cast<int>(
        std::remove_if(block->phis.begin(), block->phis.end(), is_dead) - block->phis.begin()));
    for (Node* node : block->nodes()) {
      if (is_dead(node)) graph.Remove(node);
    }
  }
}

std::vector<int> CountUses(Graph& graph) {
  std::vector<int> uses(graph.node_count());
  const uint32_t seen = graph.NewMark();
  const auto count = [&](const Node* user) {
    for (Node*& input : user->inputs) ++uses[Resolve(input)->id];
    ForEachNewValue(user->state, seen, [&](const Node* value) { ++uses[value->id]; });
  };
  for (const Block* block : graph.blocks()) {
    for (const Node* phi : block->phis) {
      if (phi->replacement == nullptr) count(phi);
    }
    for (const Node* node : block->nodes()) count(node);
  }
  return uses;
}

}  // namespace siphon::optimizer
