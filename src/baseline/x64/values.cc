// Constants, locals, the operand stack and arithmetic.
#include <bit>

#include "baseline/x64/compiler.h"
#include "codegen/stack_shuffle.h"
#include "runtime/linking/resolution.h"

namespace siphon {

void BaselineCompiler::LoadConstant(const Instruction& instruction) {
  const Op op = instruction.op();
  const int slots = InfoOf(op).pushes;
  if (op == Op::kAconstNull) return stack_.PushConstant(0, 1);
  if (op <= Op::kIconst5) return stack_.PushConstant(op - Op::kIconst0, 1);
  if (op <= Op::kLconst1) return stack_.PushConstant(op - Op::kLconst0, 2);
  if (op <= Op::kFconst2) {
    return stack_.PushConstant(std::bit_cast<int32_t>(static_cast<float>(op - Op::kFconst0)), 1);
  }
  if (op <= Op::kDconst1) {
    return stack_.PushConstant(std::bit_cast<int64_t>(static_cast<double>(op - Op::kDconst0)), 2);
  }
  if (op <= Op::kSipush) {
    return stack_.PushConstant(op == Op::kBipush ? instruction.s1() : instruction.s2(), 1);
  }

  const uint16_t index = instruction.pool_index();
  const ConstantTag tag = pool_.tag(index);
  if (tag <= ConstantTag::kDouble) {
    return stack_.PushConstant(slots == 2 ? static_cast<int64_t>(pool_.bits64(index))
                                          : static_cast<int32_t>(pool_.bits32(index)),
                               slots);
  }
  const bool is_primitive =
      tag == ConstantTag::kDynamic &&
      BasicTypeOf(pool_.member_descriptor(index)->c_str()[0]) != BasicType::kReference;
  const NarrowRef* root = nullptr;
  if (tag != ConstantTag::kClass) {
    root = pool_.resolved_constant(index);
  } else if (const Class* klass = PeekClass(method_.version(), index)) {
    root = klass->mirror;
  }
  if (root != nullptr && !is_primitive) return GetField(BasicType::kReference, Absolute(root));

  stack_.Spill();
  NotePosition(bci_);
  if (is_primitive) {
    CallRuntime(RuntimeCall::kLoadConstant);
  } else {
    SlowPath& unresolved = Defer(SlowPath::kCall, RuntimeCall::kLoadConstant);
    mov(eax, dword[Absolute(&pool_.resolved[index])]);
    test(eax, eax);
    JumpIf(Cond::kEqual, unresolved.entry);
    if (tag == ConstantTag::kClass) mov(eax, dword[rax + offsetof(Class, mirror)]);
    mov(eax, dword[rax]);
    Bind(unresolved.resume);
  }
  PushResult(slots);
}

StackValue BaselineCompiler::Local(int local, int slots) const {
  return {StackValue::kLocal, slots == 2, SlotOffset(local + slots - 1, method_.argument_slots)};
}

void BaselineCompiler::StoreLocal(int local, int slots) {
  const StackValue value = stack_.Pop(slots);
  const auto offset = static_cast<int>(Local(local, slots).number);
  stack_.DetachFromLocal(offset);
  StoreValue(slots == 2 ? BasicType::kLong : BasicType::kInt, rbp + offset, value);
}

// Clobbers rax.
void BaselineCompiler::StoreValue(BasicType type, const RegExp& place, const StackValue& value) {
  if (value.is_immediate() && SizeShift(type) >= 2) {
    return mov((value.is_pair ? qword : dword)[place], value.number);
  }
  if (value.kind == StackValue::kRegister) return Store(type, place, value.reg());
  stack_.MoveTo(rax, value);
  Store(type, place, rax);
}

void BaselineCompiler::Shuffle(Op op) {
  const int pops = InfoOf(op).pops;
  if (op <= Op::kPop2) return stack_.Drop(pops);
  StackValue popped[4];
  for (int i = pops; i-- > 0;) popped[i] = stack_.PopSlot();
  for (const char digit : ShuffleOf(op)) stack_.PushSlot(popped[digit - '0']);
}

void BaselineCompiler::IntegerOperation(Op op) {
  const int slots = InfoOf(op).pushes;
  const StackValue right = stack_.Pop(slots);
  const Reg64 result = stack_.InOwnRegister(stack_.Pop(slots));
  const Xbyak::Reg32e left = Sized(result, slots == 2);
  WithOperand(right, [&](const auto& operand) {
    switch (op + (1 - slots)) {
      case Op::kIadd:
        return add(left, operand);
      case Op::kIsub:
        return sub(left, operand);
      case Op::kIand:
        return and_(left, operand);
      case Op::kIor:
        return or_(left, operand);
      case Op::kIxor:
        return xor_(left, operand);
      default:
        if constexpr (std::is_same_v<decltype(operand), const uint32_t&>) {
          return imul(left, left, static_cast<int>(operand));
        } else {
          return imul(left, operand);
        }
    }
  });
  stack_.PushRegister(result, slots);
}

void BaselineCompiler::Shift(Op op) {
  const int slots = InfoOf(op).pushes;
  const StackValue count = stack_.Pop();
  const Reg64 result = stack_.InOwnRegister(stack_.Pop(slots));
  const Xbyak::Reg32e value = Sized(result, slots == 2);
  const auto shift = [&](const auto& by) {
    op <= Op::kLshl ? shl(value, by) : op <= Op::kLshr ? sar(value, by) : shr(value, by);
  };
  if (count.kind == StackValue::kConstant) {
    shift(static_cast<int>(count.number & (slots * 32 - 1)));
  } else {
    stack_.MoveTo(rcx, count);
    shift(cl);
  }
  stack_.PushRegister(result, slots);
}

void BaselineCompiler::Division(Op op) {
  const int slots = InfoOf(op).pushes;
  const Reg64 divisor = stack_.InRegister(stack_.Pop(slots));
  stack_.MoveTo(rax, stack_.Pop(slots));
  test(Sized(divisor, slots == 2), Sized(divisor, slots == 2));
  JumpIf(Cond::kEqual, Defer(SlowPath::kCall, RuntimeCall::kThrowDivisionByZero).entry);
  Divide(divisor, slots == 2, op >= Op::kIrem);
  PushResult(slots);
}

void BaselineCompiler::FloatOperation(Op op) {
  const int slots = InfoOf(op).pushes;
  const bool is_double = slots == 2;
  movq(xmm1, stack_.InRegister(stack_.Pop(slots)));
  movq(xmm0, stack_.InRegister(stack_.Pop(slots)));
  switch (op + (1 - slots)) {
    case Op::kFadd:
      is_double ? addsd(xmm0, xmm1) : addss(xmm0, xmm1);
      break;
    case Op::kFsub:
      is_double ? subsd(xmm0, xmm1) : subss(xmm0, xmm1);
      break;
    case Op::kFmul:
      is_double ? mulsd(xmm0, xmm1) : mulss(xmm0, xmm1);
      break;
    case Op::kFdiv:
      is_double ? divsd(xmm0, xmm1) : divss(xmm0, xmm1);
      break;
    default:
      stack_.Spill();
      FloatRemainder(is_double);
  }
  const Reg64 result = stack_.NewRegister();
  is_double ? movq(result, xmm0) : movd(result.cvt32(), xmm0);
  stack_.PushRegister(result, slots);
}

void BaselineCompiler::Negation(Op op) {
  const int slots = InfoOf(op).pushes;
  const Reg64 result = stack_.InOwnRegister(stack_.Pop(slots));
  op <= Op::kLneg ? neg(Sized(result, slots == 2)) : btc(Sized(result, slots == 2), slots * 32 - 1);
  stack_.PushRegister(result, slots);
}

void BaselineCompiler::Conversion(Op op) {
  const OpInfo& info = InfoOf(op);
  const Reg64 result = stack_.InOwnRegister(stack_.Pop(info.pops));
  if (IsBetween(op, Op::kF2i, Op::kD2f)) movq(xmm0, result);
  if (Convert(op, result, xmm0)) info.pushes == 2 ? movq(result, xmm0) : movd(result.cvt32(), xmm0);
  stack_.PushRegister(result, info.pushes);
}

void BaselineCompiler::Comparison(Op op) {
  const int slots = InfoOf(op).pops / 2;
  const Reg64 right = stack_.InRegister(stack_.Pop(slots));
  const Reg64 left = stack_.InRegister(stack_.Pop(slots));
  if (op == Op::kLcmp) {
    cmp(left, right);
  } else {
    movq(xmm0, left);
    movq(xmm1, right);
    slots == 2 ? ucomisd(xmm0, xmm1) : ucomiss(xmm0, xmm1);
  }
  SignOfComparison(op, rax, rcx);
  PushResult(1);
}

}  // namespace siphon
