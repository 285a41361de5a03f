// Templates for constants, locals, the operand stack and arithmetic.
#include <bit>

#include "codegen/stack_shuffle.h"
#include "interpreter/x64/generator.h"

namespace siphon {

void InterpreterGenerator::Constants() {
  const auto constant = [&](Op op, uint64_t bits) {
    Begin(op, Top::kInMemory);
    if (InfoOf(op).pushes == 2) push(rax);
    mov(rax, bits);
    Dispatch(Top::kCached, 1);
  };
  constant(Op::kAconstNull, 0);
  for (int i = -1; i <= 5; ++i) constant(Op::kIconst0 + i, static_cast<uint32_t>(i));
  for (int i = 0; i <= 1; ++i) constant(Op::kLconst0 + i, i);
  for (int i = 0; i <= 2; ++i)
    constant(Op::kFconst0 + i, std::bit_cast<uint32_t>(static_cast<float>(i)));
  for (int i = 0; i <= 1; ++i)
    constant(Op::kDconst0 + i, std::bit_cast<uint64_t>(static_cast<double>(i)));

  Begin(Op::kBipush, Top::kInMemory);
  movsx(eax, byte[r13 + 1]);
  Dispatch(Top::kCached, 2);
  Begin(Op::kSipush, Top::kInMemory);
  movsx(eax, Operand16());
  Dispatch(Top::kCached, 3);
  Begin(Op::kNop, Top::kInMemory);
  Dispatch(Top::kInMemory, 1);
}

void InterpreterGenerator::PoolConstants() {
  const auto load_entries = [&] {
    mov(eax, STATE_FIELD(method));
    test(word[rax + offsetof(Method, flags)], Method::kOfVersion);  // As Method::version().
    mov(edx, dword[rax + offsetof(Method, dispatch_key)]);
    cmovz(edx, dword[rax + offsetof(Method, holder)]);
    mov(eax, dword[rdx + offsetof(Class, pool.entries)]);
  };
  for (int wide = 0; wide <= 1; ++wide) {
    const Address index = wide != 0 ? Operand16() : byte[r13 + 1];
    Target by_runtime;
    Begin(Op::kLdc + wide, Top::kInMemory);
    Bind(by_runtime);
    CallVm(RuntimeCall::kLoadConstant);
    Dispatch(Top::kCached, 2 + wide);

    for (const Quick op : {Quick::kLoadRoot, Quick::kLoadMirror}) {
      Begin(op + wide, Top::kInMemory);
      movzx(ecx, index);
      mov(eax, STATE_FIELD(resolved));
      mov(eax, dword[rax + rcx * 4]);
      test(eax, eax);
      JumpIf(Cond::kEqual, by_runtime);
      if (op == Quick::kLoadMirror) mov(eax, dword[rax + offsetof(Class, mirror)]);
      mov(eax, dword[rax]);
      Dispatch(Top::kCached, 2 + wide);
    }

    Begin(Quick::kLoadBits + wide, Top::kInMemory);
    movzx(ecx, index);
    load_entries();
    mov(eax, dword[rax + rcx * 4]);
    Dispatch(Top::kCached, 2 + wide);
  }

  Begin(Quick::kLoadPairBits, Top::kInMemory);
  push(rax);
  movzx(ecx, Operand16());
  load_entries();
  mov(rax, qword[rax + rcx * 4]);
  Dispatch(Top::kCached, 3);

  Begin(Op::kLdc2W, Top::kInMemory);
  CallVm(RuntimeCall::kLoadConstant);
  push(rax);
  Dispatch(Top::kCached, 3);
}

void InterpreterGenerator::Locals() {
  for (int pair = 0; pair <= 1; ++pair) {
    const BasicType type = pair != 0 ? BasicType::kLong : BasicType::kInt;
    const auto load = [&](const RegExp& local, int length) {
      if (pair != 0) push(rax);
      Load(type, rax, local);
      Dispatch(Top::kCached, length);
    };
    const auto store = [&](const RegExp& local, int length) {
      Store(type, local, rax);
      if (pair != 0) pop(rax);
      Dispatch(Top::kInMemory, length);
    };
    for (int distance = 0; distance < kShortDistances; ++distance) {
      Begin(Quick::kLoadShort + (pair * kShortDistances + distance), Top::kInMemory);
      load(r14 - distance * kSlotSize, 1);
      Begin(Quick::kStoreShort + (pair * kShortDistances + distance), Top::kCached);
      store(r14 - distance * kSlotSize, 1);
    }
    Begin(Quick::kLoad + pair, Top::kInMemory);
    movzx(edx, byte[r13 + 1]);
    neg(rdx);
    load(r14 + rdx * 8, 2);
    Begin(Quick::kStore + pair, Top::kCached);
    movzx(edx, byte[r13 + 1]);
    neg(rdx);
    store(r14 + rdx * 8, 2);
  }

  Begin(Quick::kIncrement, Top::kInMemory);
  movzx(edx, byte[r13 + 1]);
  movsx(eax, byte[r13 + 2]);
  neg(rdx);
  add(dword[r14 + rdx * 8], eax);
  Dispatch(Top::kInMemory, 3);
}

// With the local's index in edx, any increment in eax, and the operand stack in memory.
void InterpreterGenerator::FarLocalAccess(Op op, int length) {
  const bool is_pair = InfoOf(op).pops + InfoOf(op).pushes == 2;
  Target is_argument;
  if (is_pair) inc(edx);
  mov(ecx, STATE_FIELD(method));
  cmp(dx, word[rcx + offsetof(Method, argument_slots)]);
  JumpIf(Cond::kBelow, is_argument, Reach::kNear);
  add(edx, kLinkageSlots);
  Bind(is_argument);
  neg(rdx);
  if (op == Op::kIinc) {
    add(dword[r14 + rdx * 8], eax);
  } else if (InfoOf(op).pushes != 0) {
    if (is_pair) push(rax);
    Load(is_pair ? BasicType::kLong : BasicType::kInt, rax, r14 + rdx * 8);
    push(rax);
  } else {
    pop(qword[r14 + rdx * 8]);
    if (is_pair) pop(rax);
  }
  Dispatch(Top::kInMemory, length);
}

void InterpreterGenerator::FarLocals() {
  constexpr Op kAccesses[] = {Op::kIload,  Op::kLload,  Op::kFload,  Op::kDload,
                              Op::kAload,  Op::kIstore, Op::kLstore, Op::kFstore,
                              Op::kDstore, Op::kAstore, Op::kIinc};
  for (const Op op : kAccesses) {
    Begin(op, Top::kInMemory);
    movzx(edx, byte[r13 + 1]);
    if (op == Op::kIinc) movsx(eax, byte[r13 + 2]);
    FarLocalAccess(op, InfoOf(op).length);
  }
  Begin(Op::kWide, Top::kInMemory);
  movzx(edx, word[r13 + 2]);
  for (const Op op : kAccesses) {
    Target other;
    cmp(byte[r13 + 1], static_cast<int8_t>(op));
    JumpIf(Cond::kNotEqual, other, Reach::kNear);
    if (op == Op::kIinc) movsx(eax, word[r13 + 4]);
    FarLocalAccess(op, op == Op::kIinc ? 6 : 4);
    Bind(other);
  }
  ud2();
}

void InterpreterGenerator::StackShuffles() {
  const Reg64 from_top[] = {rax, rcx, rdx, rsi};
  for (Op op = Op::kPop; op <= Op::kSwap; op = op + 1) {
    Begin(op, Top::kCached);
    const int pops = InfoOf(op).pops;
    for (int i = 1; i < pops; ++i) pop(from_top[i]);
    const std::string_view result = ShuffleOf(op);
    for (size_t i = 0; i < result.size(); ++i) {
      const Reg64 source = from_top[pops - 1 - (result[i] - '0')];
      if (i + 1 < result.size()) {
        push(source);
      } else if (source != rax) {
        mov(rax, source);
      }
    }
    Dispatch(result.empty() ? Top::kInMemory : Top::kCached, 1);
  }
}

void InterpreterGenerator::IntegerArithmetic() {
  for (int is_long = 0; is_long <= 1; ++is_long) {
    const Xbyak::Reg32e left(rax.getIdx(), is_long != 0 ? 64 : 32);
    const Xbyak::Reg32e right(rcx.getIdx(), left.getBit());
    const auto binary = [&](Op int_op, const auto& emit) {
      const Op op = int_op + is_long;
      Begin(op, Top::kCached);
      mov(rcx, rax);
      if (InfoOf(op).pops == 4) pop(rax);
      pop(rax);
      emit();
      Dispatch(Top::kCached, 1);
    };
    binary(Op::kIadd, [&] { add(left, right); });
    binary(Op::kIsub, [&] { sub(left, right); });
    binary(Op::kImul, [&] { imul(left, right); });
    binary(Op::kIand, [&] { and_(left, right); });
    binary(Op::kIor, [&] { or_(left, right); });
    binary(Op::kIxor, [&] { xor_(left, right); });
    binary(Op::kIshl, [&] { shl(left, cl); });
    binary(Op::kIshr, [&] { sar(left, cl); });
    binary(Op::kIushr, [&] { shr(left, cl); });
    for (const Op op : {Op::kIdiv, Op::kIrem}) {
      binary(op, [&] {
        test(right, right);
        JumpIf(Cond::kEqual, division_by_zero_);
        Divide(rcx, is_long != 0, op == Op::kIrem);
      });
    }
    Begin(Op::kIneg + is_long, Top::kCached);
    neg(left);
    Dispatch(Top::kCached, 1);
  }
}

void InterpreterGenerator::FloatArithmetic() {
  for (const bool is_double : {false, true}) {
    const auto binary = [&](Op float_op, const auto& emit) {
      Begin(float_op + (is_double ? 1 : 0), Top::kCached);
      movq(xmm1, rax);
      if (is_double) pop(rax);
      pop(rax);
      movq(xmm0, rax);
      emit();
      is_double ? movq(rax, xmm0) : movd(eax, xmm0);
      Dispatch(Top::kCached, 1);
    };
    binary(Op::kFadd, [&] { is_double ? addsd(xmm0, xmm1) : addss(xmm0, xmm1); });
    binary(Op::kFsub, [&] { is_double ? subsd(xmm0, xmm1) : subss(xmm0, xmm1); });
    binary(Op::kFmul, [&] { is_double ? mulsd(xmm0, xmm1) : mulss(xmm0, xmm1); });
    binary(Op::kFdiv, [&] { is_double ? divsd(xmm0, xmm1) : divss(xmm0, xmm1); });
    binary(Op::kFrem, [&] { FloatRemainder(is_double); });
    Begin(is_double ? Op::kDneg : Op::kFneg, Top::kCached);
    is_double ? btc(rax, 63) : btc(eax, 31);
    Dispatch(Top::kCached, 1);
  }
}

void InterpreterGenerator::Conversions() {
  for (Op op = Op::kI2l; op <= Op::kI2s; op = op + 1) {
    const OpInfo& info = InfoOf(op);
    Begin(op, Top::kCached);
    if (info.pops > info.pushes) pop(rcx);
    if (info.pops < info.pushes) push(rax);
    if (IsBetween(op, Op::kF2i, Op::kD2f)) movq(xmm0, rax);
    if (Convert(op, rax, xmm0)) info.pushes == 2 ? movq(rax, xmm0) : movd(eax, xmm0);
    Dispatch(Top::kCached, 1);
  }
}

void InterpreterGenerator::Comparisons() {
  Begin(Op::kLcmp, Top::kCached);
  mov(rdx, qword[rsp + kSlotSize]);
  add(rsp, 3 * kSlotSize);
  cmp(rdx, rax);
  SignOfComparison(Op::kLcmp, rax, rcx);
  Dispatch(Top::kCached, 1);

  for (Op op = Op::kFcmpl; op <= Op::kDcmpg; op = op + 1) {
    const bool is_double = op >= Op::kDcmpl;
    Begin(op, Top::kCached);
    movq(xmm1, rax);
    movq(xmm0, qword[rsp + (is_double ? kSlotSize : 0)]);
    add(rsp, (InfoOf(op).pops - 1) * kSlotSize);
    is_double ? ucomisd(xmm0, xmm1) : ucomiss(xmm0, xmm1);
    SignOfComparison(op, rax, rcx);
    Dispatch(Top::kCached, 1);
  }
}

}  // namespace siphon
