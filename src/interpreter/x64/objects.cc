// Templates for arrays, fields, allocation, type checks and locks. A null reference faults, and the
// signal handler raises the exception.
#include "codegen/x64/barrier_emitter.h"
#include "interpreter/x64/generator.h"

namespace siphon {
namespace {

// In the order of iaload to saload.
constexpr BasicType kElementTypes[] = {BasicType::kInt,    BasicType::kLong,      BasicType::kFloat,
                                       BasicType::kDouble, BasicType::kReference, BasicType::kByte,
                                       BasicType::kChar,   BasicType::kShort};

}  // namespace

RegExp InterpreterGenerator::CheckedElement(BasicType type) {
  cmp(ecx, dword[InObject(rdx, Array::kLengthOffset)]);
  JumpIf(Cond::kAboveOrEqual, out_of_bounds_);
  lea(rdi, ptr[InObject(rdx, Array::kDataOffset)]);
  return rdi + rcx * (1 << SizeShift(type));
}

void InterpreterGenerator::ArrayAccesses() {
  int i = 0;
  for (const BasicType type : kElementTypes) {
    Begin(Op::kIaload + i, Top::kCached);
    mov(ecx, eax);
    pop(rdx);
    Load(type, rax, CheckedElement(type));
    if (SlotCount(type) == 2) push(rax);
    Dispatch(Top::kCached, 1);

    Begin(Op::kIastore + i++, Top::kCached);
    if (SlotCount(type) == 2) pop(rcx);
    pop(rcx);
    mov(ecx, ecx);
    pop(rdx);
    const RegExp element = CheckedElement(type);
    if (type != BasicType::kReference) {
      if (type == BasicType::kByte) MaskIfBooleanArray(rax, rdx, rsi);
      Store(type, element, rax);
      Dispatch(Top::kInMemory, 1);
      continue;
    }
    Target fits, misfit;
    lea(rdi, ptr[element]);
    mov(ebx, eax);
    test(eax, eax);
    JumpIf(Cond::kEqual, fits, Reach::kNear);
    mov(eax, dword[InObject(rax, 0)]);
    mov(ecx, dword[InObject(rdx, 0)]);
    mov(ecx, dword[rcx + offsetof(Class, component)]);
    TestSubtypeOfEcx();
    JumpIf(Cond::kNotEqual, misfit, Reach::kNear);
    Bind(fits);
    BarrierEmitter(*this).Store(rdi, {}, rdi, [&] { mov(dword[rdi], ebx); });
    Dispatch(Top::kInMemory, 1);
    Bind(misfit);
    mov(esi, eax);
    CallVm(RuntimeCall::kThrowArrayStore);
  }

  Begin(Op::kArraylength, Top::kCached);
  mov(eax, dword[InObject(rax, Array::kLengthOffset)]);
  Dispatch(Top::kCached, 1);
}

// Stores rax, and clobbers rcx.
void InterpreterGenerator::PutField(BasicType type, const RegExp& place) {
  if (type == BasicType::kBoolean) and_(eax, 1);
  const auto store = [&] { Store(type, place, rax); };
  type == BasicType::kReference ? BarrierEmitter(*this).Store(place, {}, rcx, store) : store();
}

void InterpreterGenerator::QuickFields() {
  Quick op = Quick::kGetByte;
  for (const BasicType type :
       {BasicType::kByte, BasicType::kChar, BasicType::kShort, BasicType::kInt, BasicType::kLong}) {
    Begin(op, Top::kCached);
    op = op + 1;
    movzx(ecx, Operand16());
    Load(type, rax, rcx + rax * kRefScale);
    if (SlotCount(type) == 2) push(rax);
    Dispatch(Top::kCached, 3);
  }
  for (const BasicType type : {BasicType::kBoolean, BasicType::kByte, BasicType::kShort,
                               BasicType::kInt, BasicType::kLong, BasicType::kReference}) {
    Begin(op, Top::kCached);
    op = op + 1;
    if (SlotCount(type) == 2) pop(rdx);
    pop(rdx);
    movzx(ecx, Operand16());
    PutField(type, rcx + rdx * kRefScale);
    Dispatch(Top::kInMemory, 3);
  }
}

void InterpreterGenerator::ByFieldType(FunctionRef<void(BasicType)> emit) {
  movzx(esi, byte[rbx + offsetof(Field, type)]);
  for (const BasicType type : {BasicType::kReference, BasicType::kInt, BasicType::kBoolean,
                               BasicType::kLong, BasicType::kDouble, BasicType::kFloat,
                               BasicType::kByte, BasicType::kChar, BasicType::kShort}) {
    Target other;
    cmp(esi, static_cast<int>(type));
    JumpIf(Cond::kNotEqual, other, Reach::kNear);
    emit(type);
    Bind(other);
  }
  ud2();
}

void InterpreterGenerator::AnyFields() {
  for (const bool is_static : {true, false}) {
    const auto load_field = [&] {  // Its offset goes in rdi, and a static's mirror in rdx.
      LoadResolved(rbx);
      mov(edi, dword[rbx + offsetof(Field, offset)]);
      if (!is_static) return;
      mov(edx, dword[rbx + offsetof(Field, holder)]);
      mov(edx, dword[rdx + offsetof(Class, mirror)]);
      mov(edx, dword[rdx]);
    };
    Begin(is_static ? Quick::kGetStatic : Quick::kGetAnyField, Top::kInMemory);
    load_field();
    if (!is_static) pop(rdx);
    ByFieldType([&](BasicType type) {
      if (type == BasicType::kReference && !is_static) {
        BarrierEmitter(*this).BeforeWeakLoad(rdx, rdi + rdx * kRefScale);
      }
      Load(type, rax, rdi + rdx * kRefScale);
      if (SlotCount(type) == 2) push(rax);
      Dispatch(Top::kCached, 3);
    });

    Begin(is_static ? Quick::kPutStatic : Quick::kPutAnyField, Top::kCached);
    load_field();
    ByFieldType([&](BasicType type) {
      Target is_plain;
      if (SlotCount(type) == 2) pop(rcx);
      if (!is_static) pop(rdx);
      PutField(type, rdi + rdx * kRefScale);
      test(byte[rbx + offsetof(Field, access_flags)], kAccVolatile);
      JumpIf(Cond::kEqual, is_plain, Reach::kNear);
      StoreLoadFence();
      Bind(is_plain);
      Dispatch(Top::kInMemory, 3);
    });
  }
}

// With the array's Class in esi and the length in edx. Leaves the array in rax.
void InterpreterGenerator::AllocateArray() {
  Target slow, done;
  movzx(ecx, byte[rsi + offsetof(Class, element_shift)]);
  mov(edi, edx);
  shl(rdi, cl);
  add(rdi, Array::kDataOffset + kRefScale - 1);
  shr(rdi, kRefShift);
  TryAllocate(rax, rdi, slow);
  mov(dword[InObject(rax, 0)], esi);
  mov(dword[InObject(rax, Array::kLengthOffset)], edx);
  Jump(done, Reach::kNear);
  Bind(slow);
  CallVm(RuntimeCall::kNewArray);
  Bind(done);
}

void InterpreterGenerator::Allocations() {
  Target slow;
  Begin(Quick::kNew, Top::kInMemory);
  LoadResolved(rsi);
  mov(edi, dword[rsi + offsetof(Class, instance_size)]);
  shr(edi, kRefShift);
  TryAllocate(rax, rdi, slow);
  mov(dword[InObject(rax, 0)], esi);
  Dispatch(Top::kCached, 3);
  Bind(slow);
  CallVm(RuntimeCall::kNewInstance);
  Dispatch(Top::kCached, 3);

  Begin(Op::kNewarray, Top::kCached);
  mov(edx, eax);
  movzx(ecx, byte[r13 + 1]);
  mov(rsi, reinterpret_cast<uintptr_t>(core.arrays));
  mov(esi, dword[rsi + rcx * 4]);
  AllocateArray();
  Dispatch(Top::kCached, 2);

  Target unresolved, resolved;
  Begin(Op::kAnewarray, Top::kInMemory);
  LoadResolved(rax);
  test(eax, eax);
  JumpIf(Cond::kEqual, unresolved, Reach::kNear);
  mov(eax, dword[rax + offsetof(Class, array_class)]);
  test(eax, eax);
  JumpIf(Cond::kNotEqual, resolved, Reach::kNear);
  Bind(unresolved);
  xor_(esi, esi);
  CallVm(RuntimeCall::kResolveClass);
  Bind(resolved);
  mov(esi, eax);
  pop(rdx);
  AllocateArray();
  Dispatch(Top::kCached, 3);

  Begin(Op::kMultianewarray, Top::kInMemory);
  xor_(esi, esi);
  CallVm(RuntimeCall::kResolveClass);
  mov(esi, eax);
  mov(rdx, rsp);
  movzx(ebx, byte[r13 + 3]);
  mov(ecx, ebx);
  CallVm(RuntimeCall::kNewMultiArray);
  lea(rsp, ptr[rsp + rbx * 8]);
  Dispatch(Top::kCached, 4);
}

void InterpreterGenerator::TypeChecks() {
  for (const Op op : {Op::kCheckcast, Op::kInstanceof}) {
    Target done, unresolved, resolved, failed;
    Begin(op, Top::kCached);
    test(eax, eax);
    JumpIf(Cond::kEqual, done, Reach::kNear);
    LoadResolved(rdx);
    test(edx, edx);
    JumpIf(Cond::kEqual, unresolved, Reach::kNear);
    Bind(resolved);
    mov(ecx, edx);
    mov(ebx, eax);
    mov(eax, dword[InObject(rax, 0)]);
    TestSubtypeOfEcx();
    if (op == Op::kCheckcast) {
      JumpIf(Cond::kNotEqual, failed, Reach::kNear);
      mov(eax, ebx);
    } else {
      sete(al);
      movzx(eax, al);
    }
    Bind(done);
    Dispatch(Top::kCached, 3);
    Bind(unresolved);
    push(rax);
    xor_(esi, esi);
    CallVm(RuntimeCall::kResolveClass);
    mov(edx, eax);
    pop(rax);
    Jump(resolved);
    if (op == Op::kInstanceof) continue;
    Bind(failed);
    mov(esi, eax);
    mov(edx, ecx);
    CallVm(RuntimeCall::kThrowClassCast);
  }
}

void InterpreterGenerator::Monitors() {
  for (const Op op : {Op::kMonitorenter, Op::kMonitorexit}) {
    Target slow;
    Begin(op, Top::kCached);
    mov(esi, eax);
    mov(eax, dword[InObject(rsi, 0)]);
    op == Op::kMonitorenter ? TryLock(rsi, rcx, rdx, slow) : TryUnlock(rsi, rcx, rdx, slow);
    Dispatch(Top::kInMemory, 1);
    Bind(slow);
    CallVm(op == Op::kMonitorenter ? RuntimeCall::kMonitorEnter : RuntimeCall::kMonitorExit);
    RestoreRegisters();  // A virtual thread may go on elsewhere.
    Dispatch(Top::kInMemory, 1);
  }
}

}  // namespace siphon
