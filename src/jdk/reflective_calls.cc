// Method.invoke and Constructor.newInstance, where the library has no accessor class or handle.
#include <vector>

#include "jdk/natives.h"
#include "runtime/linking/linking.h"
#include "runtime/linking/resolution.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/allocation.h"
#include "runtime/reflection/reflection.h"

namespace siphon {
namespace {

Thrown WrapInTargetException(Thread& self) {
  const Handle<> cause = NewHandle(self, self.TakeException());
  Class* type = TRY(LoadCoreClass(self, CoreClass::kInvocationTargetException));
  TRY(EnsureInitialized(self, type));
  return self.Throw(TRY(Construct(self, type, "(Ljava/lang/Throwable;)V", {cause})));
}

ThrowOr<Value> ConvertArgument(Thread& self, Ref<> argument, const Class* type) {
  if (!type->is_primitive()) {
    if (argument == nullptr || argument->IsInstanceOf(type)) return Value(argument);
  } else if (argument == nullptr) {
    return self.Throw(CoreClass::kIllegalArgumentException);
  } else if (const BasicType given = BoxedType(argument); given != BasicType::kReference) {
    if (Value value = Unbox(argument); Widen(value, given, type->element_type)) return value;
  }
  return self.Throw(CoreClass::kIllegalArgumentException, "argument type mismatch");
}

// Nothing collects between reading the arguments and the call, unless it throws.
ThrowOr<Value> CallWithArray(Thread& self, Method* method, Handle<> executable, Handle<> receiver,
                             Handle<ObjectArray> arguments) {
  Ref<ObjectArray> types = ParameterTypesOfReflected(executable.get());
  const int32_t count = arguments.is_null() ? 0 : arguments->length;
  if (count != types->length) {
    return self.Throw(CoreClass::kIllegalArgumentException, "wrong number of arguments");
  }
  std::vector<Value> values;
  values.reserve(count + 1);
  if (!method->is_static()) values.emplace_back(receiver);
  for (int32_t i = 0; i < count; ++i) {
    const Class* type = types->Get<Mirror>(i)->described;
    values.push_back(TRY(ConvertArgument(self, arguments->Get(i), type)));
  }
  const ThrowOr<Value> result = Call(self, method, values);
  if (result.threw()) return WrapInTargetException(self);
  return result;
}

ThrowOr<Ref<>> InvokeMethod(Thread& self, Handle<> executable, Handle<> receiver,
                            Handle<ObjectArray> arguments) {
  Method* method = MethodOfReflected(executable.get());
  TRY(EnsureInitialized(self, method->holder));
  if (!method->is_static()) {
    if (receiver.is_null()) return self.Throw(CoreClass::kNullPointerException);
    if (!receiver->IsInstanceOf(method->holder)) {
      return self.Throw(CoreClass::kIllegalArgumentException,
                        "object is not an instance of declaring class");
    }
    if (method->dispatch != Dispatch::kDirect) {
      const ThrowOr<Method*> selected = SelectMethod(self, receiver->klass, method);
      if (selected.threw()) return WrapInTargetException(self);
      method = selected.value();
    }
  }
  const Value result = TRY(CallWithArray(self, method, executable, receiver, arguments));
  return Box(self, method->result_type, result);
}

ThrowOr<Ref<>> InvokeConstructor(Thread& self, Handle<> executable, Handle<ObjectArray> arguments) {
  Method* constructor = MethodOfReflected(executable.get());
  Class* klass = constructor->holder;
  TRY(EnsureInitialized(self, klass));
  if (klass->Is(kAccAbstract) || klass->kind == ObjectKind::kMirror) {
    return self.Throw(CoreClass::kInstantiationException, "{}", klass->ExternalName());
  }
  const Handle<> instance = NewHandle(self, TRY(NewInstance(self, klass)));
  TRY(CallWithArray(self, constructor, executable, instance, arguments));
  return instance.get();
}

constexpr VmNative kMethodNatives[] = {{"invoke0", "", Native<InvokeMethod>}};
constexpr VmNative kConstructorNatives[] = {{"newInstance0", "", Native<InvokeConstructor>}};

}  // namespace

void RegisterReflectiveCallNatives() {
  RegisterVmNatives("jdk/internal/reflect/NativeMethodAccessorImpl", kMethodNatives);
  RegisterVmNatives("jdk/internal/reflect/NativeConstructorAccessorImpl", kConstructorNatives);
  RegisterVmNatives("jdk/internal/reflect/DirectMethodHandleAccessor$NativeAccessor",
                    kMethodNatives);
  RegisterVmNatives("jdk/internal/reflect/DirectConstructorHandleAccessor$NativeAccessor",
                    kConstructorNatives);
}

SIPHON_EXPORT jobject JVM_InvokeMethod(JNIEnv* env, jobject method, jobject receiver,
                                       jobjectArray arguments) {
  return Enter(env, InvokeMethod, method, receiver, arguments);
}
SIPHON_EXPORT jobject JVM_NewInstanceFromConstructor(JNIEnv* env, jobject constructor,
                                                     jobjectArray arguments) {
  return Enter(env, InvokeConstructor, constructor, arguments);
}

}  // namespace siphon
