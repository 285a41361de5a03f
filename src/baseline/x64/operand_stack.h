// The operand stack while it is being compiled. Its lower slots are really pushed; the rest are
// only remembered, as constants, locals or registers, until something needs them in memory.
//
// rax, rcx and rdx are never handed out, so any template may use them. Popping and spilling clobber
// rcx, and keep the flags.
#pragma once

#include "codegen/x64/assembler.h"

namespace siphon {

struct StackValue {
  enum Kind : uint8_t { kSpare, kConstant, kLocal, kRegister };

  Kind kind = kSpare;
  bool is_pair = false;  // 64 bits wide.
  int64_t number = 0;    // The constant, the local's offset from rbp, or the register's index.

  Reg64 reg() const { return Reg64(static_cast<int>(number)); }
  bool is_immediate() const { return kind == kConstant && number == static_cast<int32_t>(number); }
};

class OperandStack {
 public:
  explicit OperandStack(Assembler& assembler) : assembler_(assembler) {}

  int depth() const { return in_memory_ + static_cast<int>(remembered_.size()); }
  // At the start of a block.
  void Reset(int depth);
  // Frees the registers of the values that the last instruction popped.
  void BeginInstruction() { held_ = 0; }

  void Push(StackValue value);
  void PushSlot(StackValue value) { remembered_.push_back(value); }
  void PushRegister(Reg64 source, int slots) {
    Push({StackValue::kRegister, slots == 2, source.getIdx()});
  }
  void PushConstant(int64_t bits, int slots) { Push({StackValue::kConstant, slots == 2, bits}); }

  StackValue Pop(int slots = 1);
  StackValue PopSlot();
  void Drop(int slots);
  // The callee has popped them.
  void Forget(int slots) { in_memory_ -= slots; }
  // Null if that slot, counted from the top, is in memory.
  const StackValue* Remembered(int slot) const;

  // Pushes all that is remembered.
  void Spill();
  // Before the local at `offset` is written.
  void DetachFromLocal(int offset);
  // A result may stay in rax, on top, for an instruction that takes it before it uses rax.
  void MoveOutOfRax();

  // Each stays reserved until the next instruction.
  Reg64 NewRegister();
  Reg64 InRegister(const StackValue& value);
  // A register with the value that nothing else refers to.
  Reg64 InOwnRegister(const StackValue& value);
  void MoveTo(Reg64 target, const StackValue& value);
  Address LocalOf(const StackValue& value) const;

 private:
  uint32_t RegistersOnStack() const;

  Assembler& assembler_;
  int in_memory_ = 0;
  std::vector<StackValue> remembered_;
  uint32_t held_ = 0;
};

inline Xbyak::Reg32e Sized(Reg64 reg, bool is_pair) {
  return Xbyak::Reg32e(reg.getIdx(), is_pair ? 64 : 32);
}

}  // namespace siphon
