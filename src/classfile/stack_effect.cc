#include "classfile/stack_effect.h"

#include "classfile/code_view.h"
#include "classfile/descriptor.h"

namespace siphon {
namespace {

BasicType TypeOfConstant(const PoolView& pool, uint16_t index) {
  switch (pool.TagAt(index)) {
    case ConstantTag::kInteger:
      return BasicType::kInt;
    case ConstantTag::kFloat:
      return BasicType::kFloat;
    case ConstantTag::kLong:
      return BasicType::kLong;
    case ConstantTag::kDouble:
      return BasicType::kDouble;
    case ConstantTag::kDynamic:
      return BasicTypeOf(pool.MemberAt(index).descriptor[0]);
    default:
      return BasicType::kReference;
  }
}

StackEffect EffectOfMemberUse(Op op, std::string_view descriptor) {
  if (IsInvoke(op)) {
    int pops = op == Op::kInvokestatic || op == Op::kInvokedynamic ? 0 : 1;
    ParameterReader in(descriptor);
    while (!in.done()) pops += SlotCount(in.NextType());
    return {pops, BasicTypeOf(in.result()[0])};
  }
  const BasicType type = BasicTypeOf(descriptor[0]);
  const int receiver = op >= Op::kGetfield ? 1 : 0;
  if (op == Op::kGetstatic || op == Op::kGetfield) return {receiver, type};
  return {receiver + SlotCount(type), BasicType::kVoid};
}

}  // namespace

StackEffect EffectOf(const CodeView& code, Instruction instruction) {
  const Op op = instruction.op();
  const int pops = InfoOf(op).pops;
  if (pops < 0) {
    if (op == Op::kMultianewarray) return {instruction.u1(3), BasicType::kReference};
    return EffectOfMemberUse(op, code.pool->MemberAt(instruction.pool_index()).descriptor);
  }
  if (InfoOf(op).pushes == 0) return {pops, BasicType::kVoid};
  if (const char result = kPrimitiveEffects[op - Op::kNop].result) {
    return {pops, BasicTypeOf(result)};
  }
  if (IsBetween(op, Op::kIload, Op::kAload)) return {pops, BasicTypeOf("IJFDL"[op - Op::kIload])};
  if (IsBetween(op, Op::kIaload, Op::kSaload)) {
    return {pops, BasicTypeOf("IJFDLBCS"[op - Op::kIaload])};
  }
  if (IsBetween(op, Op::kLdc, Op::kLdc2W)) {
    return {pops, TypeOfConstant(*code.pool, instruction.pool_index())};
  }
  const bool gives_int = op == Op::kArraylength || op == Op::kInstanceof;
  return {pops, gives_int ? BasicType::kInt : BasicType::kReference};
}

}  // namespace siphon
