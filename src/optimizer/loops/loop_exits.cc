#include "optimizer/loops/loop_exits.h"

#include <map>

namespace siphon::optimizer {
namespace {

using enum Opcode;

// Puts phis between a loop's values and their uses after it. A use takes its phi from its *gate*:
// the highest of its dominators outside the loop, which is a way out or a merge of several.
class Closer {
 public:
  Closer(Graph& graph, const Loop& loop)
      : graph_(graph), loop_(loop), gates_(graph.block_count()), untouched_(graph.NewMark()) {}

  void Run() {
    std::vector<std::pair<Block*, int>> phi_counts;  // The phis that it adds need no visit.
    for (Block* block : graph_.blocks()) {
      if (loop_.Contains(block)) continue;
      if (const Block* above = block->dominator)
        gates_[block->id] = loop_.Contains(above) ? block : gates_[above->id];
      phi_counts.emplace_back(block, block->phis.size());
    }
    for (const auto& [block, count] : phi_counts) {
      for (int i = 0; i < count; ++i) ClosePhi(block->phis[i]);
      if (Block* gate = gates_[block->id]) {
        for (Node* node : block->nodes()) Close(node, gate);
      }
    }
  }

 private:
  Node* ValueAt(Block* gate, Node* value) {
    if (loop_.IsInvariant(Resolve(value))) return value;
    Node*& phi = phis_[{gate->id, value->id}];
    if (phi != nullptr) return phi;
    phi = graph_.NewPhi(gate, value->kind);
    phi->type = value->type;
    for (const Block* from : gate->predecessors) {
      Node* input = loop_.Contains(from) ? value : ValueAt(gates_[from->id], value);
      phi->inputs.Add(graph_.zone(), input);
    }
    return phi;
  }

  FrameState* StateAt(Block* gate, FrameState* state) {
    if (state == nullptr || state->mark == untouched_) return state;
    if (const auto known = states_.find({gate->id, state}); known != states_.end())
      return known->second;
    FrameState* caller = StateAt(gate, state->caller);
    bool changes = caller != state->caller;
    ForEachOwnValue(*state, [&](const Node* value) { changes |= !loop_.IsInvariant(value); });
    if (!changes) {
      state->mark = untouched_;
      return state;
    }
    FrameState* own = graph_.Clone(state, [&](Node* value) { return ValueAt(gate, value); });
    own->caller = caller;
    return states_[{gate->id, state}] = own;
  }

  void ClosePhi(Node* phi) {
    for (int i = 0; phi->replacement == nullptr && i < phi->input_count(); ++i) {
      if (Block* gate = gates_[phi->block->predecessors[i]->id])
        phi->inputs[i] = ValueAt(gate, phi->input(i));
    }
  }

  void Close(Node* node, Block* gate) {
    // No phi can stand for a check, so the Refine stays put from now on.
    if (node->Is(kRefine) && node->input_count() == 2 && !loop_.IsInvariant(node->input(1)))
      node->inputs.Truncate(1);
    for (Node*& input : node->inputs) input = ValueAt(gate, input);
    node->state = StateAt(gate, node->state);
  }

  Graph& graph_;
  const Loop& loop_;
  std::vector<Block*> gates_;  // By block. Null for one that the loop does not dominate.
  const uint32_t untouched_;
  std::map<std::pair<int, int>, Node*> phis_;
  std::map<std::pair<int, const FrameState*>, FrameState*> states_;
};

}  // namespace

bool LoopExits::CanCopy(const Loop& loop) {
  const auto stays = [&](const Block* successor) { return loop.Contains(successor); };
  return loop.is_innermost && std::ranges::none_of(loop.blocks, [&](const Block* block) {
           return block->last->Is(kInvoke) && !std::ranges::all_of(block->successors, stays);
         });
}

LoopExits::LoopExits(Graph& graph, const Loop& loop) : graph_(graph), loop_(loop) {
  Closer(graph, loop).Run();
  for (const Block* block : loop.blocks) {
    for (Block* exit : block->successors) {
      if (loop.Contains(exit)) continue;
      Block* merge = graph.SplitBefore(exit->first);
      std::swap(merge->phis, exit->phis);
      for (Node* phi : merge->phis) phi->block = merge;
      graph.Append(exit, graph.NewNode(kGoto, Kind::kVoid));
      graph.AddEdge(exit, merge);
    }
  }
}

void LoopExits::Connect(const LoopCopier& copier, float share) {
  for (const Block* block : loop_.blocks) {
    Block* copy = copier.CopyOf(block);
    if (block->successors.size() < 2 || copy->last->Is(kGoto)) continue;
    copy->successors.Truncate(0);
    for (const Block* successor : block->successors) {
      if (loop_.Contains(successor)) {
        copy->successors.Add(graph_.zone(), copier.CopyOf(successor));
        continue;
      }
      Block* exit = graph_.NewBlock(successor->frequency * share);
      Block* merge = successor->successors[0];
      graph_.Append(exit, graph_.NewNode(kGoto, Kind::kVoid));
      graph_.AddEdge(copy, exit);
      graph_.AddEdge(exit, merge);
      for (Node* phi : merge->phis) {
        if (phi->replacement == nullptr)
          phi->inputs.Add(graph_.zone(), copier.CopyOf(phi->input(0)));
      }
    }
  }
}

}  // namespace siphon::optimizer
