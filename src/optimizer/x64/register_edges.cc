// The registers at merges and loop headers, and the moves that put values where they belong.
#include <bit>

#include "optimizer/x64/register_allocator.h"

namespace siphon::optimizer {
namespace {

constexpr int kScratchXmm = kFirstXmm + 15;

bool IsRegister(int location) { return location >= 0 && location < 32; }

}  // namespace

void RegisterAllocator::NoteReference(const Node* constant) {
  setSize(getSize() - sizeof(uint32_t));
  references_.push_back(offset());
  dd(constant->id);
}

Address RegisterAllocator::PoolAddress(Kind kind, const Node* constant) {
  auto entry = std::ranges::find(pool_, constant->value, &PoolEntry::bits);
  if (entry == pool_.end()) {
    pool_.emplace_back();
    entry = std::prev(pool_.end());
    entry->bits = constant->value;
  }
  ++pool_uses_;
  return (IsWide(kind) ? qword : dword)[rip + entry->label];
}

void RegisterAllocator::EmitPool() {
  while (!pool_.empty() && offset() % 8 != 0 && Xbyak::GetError() == 0) int3();
  for (PoolEntry& entry : pool_) {
    L(entry.label);
    dq(entry.bits);
  }
}

void RegisterAllocator::LoadConstant(int target, const Node* constant) {
  if (target >= kFirstXmm) {
    const Xmm result(target - kFirstXmm);
    if (constant->value == 0)
      return has_avx_ ? vxorps(result, result, result) : xorps(result, result);
    const Address source = PoolAddress(Kind::kDouble, constant);
    return has_avx_ ? vmovsd(result, source) : movsd(result, source);
  }
  if (constant->kind == Kind::kLong || constant->kind == Kind::kDouble) {
    return mov(Reg64(target), constant->value);
  }
  mov(Reg32(target), static_cast<uint32_t>(constant->value));
  if (constant->Is(Opcode::kObjectConstant)) NoteReference(constant);
}

void RegisterAllocator::MoveRegister(Kind kind, int target, int source) {
  if (target == source) return;
  if (target >= kFirstXmm && source >= kFirstXmm) {
    const Xmm to(target - kFirstXmm);
    const Xmm from(source - kFirstXmm);
    if (kind == Kind::kVector) return vmovaps(Xbyak::Ymm(to.getIdx()), Xbyak::Ymm(from.getIdx()));
    has_avx_ ? vmovaps(to, from) : movaps(to, from);
  } else if (target >= kFirstXmm) {
    has_avx_ ? vmovq(Xmm(target - kFirstXmm), Reg64(source))
             : movq(Xmm(target - kFirstXmm), Reg64(source));
  } else if (source < kFirstXmm) {
    IsWide(kind) ? mov(Reg64(target), Reg64(source)) : mov(Reg32(target), Reg32(source));
  } else if (IsWide(kind)) {
    has_avx_ ? vmovq(Reg64(target), Xmm(source - kFirstXmm))
             : movq(Reg64(target), Xmm(source - kFirstXmm));
  } else {
    has_avx_ ? vmovd(Reg32(target), Xmm(source - kFirstXmm))
             : movd(Reg32(target), Xmm(source - kFirstXmm));
  }
}

// One of the two is a register.
void RegisterAllocator::EmitMove(Kind kind, int target, int source) {
  if (IsRegister(target) && IsRegister(source)) return MoveRegister(kind, target, source);
  const bool is_load = IsRegister(target);
  const int reg = is_load ? target : source;
  const RegExp slot = rbp + ((is_load ? source : target) - Move::kMemory);
  if (reg < kFirstXmm) {
    if (!is_load) return mov(qword[slot], Reg64(reg));
    return IsWide(kind) ? mov(Reg64(reg), qword[slot]) : mov(Reg32(reg), dword[slot]);
  }
  const Xmm xmm(reg - kFirstXmm);
  if (kind == Kind::kVector) {
    const Xbyak::Ymm ymm(xmm.getIdx());
    return is_load ? vmovups(ymm, ptr[slot]) : vmovups(ptr[slot], ymm);
  }
  if (is_load) return has_avx_ ? vmovsd(xmm, qword[slot]) : movsd(xmm, qword[slot]);
  has_avx_ ? vmovsd(qword[slot], xmm) : movsd(qword[slot], xmm);
}

RegisterAllocator::Move RegisterAllocator::MoveOf(int target, Node* value) {
  if (value->is_constant()) return {target, Move::kConstant, value};
  return {target, IsInRegister(value) ? RegisterOf(value) : Move::kMemory + SlotOf(value), value};
}

void RegisterAllocator::CopyTo(int target, Node* value) {
  value->is_constant() ? LoadConstant(target, value)
                       : EmitMove(value->kind, target, MoveOf(target, value).source);
}

void RegisterAllocator::PushValue(Node* value) {
  const int reg = RegisterOf(value);
  if (value->Is(Opcode::kConstant) && value->value == static_cast<int32_t>(value->value)) {
    push(qword, static_cast<uint32_t>(value->value));
  } else if (reg != kNone && reg < kFirstXmm) {
    push(Reg64(reg));
  } else if (reg == kNone && !value->is_constant() &&
             (value->kind != Kind::kReference || !value->Is(Opcode::kParameter))) {
    push(qword[rbp + SlotOf(value)]);
  } else {
    CopyTo(rax.getIdx(), value);
    push(rax);
  }
}

void RegisterAllocator::CopyAllTo(std::span<const std::pair<int, Node*>> targets) {
  for (const auto& [target, value] : targets) moves_.push_back(MoveOf(target, value));
  EmitMoves(moves_);
}

// A cycle is broken through xmm15, so that rax is free for moves between slots.
void RegisterAllocator::EmitMoves(std::vector<Move>& moves) {
  std::erase_if(moves, [](const Move& move) { return move.target == move.source; });
  while (!moves.empty()) {
    const auto ready = std::ranges::find_if(moves, [&](const Move& move) {
      return std::ranges::find(moves, move.target, &Move::source) == moves.end();
    });
    if (ready == moves.end()) {
      const Move blocked = *std::ranges::find(moves, moves[0].target, &Move::source);
      EmitMove(blocked.value->kind, kScratchXmm, blocked.source);
      for (Move& move : moves) {
        if (move.source == blocked.source) move.source = kScratchXmm;
      }
      continue;
    }
    const Move move = *ready;
    moves.erase(ready);
    const Kind kind = move.value->kind;
    // An integer's slot holds it zero-extended, which the scratch register may not.
    const bool is_direct =
        IsRegister(move.target) ||
        (IsRegister(move.source) && (move.source != kScratchXmm || kind == Kind::kVector));
    if (!is_direct && kind == Kind::kVector) {
      for (int part = 0; part < 32; part += 8) {
        EmitMove(Kind::kLong, rax.getIdx(), move.source + part);
        EmitMove(Kind::kLong, move.target + part, rax.getIdx());
      }
      continue;
    }
    const int target = is_direct ? move.target : rax.getIdx();
    move.source == Move::kConstant ? LoadConstant(target, move.value)
                                   : EmitMove(kind, target, move.source);
    if (!is_direct) EmitMove(kind, move.target, target);
  }
}

void RegisterAllocator::PassTo(const Block* successor) {
  entry_states_[successor->order] = graph_.zone().New<Registers>(registers_);
}

// The registers on an edge without code are known as soon as its branch has been emitted.
RegisterAllocator::Registers RegisterAllocator::PlanMerge(const Block* merge) const {
  const Block* busiest = block_;
  for (const Block* from : merge->predecessors) {
    if (from->frequency > busiest->frequency && from->first->Is(Opcode::kGoto) &&
        from->predecessors.size() == 1 && from->phis.empty() &&
        !from->predecessors[0]->last->Is(Opcode::kInvoke) &&
        entry_states_[from->order] != nullptr) {
      busiest = from;
    }
  }
  return PlanMerge(merge, merge->predecessors.IndexOf(busiest),
                   busiest == block_ ? registers_ : *entry_states_[busiest->order]);
}

RegisterAllocator::Registers RegisterAllocator::PlanMerge(const Block* merge, int edge,
                                                          const Registers& arriving) const {
  Registers plan;
  const auto give = [&](int reg, Node* value) {
    plan.values[reg] = value;
    plan.occupied |= 1U << reg;
  };
  for (RegisterSet rest = arriving.occupied; rest != 0; rest &= rest - 1) {
    const int reg = std::countr_zero(rest);
    const int index = Liveness::IndexOf(arriving.values[reg]);
    if (!liveness_.of(merge).live_in.Has(index)) continue;
    // Other paths would load it for nothing.
    const ZoneVector<int>& uses = liveness_.value(index).uses;
    const bool is_needed =
        merge->loop != nullptr ||
        (!uses.empty() && uses.back() > position_ + liveness_.of(block_).layout_shift);
    if (is_needed || (arriving.stored >> reg & 1) == 0) give(reg, arriving.values[reg]);
  }
  plan.stored = arriving.stored & plan.occupied;
  std::vector<Node*> homeless;
  for (Node* phi : merge->phis) {
    const auto held = std::ranges::find(arriving.values, phi->input(edge));
    const auto reg = static_cast<int>(held - arriving.values.begin());
    const bool stays = held != arriving.values.end() && plan.values[reg] == nullptr;
    stays ? give(reg, phi) : homeless.push_back(phi);
  }
  for (Node* phi : homeless) {
    const RegisterSet free = ClassOf(phi->kind) & ~plan.occupied;
    const int preferred = PreferredFor(phi);
    if (free != 0)
      give(preferred != kNone && (free >> preferred & 1) != 0 ? preferred : std::countr_zero(free),
           phi);
  }
  return plan;
}

// Of the integer and the xmm values that the loop defines, besides the phis of its header.
std::array<int, 2> RegisterAllocator::MostLiveInside(const Loop& loop) const {
  std::array<int, 2> most{};
  std::array<std::vector<int>, 2> ends;
  const auto define = [&](const Node* node) {
    if (!Liveness::IsValue(node)) return;
    const Liveness::Value& range = liveness_.value(Liveness::IndexOf(node));
    const bool is_xmm = ClassOf(node->kind) == kXmmRegisters;
    std::erase_if(ends[is_xmm], [&](int end) { return end <= range.first; });
    ends[is_xmm].push_back(range.last);
    most[is_xmm] = std::max(most[is_xmm], static_cast<int>(ends[is_xmm].size()));
  };
  for (const Block* block : loop.blocks) {
    if (block != loop.header) std::ranges::for_each(block->phis, define);
    for (const Node* node : block->nodes()) define(node);
  }
  return most;
}

RegisterAllocator::Registers RegisterAllocator::PlanLoop(const Loop& loop) {
  struct Candidate {
    Node* value;
    float weight;
  };
  std::vector<Candidate> candidates;
  float calls = 0;
  float leaf_calls = 0;
  const auto count = [&](Node* value, float weight) {
    if (!Liveness::IsValue(value)) return;
    if (!loop.IsInvariant(value) && !(value->Is(Opcode::kPhi) && value->block == loop.header))
      return;
    const auto known = std::ranges::find(candidates, value, &Candidate::value);
    known != candidates.end() ? void(known->weight += weight)
                              : candidates.push_back({value, weight});
  };
  // Keeping a phi in memory costs a store as well.
  for (Node* phi : loop.header->phis) {
    if (!liveness_.value(Liveness::IndexOf(phi)).uses.empty()) count(phi, 1);
  }
  for (const Block* block : loop.blocks) {
    const float share = std::min(block->frequency / loop.header->frequency, 1.0F);
    for (const Node* node : block->nodes()) {
      if (node->Is(Opcode::kCallLeaf) || (node->Is(Opcode::kRem) && IsFloating(node->kind)))
        leaf_calls += share;
      if (node->is_call()) {
        calls += share;
      } else if (block->loop == &loop) {
        for (Node* input : node->inputs) count(input, share);
      }
    }
  }
  std::ranges::stable_sort(candidates, std::greater(), &Candidate::weight);

  constexpr int kKeptForTemporaries = 2;
  int room[] = {std::popcount(kIntegerRegisters) - kKeptForTemporaries,
                std::popcount(kXmmRegisters) - kKeptForTemporaries};
  Registers plan;
  const auto give = [&](int reg, Node* value) {
    plan.values[reg] = value;
    plan.occupied |= 1U << reg;
    if (value->block != loop.header) plan.stored |= 1U << reg;
  };
  std::vector<Node*> homeless;
  for (const auto& [value, weight] : candidates) {
    const bool is_phi = value->block == loop.header;
    // After a call it would be loaded at the end of the turn, whether or not the next one needs it.
    if (!is_phi && (calls > 0.5 || !(weight > calls))) continue;
    if (room[ClassOf(value->kind) == kXmmRegisters]-- <= 0) continue;
    const int reg = RegisterOf(is_phi ? value->input(0) : value);
    reg != kNone&& plan.values[reg] == nullptr ? give(reg, value) : homeless.push_back(value);
  }
  // Where nothing will lose its register, nothing needs storing, and what the loop does not use
  // can stay.
  constexpr float kRareCalls = 0.02;
  if (loop.is_innermost && calls + leaf_calls < kRareCalls) {
    const std::array<int, 2> inside = MostLiveInside(loop);
    for (const int is_xmm : {0, 1}) {
      int spare = room[is_xmm] - inside[is_xmm];
      if (spare < 0) continue;
      const RegisterSet unsaved =
          registers_.occupied & ~registers_.stored & (is_xmm ? kXmmRegisters : kIntegerRegisters);
      for (RegisterSet rest = unsaved; rest != 0; rest &= rest - 1) {
        const int reg = std::countr_zero(rest);
        Node* value = registers_.values[reg];
        if (plan.values[reg] == nullptr && spare > 0 &&
            liveness_.of(loop.header).live_in.Has(Liveness::IndexOf(value))) {
          give(reg, value);
          --spare;
        }
        if (plan.values[reg] == value) plan.stored &= ~(1U << reg);
      }
    }
  }
  for (Node* value : homeless)
    give(31 - std::countl_zero(ClassOf(value->kind) & ~plan.occupied), value);
  return plan;
}

void RegisterAllocator::MoveInto(const Block* merge) {
  const int edge = merge->predecessors.IndexOf(block_);
  Registers*& entry = entry_states_[merge->order];
  if (entry == nullptr) {
    entry = graph_.zone().New<Registers>(merge->is_loop_header() ? PlanLoop(*merge->loop)
                                                                 : PlanMerge(merge));
  }
  const auto find = [&](const Node* value) {
    for (RegisterSet rest = entry->occupied; rest != 0; rest &= rest - 1) {
      if (entry->values[std::countr_zero(rest)] == value) return std::countr_zero(rest);
    }
    return kNone;
  };
  for (RegisterSet rest = registers_.occupied & ~registers_.stored; rest != 0; rest &= rest - 1) {
    const int reg = std::countr_zero(rest);
    const Node* value = registers_.values[reg];
    if (!liveness_.of(merge).live_in.Has(Liveness::IndexOf(value))) continue;
    const int there = find(value);
    if (there == kNone || (entry->stored >> there & 1) != 0) Store(reg);
  }
  for (RegisterSet rest = entry->occupied; rest != 0; rest &= rest - 1) {
    const int reg = std::countr_zero(rest);
    Node* value = entry->values[reg];
    StateOf(value).preferred = static_cast<int8_t>(reg);
    const bool is_own_phi = value->Is(Opcode::kPhi) && value->block == merge;
    moves_.push_back(MoveOf(reg, is_own_phi ? value->input(edge) : value));
  }
  for (const Node* phi : merge->phis) {
    if (find(phi) == kNone) moves_.push_back(MoveOf(Move::kMemory + SlotOf(phi), phi->input(edge)));
  }
  EmitMoves(moves_);
}

}  // namespace siphon::optimizer
