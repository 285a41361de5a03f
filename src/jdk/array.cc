// java.lang.reflect.Array
#include <vector>

#include "jdk/natives.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/allocation.h"
#include "runtime/reflection/reflection.h"

namespace siphon {
namespace {

constexpr int kMaxDimensions = 255;

Thrown ThrowMismatch(Thread& self) {
  return self.Throw(CoreClass::kIllegalArgumentException, "argument type mismatch");
}

// Gives the type of the elements.
ThrowOr<BasicType> CheckArray(Thread& self, Handle<Array> array) {
  if (array.is_null()) return self.Throw(CoreClass::kNullPointerException);
  if (!array->klass->is_array()) {
    return self.Throw(CoreClass::kIllegalArgumentException, "Argument is not an array");
  }
  return array->klass->element_type;
}

ThrowOr<BasicType> CheckPrimitiveArray(Thread& self, Handle<Array> array) {
  const BasicType type = TRY(CheckArray(self, array));
  if (type != BasicType::kReference) return type;
  return self.Throw(CoreClass::kIllegalArgumentException,
                    "Argument is not an array of primitive type");
}

ThrowOr<void> CheckIndex(Thread& self, Handle<Array> array, int32_t index) {
  if (index < 0 || index >= array->length) {
    return self.Throw(CoreClass::kArrayIndexOutOfBoundsException);
  }
  return {};
}

void* ElementAt(Handle<Array> array, int32_t index, const NoGcScope& no_gc) {
  return array->data<char>(no_gc) + (static_cast<size_t>(index) << array->klass->element_shift);
}

ThrowOr<int32_t> GetLength(Thread& self, Handle<Array> array) {
  TRY(CheckArray(self, array));
  return array->length;
}

ThrowOr<Ref<>> GetElement(Thread& self, Handle<Array> array, int32_t index) {
  const BasicType type = TRY(CheckArray(self, array));
  TRY(CheckIndex(self, array, index));
  const Value value = LoadValue(ElementAt(array, index, NoGcScope()), type);
  return Box(self, type, value);
}

ThrowOr<uint64_t> GetPrimitive(Thread& self, Handle<Array> array, int32_t index, BasicType wanted) {
  const BasicType type = TRY(CheckPrimitiveArray(self, array));
  TRY(CheckIndex(self, array, index));
  Value value = LoadValue(ElementAt(array, index, NoGcScope()), type);
  if (!Widen(value, type, wanted)) return ThrowMismatch(self);
  return value.bits;
}

ThrowOr<void> SetPrimitive(Thread& self, Handle<Array> array, int32_t index, Value value,
                           BasicType given) {
  const BasicType type = TRY(CheckPrimitiveArray(self, array));
  TRY(CheckIndex(self, array, index));
  if (!Widen(value, given, type)) return ThrowMismatch(self);
  StoreValue(ElementAt(array, index, NoGcScope()), type, value);
  return {};
}

ThrowOr<void> SetElement(Thread& self, Handle<Array> array, int32_t index, Handle<> value) {
  if (TRY(CheckArray(self, array)) != BasicType::kReference) {
    if (value.is_null()) return self.Throw(CoreClass::kIllegalArgumentException);
    const BasicType given = BoxedType(value.get());
    const Value unboxed = given != BasicType::kReference ? Unbox(value.get()) : Value();
    return SetPrimitive(self, array, index, unboxed, given);
  }
  TRY(CheckIndex(self, array, index));
  if (!value.is_null() && !value->IsInstanceOf(array->klass->component)) {
    return self.Throw(CoreClass::kIllegalArgumentException, "array element type mismatch");
  }
  StoreValue(ElementAt(array, index, NoGcScope()), BasicType::kReference, value);
  return {};
}

ThrowOr<Class*> AddDimensions(Thread& self, Class* component, int32_t count) {
  const auto present = static_cast<int32_t>(component->name->view().find_first_not_of('['));
  if (component == PrimitiveClass(BasicType::kVoid) || present + count > kMaxDimensions) {
    return self.Throw(CoreClass::kIllegalArgumentException);
  }
  for (; count > 0; --count) component = TRY(ArrayClassOf(self, component));
  return component;
}

ThrowOr<Ref<Array>> NewArrayOf(Thread& self, Class* component, int32_t length) {
  if (component == nullptr) return self.Throw(CoreClass::kNullPointerException);
  if (length < 0) return self.Throw(CoreClass::kNegativeArraySizeException, "{}", length);
  Class* array_class = component->array_class;
  if (array_class == nullptr) array_class = TRY(AddDimensions(self, component, 1));
  return NewArray(self, array_class, length);
}

ThrowOr<Ref<Array>> NewMultiArrayOf(Thread& self, Class* component, Handle<Array> dimensions) {
  if (component == nullptr || dimensions.is_null()) {
    return self.Throw(CoreClass::kNullPointerException);
  }
  const int32_t count = dimensions->length;
  if (count == 0 || count > kMaxDimensions) {
    return self.Throw(CoreClass::kIllegalArgumentException);
  }
  const std::vector lengths(dimensions->data<int32_t>(NoGcScope()),
                            dimensions->data<int32_t>(NoGcScope()) + count);
  for (const int32_t length : lengths) {
    if (length < 0) return self.Throw(CoreClass::kNegativeArraySizeException, "{}", length);
  }
  return NewMultiArray(self, TRY(AddDimensions(self, component, count)), lengths);
}

constexpr VmNative kNatives[] = {
    {"getLength", "", Native<GetLength>},
    {"get", "", Native<GetElement>},
    {"set", "", Native<SetElement>},
    {"newArray", "", Native<NewArrayOf>},
    {"multiNewArray", "", Native<NewMultiArrayOf>},
};

}  // namespace

void RegisterArrayNatives() { RegisterVmNatives("java/lang/reflect/Array", kNatives); }

SIPHON_EXPORT jint JVM_GetArrayLength(JNIEnv* env, jobject array) {
  return Enter(env, GetLength, array);
}
SIPHON_EXPORT jobject JVM_GetArrayElement(JNIEnv* env, jobject array, jint index) {
  return Enter(env, GetElement, array, index);
}
SIPHON_EXPORT void JVM_SetArrayElement(JNIEnv* env, jobject array, jint index, jobject value) {
  Enter(env, SetElement, array, index, value);
}
// The type codes are those of BasicType.
SIPHON_EXPORT jvalue JVM_GetPrimitiveArrayElement(JNIEnv* env, jobject array, jint index,
                                                  jint type) {
  return std::bit_cast<jvalue>(
      Enter(env, GetPrimitive, array, index, static_cast<BasicType>(type)));
}
SIPHON_EXPORT void JVM_SetPrimitiveArrayElement(JNIEnv* env, jobject array, jint index,
                                                jvalue value, unsigned char type) {
  const auto given = static_cast<BasicType>(type);
  Enter(env, SetPrimitive, array, index, LoadValue(&value, given), given);
}
SIPHON_EXPORT jobject JVM_NewArray(JNIEnv* env, jclass component, jint length) {
  return Enter(env, NewArrayOf, component, length);
}
SIPHON_EXPORT jobject JVM_NewMultiArray(JNIEnv* env, jclass component, jintArray dimensions) {
  return Enter(env, NewMultiArrayOf, component, dimensions);
}

}  // namespace siphon
