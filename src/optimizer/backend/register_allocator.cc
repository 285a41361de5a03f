// Choosing registers within a block. The edges between blocks are in register_edges.cc.
#include "optimizer/backend/register_allocator.h"

#include "codegen/frame.h"
#include "optimizer/backend/layout.h"

namespace siphon::optimizer {

void AllocateRegisters(LowCode& code, SiteWriter& sites) { RegisterAllocator(code, sites).Run(); }

RegisterAllocator::RegisterAllocator(LowCode& code, SiteWriter& sites)
    : code_(code),
      machine_(code.machine),
      zone_(code.graph.zone()),
      sites_(sites),
      layout_(LayOutBlocks(code.graph)),
      liveness_(code, layout_),
      values_(liveness_.value_count()),
      blocks_(code.blocks.size()) {}

void RegisterAllocator::Run() {
  for (const LowParameter& parameter : code_.parameters) {
    StateOf(parameter.value).slot = parameter.slot;
    lowest_slot_ = std::min(lowest_slot_, parameter.slot);
  }
  FindPreferences();
  for (const Block* block : code_.graph.blocks()) FindCalls(block);
  for (Block* block : layout_) AllocateBlock(block);
  for (const Block* block : layout_) {
    if (block->last->Is(Opcode::kGoto)) ResolveEdge(block);
  }
  code_.frame_size = -lowest_slot_;
}

void RegisterAllocator::FindPreferences() {
  for (auto block = layout_.rbegin(); block != layout_.rend(); ++block) {
    const std::span<LowInstruction> instructions = code_.of(*block).instructions;
    int position = liveness_.of(*block).end + 1;
    for (auto instruction = instructions.rbegin(); instruction != instructions.rend();
         ++instruction) {
      position -= 2;
      Node* result = instruction->result.value;
      for (const Operand& operand : instruction->operands) {
        if (!operand.reads_value() || !Liveness::IsValue(operand.value)) continue;
        ValueState& state = StateOf(operand.value);
        if (operand.demand == Operand::kFixed) {
          if (!IsCold(*block)) state.preferred = static_cast<int8_t>(operand.storage.reg());
        } else if (result != nullptr && instruction->result.demand != Operand::kDistinct &&
                   liveness_.of(operand.value).last == position &&
                   ClassOf(operand.value->kind) == ClassOf(result->kind)) {
          state.heir = result;
          result = nullptr;
        }
      }
    }
    for (Node* phi : (*block)->phis) {
      for (int i = 0; i < phi->input_count(); ++i) {
        Node* input = phi->input(i);
        if (Liveness::IsValue(input) && input != phi) StateOf(input).heir = phi;
      }
    }
  }
}

void RegisterAllocator::FindCalls(const Block* block) {
  const Liveness::BlockInfo& info = liveness_.of(block);
  const std::span<LowInstruction> instructions = code_.of(block).instructions;
  calls_.clear();
  for (int position = info.start; const LowInstruction& instruction : instructions) {
    position += 2;
    if (IsCall(instruction)) calls_.push_back(position);
  }
  if (calls_.empty()) return;
  const auto note = [&](int index, int last_use) {
    const Liveness::Value& value = liveness_.value(index);
    const auto after = std::ranges::lower_bound(calls_, last_use);
    const bool is_own = value.node->block == block && !value.node->Is(Opcode::kPhi);
    if (after == calls_.begin() || (is_own && after[-1] <= value.first)) return;
    // What a loop does not change is stored before it.
    float frequency = block->frequency;
    for (const Loop* loop = block->loop; loop != nullptr && loop->IsInvariant(value.node);
         loop = loop->parent) {
      frequency = std::min(frequency, loop->preheader()->frequency);
    }
    values_[index].call_frequency = std::max(values_[index].call_frequency, frequency);
    values_[index].last_call = after[-1];
  };
  for (const Liveness::LastUse& use : info.last_uses) note(use.value, use.position);
  info.live_out.ForEach([&](int index) { note(index, kForever); });
}

Storage RegisterAllocator::SlotOf(const Node* value) {
  int& offset = StateOf(value).slot;
  if (offset != 0) return Storage::Slot(offset);
  const int bytes = SlotBytesOf(value);
  const Liveness::Value& range = liveness_.of(value);
  for (Slot& slot : slots_) {
    if (slot.bytes != bytes || (range.first <= slot.last && slot.first <= range.last)) continue;
    slot.first = std::min(slot.first, range.first);
    slot.last = std::max(slot.last, range.last);
    return Storage::Slot(offset = slot.offset);
  }
  slots_.push_back({lowest_slot_ -= bytes, bytes, range.first, range.last});
  return Storage::Slot(offset = lowest_slot_);
}

Storage RegisterAllocator::StorageOf(const Node* value) {
  if (!Liveness::IsValue(value)) return {};
  const int reg = RegisterOf(value);
  return reg != kNoRegister ? Storage::Register(reg) : SlotOf(value);
}

void RegisterAllocator::Assign(int reg, Node* value, bool is_stored) {
  registers_.Give(reg, value, is_stored);
  ValueState& state = StateOf(value);
  state.reg = static_cast<int8_t>(reg);
  if (state.preferred == kNoRegister) state.preferred = state.reg;
}

void RegisterAllocator::Release(int reg) {
  if (registers_.values[reg] == nullptr) return;
  StateOf(registers_.values[reg]).reg = kNoRegister;
  registers_.values[reg] = nullptr;
  registers_.occupied &= ~SetOf(reg);
}

void RegisterAllocator::ReleaseAll(RegisterSet set) {
  ForEachRegister(set & registers_.occupied, [&](int reg) { Release(reg); });
}

void RegisterAllocator::Store(int reg) {
  if (registers_.IsStored(reg)) return;
  Node* value = registers_.values[reg];
  moves_.push_back({value, SlotOf(value), Storage::Register(reg)});
  registers_.stored |= SetOf(reg);
}

std::span<Move> RegisterAllocator::TakeMoves() {
  if (moves_.empty()) return {};
  const std::span<Move> moves = zone_.Copy(std::span(moves_));
  moves_.clear();
  return moves;
}

bool RegisterAllocator::EndsHere(const Node* value) const {
  return StateOf(value).last_use <= position_;
}

int RegisterAllocator::DistanceToUse(const Node* value) const {
  const ZoneVector<int>& uses = liveness_.of(value).uses;
  const int here = position_ + liveness_.of(block_).layout_shift;
  const int* next = std::lower_bound(uses.begin(), uses.end(), here);
  int distance = next != uses.end() ? *next - here : kNoUse;
  const Loop* loop = block_->loop;
  if (loop != nullptr && next != uses.begin() && loop->IsInvariant(value)) {
    const Liveness::BlockInfo& header = liveness_.of(loop->header);
    const Liveness::BlockInfo& latch = liveness_.of(loop->latch());
    const int start = header.start + header.layout_shift;
    if (next[-1] >= start) {  // It is needed again on the next turn.
      const int* first = std::lower_bound(uses.begin(), uses.end(), start);
      distance =
          std::min(distance, std::max(latch.end + latch.layout_shift - here, 0) + *first - start);
    }
  }
  return distance;
}

int RegisterAllocator::Take(RegisterSet allowed, int preferred) {
  allowed &= ~locked_;
  CHECK(allowed != 0);
  int reg = preferred;
  if (const RegisterSet free = allowed & ~registers_.occupied; free == 0) {
    int best = -1;
    ForEachRegister(allowed, [&](int candidate) {
      const int score = DistanceToUse(registers_.values[candidate])
                        << int{registers_.IsStored(candidate)};
      if (score <= best) return;
      best = score;
      reg = candidate;
    });
    Store(reg);
    Release(reg);
  } else if (reg == kNoRegister || (free & SetOf(reg)) == 0) {
    reg = std::countr_zero((free & ~of_loop_) != 0 ? free & ~of_loop_ : free);
  }
  locked_ |= SetOf(reg);
  return reg;
}

int RegisterAllocator::PreferredFor(const Node* value) const {
  constexpr int kMostHeirs = 6;
  for (int i = 0; value != nullptr && i <= kMostHeirs; ++i, value = StateOf(value).heir) {
    if (StateOf(value).preferred != kNoRegister) return StateOf(value).preferred;
  }
  return kNoRegister;
}

Storage RegisterAllocator::UseRegister(Node* value) {
  int reg = RegisterOf(value);
  if (reg == kNoRegister) {
    const bool is_value = Liveness::IsValue(value);
    reg = Take(AllocatableFor(value), is_value ? PreferredFor(value) : kNoRegister);
    moves_.push_back({value, Storage::Register(reg), StorageOf(value)});
    if (is_value) Assign(reg, value, true);
  }
  locked_ |= SetOf(reg);
  return Storage::Register(reg);
}

// A value stays in its slot unless it is soon needed again, and a register is free.
Storage RegisterAllocator::UseAny(Node* value) {
  if (Liveness::IsValue(value) && RegisterOf(value) == kNoRegister) {
    constexpr int kSoon = 80;
    const ZoneVector<int>& uses = liveness_.of(value).uses;
    const int here = position_ + liveness_.of(block_).layout_shift;
    const int* next = std::upper_bound(uses.begin(), uses.end(), here);
    if ((AllocatableFor(value) & free_registers()) == 0 || next == uses.end() ||
        *next > here + kSoon || EndsHere(value)) {
      return SlotOf(value);
    }
  }
  return UseRegister(value);
}

// What is still needed leaves those registers and the clobbered ones, for others if any are free.
void RegisterAllocator::FillFixedRegisters(const LowInstruction& instruction) {
  RegisterSet blocked = instruction.clobbers;
  RegisterSet still_read = 0;
  for (const Operand& operand : instruction.operands) {
    if (operand.demand == Operand::kFixed) {
      blocked |= SetOf(operand.storage.reg());
    } else if (operand.reads_value() && RegisterOf(operand.value) != kNoRegister) {
      still_read |= SetOf(RegisterOf(operand.value));
    }
  }
  if (blocked == 0) return;
  if (instruction.access != nullptr || instruction.site_kind == SiteKind::kExit)
    still_read = ~RegisterSet{0};
  for (const Operand& operand : instruction.operands) {
    if (operand.demand == Operand::kFixed)
      simultaneous_.push_back({operand.value, operand.storage, StorageOf(operand.value)});
  }
  locked_ = blocked;
  ForEachRegister(blocked & registers_.occupied, [&](int reg) {
    Node* value = registers_.values[reg];
    if (EndsHere(value) && (still_read & SetOf(reg)) == 0) return Release(reg);
    const RegisterSet free = AllocatableFor(value) & free_registers();
    if (free == 0) Store(reg);
    Release(reg);
    if (free == 0) return;
    const int refuge = Take(free, StateOf(value).preferred);
    moves_.push_back({value, Storage::Register(refuge), Storage::Register(reg)});
    Assign(refuge, value, registers_.IsStored(reg));
  });
  locked_ = blocked;
  MoveAllAtOnce();
}

int RegisterAllocator::ChooseResult(const LowInstruction& instruction) {
  Node* result = instruction.result.value;
  const RegisterSet allowed = AllocatableFor(result);
  const int preferred = PreferredFor(result);
  const auto can_give_way = [&](const Operand& operand) {
    return operand.reads_value() && operand.storage.is_register() &&
           (allowed & SetOf(operand.storage.reg())) != 0 &&
           (operand.demand == Operand::kFixed || !Liveness::IsValue(operand.value) ||
            EndsHere(operand.value));
  };
  if (instruction.result.demand == Operand::kDistinct) return Take(allowed, preferred);
  if (instruction.result.demand == Operand::kAsFirst) {
    const Operand& first = instruction.operands[0];
    // The same value may be another operand too, and is then still read.
    const bool is_alone =
        std::ranges::count(instruction.operands, first.storage, &Operand::storage) == 1;
    if (can_give_way(first) && is_alone) return first.storage.reg();
    const int reg = Take(allowed, preferred);
    moves_.push_back({first.value, Storage::Register(reg), first.storage});
    return reg;
  }
  RegisterSet ending = instruction.clobbers & allowed;
  int first_ending = kNoRegister;
  for (const Operand& operand : instruction.operands) {
    if (!can_give_way(operand)) continue;
    ending |= SetOf(operand.storage.reg());
    if (first_ending == kNoRegister) first_ending = operand.storage.reg();
  }
  if (preferred != kNoRegister && ((ending | (allowed & free_registers())) & SetOf(preferred)) != 0)
    return preferred;
  if (first_ending != kNoRegister) return first_ending;
  return ending != 0 ? std::countr_zero(ending) : Take(allowed);
}

void RegisterAllocator::Allocate(LowInstruction& instruction) {
  FillFixedRegisters(instruction);
  for (const Operand& operand : instruction.operands) {
    if (operand.reads_value() && RegisterOf(operand.value) != kNoRegister)
      locked_ |= SetOf(RegisterOf(operand.value));
  }
  for (Operand& operand : instruction.operands) {
    if (operand.demand == Operand::kRegister) {
      operand.storage = UseRegister(operand.value);
    } else if (operand.demand == Operand::kGeneralTemp || operand.demand == Operand::kVectorTemp) {
      const RegisterSet of_class = machine_.allocatable[operand.demand - Operand::kGeneralTemp];
      operand.storage = Storage::Register(Take(of_class & ~machine_.only_for_vectors));
    }
  }
  for (Operand& operand : instruction.operands) {
    if (operand.demand == Operand::kAny) operand.storage = UseAny(operand.value);
  }
  Node* result = instruction.result.value;
  if (result != nullptr) instruction.result.storage = Storage::Register(ChooseResult(instruction));
  WriteSites(instruction);

  position_ += 2;
  locked_ = 0;
  if (result != nullptr) {
    const int reg = instruction.result.storage.reg();
    Release(reg);
    Assign(reg, result, false);
    // The other ways into a merge will want the same register.
    Node* heir = StateOf(result).heir;
    if (heir != nullptr && heir->Is(Opcode::kPhi) && PreferredFor(heir) == kNoRegister)
      StateOf(heir).preferred = static_cast<int8_t>(reg);
    if (result->kind == Kind::kReference) live_references_.push_back(result);
  }
  ForEachRegister(registers_.occupied, [&](int reg) {
    if (StateOf(registers_.values[reg]).last_use < position_) Release(reg);
  });
}

void RegisterAllocator::WriteSites(LowInstruction& instruction) {
  saved_ = 0;
  if (instruction.access != nullptr)
    instruction.fault_site = WriteSite(SiteKind::kFault, instruction.access);
  if (instruction.has_slow_path) {  // Its stub keeps only the general registers.
    ForEachRegister(registers_.occupied & machine_.allocatable[kVectorClass], [&](int reg) {
      if (!EndsHere(registers_.values[reg])) saved_ |= SetOf(reg);
    });
  }
  if (instruction.site_kind) instruction.site = WriteSite(*instruction.site_kind, instruction.node);
  instruction.moves = TakeMoves();
  ForEachRegister(saved_, [&](int reg) {
    Node* value = registers_.values[reg];
    moves_.push_back({value, SlotOf(value), Storage::Register(reg)});
  });
  instruction.saves = TakeMoves();
}

int RegisterAllocator::WriteSite(SiteKind kind, const Node* node) {
  const auto locate = [&](const Node* value) {
    const int reg = StateOf(value).reg;
    const bool is_reference = value->kind == Kind::kReference;
    // The slot changes less often, so more sites can share a frame.
    if (reg != kNoRegister && !registers_.IsStored(reg) && (saved_ & SetOf(reg)) == 0) {
      if (value->kind != Kind::kVector) return Place{Place::kRegister, is_reference, reg};
      kind == SiteKind::kFault ? Store(reg) : void(saved_ |= SetOf(reg));
    }
    return Place{Place::kSlot, is_reference, SlotOf(value).offset() / kSlotSize};
  };
  places_.clear();
  if (kind == SiteKind::kAfterCall) {
    std::erase_if(live_references_, [&](const Node* value) { return EndsHere(value); });
    for (const Node* value : live_references_) {
      places_.push_back(locate(value));
      if (places_.back().tag == Place::kSlot && RegisterOf(value) != kNoRegister)
        places_.push_back({Place::kRegister, true, RegisterOf(value)});
    }
  }
  return sites_.Write(kind, *node, places_, locate);
}

void RegisterAllocator::BeginBlock(Block* block) {
  const Liveness::BlockInfo& info = liveness_.of(block);
  ReleaseAll(~RegisterSet{0});
  block_ = block;
  position_ = info.start + 2;
  const Registers& entry = *(blocks_[block->order].entry = PlanEntry(block));
  of_loop_ = block->loop != nullptr ? blocks_[block->loop->header->order].entry->occupied : 0;
  live_references_.clear();
  const auto arrive = [&](Node* value) {
    StateOf(value).last_use = 0;
    if (value->kind == Kind::kReference) live_references_.push_back(value);
  };
  info.live_in.ForEach([&](int index) { arrive(liveness_.value(index).node); });
  for (Node* phi : block->phis) arrive(phi);
  if (block == code_.graph.entry()) {
    for (const LowParameter& parameter : code_.parameters) arrive(parameter.value);
  }
  // What the block defines has been live in no block so far.
  for (const Liveness::LastUse& use : info.last_uses) values_[use.value].last_use = use.position;
  info.live_out.ForEach([&](int index) { values_[index].last_use = kForever; });
  ForEachRegister(entry.occupied, [&](int reg) {
    Node* value = entry.values[reg];
    const bool is_live = value->block == block || info.live_in.Has(Liveness::IndexOf(value));
    if (is_live && StateOf(value).last_use != 0) Assign(reg, value, entry.IsStored(reg));
  });
}

void RegisterAllocator::AllocateBlock(Block* block) {
  BeginBlock(block);
  const std::span<LowInstruction> instructions = code_.of(block).instructions;
  const bool ends_in_goto = block->last->Is(Opcode::kGoto);
  for (LowInstruction& instruction : instructions.first(instructions.size() - ends_in_goto))
    Allocate(instruction);
  if (!block->successors.empty()) blocks_[block->order].exit = zone_.New<Registers>(registers_);
}

}  // namespace siphon::optimizer
