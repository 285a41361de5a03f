// Arithmetic and conversions.
#include <bit>

#include "optimizer/passes/simplify.h"
#include "optimizer/x64/emitter.h"

namespace siphon::optimizer {

using enum Opcode;

// The instruction for floats or for doubles. Without AVX the first source is the result.
#define SIPHON_REAL(name, is_double, result, first, second)                                      \
  (has_avx_                                                                                      \
       ? ((is_double) ? v##name##sd(result, first, second) : v##name##ss(result, first, second)) \
       : ((is_double) ? name##sd(result, second) : name##ss(result, second)))
#define SIPHON_BITWISE(name, result, first, second) \
  (has_avx_ ? v##name##ps(result, first, second) : name##ps(result, second))

void Emitter::EmitLea() { lea(Sized(node_->kind, Result()), ptr[MemoryAddress()]); }

void Emitter::EmitBinary() {
  const Xbyak::Reg32e result = Sized(node_->kind, Result());
  int other = 1;
  if (instruction_->result.demand != Operand::kAsFirst && !IsInResult(0)) {
    if (IsInResult(1)) {
      other = 0;
    } else if (node_->Is(kAdd) && operand(0).storage.is_register() &&
               !operand(1).storage.is_slot()) {
      return lea(result, IsImmediateAt(1) ? ptr[Register(0) + operand(1).value->value]
                                          : ptr[Register(0) + Register(1)]);
    } else {
      CopyTo(result_number(), operand(0));
    }
  }
  const auto apply = [&](const auto& source) {
    if (node_->Is(kAdd)) add(result, source);
    if (node_->Is(kSub)) sub(result, source);
    if (node_->Is(kAnd)) and_(result, source);
    if (node_->Is(kOr)) or_(result, source);
    if (node_->Is(kXor)) xor_(result, source);
  };
  if (IsImmediateAt(other)) return apply(static_cast<uint32_t>(operand(other).value->value));
  const AnyOperand any = Any(other);
  const Xbyak::Operand& source = any;
  apply(source);
  if (node_->Is(kMul)) imul(result, source);
  if (node_->Is(kMin) || node_->Is(kMax)) {
    cmp(result, source);
    node_->Is(kMin) ? cmovg(result, source) : cmovl(result, source);
  }
}

void Emitter::EmitMulByConstant() {
  const Kind kind = node_->kind;
  const Xbyak::Reg32e result = Sized(kind, Result());
  const Reg64 source = Register(0);
  const auto factor = static_cast<int32_t>(operand(1).value->value);
  if (factor == 3 || factor == 5 || factor == 9)
    return lea(result, ptr[source + source * (factor - 1)]);
  if (factor <= 0 || !std::has_single_bit(static_cast<uint32_t>(factor) + 1))
    return imul(result, Sized(kind, source), factor);
  // A shift and a subtraction take less time, which counts in a chain of hashing.
  const Xbyak::Reg32e copy = IsInResult(0) ? Sized(kind, rax) : result;
  mov(copy, Sized(kind, source));
  shl(result, std::countr_one(static_cast<uint32_t>(factor)));
  sub(result, IsInResult(0) ? copy : Sized(kind, source));
}

void Emitter::EmitZeroExtend() {
  const int bits = std::bit_width(static_cast<uint64_t>(operand(1).value->value));
  const auto extend = [&](const Xbyak::Operand& source) {
    bits == 32 ? mov(Result().cvt32(), source) : movzx(Result().cvt32(), source);
  };
  const Storage storage = operand(0).storage;
  if (storage.is_register()) return extend(Register(0).changeBit(bits));
  storage.is_slot() ? extend(Address(bits, false, rbp + storage.offset())) : extend(Any(0));
}

void Emitter::EmitShift() {
  const Kind kind = node_->kind;
  const Xbyak::Reg32e result = Sized(kind, Result());
  const auto amount = static_cast<int>(operand(1).value->value & (IsWide(kind) ? 63 : 31));
  if (instruction_->result.demand == Operand::kAsFirst) {
    const auto shift = [&](const auto& count) {
      if (node_->Is(kShl)) shl(result, count);
      if (node_->Is(kShr)) sar(result, count);
      if (node_->Is(kUshr)) shr(result, count);
      if (node_->Is(kRotateRight)) ror(result, count);
    };
    return IsImmediateAt(1) ? shift(amount) : shift(cl);
  }
  if (node_->Is(kRotateRight)) return rorx(result, Any(0), amount);
  const Xbyak::Reg32e count = Sized(kind, Register(1));
  if (node_->Is(kShl)) shlx(result, Any(0), count);
  if (node_->Is(kShr)) sarx(result, Any(0), count);
  if (node_->Is(kUshr)) shrx(result, Any(0), count);
}

void Emitter::EmitDivide() {
  const Reg64 right = Register(1);
  CopyTo(kRax, operand(0));
  bool is_in_rdx = node_->Is(kMulHigh);
  if (node_->Is(kMulHigh)) {
    imul(right);
  } else if (node_->kind == Kind::kInt && RangeOf(operand(1).value).low >= 0) {
    cdq();  // Only a divisor of -1 needs care.
    idiv(right.cvt32());
    is_in_rdx = node_->Is(kRem);
  } else {
    Divide(right, IsWide(node_->kind), node_->Is(kRem));
  }
  MoveRegister(node_->kind, result_number(), is_in_rdx ? kRdx : kRax);
}

void Emitter::EmitUnary() {
  const Kind kind = operand(0).value->kind;
  const Xbyak::Reg32e result = Sized(kind, Result());
  switch (node_->op) {
    case kReverseBytes:
      return bswap(result);
    case kNeg:
      return neg(result);
    case kAbs:
      mov(rax, Result());
      neg(result);
      return cmovs(result, Sized(kind, rax));
    case kBitCount:
      return popcnt(result, Any(0));
    case kLeadingZeros:
      return lzcnt(result, Any(0));
    case kTrailingZeros:
      return tzcnt(result, Any(0));
    case kCompressBits:
      return pext(result, Sized(kind, Register(0)), Any(1));
    case kExpandBits:
      return pdep(result, Sized(kind, Register(0)), Any(1));
    case kAddress:
      return lea(Result(), ptr[InObject(Register(0), 0)]);
    default:
      if (node_->memory_type == BasicType::kByte) return movsx(result, Register(0).cvt8());
      node_->memory_type == BasicType::kChar ? movzx(result, Register(0).cvt16())
                                             : movsx(result, Register(0).cvt16());
  }
}

void Emitter::EmitRealBinary() {
  const bool is_double = node_->kind == Kind::kDouble;
  const Xmm result = ResultXmm();
  const Xmm first = has_avx_ ? XmmRegister(0) : result;
  const AnyOperand second = Any(1);
  if (node_->Is(kAdd)) SIPHON_REAL(add, is_double, result, first, second);
  if (node_->Is(kSub)) SIPHON_REAL(sub, is_double, result, first, second);
  if (node_->Is(kMul)) SIPHON_REAL(mul, is_double, result, first, second);
  if (node_->Is(kDiv)) SIPHON_REAL(div, is_double, result, first, second);
}

void Emitter::EmitMultiplyAdd() {
  node_->kind == Kind::kDouble ? vfmadd231sd(ResultXmm(), XmmRegister(1), Any(2))
                               : vfmadd231ss(ResultXmm(), XmmRegister(1), Any(2));
}

// The processor's own minimum is wrong for NaN and for zeros of different signs.
void Emitter::EmitRealExtreme() {
  const bool is_double = node_->kind == Kind::kDouble;
  const Xmm other = XmmRegister(1);
  const Xmm result = ResultXmm();
  SlowPath& equal_or_unordered = Defer();
  CompareReals(node_->kind, result, other);
  JumpIf(Cond::kEqual, equal_or_unordered.entry);
  node_->Is(kMin) ? SIPHON_REAL(min, is_double, result, result, other)
                  : SIPHON_REAL(max, is_double, result, result, other);
  Bind(equal_or_unordered.resume);
}

void Emitter::EmitRareExtreme(Target& done) {
  const Xmm other = XmmRegister(1);
  const Xmm result = ResultXmm();
  Target unordered;
  JumpIf(Cond::kParity, unordered, Reach::kNear);
  node_->Is(kMin) ? SIPHON_BITWISE(or, result, result, other)
                  : SIPHON_BITWISE(and, result, result, other);
  Jump(done);
  Bind(unordered);
  SIPHON_REAL(add, node_->kind == Kind::kDouble, result, result, other);
}

void Emitter::EmitRealUnary() {
  const Xmm result = ResultXmm();
  if (node_->Is(kNeg) || node_->Is(kAbs)) {
    const int64_t sign = node_->kind == Kind::kDouble ? INT64_MIN : INT32_MIN;
    const Address mask = PoolAddress(Kind::kDouble, node_->Is(kNeg) ? sign : ~sign);
    has_avx_ ? vmovsd(xmm15, mask) : movsd(xmm15, mask);
    return node_->Is(kNeg) ? SIPHON_BITWISE(xor, result, XmmRegister(0), xmm15)
                           : SIPHON_BITWISE(and, result, XmmRegister(0), xmm15);
  }
  const Xmm source = XmmRegister(0);
  if (node_->Is(kToHalf)) return vcvtps2ph(result, source, 0);
  if (node_->Is(kFromHalf)) return vcvtph2ps(result, source);
  constexpr int kQuietly = 8;
  if (node_->Is(kRound)) return vroundsd(result, source, source, node_->value | kQuietly);
  SIPHON_REAL(sqrt, node_->kind == Kind::kDouble, result, source, source);
}

void Emitter::EmitConvert() {
  Node* input = operand(0).value;
  const Kind from = input->kind;
  const Kind to = node_->kind;
  if (node_->Is(kReinterpret)) return MoveRegister(to, result_number(), operand(0).storage.reg());
  if (!IsFloating(from) && !IsFloating(to)) {
    if (to == Kind::kInt) return mov(Result().cvt32(), Register(0).cvt32());
    if (RangeOf(input).low < 0) return movsxd(Result(), Any(0));
    if (!IsInResult(0)) mov(Result().cvt32(), Any(0));
    return;
  }
  if (!IsFloating(to)) {
    const Xbyak::Reg32e result = Sized(to, Result());
    SlowPath& failed = Defer();
    from == Kind::kDouble ? cvttsd2si(result, XmmRegister(0)) : cvttss2si(result, XmmRegister(0));
    cmp(result, 1);  // Overflows only for the minimum, which the processor gives for any failure.
    JumpIf(Cond::kOverflow, failed.entry);
    return Bind(failed.resume);
  }
  const Xmm real = ResultXmm();
  const bool to_double = to == Kind::kDouble;
  if (!IsFloating(from)) {
    SIPHON_BITWISE(xor, real, real, real);  // Or it would wait for the register's last writer.
    return SIPHON_REAL(cvtsi2, to_double, real, real, Any(0));
  }
  const Xmm source = XmmRegister(0);
  if (has_avx_)
    return to_double ? vcvtss2sd(real, source, source) : vcvtsd2ss(real, source, source);
  MoveRegister(from, result_number(), operand(0).storage.reg());
  to_double ? cvtss2sd(real, real) : cvtsd2ss(real, real);
}

void Emitter::EmitRareTruncation() {
  TruncateToInteger(Result(), node_->kind == Kind::kLong, XmmRegister(0),
                    operand(0).value->kind == Kind::kDouble);
}

#undef SIPHON_REAL
#undef SIPHON_BITWISE

}  // namespace siphon::optimizer
