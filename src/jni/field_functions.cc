// Get<Type>Field and Set<Type>Field, static or not.
#include <cstring>

#include "jni/functions.h"
#include "runtime/reflection/exposed_statics.h"
#include "thread/vm_events.h"

namespace siphon {
namespace {

// `Target` is jclass for a static field, which lies in the mirror of the class that declares it.
template <typename Target>
Ref<> BaseOf(Target target, const Field* field) {
  return std::is_same_v<Target, jclass> ? MirrorOf(field->holder) : HandleOf(target).get();
}

template <typename Target>
Handle<> InstanceOf(Target target) {
  return std::is_same_v<Target, jclass> ? Handle<>() : PeekHandle(target);
}

template <typename Stored, typename Target>
Stored& PlaceOf(Target target, const Field* field) {
  return BaseOf(target, field)->template At<Stored>(field->offset);
}

template <typename Type, typename Target>
Type GetField(JNIEnv* env, Target target, jfieldID id) {
  const RunningScope running(ThreadOf(env));
  vm_events.jni_field_read.Post(ThreadOf(env), *FieldOfId(id), InstanceOf(target));
  if constexpr (std::is_same_v<Type, jobject>) {
    const Field* field = FieldOfId(id);
    return NewLocal(ThreadOf(env), Decode(BaseOf(target, field)->LoadAnyReference(field->offset)));
  } else {
    return LoadAcquire(PlaceOf<Type>(target, FieldOfId(id)));
  }
}

template <typename Type, typename Target>
void SetField(JNIEnv* env, Target target, jfieldID id, Type value) {
  const RunningScope running(ThreadOf(env));
  const Field* field = FieldOfId(id);
  if (vm_events.jni_field_write.has_listeners()) [[unlikely]] {
    uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof(Type));
    vm_events.jni_field_write.Post(ThreadOf(env), *FieldOfId(id), InstanceOf(target), bits);
  }
  if constexpr (std::is_same_v<Target, jclass>) NoteExposedField(*field);
  if constexpr (std::is_same_v<Type, jobject>) {
    BaseOf(target, field)->SetReference(field->offset, HandleOf(value).get());
  } else {
    if constexpr (std::is_same_v<Type, jboolean>) value &= 1;
    StoreRelease(PlaceOf<Type>(target, field), value);
  }
  if (field->Is(kAccVolatile)) __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

}  // namespace

void AddFieldFunctions(JNINativeInterface_& table) {
#define SIPHON_ACCESSORS(Name, type, basic_type)         \
  table.Get##Name##Field = GetField<type, jobject>;      \
  table.Set##Name##Field = SetField<type, jobject>;      \
  table.GetStatic##Name##Field = GetField<type, jclass>; \
  table.SetStatic##Name##Field = SetField<type, jclass>;
  SIPHON_JNI_PRIMITIVES(SIPHON_ACCESSORS)
  SIPHON_ACCESSORS(Object, jobject, kReference)
#undef SIPHON_ACCESSORS
}

}  // namespace siphon
