// The control flow of one method's bytecode: its blocks in order, its loops and its live locals.
//
// Code that is entered inside nested loops gets copies of their blocks: it finishes the turn of
// each enclosing loop in one copy, and enters the next copy through that loop's header. A loop that
// has several entries is copied too, from each side entry as far as its header.
#pragma once

#include <vector>

#include "classfile/bytecodes.h"
#include "codegen/profile.h"
#include "optimizer/graph/zone.h"

namespace siphon::optimizer {

struct BytecodeBlock {
  struct Edge {
    BytecodeBlock* target;
    double probability;
  };
  int start;
  int end;
  int copy = 0;
  int order = -1;
  ZoneVector<Edge> successors;  // With the handlers that have been entered.
  ZoneVector<BytecodeBlock*> predecessors;
  BytecodeBlock* loop = nullptr;  // The header of the innermost, which may be this block.
  // Of a loop header.
  BytecodeBlock* outer_loop = nullptr;
  BitSet assigned_locals;
  double turns = 1;  // For each entry.

  bool is_loop_header() const { return loop == this; }
  bool IsInLoop(const BytecodeBlock* header) const;
  // Null if there is no edge.
  BytecodeBlock* SuccessorAt(int bci) const;
};

class BlockMap {
 public:
  BlockMap(Zone& zone, Method& method, int entry_bci);

  bool is_reducible() const { return is_reducible_; }
  // In reverse post-order.
  const std::vector<BytecodeBlock*>& blocks() const { return blocks_; }
  int max_locks() const { return max_locks_; }
  // Whether that slot may be read before it is written, from the instruction at `bci` on.
  bool IsLive(int bci, int slot) const { return live_[bci * words_ + slot / 64] >> slot % 64 & 1; }

 private:
  void FindInstructions();
  void ComputeLiveness();
  void KeepLocalsForTools();
  void Connect(int entry_bci);
  BytecodeBlock* BlockAt(int bci, int copy);
  void AddSuccessors(BytecodeBlock* block);
  void AddEdge(BytecodeBlock* from, int bci, double probability);
  void Order(BytecodeBlock* entry);
  void MakeReducible();
  int SplitSideEntries(BytecodeBlock* header);
  void FindLoops();
  void DescribeLoop(BytecodeBlock* header);

  Zone& zone_;
  Method& method_;
  const Code& code_;
  const Profile* profile_;
  std::vector<uint16_t> instructions_;
  std::vector<uint16_t> entered_handlers_;
  BitSet starts_block_;
  bool jumps_back_ = false;
  bool is_reducible_ = true;
  int max_locks_ = 1;
  int words_;
  std::span<uint64_t> live_;
  std::vector<std::span<BytecodeBlock*>> copies_;  // Each by bci.
  // For an entry at a loop: the loops around it, outermost first, and the blocks without copies.
  std::vector<BytecodeBlock*> nest_;
  std::span<BytecodeBlock*> originals_;
  std::vector<BytecodeBlock*> blocks_;
};

// Null if the method has never had baseline code.
const Profile* ProfileOf(const Method& method);

}  // namespace siphon::optimizer
