#include "codegen/runtime_calls.h"

#include "classfile/descriptor.h"
#include "codegen/frame.h"
#include "codegen/method_state.h"
#include "codegen/switching.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/exceptions/reserved_stack.h"
#include "runtime/exceptions/trace_seed.h"
#include "runtime/linking/linking.h"
#include "runtime/linking/resolution.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/allocation.h"
#include "thread/monitors.h"
#include "thread/threads.h"

namespace siphon {
namespace {

// The stub finds an exception in the thread.
template <typename T>
void Leave(T /*outcome*/) {}

struct Caller {
  Method* method;
  Instruction instruction;
};

Caller CallerOf(const Thread& self) {
  const FrameWalker walker(self);
  const Frame& frame = walker.frame();
  return {frame.method, Instruction(frame.method->code->bytes(), frame.bci)};
}

ThrowOr<Class*> ClassOperand(Thread& self) {
  const auto [method, instruction] = CallerOf(self);
  Class* klass = TRY(ResolveClass(self, method->version(), instruction.pool_index()));
  if (instruction.op() == Op::kAnewarray) return ArrayClassOf(self, klass);
  if (instruction.op() != Op::kNew) return klass;
  if (klass->Is(kAccAbstract) || klass->is_interface()) {
    return self.Throw(CoreClass::kInstantiationError, "{}", klass->ExternalName());
  }
  TRY(EnsureInitialized(self, klass));
  return klass;
}

ThrowOr<Field*> FieldOperand(Thread& self) {
  const auto [method, instruction] = CallerOf(self);
  Field* field = TRY(ResolveField(self, method, instruction.pool_index(), instruction.op()));
  if (field->is_static()) TRY(EnsureInitialized(self, field->holder));
  return field;
}

ThrowOr<uint64_t> ConstantOperand(Thread& self) {
  const auto [method, instruction] = CallerOf(self);
  const uint16_t index = instruction.pool_index();
  const NarrowRef constant = *TRY(ResolveConstant(self, method->version(), index));
  const ConstantPool& pool = method->version()->pool;
  if (pool.tag(index) != ConstantTag::kDynamic) return BitsOf(constant);
  const BasicType type = BasicTypeOf(pool.member_descriptor(index)->c_str()[0]);
  if (type == BasicType::kReference) return BitsOf(constant);
  Ref<> box = Decode(constant);
  const uint32_t offset = box->klass->FindDeclaredField("value")->offset;
  switch (type) {
    case BasicType::kBoolean:
    case BasicType::kByte:
      return Value(box->At<int8_t>(offset)).bits;
    case BasicType::kChar:
      return box->At<uint16_t>(offset);
    case BasicType::kShort:
      return Value(box->At<int16_t>(offset)).bits;
    case BasicType::kInt:
    case BasicType::kFloat:
      return box->At<uint32_t>(offset);
    default:
      return box->At<uint64_t>(offset);
  }
}

ThrowOr<Method*> Callee(Thread& self, const CallTarget& target, int receiver_slot) {
  Method* method = target.method;
  if (receiver_slot == 0) {
    TRY(EnsureInitialized(self, method->holder));
    return method;
  }
  Ref<> receiver = Decode(
      *reinterpret_cast<NarrowRef*>(self.anchor.sp + (receiver_slot - 1) * size_t{kSlotSize}));
  if (receiver == nullptr) return self.Throw(CoreClass::kNullPointerException);
  if (target.receiver_check != nullptr && !receiver->IsInstanceOf(target.receiver_check)) {
    if (CallerOf(self).instruction.op() == Op::kInvokespecial) {
      return self.Throw(CoreClass::kIllegalAccessError,
                        "Receiver class {} must be the current class or a subtype of interface {}",
                        receiver->klass->ExternalName(), target.receiver_check->ExternalName());
    }
    return self.Throw(CoreClass::kIncompatibleClassChangeError,
                      "Class {} does not implement the requested interface {}",
                      receiver->klass->ExternalName(), target.receiver_check->ExternalName());
  }
  if (target.dispatch == Dispatch::kDirect) return method;
  return SelectMethod(self, receiver->klass, method);
}

namespace calls {

void Poll(Thread& self) {
  self.Poll();
  if (self.async_exception == kNullRef) return;
  self.pending_exception = self.async_exception;
  SetAsyncException(self, nullptr);
}

void PollAtEntry(Thread& self, uint32_t frame_bytes) {
  const uintptr_t sp = self.anchor.sp - frame_bytes;
  if (sp <= self.stack_limit && !MayUseReservedStack(self, sp))
    return Leave(self.ThrowStackOverflow());
  Poll(self);
}

uint64_t NewInstance(Thread& self, Class* klass) {
  return BitsOf(Encode(siphon::NewInstance(self, klass).value()));
}

uint64_t NewArray(Thread& self, Class* array_class, int32_t length) {
  return BitsOf(Encode(siphon::NewArray(self, array_class, length).value()));
}

uint64_t NewMultiArray(Thread& self, Class* array_class, const int64_t* last, uint32_t count) {
  int32_t lengths[UINT8_MAX];
  for (uint32_t i = 0; i < count; ++i) lengths[i] = static_cast<int32_t>(last[count - 1 - i]);
  return BitsOf(Encode(siphon::NewMultiArray(self, array_class, {lengths, count}).value()));
}

void RegisterFinalizer(Thread& self, NarrowRef object) {
  Leave(siphon::RegisterFinalizer(self, Decode(object)));
}

void MonitorEnter(Thread& self, NarrowRef object) {
  if (IsLockStackFull(self)) [[unlikely]] {
    if (FrameWalker(self).frame().tier != Tier::kOptimized) return Leave(self.ThrowStackOverflow());
    // Optimized code counts on getting the lock, so the error waits for its next poll.
    HandleScope scope(self);
    const Handle<> locked = scope.New(Decode(object));
    Leave(self.ThrowStackOverflow());
    SetAsyncException(self, self.TakeException());
    object = Encode(locked.get());
  }
  EnterOrUnmount(self, Decode(object));
}

void MonitorExit(Thread& self, NarrowRef object) {
  if (object == kNullRef) return Leave(self.Throw(CoreClass::kNullPointerException));
  if (!TryMonitorExit(self, Decode(object))) {
    Leave(self.Throw(CoreClass::kIllegalMonitorStateException));
  }
}

void ExitMethodLocks(Thread& self, bool is_synchronized) {
  if (ReleaseFrameLocks(self, self.anchor.fp) != (is_synchronized ? 1 : 0)) {
    Leave(self.Throw(CoreClass::kIllegalMonitorStateException));
  }
}

int32_t IdentityHash(Thread& self, NarrowRef object) {
  return siphon::IdentityHash(self, Decode(object));
}

void SetBacktrace(Thread& self, NarrowRef throwable, NarrowRef value) {
  HandleScope scope(self);
  SetOrGrowBacktrace(self, scope.New(Decode(throwable)), Decode(value), self.anchor.fp);
}

void ThrowNullPointer(Thread& self) { Leave(self.Throw(CoreClass::kNullPointerException)); }

void Throw(Thread& self, NarrowRef throwable) {
  if (throwable == kNullRef) return ThrowNullPointer(self);
  self.pending_exception = throwable;
}

void ThrowDivisionByZero(Thread& self) {
  Leave(ThrowFailedCheck(self, FailedCheck::kDivisor, 0, 0));
}

void ThrowIndexOutOfBounds(Thread& self, int32_t index, int32_t length) {
  Leave(siphon::ThrowIndexOutOfBounds(self, index, length));
}

void ThrowClassCast(Thread& self, const Class* actual, const Class* wanted) {
  Leave(siphon::ThrowClassCast(self, actual, wanted));
}

void ThrowArrayStore(Thread& self, const Class* stored) {
  Leave(siphon::ThrowArrayStore(self, stored));
}

void ThrowNegativeLength(Thread& self, int32_t length) {
  Leave(ThrowFailedCheck(self, FailedCheck::kLength, length, 0));
}

void ThrowSelectionError(Thread& self, Class* receiver, Method* resolved) {
  if (!SelectMethod(self, receiver, resolved).threw()) {
    Leave(ThrowAbstractMethod(self, receiver, resolved));
  }
}

void ThrowUnsafeFault(Thread& self) {
  Leave(self.Throw(CoreClass::kInternalError,
                   "a fault occurred in an unsafe memory access operation"));
}

Class* ResolveClass(Thread& self, Ptr32<Class>* cell) {
  Class* klass = ClassOperand(self).value();
  if (klass == nullptr || cell == nullptr) return klass;
  if (klass->is_initialized() || CallerOf(self).instruction.op() != Op::kNew) *cell = klass;
  return klass;
}

Field* ResolveField(Thread& self, Ptr32<Field>* cell) {
  Field* field = FieldOperand(self).value();
  if (field != nullptr && (!field->is_static() || field->holder->is_initialized())) *cell = field;
  return field;
}

uint64_t LoadConstant(Thread& self) { return ConstantOperand(self).value(); }

RegisterPair SelectCallee(Thread& self, LateCall* cell) {
  const auto [method, instruction] = CallerOf(self);
  const CallTarget target = ResolveCall(self, method, instruction.bci()).value();
  if (target.method == nullptr) return {};
  const Op op = instruction.op();
  const bool has_receiver = op != Op::kInvokestatic && op != Op::kInvokedynamic;
  const int receiver_slot =
      has_receiver ? target.method->argument_slots - (target.appendix != nullptr ? 1 : 0) : 0;
  Method* callee = Callee(self, target, receiver_slot).value();
  if (cell != nullptr && target.receiver_check == nullptr &&
      (has_receiver || target.method->holder->is_initialized())) {
    cell->appendix = target.appendix;
    cell->receiver_slot = receiver_slot;
    cell->dispatch = target.dispatch;
    StoreRelease<Ptr32<Method>>(cell->method, target.method);
  }
  return {Address32(callee), Address32(target.appendix)};
}

}  // namespace calls
}  // namespace

const void* RuntimeFunction(RuntimeCall call) {
  switch (call) {
#define SIPHON_RUNTIME_FUNCTION(name) \
  case RuntimeCall::k##name:          \
    return reinterpret_cast<const void*>(&calls::name);
    SIPHON_RUNTIME_CALLS(SIPHON_RUNTIME_FUNCTION)
#undef SIPHON_RUNTIME_FUNCTION
    case RuntimeCall::kCount:
      break;
  }
  UNREACHABLE();
}

void RunAbstractMethod(Thread& self, Method& method, const NarrowRef* receiver) {
  Leave(ThrowAbstractMethod(self, *receiver != kNullRef ? Decode(*receiver)->klass.get() : nullptr,
                            &method));
}

ThrowOr<Value> CallThroughStub(Thread& self, Method* method, std::span<const Value> arguments) {
  DCHECK(!self.has_exception());
  auto* slots =
      static_cast<uint64_t*>(__builtin_alloca((method->argument_slots + 1) * size_t{kSlotSize}));
  const Value* next = arguments.data();
  uint64_t* end = slots;
  if (!method->is_static()) *end++ = BitsOf(Encode(next++->as_object()));
  for (ParameterReader in(method->descriptor->view()); !in.done();) {
    const BasicType type = in.NextType();
    if (SlotCount(type) == 2) *end++ = 0;
    *end++ = type == BasicType::kReference ? BitsOf(Encode(next->as_object())) : next->bits;
    ++next;
  }
  CHECK(next == arguments.data() + arguments.size());
  using Stub = uint64_t (*)(Thread*, Method*, const uint64_t* first, const uint64_t* end);
  MayCollect();
  const uint64_t result = reinterpret_cast<Stub>(stubs.call_from_vm)(&self, method, slots, end);
  if (self.has_exception()) return Thrown{};
  return Value(result);
}

}  // namespace siphon
