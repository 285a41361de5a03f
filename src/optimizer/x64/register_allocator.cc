// Choosing registers within a block. The edges between blocks are in register_edges.cc.
#include "optimizer/x64/register_allocator.h"

#include <bit>

#include "codegen/frame.h"
#include "optimizer/x64/stubs.h"

#include "codegen/x64/cpu.h"

namespace siphon::optimizer {
namespace {

constexpr int kVectorBytes = 32;

size_t CodeCapacity(const Graph& graph) {
  return 16 * kKiB + 160 * static_cast<size_t>(graph.node_count());
}

}  // namespace

RegisterAllocator::RegisterAllocator(Graph& graph, const std::vector<Block*>& layout)
    : Assembler(CodeCapacity(graph)),
      graph_(graph),
      has_avx_(CpuHas(CpuFeature::kAvx2)),
      liveness_(graph, layout),
      values_(liveness_.value_count()),
      entry_states_(graph.blocks().size()) {
  const int arguments = graph.method()->argument_slots;
  for (const Node* node : graph.entry()->nodes()) {
    if (!node->Is(Opcode::kParameter)) continue;
    StateOf(node).slot = SlotOffset(static_cast<int>(node->value), arguments);
    lowest_slot_ = std::min(lowest_slot_, StateOf(node).slot);
  }
  for (const Block* block : graph.blocks()) {
    for (Node* phi : block->phis) {
      for (int i = 0; i < phi->input_count(); ++i) {
        if (Liveness::IsValue(phi->input(i))) StateOf(phi->input(i)).phi = phi;
      }
    }
  }
  entry_states_[0] = graph.zone().New<Registers>();
}

int RegisterAllocator::SlotOf(const Node* value) {
  int& offset = StateOf(value).slot;
  if (offset != 0) return offset;
  if (value->kind == Kind::kVector) return offset = lowest_slot_ -= kVectorBytes;
  const Liveness::Value& range = liveness_.value(Liveness::IndexOf(value));
  for (Slot& slot : slots_) {
    if (range.first <= slot.last && slot.first <= range.last) continue;
    slot = {slot.offset, std::min(slot.first, range.first), std::max(slot.last, range.last)};
    return offset = slot.offset;
  }
  slots_.push_back({lowest_slot_ -= kSlotSize, range.first, range.last});
  return offset = lowest_slot_;
}

void RegisterAllocator::Assign(int reg, Node* value, bool is_stored) {
  registers_.values[reg] = value;
  registers_.occupied |= 1U << reg;
  registers_.stored = (registers_.stored & ~(1U << reg)) | RegisterSet{is_stored} << reg;
  StateOf(value).reg = StateOf(value).preferred = static_cast<int8_t>(reg);
}

void RegisterAllocator::Release(int reg) {
  if (registers_.values[reg] == nullptr) return;
  StateOf(registers_.values[reg]).reg = kNone;
  registers_.values[reg] = nullptr;
  registers_.occupied &= ~(1U << reg);
}

void RegisterAllocator::Store(int reg) {
  if ((registers_.stored >> reg & 1) != 0) return;
  const Node* value = registers_.values[reg];
  EmitMove(value->kind, Move::kMemory + SlotOf(value), reg);
  registers_.stored |= 1U << reg;
}

bool RegisterAllocator::EndsHere(const Node* value) const {
  return !Liveness::IsValue(value) || StateOf(value).last_use <= position_;
}

int RegisterAllocator::DistanceToUse(const Node* value) const {
  constexpr int kFar = 1 << 24;
  const ZoneVector<int>& uses = liveness_.value(Liveness::IndexOf(value)).uses;
  const int here = position_ + liveness_.of(block_).layout_shift;
  const int* next = std::lower_bound(uses.begin(), uses.end(), here);
  int distance = next != uses.end() ? *next - here : kFar;
  const Loop* loop = block_->loop;
  if (loop != nullptr && next != uses.begin() && loop->IsInvariant(value)) {
    const Liveness::BlockInfo& header = liveness_.of(loop->header);
    const Liveness::BlockInfo& latch = liveness_.of(loop->latch());
    const int start = header.start + header.layout_shift;
    if (next[-1] >= start) {  // It is needed again on the next turn.
      distance =
          std::min(distance, std::max(latch.end + latch.layout_shift - here, 0) + next[-1] - start);
    }
  }
  return distance;
}

int RegisterAllocator::Take(RegisterSet allowed, int preferred) {
  allowed &= ~locked_;
  CHECK(allowed != 0);
  int reg = preferred;
  if (const RegisterSet free = allowed & ~registers_.occupied; free != 0) {
    if (reg == kNone || (free >> reg & 1) == 0) reg = std::countr_zero(free);
  } else {
    int best = -1;
    for (RegisterSet rest = allowed; rest != 0; rest &= rest - 1) {
      const int candidate = std::countr_zero(rest);
      const int score = DistanceToUse(registers_.values[candidate])
                        << (registers_.stored >> candidate & 1);
      if (score <= best) continue;
      best = score;
      reg = candidate;
    }
    Store(reg);
    Release(reg);
  }
  locked_ |= 1U << reg;
  return reg;
}

int RegisterAllocator::PreferredFor(const Node* value) const {
  constexpr int kMostPhis = 3;
  for (int i = 0; value != nullptr && i <= kMostPhis; ++i, value = StateOf(value).phi) {
    if (StateOf(value).preferred != kNone) return StateOf(value).preferred;
  }
  return kNone;
}

int RegisterAllocator::UseRegister(Node* value) {
  int reg = RegisterOf(value);
  if (reg == kNone) {
    reg = Take(ClassOf(value->kind), value->is_constant() ? kNone : PreferredFor(value));
    CopyTo(reg, value);
    if (!value->is_constant()) Assign(reg, value, true);
  }
  locked_ |= 1U << reg;
  return reg;
}

RegisterAllocator::AnyOperand RegisterAllocator::UseAny(Node* value) {
  const bool is_wide = IsWide(value->kind);
  if (value->is_constant() && IsFloating(value->kind))
    return AnyOperand(PoolAddress(value->kind, value));
  if (!value->is_constant() && !IsInRegister(value) && value->kind != Kind::kVector) {
    constexpr int kSoon = 16;
    const bool has_room = (ClassOf(value->kind) & ~locked_ & ~registers_.occupied) != 0;
    const ZoneVector<int>& uses = liveness_.value(Liveness::IndexOf(value)).uses;
    const int here = position_ + liveness_.of(block_).layout_shift;
    const int* next = std::upper_bound(uses.begin(), uses.end(), here);
    if (!has_room || next == uses.end() || *next > here + kSoon) {
      return AnyOperand((is_wide ? qword : dword)[rbp + SlotOf(value)]);
    }
  }
  const int reg = UseRegister(value);
  if (reg >= kFirstXmm) return AnyOperand(Xmm(reg - kFirstXmm));
  return AnyOperand(Xbyak::Reg32e(reg, is_wide ? 64 : 32));
}

void RegisterAllocator::Reserve(RegisterSet registers) {
  locked_ |= registers;
  for (RegisterSet rest = registers & registers_.occupied; rest != 0; rest &= rest - 1) {
    const int reg = std::countr_zero(rest);
    Node* value = registers_.values[reg];
    const RegisterSet free = ClassOf(value->kind) & ~locked_ & ~registers_.occupied;
    if (free == 0) Store(reg);
    Release(reg);
    if (free == 0) continue;
    MoveRegister(value->kind, std::countr_zero(free), reg);
    Assign(std::countr_zero(free), value, (registers_.stored >> reg & 1) != 0);
  }
}

void RegisterAllocator::SaveAcross(RegisterSet clobbered) {
  for (RegisterSet rest = clobbered & registers_.occupied; rest != 0; rest &= rest - 1) {
    const int reg = std::countr_zero(rest);
    if (!EndsHere(registers_.values[reg])) Store(reg);
  }
}

void RegisterAllocator::Forget(RegisterSet clobbered) {
  for (RegisterSet rest = clobbered & registers_.occupied; rest != 0; rest &= rest - 1) {
    Release(std::countr_zero(rest));
  }
  locked_ &= ~clobbered;
}

int RegisterAllocator::DefineRegister(Node* node, bool may_share) {
  const RegisterSet allowed = ClassOf(node->kind);
  const int preferred = PreferredFor(node);
  RegisterSet ending = 0;
  for (int i = 0; may_share && i < node->input_count(); ++i) {
    const int reg = RegisterOf(node->input(i));
    if (reg != kNone && EndsHere(node->input(i))) ending |= allowed & 1U << reg;
  }
  const RegisterSet free = allowed & ~locked_ & ~registers_.occupied;
  if (preferred != kNone && ((ending | free) >> preferred & 1) != 0) {
    result_ = preferred;
  } else {
    result_ = ending != 0 ? std::countr_zero(ending) : Take(allowed);
  }
  locked_ |= 1U << result_;
  return result_;
}

int RegisterAllocator::DefineAsCopy(Node* node, Node* input) {
  const int source = RegisterOf(input);
  if (source != kNone) locked_ |= 1U << source;
  if (source != kNone && EndsHere(input)) return result_ = source;
  CopyTo(DefineRegister(node, false), input);
  return result_;
}

void RegisterAllocator::BeginBlock(Block* block) {
  const Liveness::BlockInfo& info = liveness_.of(block);
  Forget(~0U);
  block_ = block;
  position_ = info.start + 2;
  for (const Node* phi : block->phis) StateOf(phi).last_use = 0;
  for (const Node* node : block->nodes()) {
    if (Liveness::IsValue(node)) StateOf(node).last_use = 0;
  }
  live_references_.clear();
  info.live_in.ForEach([&](int index) {
    values_[index].last_use = 0;
    Node* value = liveness_.value(index).node;
    if (value->kind == Kind::kReference) live_references_.push_back(value);
  });
  for (Node* phi : block->phis) {
    if (phi->kind == Kind::kReference) live_references_.push_back(phi);
  }
  for (const Liveness::LastUse& use : info.last_uses) values_[use.value].last_use = use.position;
  info.live_out.ForEach([&](int index) { values_[index].last_use = kForever; });
  const Registers& entry = *entry_states_[block->order];
  for (RegisterSet rest = entry.occupied; rest != 0; rest &= rest - 1) {
    const int reg = std::countr_zero(rest);
    Node* value = entry.values[reg];
    const bool is_own_phi = value->Is(Opcode::kPhi) && value->block == block;
    if ((is_own_phi || info.live_in.Has(Liveness::IndexOf(value))) &&
        StateOf(value).last_use != 0) {
      Assign(reg, value, (entry.stored >> reg & 1) != 0);
    }
  }
}

void RegisterAllocator::EndNode(Node* node) {
  if (result_ != kNone) {
    Release(result_);
    Assign(result_, node, false);
  }
  if (node->kind == Kind::kReference) live_references_.push_back(node);
  result_ = kNone;
  locked_ = 0;
  position_ += 2;
  for (RegisterSet rest = registers_.occupied; rest != 0; rest &= rest - 1) {
    const int reg = std::countr_zero(rest);
    if (StateOf(registers_.values[reg]).last_use < position_) Release(reg);
  }
}

int RegisterAllocator::WriteSite(SiteKind kind, const Node* node) {
  const auto locate = [&](const Node* value) {
    const int reg = StateOf(value).reg;
    const bool is_reference = value->kind == Kind::kReference;
    // The slot changes less often, so more sites can share a frame.
    if (reg != kNone && (registers_.stored >> reg & 1) == 0)
      return Place{Place::kRegister, is_reference, reg};
    DCHECK(StateOf(value).slot != 0);
    return Place{Place::kSlot, is_reference, StateOf(value).slot / kSlotSize};
  };
  places_.clear();
  if (kind == SiteKind::kAfterCall) {
    std::erase_if(live_references_,
                  [&](const Node* value) { return StateOf(value).last_use < position_; });
    for (const Node* value : live_references_) {
      if (EndsHere(value)) continue;
      places_.push_back(locate(value));
      if (places_.back().tag == Place::kSlot && IsInRegister(value)) {
        places_.push_back({Place::kRegister, true, RegisterOf(value)});
      }
    }
  }
  return sites_->Write(kind, *node, places_, locate);
}

}  // namespace siphon::optimizer
