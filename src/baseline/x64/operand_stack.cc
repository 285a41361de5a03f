#include "baseline/x64/operand_stack.h"

#include <bit>

#include "codegen/frame.h"

namespace siphon {
namespace {

using Xbyak::util::rax;
using Xbyak::util::rbp;
using Xbyak::util::rcx;
using Xbyak::util::rsp;

constexpr uint32_t kValueRegisters = 0x7fc8;  // rbx, rsi, rdi and r8 to r14.

uint32_t BitOf(const StackValue& value) {
  return value.kind == StackValue::kRegister ? 1U << value.number : 0;
}

}  // namespace

void OperandStack::Reset(int depth) {
  in_memory_ = depth;
  remembered_.clear();
}

void OperandStack::Push(StackValue value) {
  if (value.is_pair) remembered_.emplace_back();
  remembered_.push_back(value);
}

StackValue OperandStack::PopSlot() {
  if (remembered_.empty()) {
    const Reg64 popped = NewRegister();
    assembler_.pop(popped);
    --in_memory_;
    return {StackValue::kRegister, true, popped.getIdx()};
  }
  const StackValue value = remembered_.back();
  remembered_.pop_back();
  held_ |= BitOf(value);
  return value;
}

StackValue OperandStack::Pop(int slots) {
  StackValue value = PopSlot();
  value.is_pair = slots == 2;
  Drop(slots - 1);
  return value;
}

void OperandStack::Drop(int slots) {
  for (; slots > 0 && !remembered_.empty(); --slots) remembered_.pop_back();
  in_memory_ -= slots;
  if (slots == 1) assembler_.pop(rcx);
  if (slots > 1) assembler_.lea(rsp, assembler_.ptr[rsp + slots * kSlotSize]);
}

const StackValue* OperandStack::Remembered(int slot) const {
  return slot < static_cast<int>(remembered_.size()) ? &remembered_.end()[-1 - slot] : nullptr;
}

void OperandStack::Spill() {
  for (const StackValue& value : remembered_) {
    if (value.kind == StackValue::kRegister) {
      assembler_.push(value.reg());
    } else if (value.is_immediate()) {
      assembler_.push(static_cast<uint32_t>(value.number));
    } else {
      // Through a register: a wider load than the local's last store would stall.
      if (value.kind != StackValue::kSpare) MoveTo(rcx, value);
      assembler_.push(rcx);
    }
  }
  Reset(depth());
}

void OperandStack::DetachFromLocal(int offset) {
  for (size_t i = 0; i < remembered_.size(); ++i) {
    const StackValue value = remembered_[i];
    if (value.kind != StackValue::kLocal || value.number != offset) continue;
    const Reg64 copy = NewRegister();
    if (remembered_.empty()) return;  // Spilled to free a register.
    MoveTo(copy, value);
    remembered_[i] = {StackValue::kRegister, value.is_pair, copy.getIdx()};
    held_ &= ~BitOf(remembered_[i]);
  }
}

void OperandStack::MoveOutOfRax() {
  if (remembered_.empty() || BitOf(remembered_.back()) != 1U << rax.getIdx()) return;
  const StackValue value = PopSlot();
  const Reg64 copy = NewRegister();
  MoveTo(copy, value);
  PushSlot({StackValue::kRegister, value.is_pair, copy.getIdx()});
}

uint32_t OperandStack::RegistersOnStack() const {
  uint32_t used = 0;
  for (const StackValue& value : remembered_) used |= BitOf(value);
  return used;
}

Reg64 OperandStack::NewRegister() {
  if ((kValueRegisters & ~held_ & ~RegistersOnStack()) == 0) Spill();
  const int index = std::countr_zero(kValueRegisters & ~held_ & ~RegistersOnStack());
  held_ |= 1U << index;
  return Reg64(index);
}

Reg64 OperandStack::InRegister(const StackValue& value) {
  return value.kind == StackValue::kRegister ? value.reg() : InOwnRegister(value);
}

Reg64 OperandStack::InOwnRegister(const StackValue& value) {
  if ((BitOf(value) & ~RegistersOnStack()) != 0) return value.reg();
  const Reg64 copy = NewRegister();
  MoveTo(copy, value);
  return copy;
}

void OperandStack::MoveTo(Reg64 target, const StackValue& value) {
  const Xbyak::Reg32e sized = Sized(target, value.is_pair);
  if (value.kind == StackValue::kConstant) {
    assembler_.mov(sized, value.is_pair ? value.number : static_cast<uint32_t>(value.number));
  } else if (value.kind == StackValue::kLocal) {
    assembler_.mov(sized, LocalOf(value));
  } else if (value.reg() != target) {
    assembler_.mov(sized, Sized(value.reg(), value.is_pair));
  }
}

Address OperandStack::LocalOf(const StackValue& value) const {
  return (value.is_pair ? assembler_.qword : assembler_.dword)[rbp + value.number];
}

}  // namespace siphon
