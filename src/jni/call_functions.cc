// Call<Type>Method and NewObject, each in its three forms.
#include <alloca.h>

#include "classfile/descriptor.h"
#include "jni/functions.h"
#include "runtime/linking/linking.h"
#include "runtime/linking/resolution.h"
#include "runtime/objects/allocation.h"

namespace siphon {
namespace {

enum class CallKind { kVirtual, kExact, kStatic, kNew };

// The arguments as native code passed them: `array`, or else `list`.
struct NativeArguments {
  const jvalue* array;
  va_list* list;

  Value Next(BasicType type) {
    if (list == nullptr) return FromUnion(type, *array++);
    jvalue promoted;
    if (type == BasicType::kFloat) {
      promoted.f = static_cast<jfloat>(va_arg(*list, jdouble));
    } else if (type == BasicType::kDouble) {
      promoted.d = va_arg(*list, jdouble);
    } else if (type == BasicType::kLong) {
      promoted.j = va_arg(*list, jlong);
    } else if (type == BasicType::kReference) {
      promoted.l = va_arg(*list, jobject);
    } else {
      promoted.i = va_arg(*list, jint);
      if (type == BasicType::kBoolean) return promoted.i != 0;
    }
    return FromUnion(type, promoted);
  }

  static Value FromUnion(BasicType type, jvalue value) {
    switch (type) {
      case BasicType::kBoolean:
        return value.z != 0;
      case BasicType::kByte:
        return value.b;
      case BasicType::kChar:
        return value.c;
      case BasicType::kShort:
        return value.s;
      case BasicType::kInt:
      case BasicType::kFloat:
        return value.i;
      case BasicType::kReference:
        return HandleOf(value.l);
      default:
        return value.j;
    }
  }
};

// `target` is the receiver, or for kNew the class.
ThrowOr<Value> Invoke(Thread& self, CallKind kind, Handle<> target, Method* method,
                      NativeArguments arguments) {
  const HandleScope scope(self);
  const SetAsideException set_aside(self);
  if (kind == CallKind::kNew) {
    target = NewHandle(self, TRY(AllocateObject(self, target.As<Mirror>()->described)));
  } else if (kind == CallKind::kStatic) {
    TRY(EnsureInitialized(self, method->holder));
  } else if (target.is_null()) {
    return self.Throw(CoreClass::kNullPointerException);
  } else if (kind == CallKind::kVirtual && method->dispatch != Dispatch::kDirect) {
    method = TRY(SelectMethod(self, target->klass, method));
  }
  if (method->Is(kAccAbstract)) return ThrowAbstractMethod(self, target->klass, method);

  auto* values = static_cast<Value*>(alloca(method->argument_slots * sizeof(Value)));
  size_t count = 0;
  if (!method->is_static()) values[count++] = target;
  for (ParameterReader parameters(method->descriptor->view()); !parameters.done();) {
    values[count++] = arguments.Next(parameters.NextType());
  }
  const Value result = TRY(Call(self, method, std::span<const Value>(values, count)));
  return kind == CallKind::kNew ? Value(target) : result;
}

template <typename Result>
Result InvokeAs(JNIEnv* env, CallKind kind, jobject target, jmethodID id,
                NativeArguments arguments) {
  Thread& self = ThreadOf(env);
  const JavaFloatingPointScope arithmetic;
  const RunningScope running(self);
  const Value result = Invoke(self, kind, HandleOf(target), MethodOfId(id), arguments).value();
  if constexpr (std::is_same_v<Result, jobject>) {
    // Libraries do call void methods this way, and what is left in the register is no object.
    const bool is_object =
        kind == CallKind::kNew || MethodOfId(id)->result_type == BasicType::kReference;
    return is_object ? NewLocal(self, result.as_object()) : nullptr;
  } else if constexpr (std::is_same_v<Result, jfloat>) {
    return result.as_float();
  } else if constexpr (std::is_same_v<Result, jdouble>) {
    return result.as_double();
  } else {
    return static_cast<Result>(result.bits);
  }
}

// `Unused` is the class that the nonvirtual functions take as well.
template <typename Result, CallKind kKind, typename Target, typename... Unused>
struct CallForms {
  static Result Variadic(JNIEnv* env, Target target, Unused..., jmethodID id, ...) {
    va_list list;
    va_start(list, id);
    const ListEnd end{list};
    return InvokeAs<Result>(env, kKind, target, id, {nullptr, &list});
  }
  static Result List(JNIEnv* env, Target target, Unused..., jmethodID id, va_list given) {
    va_list list;
    va_copy(list, given);
    const ListEnd end{list};
    return InvokeAs<Result>(env, kKind, target, id, {nullptr, &list});
  }
  static Result Array(JNIEnv* env, Target target, Unused..., jmethodID id, const jvalue* array) {
    return InvokeAs<Result>(env, kKind, target, id, {array, nullptr});
  }
};

}  // namespace

ThrowOr<Ref<>> AllocateObject(Thread& self, Class* klass) {
  if (klass->Is(kAccAbstract) || klass->is_interface() || klass->is_array() ||
      klass->is_primitive()) {
    return self.Throw(CoreClass::kInstantiationException, "{}", klass->ExternalName());
  }
  if (klass == ClassOf(CoreClass::kClass)) {
    return self.Throw(CoreClass::kIllegalAccessException, "{}", klass->ExternalName());
  }
  TRY(EnsureInitialized(self, klass));
  return NewInstance(self, klass);
}

void AddCallFunctions(JNINativeInterface_& table) {
#define SIPHON_FORMS(name, ...)                  \
  table.name = CallForms<__VA_ARGS__>::Variadic; \
  table.name##V = CallForms<__VA_ARGS__>::List;  \
  table.name##A = CallForms<__VA_ARGS__>::Array;
#define SIPHON_CALLS(Name, type, basic_type)                                          \
  SIPHON_FORMS(Call##Name##Method, type, CallKind::kVirtual, jobject)                 \
  SIPHON_FORMS(CallNonvirtual##Name##Method, type, CallKind::kExact, jobject, jclass) \
  SIPHON_FORMS(CallStatic##Name##Method, type, CallKind::kStatic, jclass)
  SIPHON_JNI_PRIMITIVES(SIPHON_CALLS)
  SIPHON_CALLS(Object, jobject, kReference)
  SIPHON_CALLS(Void, void, kVoid)
  SIPHON_FORMS(NewObject, jobject, CallKind::kNew, jclass)
#undef SIPHON_CALLS
#undef SIPHON_FORMS
}

}  // namespace siphon
