// Arithmetic and conversions. An int or a reference in a register has its upper half clear.
#include <bit>

#include "optimizer/passes/simplify.h"
#include "optimizer/x64/code_generator.h"

#include "codegen/x64/cpu.h"

namespace siphon::optimizer {

using enum Opcode;

void CodeGenerator::EmitIntegerBinary(Node* node) {
  Node* left = node->input(0);
  Node* right = node->input(1);
  const Kind kind = node->kind;
  const auto can_give_way = [&](Node* input) { return IsInRegister(input) && EndsHere(input); };
  if (node->HasProperty(kCommutative) && !can_give_way(left) && !IsImmediate(right) &&
      (can_give_way(right) || !IsInRegister(right))) {
    std::swap(left, right);
  }
  const bool is_immediate = IsImmediate(right) && !node->Is(kMin) && !node->Is(kMax);
  const auto immediate = static_cast<int32_t>(right->value);
  if (node->Is(kAdd) && IsInRegister(left) && (is_immediate || IsInRegister(right))) {
    const Reg64 first = Use(left);
    const RegExp sum = is_immediate ? first + immediate : first + Use(right);
    const Reg64 result = Define(node);
    if (result != first) return lea(Sized(kind, result), ptr[sum]);
    return is_immediate ? add(Sized(kind, result), immediate)
                        : add(Sized(kind, result), Sized(kind, Use(right)));
  }
  if (node->Is(kMul) && is_immediate) {
    if (immediate == 3 || immediate == 5 || immediate == 9) {
      const Reg64 factor = Use(left);
      return lea(Sized(kind, Define(node)), ptr[factor + factor * (immediate - 1)]);
    }
    // A shift and a subtraction take less time, which counts in a chain of hashing.
    if (immediate > 0 && std::has_single_bit(static_cast<uint32_t>(immediate) + 1)) {
      const Xbyak::Reg32e factor = Sized(kind, Use(left));
      const Xbyak::Reg32e result = Sized(kind, DefineDistinct(node));
      mov(result, factor);
      shl(result, std::countr_one(static_cast<uint32_t>(immediate)));
      return sub(result, factor);
    }
    const AnyOperand factor = UseAny(left);
    return imul(Sized(kind, Define(node)), factor, immediate);
  }
  const auto apply = [&](const auto& operand) {
    const Xbyak::Reg32e result = Sized(kind, DefineAsCopy(node, left));
    if (node->Is(kAdd)) add(result, operand);
    if (node->Is(kSub)) sub(result, operand);
    if (node->Is(kAnd)) and_(result, operand);
    if (node->Is(kOr)) or_(result, operand);
    if (node->Is(kXor)) xor_(result, operand);
    return result;
  };
  if (is_immediate) return void(apply(static_cast<uint32_t>(immediate)));
  const AnyOperand any = UseAny(right);
  const Xbyak::Operand& operand = any;
  const Xbyak::Reg32e result = apply(operand);
  if (node->Is(kMul)) imul(result, operand);
  if (node->Is(kMin) || node->Is(kMax)) {
    cmp(result, operand);
    node->Is(kMin) ? cmovg(result, operand) : cmovl(result, operand);
  }
}

void CodeGenerator::EmitShift(Node* node) {
  const Kind kind = node->kind;
  Node* count = node->input(1);
  const auto shift = [&](const auto& amount) {
    const Xbyak::Reg32e result = Sized(kind, DefineAsCopy(node, node->input(0)));
    if (node->Is(kShl)) shl(result, amount);
    if (node->Is(kShr)) sar(result, amount);
    if (node->Is(kUshr)) shr(result, amount);
    if (node->Is(kRotateRight)) ror(result, amount);
  };
  if (count->is_constant()) {
    const int amount = static_cast<int>(count->value & (IsWide(kind) ? 63 : 31));
    if (!node->Is(kRotateRight) || !CpuHas(CpuFeature::kAvx2)) return shift(amount);
    const AnyOperand source = UseAny(node->input(0));
    return rorx(Sized(kind, Define(node)), source, amount);
  }
  if (node->Is(kRotateRight) || !CpuHas(CpuFeature::kAvx2)) {
    Reserve(1U << rcx.getIdx());
    CopyTo(rcx.getIdx(), count);
    return shift(cl);
  }
  const Xbyak::Reg32e amount = Sized(kind, Use(count));
  const AnyOperand source = UseAny(node->input(0));
  const Xbyak::Reg32e result = Sized(kind, Define(node));
  if (node->Is(kShl)) shlx(result, source, amount);
  if (node->Is(kShr)) sarx(result, source, amount);
  if (node->Is(kUshr)) shrx(result, source, amount);
}

void CodeGenerator::EmitDivision(Node* node) {
  Reserve(1U << rdx.getIdx());
  const Reg64 right = Use(node->input(1));
  CopyTo(rax.getIdx(), node->input(0));
  bool is_in_rdx = node->Is(kMulHigh);
  if (node->Is(kMulHigh)) {
    imul(right);
  } else if (node->kind == Kind::kInt && RangeOf(node->input(1)).low >= 0) {
    cdq();  // Only a divisor of -1 needs care.
    idiv(right.cvt32());
    is_in_rdx = node->Is(kRem);
  } else {
    Divide(right, IsWide(node->kind), node->Is(kRem));
  }
  MoveRegister(node->kind, DefineRegister(node, true), is_in_rdx ? rdx.getIdx() : rax.getIdx());
}

void CodeGenerator::EmitIntegerUnary(Node* node) {
  Node* input = node->input(0);
  const Kind kind = input->kind;
  if (node->Is(kNeg) || node->Is(kAbs) || node->Is(kReverseBytes)) {
    const Xbyak::Reg32e result = Sized(kind, DefineAsCopy(node, input));
    if (node->Is(kReverseBytes)) return bswap(result);
    if (node->Is(kAbs)) mov(rax, result.cvt64());
    neg(result);
    if (node->Is(kAbs)) cmovs(result, Sized(kind, rax));
    return;
  }
  const Reg64 source = Use(input);
  const Reg64 result = Define(node);
  switch (node->op) {
    case kBitCount:
      return popcnt(Sized(kind, result), Sized(kind, source));
    case kLeadingZeros:
      return lzcnt(Sized(kind, result), Sized(kind, source));
    case kTrailingZeros:
      return tzcnt(Sized(kind, result), Sized(kind, source));
    case kAddress:
      return lea(result, ptr[InObject(source, 0)]);
    default:
      if (node->memory_type == BasicType::kByte) return movsx(result.cvt32(), source.cvt8());
      node->memory_type == BasicType::kChar ? movzx(result.cvt32(), source.cvt16())
                                            : movsx(result.cvt32(), source.cvt16());
  }
}

void CodeGenerator::EmitRealBinary(Node* node) {
  Node* left = node->input(0);
  const bool is_double = node->kind == Kind::kDouble;
  const Xmm first = UseXmm(left);
  const AnyOperand second = UseAny(node->input(1));
  const Xmm result = has_avx_ ? DefineXmm(node) : Xmm(DefineAsCopy(node, left) - kFirstXmm);
#define SIPHON_REAL_OPERATION(name)                                  \
  return has_avx_ ? (is_double ? v##name##sd(result, first, second)  \
                               : v##name##ss(result, first, second)) \
                  : (is_double ? name##sd(result, second) : name##ss(result, second))
  if (node->Is(kAdd)) SIPHON_REAL_OPERATION(add);
  if (node->Is(kSub)) SIPHON_REAL_OPERATION(sub);
  if (node->Is(kMul)) SIPHON_REAL_OPERATION(mul);
  SIPHON_REAL_OPERATION(div);
#undef SIPHON_REAL_OPERATION
}

void CodeGenerator::EmitMultiplyAdd(Node* node) {
  const Xmm first = UseXmm(node->input(0));
  const Xmm second = UseXmm(node->input(1));
  const Xmm sum(DefineAsCopy(node, node->input(2)) - kFirstXmm);
  node->kind == Kind::kDouble ? vfmadd231sd(sum, first, second) : vfmadd231ss(sum, first, second);
}

// The processor's own minimum is wrong for NaN and for zeros of different signs.
void CodeGenerator::EmitRealExtreme(Node* node) {
  const bool is_double = node->kind == Kind::kDouble;
  const Xmm other = UseXmm(node->input(1));
  const Xmm result(DefineAsCopy(node, node->input(0)) - kFirstXmm);
  Target differ;
  Target unordered;
  Target done;
  is_double ? ucomisd(result, other) : ucomiss(result, other);
  JumpIf(Cond::kNotEqual, differ, Reach::kNear);
  JumpIf(Cond::kParity, unordered, Reach::kNear);
  node->Is(kMin) ? orps(result, other) : andps(result, other);
  Jump(done, Reach::kNear);
  Bind(unordered);
  is_double ? addsd(result, other) : addss(result, other);
  Jump(done, Reach::kNear);
  Bind(differ);
  if (node->Is(kMin)) is_double ? minsd(result, other) : minss(result, other);
  if (node->Is(kMax)) is_double ? maxsd(result, other) : maxss(result, other);
  Bind(done);
}

void CodeGenerator::EmitRealUnary(Node* node) {
  if (node->Is(kNeg) || node->Is(kAbs)) {
    const int64_t sign = node->kind == Kind::kDouble ? INT64_MIN : INT32_MIN;
    const Xmm result(DefineAsCopy(node, node->input(0)) - kFirstXmm);
    CopyTo(kFirstXmm + xmm15.getIdx(), graph_.Constant(node->kind, node->Is(kNeg) ? sign : ~sign));
    if (has_avx_)
      return node->Is(kNeg) ? vxorps(result, result, xmm15) : vandps(result, result, xmm15);
    return node->Is(kNeg) ? xorps(result, xmm15) : andps(result, xmm15);
  }
  const Xmm source = UseXmm(node->input(0));
  const Xmm result = DefineXmm(node);
  constexpr int kQuietly = 8;
  if (node->Is(kRound)) return vroundsd(result, source, source, node->value | kQuietly);
  has_avx_ ? vsqrtsd(result, source, source) : sqrtsd(result, source);
}

void CodeGenerator::EmitConversion(Node* node) {
  Node* input = node->input(0);
  const Kind from = input->kind;
  const Kind to = node->kind;
  const int source = IsFloating(from) ? kFirstXmm + UseXmm(input).getIdx() : Use(input).getIdx();
  const int result = DefineRegister(node, true);
  if (node->Is(kReinterpret)) return MoveRegister(to, result, source);
  if (!IsFloating(from) && !IsFloating(to)) {
    if (to == Kind::kInt) return mov(Reg32(result), Reg32(source));
    if (RangeOf(input).low >= 0) return MoveRegister(from, result, source);
    return movsxd(Reg64(result), Reg32(source));
  }
  if (!IsFloating(to)) {
    return TruncateToInteger(Reg64(result), to == Kind::kLong, Xmm(source - kFirstXmm),
                             from == Kind::kDouble);
  }
  const Xmm real(result - kFirstXmm);
  if (IsFloating(from)) {
    MoveRegister(from, result, source);
    return to == Kind::kDouble ? cvtss2sd(real, real) : cvtsd2ss(real, real);
  }
  xorps(real, real);
  to == Kind::kDouble ? cvtsi2sd(real, Sized(from, source)) : cvtsi2ss(real, Sized(from, source));
}

}  // namespace siphon::optimizer
