#include "optimizer/builder/block_map.h"

#include "classfile/stack_effect.h"
#include "codegen/method_state.h"
#include "codegen/tool_needs.h"
#include "metaspace/variables.h"

namespace siphon::optimizer {
namespace {

bool IsLoad(Op op) { return IsBetween(op, Op::kIload, Op::kAload); }
bool IsStore(Op op) { return IsBetween(op, Op::kIstore, Op::kAstore); }

// A long or a double is in its second slot.
int ValueSlot(Instruction instruction) {
  const Op op = instruction.op();
  return instruction.local() +
         (op == Op::kLload || op == Op::kDload || op == Op::kLstore || op == Op::kDstore);
}

}  // namespace

const Profile* ProfileOf(const Method& method) {
  const MethodState* state = LoadAcquire(method.state);
  return state != nullptr ? LoadAcquire(state->profile).get() : nullptr;
}

bool BytecodeBlock::IsInLoop(const BytecodeBlock* header) const {
  const BytecodeBlock* around = loop;
  while (around != nullptr && around != header) around = around->outer_loop;
  return around != nullptr;
}

BytecodeBlock* BytecodeBlock::SuccessorAt(int bci) const {
  for (const Edge& edge : successors) {
    if (edge.target->start == bci) return edge.target;
  }
  return nullptr;
}

BlockMap::BlockMap(Zone& zone, Method& method, int entry_bci)
    : zone_(zone),
      method_(method),
      code_(*method.code),
      profile_(ProfileOf(method)),
      starts_block_(zone, code_.length + 1),
      words_(code_.max_locals / 64 + 1) {
  FindInstructions();
  ComputeLiveness();
  Connect(0);
  if (!is_reducible_) {
    if (entry_bci >= 0) Connect(entry_bci);
    MakeReducible();
    return;
  }
  if (entry_bci < 0) return;
  originals_ = copies_[0];
  const BytecodeBlock* entry = originals_[entry_bci];
  if (entry == nullptr) {
    is_reducible_ = false;
    return;
  }
  for (BytecodeBlock* loop = entry->loop; loop != nullptr; loop = loop->outer_loop) {
    nest_.insert(nest_.begin(), loop);
  }
  Connect(entry_bci);
}

void BlockMap::FindInstructions() {
  instructions_.reserve(code_.length);
  for (int bci = 0; bci < code_.length;) {
    const Instruction instruction(code_.bytes(), bci);
    const Op op = instruction.raw_op();
    instructions_.push_back(bci);
    bci = instruction.next_bci();
    if (op < Op::kIfeq) continue;
    max_locks_ += op == Op::kMonitorenter;
    ForEachJumpTarget(instruction, [&](int target) {
      starts_block_.Add(target);
      jumps_back_ |= target < bci;
    });
    if (IsConditionalBranch(op) || !FallsThrough(op)) starts_block_.Add(bci);
  }
  starts_block_.Add(code_.length);
  for (const ExceptionHandler& handler : code_.handlers()) {
    jumps_back_ |= handler.handler_pc < handler.end_pc;
    if (!HasTrapped(method_, handler.handler_pc, TrapReason::kCaught)) continue;
    starts_block_.Add(handler.handler_pc);
    entered_handlers_.push_back(&handler - code_.handlers().data());
  }
}

void BlockMap::KeepLocalsForTools() {
  const auto keep = [&](int slot, int start, int end) {
    if (slot >= code_.max_locals) return;
    for (int bci = start; bci < std::min<int>(end, code_.length); ++bci) {
      live_[bci * words_ + slot / 64] |= uint64_t{1} << slot % 64;
    }
  };
  for (int slot = 0; slot < method_.argument_slots; ++slot) keep(slot, 0, code_.length);
  ForEachVariable(method_, [&](const Variable& variable) {
    const int slots = SlotCount(BasicTypeOf(variable.descriptor->c_str()[0]));
    keep(variable.slot + slots - 1, variable.start, variable.end);
  });
}

void BlockMap::ComputeLiveness() {
  live_ = zone_.NewArray<uint64_t>((code_.length + 1) * words_);
  if (tool_needs.reads_locals) KeepLocalsForTools();
  for (int word = 0; word < words_; ++word) {
    const auto at = [&](int bci) -> uint64_t& { return live_[bci * words_ + word]; };
    const auto bit = [&](int slot) { return slot / 64 == word ? uint64_t{1} << slot % 64 : 0; };
    for (bool changed = true; changed; changed &= jumps_back_) {
      changed = false;
      int next = code_.length;
      for (size_t i = instructions_.size(); i-- > 0; next = instructions_[i]) {
        const int bci = instructions_[i];
        const Instruction instruction(code_.bytes(), bci);
        const Op op = instruction.op();
        uint64_t live = FallsThrough(op) ? at(next) : 0;
        if (IsLoad(op) || op == Op::kIinc) {
          live |= bit(ValueSlot(instruction));
        } else if (IsStore(op)) {
          live &= ~bit(ValueSlot(instruction));
        } else {
          ForEachJumpTarget(instruction, [&](int target) { live |= at(target); });
        }
        for (const ExceptionHandler& handler : code_.handlers()) {
          if (handler.start_pc <= bci && bci < handler.end_pc) live |= at(handler.handler_pc);
        }
        live |= at(bci);
        changed |= live != at(bci);
        at(bci) = live;
      }
    }
  }
}

// Copy n holds the loop nest_[n], and what is left of the turn of the loop around it.
BytecodeBlock* BlockMap::BlockAt(int bci, int copy) {
  if (!nest_.empty()) {
    const BytecodeBlock* original = originals_[bci];
    int depth = 0;
    while (depth < copy && original->IsInLoop(nest_[depth])) ++depth;
    copy = depth > 0 && nest_[depth - 1] == original ? depth - 1 : depth;
  }
  if (copies_[copy].empty()) copies_[copy] = zone_.NewArray<BytecodeBlock*>(code_.length);
  BytecodeBlock*& block = copies_[copy][bci];
  if (block == nullptr) block = zone_.New<BytecodeBlock>(bci, bci, copy);
  return block;
}

void BlockMap::AddEdge(BytecodeBlock* from, int bci, double probability) {
  BytecodeBlock* target = BlockAt(bci, from->copy);
  for (BytecodeBlock::Edge& edge : from->successors) {
    if (edge.target != target) continue;
    edge.probability += probability;
    return;
  }
  from->successors.Add(zone_, {target, probability});
}

void BlockMap::AddSuccessors(BytecodeBlock* block) {
  Instruction last(code_.bytes(), block->start);
  while (!starts_block_.Has(last.next_bci())) last = Instruction(code_.bytes(), last.next_bci());
  block->end = last.next_bci();
  const Op op = last.raw_op();
  if (IsConditionalBranch(op)) {
    const BranchProfile seen =
        profile_ != nullptr ? profile_->BranchAt(last.bci()) : BranchProfile{};
    const double total = 1.0 * seen.taken + seen.not_taken;
    const double taken = total > 0 ? seen.taken / total : 0.5;
    AddEdge(block, block->end, 1 - taken);
    AddEdge(block, last.target(), taken);
  } else if (IsSwitch(op)) {
    const uint32_t* counts = profile_ != nullptr ? profile_->SwitchAt(last.bci()) : nullptr;
    const auto weight = [&](int i) { return counts != nullptr ? counts[i] + 1e-6 : 1; };
    double total = 0;
    for (int i = 0; i <= last.case_count(); ++i) total += weight(i);
    for (int i = 0; i <= last.case_count(); ++i) {
      AddEdge(block, i == 0 ? last.default_target() : last.case_target(i - 1), weight(i) / total);
    }
  } else if (IsGoto(op)) {
    AddEdge(block, last.target(), 1);
  } else if (FallsThrough(op)) {
    AddEdge(block, block->end, 1);
  }
  for (const int index : entered_handlers_) {
    const ExceptionHandler& handler = code_.handlers()[index];
    if (handler.start_pc < block->end && block->start < handler.end_pc &&
        handler.handler_pc != block->start) {
      AddEdge(block, handler.handler_pc, 0);
    }
  }
}

void BlockMap::Connect(int entry_bci) {
  copies_.assign(nest_.size() + 1, {});
  Order(BlockAt(entry_bci, static_cast<int>(nest_.size())));
  if (jumps_back_) FindLoops();
}

void BlockMap::Order(BytecodeBlock* entry) {
  blocks_.clear();
  std::vector<std::pair<BytecodeBlock*, int>> path;
  const auto reach = [&](BytecodeBlock* block) {
    if (block->order >= 0) return;
    block->order = 0;
    if (block->end == block->start) AddSuccessors(block);
    path.emplace_back(block, block->successors.size());
  };
  reach(entry);
  while (!path.empty()) {
    auto& [block, successors_left] = path.back();
    if (successors_left > 0) {
      reach(block->successors[--successors_left].target);
    } else {
      blocks_.push_back(block);
      path.pop_back();
    }
  }
  std::ranges::reverse(blocks_);
  for (size_t i = 0; i < blocks_.size(); ++i) {
    blocks_[i]->order = static_cast<int>(i);
    for (const auto& edge : blocks_[i]->successors)
      edge.target->predecessors.Add(zone_, blocks_[i]);
  }
}

void BlockMap::MakeReducible() {
  // Copies can have side entries of their own, so the growth can be exponential.
  int bytes_left = std::min(8 * static_cast<int>(code_.length), 16'000);
  for (int splits_left = 100; splits_left > 0 && bytes_left >= 0; --splits_left) {
    int copied = 0;
    for (size_t i = 0; i < blocks_.size() && copied == 0; ++i)
      copied = SplitSideEntries(blocks_[i]);
    bytes_left -= copied;
    for (BytecodeBlock* block : blocks_) {
      *block = {.start = block->start, .end = block->end, .successors = block->successors};
    }
    Order(blocks_.front());
    if (copied == 0) {
      is_reducible_ = true;
      return FindLoops();
    }
  }
}

// Leads the edges that enter the loop elsewhere than at `header` to copies. Gives the bytes copied.
int BlockMap::SplitSideEntries(BytecodeBlock* header) {
  const auto is_back_edge = [&](const BytecodeBlock* from) { return from->order >= header->order; };
  if (std::ranges::none_of(header->predecessors, is_back_edge)) return 0;
  // The loop is what the header reaches and is reached by, without passing an earlier block.
  enum Mark : uint8_t { kOutside, kReached, kInside };
  std::vector<Mark> marks(blocks_.size());
  std::vector<BytecodeBlock*> work;
  const auto promote = [&](BytecodeBlock* block, Mark from, Mark to) {
    if (block->order < header->order || marks[block->order] != from) return;
    marks[block->order] = to;
    work.push_back(block);
  };
  promote(header, kOutside, kReached);
  for (size_t i = 0; i < work.size(); ++i) {
    for (const auto& edge : work[i]->successors) promote(edge.target, kOutside, kReached);
  }
  work.clear();
  promote(header, kReached, kInside);
  for (size_t i = 0; i < work.size(); ++i) {
    for (BytecodeBlock* from : work[i]->predecessors) promote(from, kReached, kInside);
  }

  work.clear();
  for (BytecodeBlock* block : blocks_) {
    if (marks[block->order] != kInside) work.push_back(block);
  }
  std::vector<BytecodeBlock*> copies(blocks_.size());
  int copied = 0;
  for (size_t i = 0; i < work.size(); ++i) {
    for (BytecodeBlock::Edge& edge : work[i]->successors) {
      const BytecodeBlock* original = edge.target;
      if (original == header || marks[original->order] != kInside) continue;
      BytecodeBlock*& copy = copies[original->order];
      if (copy == nullptr) {
        copy = zone_.New<BytecodeBlock>(original->start, original->end);
        for (const auto& onward : original->successors) copy->successors.Add(zone_, onward);
        copied += original->end - original->start;
        work.push_back(copy);
      }
      edge.target = copy;
    }
  }
  return copied;
}

void BlockMap::FindLoops() {
  std::vector<BytecodeBlock*> work;
  for (size_t i = blocks_.size(); i-- > 0;) {
    BytecodeBlock* header = blocks_[i];
    for (BytecodeBlock* from : header->predecessors) {
      if (from->order >= header->order) work.push_back(from);
    }
    if (work.empty()) continue;
    header->loop = header;
    while (!work.empty()) {
      BytecodeBlock* block = work.back();
      work.pop_back();
      if (block->order < header->order) {
        is_reducible_ = false;
        return;
      }
      if (block->loop == nullptr) {
        block->loop = header;
      } else {
        for (block = block->loop; block->outer_loop != nullptr;) block = block->outer_loop;
        if (block == header) continue;
        block->outer_loop = header;
      }
      work.insert(work.end(), block->predecessors.begin(), block->predecessors.end());
    }
    DescribeLoop(header);
  }
}

// Inner loops have been described.
void BlockMap::DescribeLoop(BytecodeBlock* header) {
  header->assigned_locals = BitSet(zone_, code_.max_locals + 1);
  std::vector<double> flow(blocks_.size());
  flow[header->order] = 1;
  double returning = 0;
  for (size_t i = header->order; i < blocks_.size(); ++i) {
    const BytecodeBlock* block = blocks_[i];
    if (!block->IsInLoop(header)) continue;
    for (int bci = block->start; bci < block->end;) {
      const Instruction instruction(code_.bytes(), bci);
      if (IsStore(instruction.op()) || instruction.op() == Op::kIinc) {
        header->assigned_locals.Add(ValueSlot(instruction));
      }
      bci = instruction.next_bci();
    }
    for (const auto& [target, probability] : block->successors) {
      (target == header ? returning : flow[target->order]) += flow[i] * block->turns * probability;
    }
  }
  constexpr double kMostTurns = 1e5;
  header->turns = 1 / std::max(1 - returning, 1 / kMostTurns);
}

}  // namespace siphon::optimizer
