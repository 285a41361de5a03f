// Arrays, fields, allocation, type checks and locks. A null reference faults, and the signal
// handler raises the exception.
#include "baseline/x64/compiler.h"
#include "codegen/x64/barrier_emitter.h"
#include "runtime/linking/resolution.h"

namespace siphon {

// Leaves the index in ecx, and uses rdx.
RegExp BaselineCompiler::CheckedElement(BasicType type, Reg64 array, const StackValue& index) {
  index.kind == StackValue::kRegister ? mov(ecx, index.reg().cvt32()) : stack_.MoveTo(rcx, index);
  cmp(ecx, dword[InObject(array, Array::kLengthOffset)]);
  JumpIf(Cond::kAboveOrEqual, Defer(SlowPath::kOutOfBounds, {}, array.getIdx()).entry);
  if (SizeShift(type) == 0) return rcx + InObject(array, Array::kDataOffset);
  lea(rdx, ptr[rcx * (1 << SizeShift(type))]);
  return rdx + InObject(array, Array::kDataOffset);
}

void BaselineCompiler::LoadElement(BasicType type) {
  const StackValue index = stack_.Pop();
  const Reg64 array = stack_.InRegister(stack_.Pop());
  const Reg64 result = stack_.NewRegister();
  Load(type, result, CheckedElement(type, array, index));
  stack_.PushRegister(result, SlotCount(type));
}

void BaselineCompiler::StoreElement(BasicType type) {
  const StackValue value = stack_.Pop(SlotCount(type));
  const StackValue index = stack_.Pop();
  const Reg64 array = stack_.InRegister(stack_.Pop());
  if (type == BasicType::kByte) {
    stack_.MoveTo(rax, value);
    MaskIfBooleanArray(rax, array, rdx);
    return Store(type, CheckedElement(type, array, index), rax);
  }
  if (type != BasicType::kReference || value.kind == StackValue::kConstant) {
    return PutField(type, CheckedElement(type, array, index), value);
  }
  const Reg64 stored = stack_.InRegister(value);
  const Reg64 element = stack_.NewRegister();
  Target fits;
  lea(element, ptr[CheckedElement(type, array, index)]);
  mov(ecx, dword[InObject(array, 0)]);
  cmp(ecx, Address32(BasicArrayClass(BasicType::kReference)));
  JumpIf(Cond::kEqual, fits, Reach::kNear);
  test(stored.cvt32(), stored.cvt32());
  JumpIf(Cond::kEqual, fits, Reach::kNear);
  mov(eax, dword[InObject(stored, 0)]);
  mov(ecx, dword[rcx + offsetof(Class, component)]);
  TestSubtypeOfEcx();
  JumpIf(Cond::kNotEqual, Defer(SlowPath::kMisfit, RuntimeCall::kThrowArrayStore).entry);
  Bind(fits);
  BarrierEmitter(*this).Store(element, {}, element, [&] { Store(type, element, stored); });
}

void BaselineCompiler::GetField(BasicType type, const RegExp& place) {
  const Reg64 result = stack_.NewRegister();
  Load(type, result, place);
  stack_.PushRegister(result, SlotCount(type));
}

void BaselineCompiler::GetField(const Field& field, Reg64 object) {
  const RegExp place = InObject(object, field.offset);
  if (IsReferent(field)) BarrierEmitter(*this).BeforeWeakLoad(object, place);
  GetField(field.type, place);
}

// Or an element. Clobbers rax and rcx.
void BaselineCompiler::PutField(BasicType type, const RegExp& place, const StackValue& value) {
  if (type == BasicType::kBoolean) {
    stack_.MoveTo(rax, value);
    and_(eax, 1);
    return Store(type, place, rax);
  }
  if (type != BasicType::kReference) return StoreValue(type, place, value);
  BarrierEmitter(*this).Store(place, {.value_is_null = value.kind == StackValue::kConstant}, rcx,
                              [&] { StoreValue(type, place, value); });
}

void BaselineCompiler::AccessField(const Instruction& instruction) {
  const Op op = instruction.op();
  const Field* field = PeekField(&method_, instruction.pool_index(), op);
  if (field == nullptr || (field->is_static() && !field->holder->is_initialized())) {
    return AccessFieldLate(instruction);
  }
  const bool is_put = op == Op::kPutfield || op == Op::kPutstatic;
  const StackValue value = is_put ? stack_.Pop(SlotCount(field->type)) : StackValue{};
  if (field->is_static()) mov(edx, dword[Absolute(field->holder->mirror)]);
  const Reg64 object = field->is_static() ? rdx : stack_.InRegister(stack_.Pop());
  if (!is_put) return GetField(*field, object);
  PutField(field->type, InObject(object, field->offset), value);
  if (field->Is(kAccVolatile)) StoreLoadFence();
}

void BaselineCompiler::AccessFieldLate(const Instruction& instruction) {
  const Op op = instruction.op();
  const BasicType type = BasicTypeOf(pool_.member_descriptor(instruction.pool_index())->c_str()[0]);
  const bool is_put = op == Op::kPutfield || op == Op::kPutstatic;
  ResolveLate(stubs.resolve_field_late, sizeof(uint32_t));
  const StackValue value = is_put ? stack_.Pop(SlotCount(type)) : StackValue{};
  const Reg64 object = op >= Op::kGetfield ? stack_.Pop().reg() : stack_.NewRegister();
  if (op < Op::kGetfield) {
    mov(edx, dword[rax + offsetof(Field, holder)]);
    mov(edx, dword[rdx + offsetof(Class, mirror)]);
    mov(object.cvt32(), dword[rdx]);
  }
  mov(edx, dword[rax + offsetof(Field, offset)]);
  if (op == Op::kGetfield && pool_.member_name(instruction.pool_index())->view() == "referent") {
    BarrierEmitter(*this).BeforeWeakLoad(object, rdx + object * kRefScale);
  }
  if (!is_put) return GetField(type, rdx + object * kRefScale);
  const Reg64 field = stack_.NewRegister();
  Target is_plain;
  mov(field.cvt32(), eax);
  PutField(type, rdx + object * kRefScale, value);
  test(byte[field + offsetof(Field, access_flags)], kAccVolatile);
  JumpIf(Cond::kEqual, is_plain, Reach::kNear);
  StoreLoadFence();
  Bind(is_plain);
}

void BaselineCompiler::New(const Instruction& instruction) {
  const Class* klass = PeekClass(method_.version(), instruction.pool_index());
  const bool is_ready = klass != nullptr && klass->is_initialized() && !klass->Is(kAccAbstract) &&
                        !klass->is_interface();
  SlowPath& slow =
      Defer(SlowPath::kCall, RuntimeCall::kNewInstance, is_ready ? Address32(klass) : 0);
  if (is_ready) {
    stack_.Spill();
    TryAllocate(rax, klass->instance_size, rcx, slow.entry);
    mov(dword[InObject(rax, 0)], Address32(klass));
  } else {
    ResolveLate(stubs.resolve_class_late, sizeof(uint32_t));
    mov(esi, eax);
    mov(ecx, dword[rsi + offsetof(Class, instance_size)]);
    shr(ecx, kRefShift);
    TryAllocate(rax, rcx, slow.entry);
    mov(dword[InObject(rax, 0)], esi);
  }
  Bind(slow.resume);
  PushResult(1);
}

void BaselineCompiler::NewArray(const Instruction& instruction) {
  const Class* array_class = nullptr;
  if (instruction.op() == Op::kNewarray) {
    array_class = BasicArrayClass(static_cast<BasicType>(instruction.u1()));
  } else if (const Class* component = PeekClass(method_.version(), instruction.pool_index())) {
    array_class = LoadAcquire(component->array_class);
  }
  if (array_class == nullptr) ResolveLate(stubs.resolve_class_late, sizeof(uint32_t));
  stack_.MoveTo(rdx, stack_.Pop());
  stack_.Spill();
  if (array_class == nullptr) {
    mov(esi, eax);
    CallRuntime(RuntimeCall::kNewArray);
  } else {
    SlowPath& slow = Defer(SlowPath::kCall, RuntimeCall::kNewArray, Address32(array_class));
    TryAllocateArray(rax, array_class, rdx, rcx, slow.entry);
    Bind(slow.resume);
  }
  PushResult(1);
}

void BaselineCompiler::NewMultiArray(const Instruction& instruction) {
  ResolveLate(stubs.resolve_class_late, sizeof(uint32_t));
  mov(esi, eax);
  mov(rdx, rsp);
  mov(ecx, instruction.u1(3));
  CallRuntime(RuntimeCall::kNewMultiArray);
  stack_.Drop(instruction.u1(3));
  PushResult(1);
}

void BaselineCompiler::TypeCheck(const Instruction& instruction) {
  const Class* wanted = PeekClass(method_.version(), instruction.pool_index());
  const bool is_cast = instruction.op() == Op::kCheckcast;
  Target done;
  Reg64 object;
  if (wanted != nullptr) {
    object = stack_.InRegister(stack_.Pop());
    test(object.cvt32(), object.cvt32());
    if (!is_cast) mov(eax, object.cvt32());
    JumpIf(Cond::kEqual, done, Reach::kNear);
    mov(eax, dword[InObject(object, 0)]);
    ProfileType();
    TestSubtype(wanted);
  } else {  // Null passes without resolving the class.
    stack_.Spill();
    mov(eax, dword[rsp]);
    test(eax, eax);
    JumpIf(Cond::kEqual, done, Reach::kNear);
    ResolveLate(stubs.resolve_class_late, sizeof(uint32_t));
    mov(edx, eax);
    LoadReceiverClass(1);
    ProfileType();
    mov(ecx, edx);
    TestSubtypeOfEcx();
  }
  if (is_cast) {
    JumpIf(Cond::kNotEqual,
           Defer(SlowPath::kMisfit, RuntimeCall::kThrowClassCast, Address32(wanted)).entry);
  } else {
    sete(al);
    movzx(eax, al);
  }
  Bind(done);
  if (is_cast) {
    if (wanted != nullptr) stack_.PushRegister(object, 1);
    return;
  }
  if (wanted == nullptr) stack_.Drop(1);
  PushResult(1);
}

void BaselineCompiler::Monitor(Op op) {
  const StackValue object = stack_.Pop();
  stack_.Spill();
  stack_.MoveTo(rsi, object);
  const bool enters = op == Op::kMonitorenter;
  SlowPath& slow =
      Defer(SlowPath::kCall, enters ? RuntimeCall::kMonitorEnter : RuntimeCall::kMonitorExit);
  if (enters) {
    TryLock(rsi, rcx, rdx, slow.entry);
  } else {
    mov(eax, dword[InObject(rsi, 0)]);
    TryUnlock(rsi, rcx, rdx, slow.entry);
  }
  Bind(slow.resume);
}

}  // namespace siphon
