// Where each value of the lowered graph is needed, for the register allocator.
//
// Positions follow the graph's order of blocks and go up by two a node. The state of a node that
// collects is used at the odd position after it, since it must outlast the node.
#pragma once

#include "optimizer/graph/graph.h"

namespace siphon::optimizer {

class Liveness {
 public:
  struct Value {
    Node* node;
    int first, last;  // It is live nowhere outside these positions.
    // Its uses as an input in blocks that are not cold, as ascending positions in the layout.
    ZoneVector<int> uses;
  };
  struct LastUse {
    int value;
    int position;
  };
  struct BlockInfo {
    int start, end;
    int layout_shift;  // From a position to that in the layout.
    BitSet live_in;    // Without its phis.
    BitSet live_out;   // Without what only its successor's phis need.
    ZoneVector<LastUse> last_uses;
  };

  Liveness(Graph& graph, const std::vector<Block*>& layout);

  // Whether it needs a place: constants and virtual objects do not.
  static bool IsValue(const Node* node) {
    return node->block != nullptr && node->kind != Kind::kVoid && !node->Has(Node::kFolded);
  }
  // Values are numbered densely, in the `mark` that the passes are done with.
  static int IndexOf(const Node* node) { return static_cast<int>(node->mark); }
  // A folded load has the position of its user.
  static int Step(const Node* node) { return node->Has(Node::kFolded) ? 0 : 2; }

  int value_count() const { return static_cast<int>(values_.size()); }
  const Value& value(int index) const { return values_[index]; }
  const BlockInfo& of(const Block* block) const { return blocks_[block->order]; }

 private:
  void Number(const std::vector<Block*>& layout);
  void Scan(Block* block);
  void RecordUses(const Block* block);

  Graph& graph_;
  std::vector<Value> values_;
  std::vector<BlockInfo> blocks_;
  std::vector<const Block*> seen_in_;
};

}  // namespace siphon::optimizer
