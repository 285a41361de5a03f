// What the functions of the management table share.
#pragma once

#include "jni/entry.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/strings.h"

namespace siphon::management {

inline ThrowOr<Handle<ObjectArray>> NewArrayOf(Thread& self, std::string_view class_name,
                                               size_t length) {
  Class* component = TRY(LoadBootClass(self, class_name));
  return NewHandle(self, TRY(NewObjectArray(self, component, static_cast<int32_t>(length))));
}

inline ThrowOr<Handle<ObjectArray>> ToArray(Thread& self, const std::vector<Handle<>>& objects,
                                            std::string_view component = "java/lang/Object") {
  const Handle<ObjectArray> array = TRY(NewArrayOf(self, component, objects.size()));
  for (size_t i = 0; i < objects.size(); ++i) array->Set(i, objects[i].get());
  return array;
}

inline ThrowOr<void> SetString(Thread& self, Handle<ObjectArray> array, int32_t index,
                               std::string_view text) {
  Ref<String> string = TRY(NewString(self, text));
  array->Set(index, string);
  return {};
}

inline ThrowOr<void> RequireNonNull(Thread& self, Ref<> object) {
  if (object == nullptr) return self.Throw(CoreClass::kNullPointerException);
  return {};
}

}  // namespace siphon::management
