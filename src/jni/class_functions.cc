// Finding classes and their members, and registering native methods.
#include <cstring>

#include "base/log.h"
#include "classfile/descriptor.h"
#include "classfile/grammar.h"
#include "jni/binding.h"
#include "jni/functions.h"
#include "metaspace/held_symbol.h"
#include "runtime/linking/linking.h"
#include "runtime/linking/resolution.h"
#include "runtime/loading/loading.h"
#include "runtime/redefinition/versions.h"
#include "runtime/reflection/reflection.h"
#include "thread/stack_walk.h"
#include "thread/vm_events.h"

namespace siphon {
namespace {

ThrowOr<HeldSymbol> ClassNameOf(Thread& self, const char* name) {
  if (name == nullptr) return self.Throw(CoreClass::kNoClassDefFoundError, "No class name given");
  if (std::strlen(name) > UINT16_MAX) {
    return self.Throw(CoreClass::kNoClassDefFoundError,
                      "Class name exceeds maximum length of {}: {}", UINT16_MAX, name);
  }
  return HeldSymbol(name);
}

// The loader of the native method's class; in JNI_OnLoad, of the class that loads the library; and
// the system class loader where there is no Java frame.
ThrowOr<LoaderData*> ContextLoader(Thread& self) {
  Class* context = nullptr;
  WalkJavaFrames(self, [&](const JavaFrame& frame) {
    context = frame.method->holder;
    return false;
  });
  if (context == nullptr) {
    const Class* loader_class = ClassOf(CoreClass::kClassLoader);
    const Field* system_loader = loader_class->FindDeclaredField("scl");
    return DataOfLoader(MirrorOf(loader_class)->GetReference(system_loader->offset));
  }
  if (context->loader() == BootLoaderData() &&
      context->name->view() == "jdk/internal/loader/NativeLibraries") {
    const Value from = TRY(CallStatic(self, context, "getFromClass", "()Ljava/lang/Class;", {}));
    if (Ref<Mirror> mirror = from.as_object<Mirror>()) context = mirror->described;
  }
  return context->loader();
}

jclass FindClass(JNIEnv* env, const char* name) {
  return EnterJava(env, [&](Thread& self) -> ThrowOr<Class*> {
    HeldSymbol symbol = TRY(ClassNameOf(self, name));
    const std::string_view text = symbol->view();
    if (text.starts_with('L') && text.ends_with(';')) {  // Some libraries pass a descriptor.
      symbol = HeldSymbol(text.substr(1, text.size() - 2));
    }
    Class* klass = TRY(LoadClass(self, symbol, TRY(ContextLoader(self))));
    TRY(EnsureInitialized(self, klass));
    return klass;
  });
}

jclass DefineFromBytes(JNIEnv* env, const char* name, jobject loader, const jbyte* bytes,
                       jsize length) {
  return EnterJava(env, [&](Thread& self) -> ThrowOr<Class*> {
    ClassDefinition definition;
    definition.bytes = {reinterpret_cast<const uint8_t*>(bytes),
                        static_cast<size_t>(length < 0 ? 0 : length)};
    const HeldSymbol symbol = name != nullptr ? TRY(ClassNameOf(self, name)) : HeldSymbol();
    definition.name = symbol;
    definition.loader = HandleOf(loader);
    return DefineClass(self, definition);
  });
}

jclass GetSuperclass(JNIEnv* env, jclass type) {
  return EnterVm(env, [&](Thread&) -> ThrowOr<Class*> {
    const Class* klass = DescribedClass(type);
    return klass->is_interface() ? nullptr : klass->super.get();
  });
}

jboolean IsAssignableFrom(JNIEnv* env, jclass sub, jclass super) {
  const RunningScope running(ThreadOf(env));
  return DescribedClass(sub) == DescribedClass(super) ||
         DescribedClass(sub)->IsSubtypeOf(DescribedClass(super));
}

jobject GetModule(JNIEnv* env, jclass type) {
  return EnterVm(env, [&](Thread& self) -> ThrowOr<Ref<>> {
    Ref<> mirror = HandleOf(type).get();
    if (mirror == nullptr) return self.Throw(CoreClass::kNullPointerException, "class is null");
    if (mirror->klass != ClassOf(CoreClass::kClass)) {
      return self.Throw(CoreClass::kIllegalArgumentException, "Invalid class");
    }
    return mirror->GetReference(core.offsets.class_module);
  });
}

// Null if either was never interned, for then no class declares the member.
template <typename LookUp>
auto LookUpByText(const Class* klass, const char* name, const char* descriptor, LookUp look_up) {
  const HeldSymbol name_symbol = HeldSymbol::Find(name);
  const HeldSymbol descriptor_symbol = HeldSymbol::Find(descriptor);
  return name_symbol != nullptr && descriptor_symbol != nullptr
             ? look_up(klass, name_symbol, descriptor_symbol)
             : nullptr;
}

template <bool kStatic>
jmethodID GetMethodId(JNIEnv* env, jclass type, const char* name, const char* descriptor) {
  if (name == nullptr) name = "<init>";
  return reinterpret_cast<jmethodID>(EnterJava(env, [&](Thread& self) -> ThrowOr<Method*> {
    Class* klass = DescribedClass(type);
    TRY(EnsureInitialized(self, klass));
    Method* method = name[0] == '<' ? klass->FindDeclaredMethod(name, descriptor)
                                    : LookUpByText(klass, name, descriptor, LookUpMethod);
    if (method != nullptr && method->is_static() == kStatic) return method;
    if (FindSymbol(name) == nullptr || FindSymbol(descriptor) == nullptr) {
      return self.Throw(CoreClass::kNoSuchMethodError, "{}", name);
    }
    return self.Throw(CoreClass::kNoSuchMethodError, "{}L{};.{}{}", kStatic ? "static " : "",
                      klass->name->view(), name, descriptor);
  }));
}

template <bool kStatic>
jfieldID GetFieldId(JNIEnv* env, jclass type, const char* name, const char* descriptor) {
  return reinterpret_cast<jfieldID>(EnterJava(env, [&](Thread& self) -> ThrowOr<Field*> {
    Class* klass = DescribedClass(type);
    TRY(EnsureInitialized(self, klass));
    // A field of the other kind does not hide the wanted one.
    for (const Class* start = klass; start != nullptr; start = start->super) {
      Field* field = LookUpByText(start, name, descriptor, LookUpField);
      if (field != nullptr && field->is_static() == kStatic) return field;
    }
    if (kStatic) return self.Throw(CoreClass::kNoSuchFieldError, "{}", name);
    return self.Throw(CoreClass::kNoSuchFieldError, "{}.{} {}", klass->ExternalName(), name,
                      descriptor);
  }));
}

template <typename Id, auto kMemberOfReflected>
Id FromReflected(JNIEnv* env, jobject reflected) {
  return EnterJava(env, [&](Thread& self) -> ThrowOr<Id> {
    auto* member = kMemberOfReflected(HandleOf(reflected).get());
    TRY(EnsureInitialized(self, member->holder));
    return reinterpret_cast<Id>(member);
  });
}

jobject ToReflectedMethod(JNIEnv* env, jclass /*type*/, jmethodID id, jboolean /*is_static*/) {
  return EnterJava(env, [&](Thread& self) { return NewReflectedMethod(self, MethodOfId(id)); });
}

jobject ToReflectedField(JNIEnv* env, jclass /*type*/, jfieldID id, jboolean /*is_static*/) {
  return EnterJava(env, [&](Thread& self) { return NewReflectedField(self, FieldOfId(id)); });
}

ThrowOr<void> RegisterNative(Thread& self, const Class* klass, const JNINativeMethod& native) {
  Method* method = LookUpByText(klass, native.name, native.signature, LookUpMethod);
  if (method != nullptr) method = &CurrentMethod(*method);
  if (method != nullptr && !method->Is(kAccNative)) {
    if (Method* wrapped = FindWrappedNative(*method)) method = wrapped;
  }
  if (method == nullptr || !method->Is(kAccNative)) {
    if (CheckMethodDescriptor(native.signature, klass->major_version) < 0) {
      return self.Throw(CoreClass::kNoSuchMethodError, "Method {}.{}{} not found",
                        klass->ExternalName(), native.name, native.signature);
    }
    return self.Throw(
        CoreClass::kNoSuchMethodError, "Method '{}' {}",
        SourceMethodName(klass->name->view(), native.name, native.signature),
        method == nullptr ? "name or signature does not match" : "is not declared as native");
  }
  LOG(kJniResolve, kDebug, "[Registering JNI native method {}.{}]", klass->ExternalName(),
      native.name);
  const void* function = native.fnPtr;
  if (function != nullptr) vm_events.native_binding.Post(self, *method, function);
  SetJniFunction(*method, function);
  return {};
}

jint RegisterNatives(JNIEnv* env, jclass type, const JNINativeMethod* natives, jint count) {
  const RunningScope running(ThreadOf(env));
  for (jint i = 0; i < count; ++i) {
    if (RegisterNative(ThreadOf(env), DescribedClass(type), natives[i]).threw()) return JNI_ERR;
  }
  return JNI_OK;
}

jint UnregisterNatives(JNIEnv* env, jclass type) {
  const RunningScope running(ThreadOf(env));
  for (Method& declared : DescribedClass(type)->methods) {
    Method& method = CurrentMethod(declared);
    if (method.Is(kAccNative)) SetJniFunction(method, nullptr);
  }
  return JNI_OK;
}

}  // namespace

void AddClassFunctions(JNINativeInterface_& table) {
  table.DefineClass = DefineFromBytes;
  table.FindClass = FindClass;
  table.GetSuperclass = GetSuperclass;
  table.IsAssignableFrom = IsAssignableFrom;
  table.GetModule = GetModule;
  table.GetMethodID = GetMethodId<false>;
  table.GetStaticMethodID = GetMethodId<true>;
  table.GetFieldID = GetFieldId<false>;
  table.GetStaticFieldID = GetFieldId<true>;
  table.FromReflectedMethod = FromReflected<jmethodID, MethodOfReflected>;
  table.FromReflectedField = FromReflected<jfieldID, FieldOfReflected>;
  table.ToReflectedMethod = ToReflectedMethod;
  table.ToReflectedField = ToReflectedField;
  table.RegisterNatives = RegisterNatives;
  table.UnregisterNatives = UnregisterNatives;
}

}  // namespace siphon
