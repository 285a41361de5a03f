#include "jdk/method_handle_natives.h"

#include "jni/entry.h"
#include "metaspace/held_symbol.h"
#include "optimizer/optimizer.h"
#include "runtime/linking/member_resolution.h"
#include "runtime/linking/method_handles.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/strings.h"
#include "runtime/reflection/reflection.h"

namespace siphon {
namespace {

// MemberName.flags, above the access flags.
constexpr uint32_t kIsMethod = 0x1'0000;
constexpr uint32_t kIsConstructor = 0x2'0000;
constexpr uint32_t kIsField = 0x4'0000;
constexpr uint32_t kCallerSensitive = 0x10'0000;
constexpr uint32_t kTrustedFinal = 0x20'0000;
constexpr int kKindShift = 24;

constexpr int32_t kUnconditionalLookup = 0x20;

uint32_t& FlagsOf(Ref<> member) { return member->At<uint32_t>(core.offsets.member_flags); }
uint32_t& TargetOf(Ref<> member) { return member->At<uint32_t>(core.offsets.member_target); }
bool IsField(Ref<> member) { return (FlagsOf(member) & kIsField) != 0; }
ReferenceKind KindOf(Ref<> member) {
  return static_cast<ReferenceKind>(FlagsOf(member) >> kKindShift & 0xf);
}
Field* FieldOfMemberName(Ref<> member) { return FromAddress32<Field>(TargetOf(member)); }

void SetTarget(Ref<> member, const void* target, const Class* owner, ReferenceKind kind,
               uint32_t flags) {
  TargetOf(member) = Address32(target);
  FlagsOf(member) = flags | static_cast<uint32_t>(kind) << kKindShift;
  member->SetReference(core.offsets.member_class, MirrorOf(owner));
}

void SetField(Ref<> member, const Field* field, bool is_setter) {
  const bool is_static = field->is_static();
  const ReferenceKind getter = is_static ? ReferenceKind::kGetStatic : ReferenceKind::kGetField;
  const ReferenceKind setter = is_static ? ReferenceKind::kPutStatic : ReferenceKind::kPutField;
  const bool is_trusted = field->Has(Field::kTrustedFinal) || (is_static && field->Is(kAccFinal));
  SetTarget(member, field, field->holder, is_setter ? setter : getter,
            field->access_flags | kIsField | (is_trusted ? kTrustedFinal : 0));
}

// The library picks its linkTo* by the kind, which is invokeSpecial wherever nothing is selected.
void SetMethod(Ref<> member, const Method* method, const Class* referenced, bool dispatches) {
  const Class* owner = method->holder;
  ReferenceKind kind = ReferenceKind::kInvokeVirtual;
  if (method->is_static()) {
    kind = ReferenceKind::kInvokeStatic;
  } else if (!dispatches) {
    kind = ReferenceKind::kInvokeSpecial;
  } else if (owner->is_interface() && referenced->is_interface()) {
    kind = ReferenceKind::kInvokeInterface;
  } else if (owner->is_interface()) {
    owner = referenced;  // The library requires the owner of a virtual method to be a class.
  }
  const bool is_constructor = method->Has(Method::kConstructor) && !method->is_static();
  SetTarget(member, method, owner, kind,
            method->access_flags | (is_constructor ? kIsConstructor : kIsMethod) |
                (method->Has(Method::kCallerSensitive) ? kCallerSensitive : 0));
}

void AppendDescriptor(std::string& text, Ref<> mirror) {
  const Class* type = mirror.As<Mirror>()->described;
  if (type->is_primitive()) {
    text +=
        "ZCFDBSIJLV"[static_cast<int>(type->element_type) - static_cast<int>(BasicType::kBoolean)];
  } else if (type->is_array()) {
    text += type->name->view();
  } else {
    text += 'L';
    text += type->name->view();
    text += ';';
  }
}

// `type` is a String, a Class or a MethodType.
std::string DescriptorOfType(Ref<> type) {
  if (type->klass == ClassOf(CoreClass::kString)) return ToModifiedUtf8(type.As<String>());
  std::string text;
  if (type->klass == ClassOf(CoreClass::kMethodType)) {
    Ref<ObjectArray> parameters = type->GetReference<ObjectArray>(core.offsets.type_parameters);
    text += '(';
    for (int32_t i = 0; i < parameters->length; ++i) AppendDescriptor(text, parameters->Get(i));
    text += ')';
    type = type->GetReference(core.offsets.type_result);
  }
  AppendDescriptor(text, type);
  return text;
}

// False where the member is missing and the caller wants no error for that.
ThrowOr<bool> ResolveMember(Thread& self, Handle<> member, Class* caller, bool is_speculative) {
  Ref<Mirror> owner = member->GetReference<Mirror>(core.offsets.member_class);
  Ref<String> name_string = member->GetReference<String>(core.offsets.member_name);
  Ref<> type = member->GetReference(core.offsets.member_type);
  if (owner == nullptr || name_string == nullptr || type == nullptr) {
    return self.Throw(CoreClass::kIllegalArgumentException, "nothing to resolve");
  }
  Class* referenced = owner->described;
  if (referenced->is_array()) referenced = ClassOf(CoreClass::kObject);
  const bool is_field = IsField(member.get());
  const ReferenceKind kind = KindOf(member.get());
  const std::string name_text = ToModifiedUtf8(name_string);
  const std::string descriptor_text = DescriptorOfType(type);
  if (referenced->is_primitive() || name_text == "<clinit>" || name_text.size() > UINT16_MAX ||
      descriptor_text.size() > UINT16_MAX) {
    if (is_field) return self.Throw(CoreClass::kNoSuchFieldError, "field resolution failed");
    return self.Throw(CoreClass::kNoSuchMethodError, "method resolution failed");
  }
  const HeldSymbol name(name_text);
  const HeldSymbol descriptor(descriptor_text);

  if (is_field) {
    const Field* field = TRY(ResolveFieldByName(self, referenced, name, descriptor, caller));
    SetField(member.get(), field, kind >= ReferenceKind::kPutField);
    return true;
  }
  if (const Method* linker = PeekPolymorphicCall(referenced, name, descriptor).target) {
    SetMethod(member.get(), linker, referenced, /*dispatches=*/false);
    return true;
  }
  if (IsSignaturePolymorphic(referenced, name)) {
    return self.Throw(CoreClass::kNoSuchMethodError, "method resolution failed");
  }
  // The library often looks for a pregenerated form that is not there. Spare it the exception.
  if (is_speculative && LookUpMethod(referenced, name, descriptor) == nullptr) return false;
  const CallTarget target =
      TRY(ResolveMethodByName(self, referenced, name, descriptor, kind, caller));
  SetMethod(member.get(), target.method, referenced, target.dispatch != Dispatch::kDirect);
  return true;
}

ThrowOr<Value> Resolve(Thread& self, Arguments arguments) {
  const Handle<> member = arguments.Reference(0);
  if (TargetOf(member.get()) != 0) return member;
  // The public lookup has no class of its own: the library checks its access.
  Ref<Mirror> caller =
      arguments.Int(2) == kUnconditionalLookup ? nullptr : arguments.Reference<Mirror>(1).get();
  const bool is_speculative = arguments.Bool(3);
  const ThrowOr<bool> found = ResolveMember(
      self, member, caller != nullptr ? caller->described.get() : nullptr, is_speculative);
  if (found.value()) return member;
  if (!is_speculative) return Thrown{};
  self.TakeException();
  return Value();
}

ThrowOr<Value> Init(Thread& /*self*/, Arguments arguments) {
  Ref<> member = arguments.Reference(0).get();
  Ref<> reflected = arguments.Reference(1).get();
  if (reflected->klass == ClassOf(CoreClass::kReflectField)) {
    SetField(member, FieldOfReflected(reflected), /*is_setter=*/false);
    return Value();
  }
  Method* method = MethodOfReflected(reflected);
  // The library recognises a signature-polymorphic method by its staying unresolved.
  if (!IsSignaturePolymorphic(method->holder, method->name)) InitMemberName(member, method);
  return Value();
}

template <typename Member>
ThrowOr<Value> ExpandFrom(Thread& self, Handle<> member, const Member* target) {
  if (target == nullptr) return self.Throw(CoreClass::kInternalError, "nothing to expand");
  if (member->GetReference(core.offsets.member_class) == nullptr) {
    member->SetReference(core.offsets.member_class, MirrorOf(target->holder));
  }
  for (const auto& [offset, text] : {std::pair(core.offsets.member_name, target->name),
                                     std::pair(core.offsets.member_type, target->descriptor)}) {
    if (member->GetReference(offset) != nullptr) continue;
    Ref<String> string = TRY(InternString(self, text));
    member->SetReference(offset, string);
  }
  return Value();
}

ThrowOr<Value> Expand(Thread& self, Arguments arguments) {
  const Handle<> member = arguments.Reference(0);
  if (IsField(member.get())) return ExpandFrom(self, member, FieldOfMemberName(member.get()));
  return ExpandFrom(self, member, MethodOfMemberName(member.get()));
}

ThrowOr<const Field*> ResolvedField(Thread& self, Ref<> member, bool is_static) {
  const Field* field = IsField(member) ? FieldOfMemberName(member) : nullptr;
  if (field != nullptr && field->is_static() == is_static) return field;
  return self.Throw(CoreClass::kInternalError, "{}static field required", is_static ? "" : "non-");
}

template <bool kStatic>
ThrowOr<Value> FieldOffset(Thread& self, Arguments arguments) {
  return TRY(ResolvedField(self, arguments.Reference(0).get(), kStatic))->offset;
}

ThrowOr<Value> StaticFieldBase(Thread& self, Arguments arguments) {
  return MirrorOf(TRY(ResolvedField(self, arguments.Reference(0).get(), true))->holder);
}

// For the library's assertions: {a field's offset or a dispatch index, its class or the member}.
ThrowOr<Value> GetMemberVmInfo(Thread& self, Arguments arguments) {
  const Handle<> member = arguments.Reference(0);
  const bool is_field = IsField(member.get());
  const ReferenceKind kind = KindOf(member.get());
  int64_t index = -1;
  if (is_field) {
    index = FieldOfMemberName(member.get())->offset;
  } else if (kind == ReferenceKind::kInvokeVirtual || kind == ReferenceKind::kInvokeInterface) {
    index = MethodOfMemberName(member.get())->dispatch_key;
  }
  const Handle<> box = NewHandle(self, TRY(Box(self, BasicType::kLong, index)));
  Ref<ObjectArray> info = TRY(NewObjectArray(self, ClassOf(CoreClass::kObject), 2));
  info->Set(0, box.get());
  info->Set(1, is_field ? member->GetReference(core.offsets.member_class) : member.get());
  return info;
}

ThrowOr<Value> SetCallSiteTarget(Thread& self, Arguments arguments) {
  arguments.Reference(0)->SetReference(core.offsets.call_site_target, arguments.Reference(1).get());
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  CallSiteChanged(self, arguments.Reference(0));
  return Value();
}

ThrowOr<Value> DoNothing(Thread& /*self*/, Arguments /*arguments*/) { return Value(); }

// The library never calls getMembers, nor copyOutBootstrapArguments when it is handed the
// arguments.
constexpr VmNative kMethodHandleNatives[] = {
    {"init", "", Init},
    {"expand", "", Expand},
    {"resolve", "", Resolve},
    {"objectFieldOffset", "", FieldOffset<false>},
    {"staticFieldOffset", "", FieldOffset<true>},
    {"staticFieldBase", "", StaticFieldBase},
    {"getMemberVMInfo", "", GetMemberVmInfo},
    {"setCallSiteTargetNormal", "", SetCallSiteTarget},
    {"setCallSiteTargetVolatile", "", SetCallSiteTarget},
    {"clearCallSiteContext", "", DoNothing},  // The VM keeps nothing in a context.
    {"getNamedCon", "", DoNothing},           // It offers no constants to be compared.
};

template <bool kExact>
ThrowOr<Value> RefuseInvoke(Thread& self, Arguments /*arguments*/) {
  return self.Throw(CoreClass::kUnsupportedOperationException,
                    "MethodHandle.invoke{} cannot be invoked reflectively", kExact ? "Exact" : "");
}

// Only reflection and the JNI reach the declarations themselves.
constexpr VmNative kMethodHandle[] = {{"invoke", "", RefuseInvoke<false>},
                                      {"invokeExact", "", RefuseInvoke<true>}};

}  // namespace

void InitMemberName(Ref<> member, Method* method) {
  SetMethod(member, method, method->holder, method->dispatch != Dispatch::kDirect);
}

Method* MethodOfMemberName(Ref<> member) { return FromAddress32<Method>(TargetOf(member)); }

void RegisterInvokeNatives() {
  RegisterVmNatives(NameOf(CoreClass::kMethodHandleNatives), kMethodHandleNatives);
  RegisterVmNatives(NameOf(CoreClass::kMethodHandle), kMethodHandle);
}

}  // namespace siphon
