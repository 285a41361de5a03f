#include "runtime/linking/method_handles.h"

#include <algorithm>
#include <vector>

#include "classfile/descriptor.h"
#include "metaspace/intrinsics.h"
#include "metaspace/map32.h"
#include "releases/release.h"
#include "runtime/calls.h"
#include "runtime/linking/access.h"
#include "runtime/linking/linking.h"
#include "runtime/linking/member_resolution.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/strings.h"
#include "runtime/redefinition/versions.h"
#include "runtime/reflection/reflection.h"

namespace siphon {
namespace {

constexpr int LinkerIndex(Intrinsic id) {
  return static_cast<int>(id) - static_cast<int>(Intrinsic::kInvokeBasic);
}

Mutex<LockRank::kLinkers> linkers_lock;
// For each linker, from an erased descriptor to its Method.
SIPHON_STATE Map32 linkers[LinkerIndex(Intrinsic::kLinkToNative) + 1] GUARDED_BY(linkers_lock);

std::string_view ErasedType(std::string_view type) {
  switch (type[0]) {
    case 'L':
    case '[':
      return "Ljava/lang/Object;";
    case 'Z':
    case 'B':
    case 'C':
    case 'S':
      return "I";
    default:
      return type;
  }
}

const Symbol* ErasedDescriptor(const Symbol* descriptor) {
  std::string erased = "(";
  ParameterReader parameters(descriptor->view());
  while (!parameters.done()) erased += ErasedType(parameters.Next());
  erased += ')';
  erased += ErasedType(parameters.result());
  return Intern(erased);
}

Method* NewLinker(Class* holder, const Symbol* name, const Symbol* erased, Intrinsic intrinsic) {
  const bool is_static = intrinsic != Intrinsic::kInvokeBasic;
  Method* linker = BootLoaderData()->arena.New<Method>();
  linker->holder = holder;
  linker->name = name;
  linker->descriptor = erased;
  linker->access_flags = kAccNative | kAccFinal | kAccSynthetic | (is_static ? kAccStatic : 0);
  linker->flags = Method::kHidden;
  linker->argument_slots = ParameterSlots(erased->view()) + (is_static ? 0 : 1);
  linker->result_type = BasicTypeOf(ResultDescriptor(erased->view())[0]);
  linker->intrinsic = intrinsic;
  return linker;
}

ThrowOr<Class*> LoadAccessibleType(Thread& self, Class* from, std::string_view descriptor) {
  Class* type = TRY(LoadClassOfDescriptor(self, descriptor, from->loader()));
  TRY(CheckClassAccess(self, from, type));
  return type;
}

// The MethodType or the Class that a method or field descriptor stands for.
ThrowOr<Ref<>> MakeType(Thread& self, Class* from, const Symbol* descriptor) {
  if (descriptor->c_str()[0] == '(') return MakeMethodType(self, from, descriptor);
  return MirrorOf(TRY(LoadAccessibleType(self, from, descriptor->view())));
}

// The one-element array through which the library hands back an appendix.
ThrowOr<Handle<ObjectArray>> NewAppendixBox(Thread& self) {
  return NewHandle(self, TRY(NewObjectArray(self, ClassOf(CoreClass::kObject), 1)));
}

ThrowOr<LinkedCall> KeepLinkedCall(Thread& self, Class* from, Ref<> member,
                                   Handle<ObjectArray> appendix_box) {
  LinkedCall call{FromAddress32<Method>(member->At<uint32_t>(core.offsets.member_target)), {}};
  Class* holder = call.target->holder;
  if (!holder->owner->is_builtin) from->owner->NewRoot(*holder->mirror);
  if (Ref<> appendix = appendix_box->Get(0)) {
    call.appendix = from->owner->NewRoot(Encode(appendix));
  }
  TRY(EnsureInitialized(self, holder));
  return call;
}

ThrowOr<Ref<>> ResolveStaticArgument(Thread& self, Class* from, uint16_t index) {
  const ConstantPool& pool = from->pool;
  switch (pool.tag(index)) {
    case ConstantTag::kInteger:
      return Box(self, BasicType::kInt, pool.bits32(index));
    case ConstantTag::kFloat:
      return Box(self, BasicType::kFloat, pool.bits32(index));
    case ConstantTag::kLong:
      return Box(self, BasicType::kLong, pool.bits64(index));
    case ConstantTag::kDouble:
      return Box(self, BasicType::kDouble, pool.bits64(index));
    default:
      return Decode(*TRY(ResolveConstant(self, from, index)));
  }
}

// What a bootstrap method is called with (JVMS 5.4.3.6), in handles of the caller's scope.
struct Bootstrap {
  Handle<> method;
  Handle<> name;
  Handle<> type;
  Handle<ObjectArray> arguments;  // Null if there are none.
};

ThrowOr<Bootstrap> ResolveBootstrap(Thread& self, Class* from, uint16_t index) {
  TRY(self.CheckStack());  // A dynamic constant may be among its own arguments.
  const ConstantPool& pool = from->pool;
  const uint8_t* entry = FindAttribute(from->attributes, "BootstrapMethods").data() + 2;
  for (int i = 0; i < pool.first_index(index); ++i) entry += 4 + 2 * ReadU2(entry + 2);

  Bootstrap bootstrap;
  bootstrap.method = Handle<>(TRY(ResolveConstant(self, from, ReadU2(entry))));
  bootstrap.name = NewHandle(self, TRY(InternString(self, pool.member_name(index))));
  bootstrap.type = NewHandle(self, TRY(MakeType(self, from, pool.member_descriptor(index))));
  const int count = ReadU2(entry + 2);
  if (count == 0) return bootstrap;
  bootstrap.arguments =
      NewHandle(self, TRY(NewObjectArray(self, ClassOf(CoreClass::kObject), count)));
  for (int i = 0; i < count; ++i) {
    Ref<> argument = TRY(ResolveStaticArgument(self, from, ReadU2(entry + 4 + 2 * i)));
    bootstrap.arguments->Set(i, argument);
  }
  return bootstrap;
}

// Only a call site has an appendix.
ThrowOr<Value> CallLinker(Thread& self, std::string_view name, const Class* from, uint16_t index,
                          const Bootstrap& bootstrap, Handle<ObjectArray> appendix) {
  Class* natives = TRY(LoadCoreClass(self, CoreClass::kMethodHandleNatives));
  TRY(EnsureInitialized(self, natives));
  Method* linker = std::ranges::find(natives->methods, name,
                                     [](const Method& method) { return method.name->view(); });
  CHECK(linker != natives->methods.end());
  std::vector<Value> arguments = {MirrorOf(from), bootstrap.method, bootstrap.name, bootstrap.type,
                                  bootstrap.arguments};
  if (LinkedRelease().links_by_pool_index) arguments.insert(arguments.begin() + 1, index);
  if (!appendix.is_null()) arguments.emplace_back(appendix);
  return Call(self, linker, arguments);
}

// The library would find the same faults, but would not word them as resolution does.
ThrowOr<void> CheckHandleTarget(Thread& self, Class* from, uint16_t index, Class* referenced) {
  const ConstantPool& pool = from->pool;
  const auto kind = static_cast<ReferenceKind>(pool.first_index(index));
  const uint16_t member = pool.second_index(index);
  const Symbol* name = pool.member_name(member);
  const Symbol* descriptor = pool.member_descriptor(member);
  if (pool.tag(member) == ConstantTag::kFieldref) {
    TRY(ResolveFieldByName(self, referenced, name, descriptor, DeclaredClass(from)));
    return {};
  }
  const bool is_interface = referenced->is_interface();
  if (is_interface != (pool.tag(member) == ConstantTag::kInterfaceMethodref)) {
    return self.Throw(
        CoreClass::kIncompatibleClassChangeError,
        "Inconsistent constant pool data in classfile for class {}. Method '{}' at index {} is "
        "CONSTANT_{}MethodRef and should be CONSTANT_{}MethodRef",
        referenced->name->view(), SourceMethodName({}, name->view(), descriptor->view()), index,
        is_interface ? "" : "Interface", is_interface ? "Interface" : "");
  }
  if (!IsSignaturePolymorphic(referenced, name)) {
    TRY(ResolveMethodByName(self, referenced, name, descriptor, kind, DeclaredClass(from)));
  }
  return {};
}

}  // namespace

bool IsSignaturePolymorphic(const Class* holder, const Symbol* name) {
  if (holder != ClassOf(CoreClass::kMethodHandle) && holder != ClassOf(CoreClass::kVarHandle)) {
    return false;
  }
  for (const Method& method : holder->methods) {
    if (method.name == name) return method.Is(kAccNative) && method.Is(kAccVarargs);
  }
  return false;
}

LinkedCall PeekPolymorphicCall(Class* holder, const Symbol* name, const Symbol* descriptor) {
  if (holder != ClassOf(CoreClass::kMethodHandle)) return {};
  const Intrinsic id = FindLinker(name->view());
  if (id == Intrinsic::kNone) return {};
  const Symbol* erased = ErasedDescriptor(descriptor);
  const MutexLock lock(linkers_lock);
  Map32& known = linkers[LinkerIndex(id)];
  Method* linker = known.Find<Method>(erased);
  if (linker == nullptr) {
    linker = NewLinker(holder, name, erased, id);
    known.Put(BootLoaderData()->arena, erased, linker);
  }
  return {linker, {}};
}

ThrowOr<LinkedCall> LinkPolymorphicCall(Thread& self, Class* from, Class* holder,
                                        const Symbol* name, const Symbol* descriptor) {
  const LinkedCall linker = PeekPolymorphicCall(holder, name, descriptor);
  if (linker.target != nullptr) return linker;
  HandleScope scope(self);
  const Handle<> type = scope.New(TRY(MakeMethodType(self, from, descriptor)));
  const Handle<> text = scope.New(TRY(InternString(self, name)));
  const Handle<ObjectArray> appendix = TRY(NewAppendixBox(self));
  const Value member = TRY(CallStatic(
      self, CoreClass::kMethodHandleNatives, "linkMethod",
      "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;[Ljava/lang/Object;)"
      "Ljava/lang/invoke/MemberName;",
      {MirrorOf(from), static_cast<int>(ReferenceKind::kInvokeVirtual), MirrorOf(holder), text,
       type, appendix}));
  return KeepLinkedCall(self, from, member.as_object(), appendix);
}

ThrowOr<LinkedCall> LinkCallSite(Thread& self, Class* from, uint16_t index) {
  const HandleScope scope(self);
  const Bootstrap bootstrap = TRY(ResolveBootstrap(self, from, index));
  const Handle<ObjectArray> appendix = TRY(NewAppendixBox(self));
  const Value member = TRY(CallLinker(self, "linkCallSite", from, index, bootstrap, appendix));
  return KeepLinkedCall(self, from, member.as_object(), appendix);
}

ThrowOr<Ref<>> MakeDynamicConstant(Thread& self, Class* from, uint16_t index) {
  const HandleScope scope(self);
  const Bootstrap bootstrap = TRY(ResolveBootstrap(self, from, index));
  return TRY(CallLinker(self, "linkDynamicConstant", from, index, bootstrap, {})).as_object();
}

ThrowOr<Ref<>> MakeMethodType(Thread& self, Class* from, const Symbol* descriptor) {
  int32_t count = 0;
  for (ParameterReader reader(descriptor->view()); !reader.done(); reader.Next()) ++count;
  HandleScope scope(self);
  const Handle<ObjectArray> parameters =
      scope.New(TRY(NewObjectArray(self, ClassOf(CoreClass::kClass), count)));
  ParameterReader reader(descriptor->view());
  for (int32_t i = 0; i < count; ++i) {
    const Class* parameter = TRY(LoadAccessibleType(self, from, reader.Next()));
    parameters->Set(i, MirrorOf(parameter));
  }
  const Class* result = TRY(LoadAccessibleType(self, from, reader.result()));
  const Value type =
      TRY(CallStatic(self, CoreClass::kMethodHandleNatives, "findMethodHandleType",
                     "(Ljava/lang/Class;[Ljava/lang/Class;)Ljava/lang/invoke/MethodType;",
                     {MirrorOf(result), parameters}));
  return type.as_object();
}

ThrowOr<Ref<>> MakeMethodHandleConstant(Thread& self, Class* from, uint16_t index) {
  const ConstantPool& pool = from->pool;
  const uint16_t member = pool.second_index(index);
  Class* referenced = TRY(ResolveClass(self, from, pool.first_index(member)));
  HandleScope scope(self);
  const Handle<> type = scope.New(TRY(MakeType(self, from, pool.member_descriptor(member))));
  TRY(CheckHandleTarget(self, from, index, referenced));
  const Handle<> name = scope.New(TRY(InternString(self, pool.member_name(member))));
  const Value handle =
      TRY(CallStatic(self, CoreClass::kMethodHandleNatives, "linkMethodHandleConstant",
                     "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;)"
                     "Ljava/lang/invoke/MethodHandle;",
                     {MirrorOf(from), pool.first_index(index), MirrorOf(referenced), name, type}));
  return handle.as_object();
}

}  // namespace siphon
