// jdk.internal.reflect.ConstantPool, through which the library reads annotations.
#include <algorithm>

#include "jdk/library_objects.h"
#include "jdk/natives.h"
#include "runtime/linking/resolution.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/strings.h"
#include "runtime/reflection/reflection.h"

namespace siphon {
namespace {

using enum ConstantTag;

ThrowOr<ConstantTag> TagAt(Thread& self, Class* klass, int32_t index) {
  if (index <= 0 || static_cast<uint32_t>(index) >= klass->pool.size) {
    return self.Throw(CoreClass::kIllegalArgumentException, "Constant pool index out of bounds");
  }
  return klass->pool.tag(index);
}

ThrowOr<void> Expect(Thread& self, Class* klass, int32_t index,
                     std::initializer_list<ConstantTag> tags) {
  const ConstantTag tag = TRY(TagAt(self, klass, index));
  if (std::find(tags.begin(), tags.end(), tag) != tags.end()) return {};
  return self.Throw(CoreClass::kIllegalArgumentException, "Wrong type at constant pool index");
}

template <ConstantTag kTag, typename Number>
ThrowOr<Number> NumberAt(Thread& self, Class* klass, int32_t index) {
  TRY(Expect(self, klass, index, {kTag}));
  if constexpr (sizeof(Number) == sizeof(uint64_t)) {
    return std::bit_cast<Number>(klass->pool.bits64(index));
  } else {
    return std::bit_cast<Number>(klass->pool.bits32(index));
  }
}

ThrowOr<Ref<String>> Utf8At(Thread& self, Class* klass, int32_t index) {
  TRY(Expect(self, klass, index, {kUtf8}));
  return NewString(self, klass->pool.utf8(index)->view());
}

ThrowOr<Ref<String>> StringAt(Thread& self, Class* klass, int32_t index) {
  TRY(Expect(self, klass, index, {kString}));
  return InternString(self, klass->pool.text(index));
}

ThrowOr<Class*> ClassAt(Thread& self, Class* klass, int32_t index, bool may_load) {
  TRY(Expect(self, klass, index, {kClass}));
  if (may_load) return ResolveClass(self, klass, index);
  return PeekClass(klass, index);
}

ThrowOr<Ref<>> MethodAt(Thread& self, Class* klass, int32_t index, bool may_load) {
  TRY(Expect(self, klass, index, {kMethodref, kInterfaceMethodref}));
  const ConstantPool& pool = klass->pool;
  const Class* holder = TRY(ClassAt(self, klass, pool.first_index(index), may_load));
  if (holder == nullptr) return nullptr;
  Method* method = LookUpMethod(holder, pool.member_name(index), pool.member_descriptor(index));
  if (method == nullptr) {
    return self.Throw(CoreClass::kRuntimeException, "Unable to look up method in target class");
  }
  return NewReflectedMethod(self, method);
}

ThrowOr<Ref<>> FieldAt(Thread& self, Class* klass, int32_t index, bool may_load) {
  TRY(Expect(self, klass, index, {kFieldref}));
  const ConstantPool& pool = klass->pool;
  const Class* holder = TRY(ClassAt(self, klass, pool.first_index(index), may_load));
  if (holder == nullptr) return nullptr;
  Field* field = LookUpField(holder, pool.member_name(index), pool.member_descriptor(index));
  if (field == nullptr) {
    return self.Throw(CoreClass::kRuntimeException, "Unable to look up field in target class");
  }
  return NewReflectedField(self, field);
}

ThrowOr<int32_t> ClassIndexAt(Thread& self, Class* klass, int32_t index) {
  TRY(Expect(self, klass, index, {kFieldref, kMethodref, kInterfaceMethodref}));
  return klass->pool.first_index(index);
}

ThrowOr<int32_t> NameAndTypeIndexAt(Thread& self, Class* klass, int32_t index) {
  TRY(Expect(self, klass, index, {kFieldref, kMethodref, kInterfaceMethodref, kInvokeDynamic}));
  return klass->pool.second_index(index);
}

ThrowOr<Ref<ObjectArray>> MemberTextAt(Thread& self, Class* klass, int32_t index) {
  const ConstantPool& pool = klass->pool;
  const std::string_view texts[] = {pool.text(TRY(ClassIndexAt(self, klass, index)))->view(),
                                    pool.member_name(index)->view(),
                                    pool.member_descriptor(index)->view()};
  return NewStringArray(self, texts);
}

ThrowOr<Ref<ObjectArray>> NameAndTypeTextAt(Thread& self, Class* klass, int32_t index) {
  TRY(Expect(self, klass, index, {kNameAndType}));
  const ConstantPool& pool = klass->pool;
  const std::string_view texts[] = {pool.utf8(pool.first_index(index))->view(),
                                    pool.utf8(pool.second_index(index))->view()};
  return NewStringArray(self, texts);
}

int32_t SizeOf(Thread& /*self*/, Class* klass) { return static_cast<int32_t>(klass->pool.size); }

}  // namespace

// `pool` is the mirror of the class whose pool is meant.
SIPHON_EXPORT jint JVM_ConstantPoolGetSize(JNIEnv* env, jobject /*receiver*/, jobject pool) {
  return Enter(env, SizeOf, pool);
}

#define POOL_ENTRY(Result, name, ...)                                                             \
  SIPHON_EXPORT Result JVM_ConstantPoolGet##name(JNIEnv* env, jobject /*receiver*/, jobject pool, \
                                                 jint index) {                                    \
    return static_cast<Result>(Enter(env, __VA_ARGS__));                                          \
  }
POOL_ENTRY(jbyte, TagAt, TagAt, pool, index)
POOL_ENTRY(jint, IntAt, NumberAt<kInteger, jint>, pool, index)
POOL_ENTRY(jlong, LongAt, NumberAt<kLong, jlong>, pool, index)
POOL_ENTRY(jfloat, FloatAt, NumberAt<kFloat, jfloat>, pool, index)
POOL_ENTRY(jdouble, DoubleAt, NumberAt<kDouble, jdouble>, pool, index)
POOL_ENTRY(jobject, UTF8At, Utf8At, pool, index)
POOL_ENTRY(jobject, StringAt, StringAt, pool, index)
POOL_ENTRY(jclass, ClassAt, ClassAt, pool, index, true)
POOL_ENTRY(jclass, ClassAtIfLoaded, ClassAt, pool, index, false)
POOL_ENTRY(jobject, MethodAt, MethodAt, pool, index, true)
POOL_ENTRY(jobject, MethodAtIfLoaded, MethodAt, pool, index, false)
POOL_ENTRY(jobject, FieldAt, FieldAt, pool, index, true)
POOL_ENTRY(jobject, FieldAtIfLoaded, FieldAt, pool, index, false)
POOL_ENTRY(jint, ClassRefIndexAt, ClassIndexAt, pool, index)
POOL_ENTRY(jint, NameAndTypeRefIndexAt, NameAndTypeIndexAt, pool, index)
POOL_ENTRY(jobject, MemberRefInfoAt, MemberTextAt, pool, index)
POOL_ENTRY(jobject, NameAndTypeRefInfoAt, NameAndTypeTextAt, pool, index)
#undef POOL_ENTRY

}  // namespace siphon
