// Copies the blocks of an innermost loop. The user supplies the values of the header's phis, the
// end of the latch, and what becomes of the way out.
#pragma once

#include "optimizer/graph/graph.h"

namespace siphon::optimizer {

class LoopCopier {
 public:
  LoopCopier(Graph& graph, const Loop& loop)
      : graph_(graph), loop_(loop), nodes_(graph.node_count()), blocks_(graph.block_count()) {}

  void SetCopy(const Node* original, Node* copy) { nodes_[original->id] = copy; }
  // In the latest copy. An invariant is its own.
  Node* CopyOf(Node* node) const;
  Block* CopyOf(const Block* block) const { return blocks_[block->id]; }
  // Without inputs.
  Node* CopyPhi(const Node* phi, Block* block);

  // Starts in `first`, which has no end yet, and gives the latch's copy, which has none either.
  // Edges that leave the loop are left out. A node is copied if `keeps` says so, which may append
  // another to the block instead.
  Block* CopyTurn(Block* first, float frequency_scale, FunctionRef<bool(Node*, Block*)> keeps);

 private:
  struct StateCopy {
    const FrameState* original;
    FrameState* copy;
  };

  FrameState* CopyOf(FrameState* state);
  void CopyMerge(const Block* block, Block* copy);

  Graph& graph_;
  const Loop& loop_;
  // By the ids of the originals.
  std::vector<Node*> nodes_;
  std::vector<Block*> blocks_;
  std::vector<StateCopy> states_;
};

}  // namespace siphon::optimizer
