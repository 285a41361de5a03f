// What instructions do to the operand stack, for the verifier and the analyses.
#pragma once

#include <array>
#include <utility>

#include "classfile/bytecodes.h"

namespace siphon {

// The types that an instruction pops and pushes, as letters of descriptors, where the opcode alone
// decides them and all are primitive.
struct PrimitiveEffect {
  bool applies;
  char top;     // 0 if it pops nothing.
  char below;   // 0 if it pops less than two values.
  char result;  // 0 if it pushes nothing.
};

inline constexpr std::array<PrimitiveEffect, kOpCount> kPrimitiveEffects = [] {
  std::array<PrimitiveEffect, kOpCount> effects{};
  const auto set = [&](Op first, Op last, char below, char top, char result) {
    for (Op op = first; op <= last; op = op + 1)
      effects[op - Op::kNop] = {true, top, below, result};
  };
  set(Op::kNop, Op::kNop, 0, 0, 0);
  set(Op::kIconstM1, Op::kIconst5, 0, 0, 'I');
  set(Op::kLconst0, Op::kLconst1, 0, 0, 'J');
  set(Op::kFconst0, Op::kFconst2, 0, 0, 'F');
  set(Op::kDconst0, Op::kDconst1, 0, 0, 'D');
  set(Op::kBipush, Op::kSipush, 0, 0, 'I');
  for (Op op = Op::kIadd; op <= Op::kDneg; op = op + 1) {
    const char type = "IJFD"[(op - Op::kIadd) % 4];
    set(op, op, op < Op::kIneg ? type : 0, type, type);
  }
  for (Op op = Op::kIshl; op <= Op::kLxor; op = op + 1) {
    const char type = "IJ"[(op - Op::kIshl) % 2];
    set(op, op, type, op < Op::kIand ? 'I' : type, type);
  }
  for (Op op = Op::kI2l; op <= Op::kI2s; op = op + 1) {
    set(op, op, 0, "IIIJJJFFFDDDIII"[op - Op::kI2l], "JFDIFDIJDIJFIII"[op - Op::kI2l]);
  }
  set(Op::kLcmp, Op::kLcmp, 'J', 'J', 'I');
  set(Op::kFcmpl, Op::kFcmpg, 'F', 'F', 'I');
  set(Op::kDcmpl, Op::kDcmpg, 'D', 'D', 'I');
  return effects;
}();

constexpr bool IsShuffle(Op op) { return IsBetween(op, Op::kPop, Op::kSwap); }

// Applies pop, dup, swap or one of their variants to the slots below `top`. Returns the new top.
template <typename Slot>
Slot* Shuffle(Op op, Slot* top) {
  const OpInfo& info = InfoOf(op);
  const int growth = info.pushes - info.pops;
  if (op == Op::kSwap) {
    std::swap(top[-1], top[-2]);
  } else if (growth > 0) {
    for (int i = 1; i <= info.pops; ++i) top[growth - i] = top[-i];
    for (int i = 0; growth < info.pops && i < growth; ++i) top[i - info.pops] = top[i];
  }
  return top + growth;
}

struct CodeView;

// For any verified instruction but a shuffle.
struct StackEffect {
  int pops;  // In slots.
  BasicType result;
};
StackEffect EffectOf(const CodeView& code, Instruction instruction);

// Calls `visit` with each bci that a branch, goto or switch may jump to.
template <typename Visit>
void ForEachJumpTarget(Instruction instruction, Visit visit) {
  const Op op = instruction.raw_op();
  if (IsConditionalBranch(op) || IsGoto(op)) {
    visit(instruction.target());
  } else if (IsSwitch(op)) {
    visit(instruction.default_target());
    for (int i = 0; i < instruction.case_count(); ++i) visit(instruction.case_target(i));
  }
}

}  // namespace siphon
