#include "optimizer/escape/liveness.h"

namespace siphon::optimizer::escape {

// In a reducible SSA graph one backward pass is enough, but for what is live around a whole loop.
Liveness::Liveness(Graph& graph, Zone& zone, Allocations& allocations)
    : index_by_id_(zone.NewArray<int>(graph.node_count())),
      live_in_(zone.NewArray<BitSet>(graph.block_count())) {
  FindValues(graph, allocations);
  const std::vector<Block*>& blocks = graph.blocks();
  for (auto block = blocks.rbegin(); block != blocks.rend(); ++block) {
    live_in_[(*block)->id] = BitSet(zone, static_cast<int>(values_.size()));
    FindLiveInto(graph, *block);
  }
  for (const Loop* loop : graph.loops()) {
    for (const Block* block : loop->blocks) live_in_[block->id].AddAll(live_in_[loop->header->id]);
  }
}

// A loop's phi is virtual only if its first input is, so back edges add nothing.
void Liveness::FindValues(const Graph& graph, Allocations& allocations) {
  const auto is_found = [&](Node*& use) { return IndexOf(Resolve(use)) >= 0; };
  const auto add = [&](Node* node) {
    values_.push_back(node);
    index_by_id_[node->id] = static_cast<int>(values_.size());
  };
  for (const Block* block : graph.blocks()) {
    for (Node* phi : block->phis) {
      if (phi->replacement == nullptr && std::ranges::any_of(phi->inputs, is_found)) add(phi);
    }
    for (Node* node : block->nodes()) {
      if (node->kind != Kind::kReference) continue;
      const Allocation* allocation = allocations.Find(node);
      const bool is_derived =
          node->is_wrapper() || (node->HasProperty(kReads) && !node->inputs.empty());
      if (allocation != nullptr ? !allocation->is_pinned
                                : is_derived && is_found(node->inputs[0])) {
        add(node);
      }
    }
  }
}

void Liveness::FindLiveInto(Graph& graph, const Block* block) {
  BitSet& live = live_in_[block->id];
  const auto use = [&](const Node* value) {
    if (IndexOf(value) >= 0) live.Add(IndexOf(value));
  };
  const auto define = [&](const Node* value) {
    if (IndexOf(value) >= 0) live.Remove(IndexOf(value));
  };
  for (const Block* successor : block->successors) {
    if (successor->order > block->order) live.AddAll(live_in_[successor->id]);
    const int edge = successor->predecessors.IndexOf(const_cast<Block*>(block));
    for (const Node* phi : successor->phis) {
      if (phi->replacement == nullptr) use(phi->input(edge));
    }
  }
  const uint32_t mark = graph.NewMark();
  for (const Node* node = block->last; node != nullptr; node = node->previous) {
    define(node);
    for (int i = 0; i < node->input_count(); ++i) use(node->input(i));
    ForEachNewValue(node->state, mark, use);
  }
  for (const Node* phi : block->phis) define(phi);
}

}  // namespace siphon::optimizer::escape
