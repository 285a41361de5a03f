// Where each value of the low code is needed, for the register allocator.
//
// Positions follow the graph's order of blocks and go up by two an instruction. The state of a site
// after a call is used at the odd position that follows, since it must outlast the instruction.
#pragma once

#include "optimizer/backend/low_code.h"

namespace siphon::optimizer {

class Liveness {
 public:
  struct Value {
    Node* node;
    int first, last;  // It is live nowhere outside these positions.
    // Its uses as an operand in blocks that are not cold, as ascending positions in the layout.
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

  Liveness(const LowCode& code, const std::vector<Block*>& layout);

  // Whether it needs storage: constants and virtual objects do not.
  static bool IsValue(const Node* node) { return node->block != nullptr; }
  // Values are numbered densely, in the `mark` that the passes are done with.
  static int IndexOf(const Node* node) { return static_cast<int>(node->mark); }

  int value_count() const { return static_cast<int>(values_.size()); }
  const Value& value(int index) const { return values_[index]; }
  const Value& of(const Node* node) const { return values_[IndexOf(node)]; }
  const BlockInfo& of(const Block* block) const { return blocks_[block->order]; }

 private:
  void Number(const std::vector<Block*>& layout);
  void Scan(const Block* block);
  void RecordUses(const Block* block);

  const LowCode& code_;
  Graph& graph_;
  std::vector<Value> values_;
  std::vector<BlockInfo> blocks_;
  std::vector<const Block*> seen_in_;
};

}  // namespace siphon::optimizer
