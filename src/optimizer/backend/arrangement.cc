// Once the moves are known: which blocks have code, and how control gets from one to the next.
#include "optimizer/backend/layout.h"
#include "optimizer/backend/low_code.h"

namespace siphon::optimizer {
namespace {

bool IsEmpty(const LowBlock& low) {
  return low.block->last->Is(Opcode::kGoto) && low.instructions.size() == 1 &&
         low.instructions[0].moves.empty() && !low.block->predecessors.empty() &&
         !low.block->is_loop_header();
}

// Whether a copy of it is better than a jump to it. That of a loop's header rotates the loop.
bool IsWorthRepeating(const LowBlock& low) {
  constexpr size_t kLongestHeader = 6;
  constexpr size_t kLongestOther = 2;
  size_t length = 0;
  for (const LowInstruction& instruction : low.instructions) {
    if (instruction.site_kind == SiteKind::kAfterCall) return false;
    length += 1 + instruction.moves.size();
  }
  return (low.block->last->Is(Opcode::kBranch) || low.block->last->Is(Opcode::kReturn)) &&
         length <= (low.block->is_loop_header() ? kLongestHeader : kLongestOther);
}

// In each busy inner loop, the block that is most often jumped back to.
void ChooseAlignedBlocks(LowCode& code) {
  constexpr float kLeastFrequency = 2;
  std::vector<int> place(code.blocks.size());
  for (int i = 0; const LowBlock* low : code.order) place[low->block->order] = ++i;
  for (const Loop* loop : code.graph.loops()) {
    if (!loop->is_innermost) continue;
    LowBlock* busiest = nullptr;
    float most = std::max(kLeastFrequency, loop->preheader()->frequency);
    for (const Block* block : loop->blocks) {
      const LowBlock* tail = code.of(block).tail;
      const Block* ending = tail != nullptr ? tail->block : block;
      for (const Block* successor : ending->successors) {
        LowBlock* target = code.of(successor).stand_in;
        const float frequency = std::min(block->frequency, successor->frequency);
        if (place[target->block->order] > place[block->order] || frequency <= most) continue;
        busiest = target;
        most = frequency;
      }
    }
    if (busiest != nullptr) busiest->is_aligned = true;
  }
}

}  // namespace

void ArrangeBlocks(LowCode& code) {
  for (LowBlock& low : code.blocks) {
    low.stand_in = &low;
    while (IsEmpty(*low.stand_in)) low.stand_in = &code.of(low.stand_in->block->successors[0]);
  }
  const auto is_empty = [&](const Block* block) { return IsEmpty(code.of(block)); };
  for (const Block* block : LayOutBlocks(code.graph, is_empty)) {
    if (!is_empty(block)) code.order.push_back(&code.of(block));
  }
  for (size_t i = 0; i < code.order.size(); ++i) {
    LowBlock& low = *code.order[i];
    if (!low.block->last->Is(Opcode::kGoto) || IsCold(low.block)) continue;
    LowBlock* target = code.of(low.block->successors[0]).stand_in;
    const bool falls_through = i + 1 < code.order.size() && code.order[i + 1] == target;
    if (!falls_through && IsWorthRepeating(*target)) low.tail = target;
  }
  ChooseAlignedBlocks(code);
}

}  // namespace siphon::optimizer
