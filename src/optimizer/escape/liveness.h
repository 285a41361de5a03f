// Which of the values that may be a removed allocation are live at the start of each block.
//
// An object that is dead at a merge is forgotten there. That is what keeps an escape on one path
// from causing an allocation on the others.
#pragma once

#include "optimizer/escape/allocations.h"

namespace siphon::optimizer::escape {

class Liveness {
 public:
  Liveness(Graph& graph, Zone& zone, Allocations& allocations);

  // Calls visit(Node*) for each such value but the block's own phis.
  template <typename Visit>
  void ForEachLiveInto(const Block* block, Visit visit) const {
    live_in_[block->id].ForEach([&](int index) { visit(values_[index]); });
  }

 private:
  void FindValues(const Graph& graph, Allocations& allocations);
  void FindLiveInto(Graph& graph, const Block* block);
  int IndexOf(const Node* node) const { return index_by_id_[node->id] - 1; }

  std::vector<Node*> values_;
  std::span<int> index_by_id_;  // Plus one.
  std::span<BitSet> live_in_;
};

}  // namespace siphon::optimizer::escape
