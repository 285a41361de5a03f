// Reaching into the objects of jdk.jfr, by the names of their fields. It is fatal if one is
// missing.
#pragma once

#include <string>

#include "thread/handles.h"

namespace siphon::recorder {

// In superclasses too. Null if there is none.
const Field* FindField(const Class* klass, std::string_view name);
uint32_t OffsetIn(Ref<> object, std::string_view name);

template <typename T = Object>
Ref<T> Follow(Ref<> object, std::string_view name) {
  return object->GetReference<T>(OffsetIn(object, name));
}
Ref<> FollowStatic(const Class* holder, std::string_view name);

ThrowOr<Handle<ObjectArray>> ElementsOf(Thread& self, Ref<> list);
// Null if the class, field or method has none of that type.
ThrowOr<Ref<>> FindAnnotation(Thread& self, Handle<> element, std::string_view name);

ThrowOr<Ref<>> NewBytes(Thread& self, std::string_view bytes);
std::string CopyOfBytes(Ref<Array> bytes);

}  // namespace siphon::recorder
