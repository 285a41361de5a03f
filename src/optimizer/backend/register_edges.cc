// The registers at merges and loop headers, and the moves that put values where they belong.
#include "optimizer/backend/layout.h"
#include "optimizer/backend/register_allocator.h"

namespace siphon::optimizer {

// Weights and counts are for each turn.
struct RegisterAllocator::LoopNeeds {
  struct Candidate {
    Node* value;
    float weight;
  };
  std::vector<Candidate> candidates;  // The header's phis and the invariants, the most used first.
  float calls = 0;                    // That keep no register.
  RegisterSet clobbered = 0;          // Often, by other instructions.
};

int RegisterAllocator::Registers::Find(const Node* value) const {
  for (RegisterSet rest = occupied; rest != 0; rest &= rest - 1) {
    if (values[std::countr_zero(rest)] == value) return std::countr_zero(rest);
  }
  return kNoRegister;
}

const RegisterAllocator::Registers* RegisterAllocator::PlanEntry(const Block* block) {
  if (block->predecessors.size() == 1 && block->phis.empty())
    return blocks_[block->predecessors[0]->order].exit;
  Registers plan;
  if (block->predecessors.empty()) {
    for (const LowParameter& parameter : code_.parameters) {
      if (parameter.reg != kNoRegister) plan.Give(parameter.reg, parameter.value, false);
    }
  } else {
    plan = block->is_loop_header() ? PlanLoop(*block->loop) : PlanMerge(block);
    ForEachRegister(plan.occupied, [&](int reg) {
      Node* value = plan.values[reg];
      if (block->is_loop_header() || StateOf(value).preferred == kNoRegister)
        StateOf(value).preferred = static_cast<int8_t>(reg);
    });
  }
  return zone_.New<Registers>(plan);
}

// The registers on an edge without code are known as soon as its branch has been allocated.
const RegisterAllocator::Registers* RegisterAllocator::KnownExit(const Block* block) const {
  const bool is_bare =
      block->first->Is(Opcode::kGoto) && block->predecessors.size() == 1 && block->phis.empty();
  return blocks_[(is_bare ? block->predecessors[0] : block)->order].exit;
}

RegisterAllocator::Registers RegisterAllocator::PlanMerge(const Block* merge) {
  constexpr float kLeastWeight = 1e-9;
  int edge = -1;
  float total = 0;
  for (int i = 0; i < merge->predecessors.size(); ++i) {
    const Block* from = merge->predecessors[i];
    if (KnownExit(from) == nullptr) continue;
    total += from->frequency + kLeastWeight;
    if (edge < 0 || from->frequency > merge->predecessors[edge]->frequency) edge = i;
  }
  const Registers& busiest = *KnownExit(merge->predecessors[edge]);
  Registers plan;
  ForEachRegister(busiest.occupied, [&](int reg) {
    Node* value = busiest.values[reg];
    if (!liveness_.of(merge).live_in.Has(Liveness::IndexOf(value))) return;
    float missing = 0;
    float unstored = 0;
    for (const Block* from : merge->predecessors) {
      const Registers* arriving = KnownExit(from);
      if (arriving == nullptr) continue;
      const int there = arriving->values[reg] == value ? reg : arriving->Find(value);
      const float share = (from->frequency + kLeastWeight) / total;
      if (there == kNoRegister) {
        missing += share;
      } else if (!arriving->IsStored(there)) {
        unstored += share;
      }
    }
    // One that has a use ahead may as well lose its register before that.
    const float is_needed = merge->loop != nullptr || DistanceToUse(value) < kNoUse ? 0.5 : 0;
    const ValueState& state = StateOf(value);
    // A call ahead would store it again for the ways that have done so, unless there are none.
    constexpr float kRareShare = 0.3;
    constexpr float kNearlyAll = 0.95;
    const bool is_call_ahead = state.last_call >= position_ && unstored < kNearlyAll &&
                               state.call_frequency > unstored * merge->frequency;
    const bool is_stored = unstored < kRareShare || is_call_ahead;
    if ((is_call_ahead ? 0 : unstored) + is_needed * (1 - missing) > missing * (1 - is_needed))
      plan.Give(reg, value, is_stored);
  });
  std::vector<Node*> homeless;
  for (Node* phi : merge->phis) {
    const int reg = busiest.Find(phi->input(edge));
    reg != kNoRegister&& plan.values[reg] == nullptr ? plan.Give(reg, phi, false)
                                                     : homeless.push_back(phi);
  }
  for (Node* phi : homeless) {
    const RegisterSet free = AllocatableFor(phi) & ~plan.occupied;
    const int preferred = PreferredFor(phi);
    if (free == 0) continue;
    const bool is_free = preferred != kNoRegister && (free & SetOf(preferred)) != 0;
    plan.Give(is_free ? preferred : std::countr_zero(free), phi, false);
  }
  return plan;
}

// By class: the most registers that the loop's own values take at once, without its header's phis.
std::array<int, 2> RegisterAllocator::MostLiveInside(const Loop& loop) const {
  std::array<int, 2> most{};
  std::array<std::vector<int>, 2> ends;
  const auto define = [&](const Node* node) {
    const Liveness::Value& range = liveness_.of(node);
    const RegisterClass of = ClassOf(node->kind);
    std::erase_if(ends[of], [&](int end) { return end <= range.first; });
    ends[of].push_back(range.last);
    most[of] = std::max(most[of], static_cast<int>(ends[of].size()));
  };
  for (const Block* block : loop.blocks) {
    if (IsCold(block)) continue;
    if (block != loop.header) std::ranges::for_each(block->phis, define);
    for (const LowInstruction& instruction : code_.of(block).instructions) {
      int extra[2] = {};
      for (const Operand& operand : instruction.operands) {
        if (operand.demand == Operand::kGeneralTemp || operand.demand == Operand::kVectorTemp) {
          ++extra[operand.demand - Operand::kGeneralTemp];
        } else if (operand.reads_value() && !Liveness::IsValue(operand.value)) {
          ++extra[ClassOf(operand.value->kind)];
        }
      }
      if (instruction.result.demand > Operand::kMayShare)
        ++extra[ClassOf(instruction.result.value->kind)];
      for (const int of : {0, 1}) {
        if (extra[of] != 0) most[of] = std::max<int>(most[of], ends[of].size() + extra[of]);
      }
      if (instruction.result.value != nullptr) define(instruction.result.value);
    }
  }
  return most;
}

RegisterAllocator::LoopNeeds RegisterAllocator::NeedsOf(const Loop& loop) const {
  LoopNeeds needs;
  const auto count = [&](Node* value, float weight) {
    if (!Liveness::IsValue(value)) return;
    if (!loop.IsInvariant(value) && !(value->Is(Opcode::kPhi) && value->block == loop.header))
      return;
    const auto known = std::ranges::find(needs.candidates, value, &LoopNeeds::Candidate::value);
    known != needs.candidates.end() ? void(known->weight += weight)
                                    : needs.candidates.push_back({value, weight});
  };
  // Keeping a phi in memory costs a store as well.
  for (Node* phi : loop.header->phis) count(phi, 1);
  for (const Block* block : loop.blocks) {
    const float share = std::min(block->frequency / loop.header->frequency, 1.0F);
    for (const LowInstruction& instruction : code_.of(block).instructions) {
      if (IsCall(instruction)) {
        needs.calls += share;
        continue;
      }
      constexpr float kOften = 0.1;
      if (share > kOften) needs.clobbered |= instruction.clobbers;
      if (block->loop != &loop) continue;
      for (const Operand& operand : instruction.operands) {
        if (operand.reads_value()) count(operand.value, share);
      }
    }
  }
  std::ranges::stable_sort(needs.candidates, std::greater(), &LoopNeeds::Candidate::weight);
  return needs;
}

RegisterAllocator::Registers RegisterAllocator::PlanLoop(const Loop& loop) {
  const Registers& arriving = *blocks_[loop.preheader()->order].exit;
  const LoopNeeds needs = NeedsOf(loop);
  const std::array<int, 2> inside = MostLiveInside(loop);
  constexpr int kMostKeptForInside = 3;
  int taken[2] = {};
  const auto left = [&](RegisterClass of) {
    return std::popcount(machine_.allocatable[of]) - taken[of];
  };
  Registers plan;
  std::vector<Node*> homeless;
  int sheltered[2] = {};
  for (const auto& [value, weight] : needs.candidates) {
    const bool is_phi = value->block == loop.header;
    const RegisterClass of = ClassOf(value->kind);
    const bool has_shelter =
        sheltered[of] < std::popcount(AllocatableFor(value) & ~needs.clobbered);
    // After a call it would be loaded at the end of the turn, whether or not the next one needs it.
    if (!is_phi && (needs.calls > 0.5 || !(weight > needs.calls) || !has_shelter)) continue;
    if (left(of) <= std::min(inside[of], kMostKeptForInside)) continue;
    ++taken[of];
    ++sheltered[of];
    const int reg = arriving.Find(is_phi ? value->input(0) : value);
    const bool stays = reg != kNoRegister && plan.values[reg] == nullptr &&
                       (!has_shelter || (needs.clobbered & SetOf(reg)) == 0);
    stays ? plan.Give(reg, value, !is_phi) : homeless.push_back(value);
  }
  // Where nothing will lose its register, nothing needs storing, and what the loop does not use
  // can stay.
  constexpr float kRareCalls = 0.02;
  if (loop.is_innermost && needs.calls < kRareCalls && needs.clobbered == 0) {
    for (const RegisterSet some : {~arriving.stored, arriving.stored}) {
      ForEachRegister(arriving.occupied & some, [&](int reg) {
        Node* value = arriving.values[reg];
        const RegisterClass of = ClassOf(value->kind);
        if (plan.values[reg] == nullptr && left(of) > inside[of] &&
            liveness_.of(loop.header).live_in.Has(Liveness::IndexOf(value)) &&
            std::ranges::find(homeless, value) == homeless.end()) {
          plan.Give(reg, value, true);
          ++taken[of];
        }
        if (plan.values[reg] == value && left(of) >= inside[of] && !arriving.IsStored(reg))
          plan.stored &= ~SetOf(reg);
      });
    }
  }
  for (Node* value : homeless) {
    RegisterSet free = AllocatableFor(value) & ~plan.occupied;
    if ((free & ~needs.clobbered) != 0) free &= ~needs.clobbered;
    if (free != 0) plan.Give(std::bit_width(free) - 1, value, value->block != loop.header);
  }
  return plan;
}

void RegisterAllocator::ResolveEdge(const Block* from) {
  const Block* merge = from->successors[0];
  const Registers& exit = *blocks_[from->order].exit;
  const Registers& entry = *blocks_[merge->order].entry;
  if (&exit == &entry) return;
  ReleaseAll(~RegisterSet{0});
  ForEachRegister(exit.occupied,
                  [&](int reg) { Assign(reg, exit.values[reg], exit.IsStored(reg)); });
  ForEachRegister(exit.occupied & ~exit.stored, [&](int reg) {
    const Node* value = exit.values[reg];
    if (!liveness_.of(merge).live_in.Has(Liveness::IndexOf(value))) return;
    const int there = entry.values[reg] == value ? reg : entry.Find(value);
    if (there == kNoRegister || entry.IsStored(there)) Store(reg);
  });
  const auto move = [&](Storage to, Node* value) {
    simultaneous_.push_back({value, to, StorageOf(value)});
  };
  ForEachRegister(entry.occupied, [&](int reg) {
    if (entry.values[reg]->block != merge) move(Storage::Register(reg), entry.values[reg]);
  });
  const int edge = merge->phis.empty() ? 0 : merge->predecessors.IndexOf(from);
  for (const Node* phi : merge->phis) {
    const int reg = entry.Find(phi);
    move(reg != kNoRegister ? Storage::Register(reg) : SlotOf(phi), phi->input(edge));
  }
  MoveAllAtOnce();
  code_.of(from).instructions.back().moves = TakeMoves();
}

void RegisterAllocator::AddMove(Move move) {
  if (!move.to.is_register() && !move.from.is_register()) {
    const Storage scratch = Storage::Register(machine_.scratch[ClassOf(move.value->kind)]);
    moves_.push_back({move.value, scratch, move.from});
    move.from = scratch;
  }
  moves_.push_back(move);
}

void RegisterAllocator::MoveAllAtOnce() {
  std::vector<Move>& waiting = simultaneous_;
  std::erase_if(waiting, [](const Move& move) { return move.to == move.from; });
  while (!waiting.empty()) {
    const auto ready = std::ranges::find_if(waiting, [&](const Move& move) {
      return std::ranges::find(waiting, move.to, &Move::from) == waiting.end();
    });
    if (ready != waiting.end()) {
      AddMove(*ready);
      waiting.erase(ready);
      continue;
    }
    // Only cycles are left. A move between slots needs the scratch register for itself.
    const Move blocked = waiting.front();
    Storage aside = Storage::Register(machine_.scratch[ClassOf(blocked.value->kind)]);
    if (std::ranges::any_of(waiting, [](Move move) { return move.to.is_slot(); })) {
      if (cycle_slot_ == 0) cycle_slot_ = lowest_slot_ -= code_.widest_slot;
      aside = Storage::Slot(cycle_slot_);
    }
    AddMove({blocked.value, aside, blocked.from});
    waiting.front().from = aside;
  }
}

}  // namespace siphon::optimizer
