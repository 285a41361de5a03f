// Linear-scan allocation in the same walk that emits the code: the binpacking kind, which gives a
// value a register when an instruction needs it there, and a second chance after it has lost one.
//
// A value is stored to its slot only on the paths where it loses its register, and only once on
// each. The busiest predecessor known so far decides the registers at a merge; the others adapt. A
// loop gets registers for what it uses most. All else is stored before it, unless it has registers
// to spare.
//
// rax and xmm15 are never allocated: any instruction's code may use them.
#pragma once

#include <array>
#include <list>

#include "codegen/x64/assembler.h"
#include "optimizer/passes/liveness.h"
#include "optimizer/speculation/site_table.h"

namespace siphon::optimizer {

// Registers are numbered as encoded, the xmm ones from 16.
using RegisterSet = uint32_t;
inline constexpr int kFirstXmm = 16;
inline constexpr RegisterSet kIntegerRegisters = 0x7fce;  // Not rax, rsp, rbp or r15.
inline constexpr RegisterSet kXmmRegisters = 0x7fff'0000;
inline constexpr RegisterSet kClobberedByC = 0x0fc6 | kXmmRegisters;

class RegisterAllocator : public Assembler {
 protected:
  RegisterAllocator(Graph& graph, const std::vector<Block*>& layout);

  // An input in a register that stays its own until the node ends. It must not be changed.
  Reg64 Use(Node* value) { return Reg64(UseRegister(value)); }
  Xmm UseXmm(Node* value) { return Xmm(UseRegister(value) - kFirstXmm); }
  // The same, or in memory if that is where it is; 32 bits wide unless it is a long or a double.
  class AnyOperand {
   public:
    explicit AnyOperand(const Xbyak::Reg& reg) : register_(reg) {}
    explicit AnyOperand(const Address& address) : address_(address) {}
    operator const Xbyak::Operand&() const {
      return address_ ? static_cast<const Xbyak::Operand&>(*address_) : register_;
    }
    bool is_register() const { return !address_; }

   private:
    Xbyak::Reg register_;
    std::optional<Address> address_;
  };
  AnyOperand UseAny(Node* value);
  Reg64 Temp() { return Reg64(Take(kIntegerRegisters)); }
  Xmm TempXmm() { return Xmm(Take(kXmmRegisters) - kFirstXmm); }
  // Empties these registers for the node's own use. It must come before any Use.
  void Reserve(RegisterSet registers);
  // For a call: what outlives the node leaves those registers. Inputs can still be read there.
  void SaveAcross(RegisterSet clobbered);
  void Forget(RegisterSet clobbered);  // Once they have been.

  // The node's result comes after its inputs and temps. It may get the register of an input that
  // ends here, unless it is to be distinct.
  Reg64 Define(Node* node) { return Reg64(DefineRegister(node, true)); }
  Xmm DefineXmm(Node* node) { return Xmm(DefineRegister(node, true) - kFirstXmm); }
  Reg64 DefineDistinct(Node* node) { return Reg64(DefineRegister(node, false)); }
  // Starts as a copy of `input`, and is no other input's register.
  int DefineAsCopy(Node* node, Node* input);
  int DefineRegister(Node* node, bool may_share);
  bool EndsHere(const Node* value) const;
  bool IsInRegister(const Node* value) const { return RegisterOf(value) >= 0; }

  // These leave the flags as they are.
  void CopyTo(int target, Node* value);
  void PushValue(Node* value);
  // All at once. The registers have been saved.
  void CopyAllTo(std::span<const std::pair<int, Node*>> targets);
  void MoveRegister(Kind kind, int target, int source);
  // Four bytes that hold a constant's reference have just been emitted.
  void NoteReference(const Node* constant);
  Address PoolAddress(Kind kind, const Node* constant);

  void BeginBlock(Block* block);
  void EndNode(Node* node);
  // Hands the present registers to a successor that has no other predecessor.
  void PassTo(const Block* successor);
  // Emits the moves on the way to a merge.
  void MoveInto(const Block* merge);

  int WriteSite(SiteKind kind, const Node* node);
  int frame_size() const { return -lowest_slot_; }
  void EmitPool();

  Graph& graph_;
  const bool has_avx_;
  SiteWriter* sites_ = nullptr;
  std::vector<uint32_t> references_;
  int pool_uses_ = 0;

 private:
  static constexpr int kNone = -1;
  static constexpr int kForever = INT32_MAX;
  struct Registers {
    std::array<Node*, 32> values{};
    RegisterSet occupied = 0;
    RegisterSet stored = 0;  // Those whose value is in its slot as well.
  };
  struct ValueState {
    int slot = 0;      // From fp; 0 until it needs one.
    int last_use = 0;  // In this block.
    int8_t reg = kNone;
    int8_t preferred = kNone;
    Node* phi = nullptr;  // That it flows into.
  };
  struct Slot {
    int offset;
    int first, last;
  };
  // A register, or from kMemory on a slot, or a constant.
  struct Move {
    static constexpr int kMemory = 1 << 24;
    static constexpr int kConstant = -1;
    int target;
    int source;
    Node* value;
  };
  struct PoolEntry {
    int64_t bits;
    Xbyak::Label label;
  };

  ValueState& StateOf(const Node* value) { return values_[Liveness::IndexOf(value)]; }
  const ValueState& StateOf(const Node* value) const { return values_[Liveness::IndexOf(value)]; }
  static RegisterSet ClassOf(Kind kind) {
    return IsFloating(kind) || kind == Kind::kVector ? kXmmRegisters : kIntegerRegisters;
  }
  int RegisterOf(const Node* value) const {
    return Liveness::IsValue(value) ? StateOf(value).reg : kNone;
  }
  int SlotOf(const Node* value);
  int UseRegister(Node* value);
  int Take(RegisterSet allowed, int preferred = kNone);
  int PreferredFor(const Node* value) const;
  int DistanceToUse(const Node* value) const;
  void Assign(int reg, Node* value, bool is_stored);
  void Release(int reg);
  void Store(int reg);
  void LoadConstant(int target, const Node* constant);
  void EmitMove(Kind kind, int target, int source);
  void EmitMoves(std::vector<Move>& moves);
  Move MoveOf(int target, Node* value);
  Registers PlanMerge(const Block* merge) const;
  Registers PlanMerge(const Block* merge, int edge, const Registers& arriving) const;
  std::array<int, 2> MostLiveInside(const Loop& loop) const;
  Registers PlanLoop(const Loop& loop);

  const Liveness liveness_;
  std::vector<ValueState> values_;
  std::vector<Registers*> entry_states_;  // By the block's order.
  std::vector<Slot> slots_;
  int lowest_slot_ = 0;
  std::list<PoolEntry> pool_;
  std::vector<Move> moves_;
  std::vector<Place> places_;

  Block* block_ = nullptr;
  int position_ = 0;
  Registers registers_;
  RegisterSet locked_ = 0;
  int result_ = kNone;
  std::vector<Node*> live_references_;  // And some that have ended.
};

}  // namespace siphon::optimizer
