#include "optimizer/loops/loop_copier.h"

namespace siphon::optimizer {

Node* LoopCopier::CopyOf(Node* node) const {
  if (node == nullptr) return nullptr;
  return loop_.IsInvariant(Resolve(node)) ? node : nodes_[node->id];
}

// Sites share the states of callers, and so do their copies.
FrameState* LoopCopier::CopyOf(FrameState* state) {
  if (state == nullptr) return nullptr;
  const auto known = std::ranges::find(states_, state, &StateCopy::original);
  if (known != states_.end()) return known->copy;
  FrameState* copy = graph_.Clone(state, [&](Node* value) { return CopyOf(value); });
  copy->caller = CopyOf(state->caller);
  states_.push_back({state, copy});
  return copy;
}

Node* LoopCopier::CopyPhi(const Node* phi, Block* block) {
  Node* copy = graph_.NewPhi(block, phi->kind);
  copy->type = phi->type;
  copy->flags = phi->flags;
  return copy;
}

void LoopCopier::CopyMerge(const Block* block, Block* copy) {
  for (const Block* from : block->predecessors) copy->predecessors.Add(graph_.zone(), CopyOf(from));
  for (const Node* phi : block->phis) {
    if (phi->replacement != nullptr) continue;
    Node* own = nodes_[phi->id] = CopyPhi(phi, copy);
    for (Node* input : phi->inputs) own->inputs.Add(graph_.zone(), CopyOf(input));
  }
}

Block* LoopCopier::CopyTurn(Block* first, float frequency_scale,
                            FunctionRef<bool(Node*, Block*)> keeps) {
  states_.clear();
  for (const Block* block : loop_.blocks) {
    blocks_[block->id] =
        block == loop_.header ? first : graph_.NewBlock(block->frequency * frequency_scale);
  }
  for (const Block* block : loop_.blocks) {
    Block* copy = CopyOf(block);
    if (block != loop_.header) CopyMerge(block, copy);
    for (Node* node : block->nodes()) {
      if (node == loop_.latch()->last || !keeps(node, copy)) continue;
      Node* own = nodes_[node->id] = graph_.Append(copy, graph_.Clone(node));
      for (Node*& input : own->inputs) input = CopyOf(input);
      own->state = CopyOf(node->state);
    }
    for (const Block* successor : block->successors) {
      if (loop_.Contains(successor) && successor != loop_.header)
        copy->successors.Add(graph_.zone(), CopyOf(successor));
    }
  }
  return CopyOf(loop_.latch());
}

}  // namespace siphon::optimizer
