// Linear-scan allocation of the binpacking kind: a value gets a register when an instruction needs
// it there, and a second chance after it has lost one.
//
// Frequency places the spills. Hot blocks are allocated first, and the edges into merges last, so
// the rare paths do the adapting. A value is stored only on the paths where it loses its register,
// and only once on each. A loop gets registers for what it uses most; all else is stored before it,
// unless it has registers to spare.
#pragma once

#include <array>
#include <bit>

#include "optimizer/backend/liveness.h"

namespace siphon::optimizer {

template <typename Visit>
void ForEachRegister(RegisterSet set, Visit visit) {
  for (; set != 0; set &= set - 1) visit(std::countr_zero(set));
}

class RegisterAllocator {
 public:
  RegisterAllocator(LowCode& code, SiteWriter& sites);
  void Run();

 private:
  static constexpr int kForever = INT32_MAX;
  static constexpr int kNoUse = 1 << 24;

  // A live value that is in none of them is in its slot.
  struct Registers {
    std::array<Node*, kRegisterCount> values{};
    RegisterSet occupied = 0;
    RegisterSet stored = 0;  // Those whose value is in its slot as well.

    void Give(int reg, Node* value, bool is_stored) {
      values[reg] = value;
      occupied |= SetOf(reg);
      stored = (stored & ~SetOf(reg)) | RegisterSet{is_stored} << reg;
    }
    bool IsStored(int reg) const { return (stored & SetOf(reg)) != 0; }
    int Find(const Node* value) const;
  };
  struct ValueState {
    int slot = 0;      // From fp; 0 until it needs one.
    int last_use = 0;  // In this block.
    int8_t reg = kNoRegister;
    int8_t preferred = kNoRegister;
    // Of the calls that it outlives: how often the busiest is reached, and where the last one is.
    float call_frequency = 0;
    int last_call = 0;
    Node* heir = nullptr;  // A phi or a result that would like its register when it ends.
  };
  struct BlockState {
    const Registers* entry = nullptr;
    const Registers* exit = nullptr;
  };
  struct Slot {
    int offset, bytes;
    int first, last;
  };
  struct LoopNeeds;

  // register_allocator.cc
  void FindPreferences();
  void FindCalls(const Block* block);
  bool IsCall(const LowInstruction& instruction) const {
    return (machine_.allocatable[kGeneralClass] & ~instruction.clobbers) == 0;
  }
  void AllocateBlock(Block* block);
  void BeginBlock(Block* block);
  void Allocate(LowInstruction& instruction);
  void FillFixedRegisters(const LowInstruction& instruction);
  Storage UseRegister(Node* value);
  Storage UseAny(Node* value);
  int ChooseResult(const LowInstruction& instruction);
  void WriteSites(LowInstruction& instruction);
  int WriteSite(SiteKind kind, const Node* node);
  int Take(RegisterSet allowed, int preferred = kNoRegister);
  int PreferredFor(const Node* value) const;
  int DistanceToUse(const Node* value) const;
  bool EndsHere(const Node* value) const;
  void Assign(int reg, Node* value, bool is_stored);
  void Release(int reg);
  void ReleaseAll(RegisterSet set);
  void Store(int reg);
  Storage SlotOf(const Node* value);
  Storage StorageOf(const Node* value);
  std::span<Move> TakeMoves();

  // register_edges.cc
  const Registers* PlanEntry(const Block* block);
  const Registers* KnownExit(const Block* block) const;
  Registers PlanMerge(const Block* merge);
  LoopNeeds NeedsOf(const Loop& loop) const;
  std::array<int, 2> MostLiveInside(const Loop& loop) const;
  Registers PlanLoop(const Loop& loop);
  void ResolveEdge(const Block* from);
  void MoveAllAtOnce();
  void AddMove(Move move);

  ValueState& StateOf(const Node* value) { return values_[Liveness::IndexOf(value)]; }
  const ValueState& StateOf(const Node* value) const { return values_[Liveness::IndexOf(value)]; }
  RegisterSet AllocatableFor(const Node* value) const {
    const RegisterSet of_class = machine_.allocatable[ClassOf(value->kind)];
    return value->kind == Kind::kVector ? of_class : of_class & ~machine_.only_for_vectors;
  }
  RegisterSet free_registers() const { return ~(locked_ | registers_.occupied); }
  int RegisterOf(const Node* value) const {
    return Liveness::IsValue(value) ? StateOf(value).reg : kNoRegister;
  }

  LowCode& code_;
  const MachineDescription& machine_;
  Zone& zone_;
  SiteWriter& sites_;
  const std::vector<Block*> layout_;
  const Liveness liveness_;
  std::vector<ValueState> values_;
  std::vector<BlockState> blocks_;  // By the block's order.
  std::vector<Slot> slots_;
  int lowest_slot_ = 0;
  int cycle_slot_ = 0;
  std::vector<Move> moves_;         // For the present instruction, in order.
  std::vector<Move> simultaneous_;  // For MoveAllAtOnce.
  std::vector<Place> places_;
  std::vector<int> calls_;

  const Block* block_ = nullptr;
  int position_ = 0;
  Registers registers_;
  RegisterSet locked_ = 0;              // By the present instruction.
  RegisterSet of_loop_ = 0;             // Those that the innermost loop wants back at its end.
  RegisterSet saved_ = 0;               // By the present instruction's slow path.
  std::vector<Node*> live_references_;  // And some that have ended.
};

}  // namespace siphon::optimizer
