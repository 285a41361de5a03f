#include "runtime/linking/resolution.h"

#include "runtime/exceptions/exceptions.h"
#include "runtime/linking/access.h"
#include "runtime/linking/member_resolver.h"
#include "runtime/linking/method_handles.h"
#include "runtime/loading/class_details.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/strings.h"
#include "runtime/redefinition/versions.h"
#include "runtime/security_checks.h"

namespace siphon {
namespace {

// An outcome is what ConstantPool::resolved would hold, the address of a call site's LinkedCall, or
// this bit plus the root slot of a LinkageError. The first one recorded stands (JVMS 5.4.3).
constexpr uint32_t kErrorBit = 2;

// Keys of ClassDetails::outcomes. A constant's is its index.
uint32_t CallSiteKey(const Method* from, int bci) { return (IndexOf(*from) + 1) << 16 | bci; }
bool IsConstantKey(uint32_t key) { return key <= UINT16_MAX; }

uint32_t FindOutcome(const Class* from, uint32_t key) {
  const uint32_t resolved = IsConstantKey(key) ? LoadAcquire(from->pool.resolved[key]) : 0;
  return resolved != 0 ? resolved : from->details->outcomes.Get(key);
}

// Returns the outcome that stands.
uint32_t RecordOutcome(Class* from, uint32_t key, uint32_t outcome) {
  const MutexLock lock(DictionaryLock());
  if (const uint32_t earlier = FindOutcome(from, key)) return earlier;
  if (IsConstantKey(key) && (outcome & kErrorBit) == 0) {
    StoreRelease(from->pool.resolved[key], outcome);
  } else {
    from->details->outcomes.Put(from->owner->arena, key, outcome);
  }
  return outcome;
}

// A new throwable, for the new stack trace, with the class, message and cause of the first.
Thrown ThrowAgain(Thread& self, Handle<> first) {
  const Class* type = first->klass;
  if (type->FindDeclaredMethod("<init>", "(Ljava/lang/String;)V") == nullptr) {
    return self.Throw(first.get());
  }
  Ref<String> message = first->GetReference<String>(core.offsets.throwable_message);
  static_cast<void>(
      ThrowNew(self, first->klass, message != nullptr ? ToModifiedUtf8(message).c_str() : nullptr));
  Ref<> cause = first->GetReference(core.offsets.throwable_cause);
  if (self.exception()->klass == type && cause != first.get()) {
    self.exception()->SetReference(core.offsets.throwable_cause, cause);
  }
  return {};
}

// Runs `resolve`, which gives a ThrowOr<uint32_t>, unless there is an outcome already.
template <typename Resolve>
ThrowOr<uint32_t> ResolveOnce(Thread& self, Class* from, uint32_t key, Resolve resolve) {
  uint32_t outcome = FindOutcome(from, key);
  if (outcome == 0) {
    const HandleScope scope(self);
    const ThrowOr<uint32_t> result = resolve();
    if (!result.threw()) {
      outcome = RecordOutcome(from, key, result.value());
    } else {
      if (!IsPending(self, CoreClass::kLinkageError)) return Thrown{};
      const uint32_t error = Address32(from->owner->NewRoot(self.pending_exception)) | kErrorBit;
      outcome = RecordOutcome(from, key, error);
      if (outcome == error) return Thrown{};
      self.TakeException();
    }
  }
  if ((outcome & kErrorBit) == 0) return outcome;
  return ThrowAgain(self, Handle<>(FromAddress32<NarrowRef>(outcome - kErrorBit)));
}

uint32_t Store(Class* from, LinkedCall call) {
  return Address32(&(*from->owner->arena.New<LinkedCall>() = call));
}

CallTarget TargetOf(const LinkedCall* call) {
  return {.method = call->target, .appendix = call->appendix};
}

ThrowOr<Ref<>> MakeConstant(Thread& self, Class* from, uint16_t index) {
  switch (from->pool.tag(index)) {
    case ConstantTag::kString:
      return InternString(self, from->pool.text(index));
    case ConstantTag::kMethodType:
      return MakeMethodType(self, from, from->pool.text(index));
    case ConstantTag::kMethodHandle:
      return MakeMethodHandleConstant(self, from, index);
    case ConstantTag::kDynamic:
      TRY(self.CheckStack());  // It may be among its own arguments.
      return MakeDynamicConstant(self, from, index);
    default:
      UNREACHABLE();
  }
}

// From here on a null `self` means peeking, as it does to MemberResolver.

ThrowOr<Class*> ReferencedClass(Thread* self, Class* from, uint16_t member_index) {
  const uint16_t index = from->pool.first_index(member_index);
  if (self != nullptr) return ResolveClass(*self, from, index);
  if (Class* klass = PeekClass(from, index)) return klass;
  return Thrown{};
}

MemberResolver ResolverFor(Thread* self, Class* from, Class* referenced, uint16_t index) {
  return {self, DeclaredClass(from), referenced, from->pool.member_name(index),
          from->pool.member_descriptor(index)};
}

// Failing to resolve a member needs no record: with the same classes it fails the same way again.
ThrowOr<Field*> FindField(Thread* self, Method* from, uint16_t index, Op op) {
  Class* klass = from->version();
  const MemberResolver resolver =
      ResolverFor(self, klass, TRY(ReferencedClass(self, klass, index)), index);
  Field* field = klass->pool.resolved_field(index);
  if (field == nullptr) {
    field = TRY(resolver.FindField());
    StoreRelease(klass->pool.resolved[index], Address32(field));
  }
  TRY(resolver.CheckFieldUse(field, op, from));
  return field;
}

ThrowOr<CallTarget> FindPolymorphicCall(Thread* self, Class* from, Class* holder, uint16_t index) {
  const ConstantPool& pool = from->pool;
  if (pool.resolved_polymorphic_call(index) == nullptr) {
    const Symbol* name = pool.member_name(index);
    const Symbol* descriptor = pool.member_descriptor(index);
    const LinkedCall call = self != nullptr
                                ? TRY(LinkPolymorphicCall(*self, from, holder, name, descriptor))
                                : PeekPolymorphicCall(holder, name, descriptor);
    if (call.target == nullptr) return Thrown{};
    RecordOutcome(from, index, Store(from, call) | ConstantPool::kLinkedCallBit);
  }
  return TargetOf(pool.resolved_polymorphic_call(index));
}

// JVMS 5.4.3.6: each instruction is a call site of its own.
ThrowOr<CallTarget> FindCallSite(Thread* self, Method* from, Instruction instruction) {
  Class* klass = from->version();
  const uint32_t key = CallSiteKey(from, instruction.bci());
  uint32_t outcome = FindOutcome(klass, key);
  if (outcome == 0 || (outcome & kErrorBit) != 0) {
    if (self == nullptr) return Thrown{};
    outcome = TRY(ResolveOnce(*self, klass, key, [&]() -> ThrowOr<uint32_t> {
      return Store(klass, TRY(LinkCallSite(*self, klass, instruction.pool_index())));
    }));
  }
  return TargetOf(FromAddress32<LinkedCall>(outcome));
}

ThrowOr<CallTarget> FindCall(Thread* self, Method* from, int bci) {
  const Instruction instruction(from->code->bytes(), bci);
  const Op op = instruction.raw_op();
  if (op == Op::kInvokedynamic) return FindCallSite(self, from, instruction);

  Class* klass = from->version();
  const ConstantPool& pool = klass->pool;
  const uint16_t index = instruction.pool_index();
  Class* referenced = TRY(ReferencedClass(self, klass, index));
  const MemberResolver resolver = ResolverFor(self, klass, referenced, index);
  TRY(resolver.CheckClassKind(op, pool.tag(index)));
  Method* resolved = pool.resolved_method(index);
  if (resolved == nullptr) {
    if (IsSignaturePolymorphic(referenced, pool.member_name(index))) {
      TRY(resolver.CheckPolymorphicCall(op));
      return FindPolymorphicCall(self, klass, referenced, index);
    }
    resolved = TRY(resolver.FindMethod());
    StoreRelease(pool.resolved[index], Address32(resolved));
  }
  const CallTarget target = TRY(resolver.PlanCall(resolved, op));
  // A final class settles the selection of the methods that it inherits too.
  if (target.dispatch != Dispatch::kDirect && referenced->Is(kAccFinal)) {
    if (Method* selected = TrySelectMethod(referenced, resolved)) return CallTarget{selected};
  }
  return target;
}

}  // namespace

ThrowOr<Class*> ResolveClass(Thread& self, Class* from, uint16_t index) {
  MayCollect();
  if (Class* resolved = from->pool.resolved_class(index)) return resolved;
  return FromAddress32<Class>(TRY(ResolveOnce(self, from, index, [&]() -> ThrowOr<uint32_t> {
    Class* klass = TRY(LoadClass(self, from->pool.text(index), from->loader()));
    TRY(CheckPackageAccess(self, from, klass));
    TRY(CheckClassAccess(self, from, klass));
    return Address32(klass);
  })));
}

Class* PeekClass(Class* from, uint16_t index) {
  if (Class* resolved = from->pool.resolved_class(index)) return resolved;
  if (HasSeenSecurityManager() && from->loader() != BootLoaderData()) return nullptr;
  Class* klass = FindLoadedClass(from->pool.text(index), from->loader());
  if (klass == nullptr || !IsClassAccessible(from, klass)) return nullptr;
  RecordOutcome(from, index, Address32(klass));
  return from->pool.resolved_class(index);
}

ThrowOr<NarrowRef*> ResolveConstant(Thread& self, Class* from, uint16_t index) {
  MayCollect();
  if (from->pool.tag(index) == ConstantTag::kClass) {
    return TRY(ResolveClass(self, from, index))->mirror.get();
  }
  return FromAddress32<NarrowRef>(TRY(ResolveOnce(self, from, index, [&]() -> ThrowOr<uint32_t> {
    Ref<> value = TRY(MakeConstant(self, from, index));
    return Address32(from->owner->NewRoot(Encode(value)));
  })));
}

ThrowOr<Field*> ResolveField(Thread& self, Method* from, uint16_t index, Op op) {
  MayCollect();
  return FindField(&self, from, index, op);
}

Field* PeekField(Method* from, uint16_t index, Op op) {
  return FindField(nullptr, from, index, op).value();
}

ThrowOr<CallTarget> ResolveCall(Thread& self, Method* from, int bci) {
  MayCollect();
  return FindCall(&self, from, bci);
}

CallTarget PeekCall(Method* from, int bci) { return FindCall(nullptr, from, bci).value(); }

}  // namespace siphon
