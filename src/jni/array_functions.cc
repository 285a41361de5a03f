// Arrays, and direct buffers.
#include <cstdlib>
#include <cstring>

#include "classfile/descriptor.h"
#include "jni/functions.h"
#include "releases/release.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/collection.h"

namespace siphon {
namespace {

Ref<Array> ArrayOf(jarray reference) { return HandleOf<Array>(reference).get(); }

jsize GetArrayLength(JNIEnv* env, jarray array) {
  const RunningScope running(ThreadOf(env));
  return ArrayOf(array)->length;
}

jobjectArray NewFilledArray(JNIEnv* env, jsize length, jclass component, jobject initial) {
  return static_cast<jobjectArray>(EnterVm(env, [&](Thread& self) -> ThrowOr<Ref<>> {
    Ref<ObjectArray> array = TRY(NewObjectArray(self, DescribedClass(component), length));
    if (Ref<> element = HandleOf(initial).get()) {
      for (int32_t i = 0; i < length; ++i) array->Set(i, element);
    }
    return array;
  }));
}

ThrowOr<Ref<ObjectArray>> CheckIndex(Thread& self, jobjectArray reference, jsize index) {
  Ref<ObjectArray> array = HandleOf<ObjectArray>(reference).get();
  if (index < 0 || index >= array->length) return ThrowIndexOutOfBounds(self, index, array->length);
  return array;
}

jobject GetElement(JNIEnv* env, jobjectArray array, jsize index) {
  return EnterVm(env, [&](Thread& self) -> ThrowOr<Ref<>> {
    return TRY(CheckIndex(self, array, index))->Get(index);
  });
}

void SetElement(JNIEnv* env, jobjectArray reference, jsize index, jobject value) {
  EnterVm(env, [&](Thread& self) -> ThrowOr<void> {
    Ref<ObjectArray> array = TRY(CheckIndex(self, reference, index));
    Ref<> element = HandleOf(value).get();
    if (element != nullptr && !element->IsInstanceOf(array->klass->component)) {
      std::string place = SourceTypeName(array->klass->name->view());
      place.insert(place.find('[') + 1, fmt::format("{}", index));
      return self.Throw(CoreClass::kArrayStoreException, "type mismatch: can not store {} to {}",
                        element->klass->ExternalName(), place);
    }
    array->Set(index, element);
    return {};
  });
}

template <typename Reference, BasicType kType>
Reference NewArrayOf(JNIEnv* env, jsize length) {
  return static_cast<Reference>(
      EnterVm(env, [&](Thread& self) { return NewPrimitiveArray(self, kType, length); }));
}

template <typename Reference, typename Element>
Element* GetElements(JNIEnv* env, Reference reference, jboolean* is_copy) {
  const RunningScope running(ThreadOf(env));
  Ref<Array> array = ArrayOf(reference);
  const size_t bytes = array->length * sizeof(Element);
  auto* copy = static_cast<Element*>(std::malloc(bytes));
  if (copy == nullptr) return nullptr;
  std::memcpy(copy, array->data<Element>(NoGcScope()), bytes);
  if (is_copy != nullptr) *is_copy = JNI_TRUE;
  return copy;
}

template <typename Reference, typename Element>
void ReleaseElements(JNIEnv* env, Reference reference, Element* copy, jint mode) {
  if (mode != JNI_ABORT) {
    const RunningScope running(ThreadOf(env));
    Ref<Array> array = ArrayOf(reference);
    std::memcpy(array->data<Element>(NoGcScope()), copy, array->length * sizeof(Element));
  }
  if (mode != JNI_COMMIT) std::free(copy);
}

ThrowOr<Ref<Array>> CheckRegion(Thread& self, jarray reference, jsize start, jsize length) {
  Ref<Array> array = ArrayOf(reference);
  if (length < 0) {
    return self.Throw(CoreClass::kArrayIndexOutOfBoundsException, "Length {} is negative", length);
  }
  if (start < 0 || start > array->length - length) {
    return self.Throw(CoreClass::kArrayIndexOutOfBoundsException,
                      "Array region {}..{} out of bounds for length {}", start,
                      int64_t{start} + length, int32_t{array->length});
  }
  return array;
}

template <typename Reference, typename Element>
void GetRegion(JNIEnv* env, Reference reference, jsize start, jsize length, Element* buffer) {
  const RunningScope running(ThreadOf(env));
  Ref<Array> array = CheckRegion(ThreadOf(env), reference, start, length).value();
  if (array == nullptr || length == 0) return;
  std::memcpy(buffer, array->data<Element>(NoGcScope()) + start, length * sizeof(Element));
}

template <typename Reference, typename Element>
void SetRegion(JNIEnv* env, Reference reference, jsize start, jsize length, const Element* buffer) {
  const RunningScope running(ThreadOf(env));
  Ref<Array> array = CheckRegion(ThreadOf(env), reference, start, length).value();
  if (array == nullptr || length == 0) return;
  std::memcpy(array->data<Element>(NoGcScope()) + start, buffer, length * sizeof(Element));
}

void* GetCritical(JNIEnv* env, jarray array, jboolean* is_copy) {
  const RunningScope running(ThreadOf(env));
  EnterCritical(ThreadOf(env), HandleOf(array));
  if (is_copy != nullptr) *is_copy = JNI_FALSE;
  return &ArrayOf(array)->Element<char>(0);  // The critical section keeps it in place.
}

void ReleaseCritical(JNIEnv* env, jarray /*array*/, void* /*elements*/, jint /*mode*/) {
  const RunningScope running(ThreadOf(env));
  ExitCritical(ThreadOf(env));
}

jobject NewDirectByteBuffer(JNIEnv* env, void* address, jlong capacity) {
  return EnterJava(env, [&](Thread& self) -> ThrowOr<Ref<>> {
    return Construct(self, TRY(LoadBootClass(self, "java/nio/DirectByteBuffer")),
                     LinkedRelease().direct_buffer_constructor,
                     {reinterpret_cast<int64_t>(address), int64_t{capacity}});
  });
}

// A field of java.nio.Buffer, or `otherwise` if the object is not a direct buffer.
template <typename Type>
Type DirectBufferField(JNIEnv* env, jobject reference, std::string_view name, Type otherwise) {
  const RunningScope running(ThreadOf(env));
  static const Symbol* const direct_name = Intern("sun/nio/ch/DirectBuffer");
  static const Symbol* const buffer_name = Intern("java/nio/Buffer");
  const Class* direct = FindLoadedClass(direct_name, BootLoaderData());
  Ref<> buffer = HandleOf(reference).get();
  if (buffer == nullptr || direct == nullptr || !buffer->IsInstanceOf(direct)) return otherwise;
  return buffer->At<Type>(
      FindLoadedClass(buffer_name, BootLoaderData())->FindDeclaredField(name)->offset);
}

}  // namespace

void AddArrayFunctions(JNINativeInterface_& table) {
  table.GetArrayLength = GetArrayLength;
  table.NewObjectArray = NewFilledArray;
  table.GetObjectArrayElement = GetElement;
  table.SetObjectArrayElement = SetElement;
#define SIPHON_ARRAY_FUNCTIONS(Name, type, basic_type)                     \
  table.New##Name##Array = NewArrayOf<type##Array, BasicType::basic_type>; \
  table.Get##Name##ArrayElements = GetElements<type##Array, type>;         \
  table.Release##Name##ArrayElements = ReleaseElements<type##Array, type>; \
  table.Get##Name##ArrayRegion = GetRegion<type##Array, type>;             \
  table.Set##Name##ArrayRegion = SetRegion<type##Array, type>;
  SIPHON_JNI_PRIMITIVES(SIPHON_ARRAY_FUNCTIONS)
#undef SIPHON_ARRAY_FUNCTIONS
  table.GetPrimitiveArrayCritical = GetCritical;
  table.ReleasePrimitiveArrayCritical = ReleaseCritical;
  table.NewDirectByteBuffer = NewDirectByteBuffer;
  table.GetDirectBufferAddress = [](JNIEnv* env, jobject buffer) {
    return DirectBufferField<void*>(env, buffer, "address", nullptr);
  };
  table.GetDirectBufferCapacity = [](JNIEnv* env, jobject buffer) -> jlong {
    return DirectBufferField<int32_t>(env, buffer, "capacity", -1);
  };
}

}  // namespace siphon
