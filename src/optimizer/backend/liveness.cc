#include "optimizer/backend/liveness.h"

#include "optimizer/backend/layout.h"

namespace siphon::optimizer {

Liveness::Liveness(const LowCode& code, const std::vector<Block*>& layout)
    : code_(code), graph_(code.graph), blocks_(code.blocks.size()) {
  Number(layout);
  seen_in_.resize(values_.size());
  for (auto block = graph_.blocks().rbegin(); block != graph_.blocks().rend(); ++block)
    Scan(*block);
  // What is live on entry to a loop is live all through it.
  for (const Loop* loop : graph_.loops()) {
    const BitSet& around = of(loop->header).live_in;
    int end = 0;
    for (const Block* block : loop->blocks) {
      blocks_[block->order].live_in.AddAll(around);
      blocks_[block->order].live_out.AddAll(around);
      end = of(block).end;
    }
    around.ForEach([&](int index) { values_[index].last = std::max(values_[index].last, end); });
  }
  for (const Block* block : layout) {
    if (!IsCold(block)) RecordUses(block);
  }
}

void Liveness::Number(const std::vector<Block*>& layout) {
  int position = 0;
  const auto define = [&](Node* node) {
    node->mark = values_.size();
    values_.push_back({node, position, position, {}});
  };
  for (const LowParameter& parameter : code_.parameters) define(parameter.value);
  for (const LowBlock& low : code_.blocks) {
    BlockInfo& info = blocks_[low.block->order];
    info.start = position;
    for (Node* phi : low.block->phis) define(phi);
    position += 2;
    for (const LowInstruction& instruction : low.instructions) {
      if (instruction.result.value != nullptr) define(instruction.result.value);
      position += 2;
    }
    info.end = position - 1;
  }
  position = 0;
  for (const Block* block : layout) {
    BlockInfo& info = blocks_[block->order];
    info.layout_shift = position - info.start;
    position += info.end + 1 - info.start;
    info.live_in = BitSet(graph_.zone(), value_count());
    info.live_out = BitSet(graph_.zone(), value_count());
  }
}

void Liveness::Scan(const Block* block) {
  BlockInfo& info = blocks_[block->order];
  const auto use = [&](const Node* node, int position) {
    if (!IsValue(node)) return;
    const int index = IndexOf(node);
    if (seen_in_[index] == block) return;
    seen_in_[index] = block;
    info.last_uses.Add(graph_.zone(), {index, position});
    values_[index].last = std::max(values_[index].last, position);
    if (node->block != block) info.live_in.Add(index);
  };
  for (const Block* successor : block->successors) {
    info.live_out.AddAll(of(successor).live_in);
    const int edge = successor->phis.empty() ? 0 : successor->predecessors.IndexOf(block);
    for (const Node* phi : successor->phis) {
      use(phi->input(edge), info.end);
      // Its slot is written here.
      Value& value = values_[IndexOf(phi)];
      value.first = std::min(value.first, info.end);
      value.last = std::max(value.last, info.end);
    }
  }
  info.live_out.ForEach([&](int index) {
    values_[index].last = std::max(values_[index].last, info.end);
    if (values_[index].node->block != block) info.live_in.Add(index);
  });
  const uint32_t seen = graph_.NewMark();
  const auto use_state = [&](const Node* node, int position) {
    ForEachNewValue(node->state, seen, [&](const Node* value) { use(value, position); });
  };
  const std::span<LowInstruction> instructions = code_.of(block).instructions;
  int position = info.end + 1;
  for (auto instruction = instructions.rbegin(); instruction != instructions.rend();
       ++instruction) {
    position -= 2;
    if (instruction->site_kind)
      use_state(instruction->node, position + (instruction->site_kind == SiteKind::kAfterCall));
    if (instruction->access != nullptr) use_state(instruction->access, position);
    for (const Operand& operand : instruction->operands) {
      if (operand.reads_value()) use(operand.value, position);
    }
  }
}

void Liveness::RecordUses(const Block* block) {
  int position = of(block).start + of(block).layout_shift + 2;
  const auto use = [&](const Node* node) {
    if (IsValue(node)) values_[IndexOf(node)].uses.Add(graph_.zone(), position);
  };
  for (const LowInstruction& instruction : code_.of(block).instructions) {
    for (const Operand& operand : instruction.operands) {
      if (operand.reads_value()) use(operand.value);
    }
    position += 2;
  }
  for (const Block* successor : block->successors) {
    const int edge = successor->phis.empty() ? 0 : successor->predecessors.IndexOf(block);
    for (const Node* phi : successor->phis) use(phi->input(edge));
  }
}

}  // namespace siphon::optimizer
