#include "service/recorder/library_fields.h"

#include <algorithm>

#include "jdk/library_objects.h"
#include "runtime/calls.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/allocation.h"

namespace siphon::recorder {

const Field* FindField(const Class* klass, std::string_view name) {
  for (; klass != nullptr; klass = klass->super) {
    if (const Field* field = klass->FindDeclaredField(name)) return field;
  }
  return nullptr;
}

uint32_t OffsetIn(Ref<> object, std::string_view name) {
  const Field* field = FindField(object->klass, name);
  CHECK(field != nullptr);
  return field->offset;
}

Ref<> FollowStatic(const Class* holder, std::string_view name) {
  return MirrorOf(holder)->GetReference(OffsetOf(holder, name));
}

ThrowOr<Handle<ObjectArray>> ElementsOf(Thread& self, Ref<> list) {
  const Value array = TRY(CallVirtual(self, "toArray", "()[Ljava/lang/Object;", {list}));
  return NewHandle(self, array.as_object<ObjectArray>());
}

ThrowOr<Ref<>> FindAnnotation(Thread& self, Handle<> element, std::string_view name) {
  const Class* type = TRY(LoadBootClass(self, name));
  return TRY(CallVirtual(self, "getAnnotation",
                         "(Ljava/lang/Class;)Ljava/lang/annotation/Annotation;",
                         {element, MirrorOf(type)}))
      .as_object();
}

ThrowOr<Ref<>> NewBytes(Thread& self, std::string_view bytes) {
  Ref<Array> array =
      TRY(NewPrimitiveArray(self, BasicType::kByte, static_cast<int32_t>(bytes.size())));
  std::ranges::copy(bytes, array->data<char>(NoGcScope()));
  return array;
}

std::string CopyOfBytes(Ref<Array> bytes) {
  return std::string(bytes->data<char>(NoGcScope()), bytes->length);
}

}  // namespace siphon::recorder
