#include "jdk/library_objects.h"

#include "runtime/linking/linking.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/strings.h"

namespace siphon {

ThrowOr<Class*> InitializeBootClass(Thread& self, std::string_view name) {
  Class* klass = TRY(LoadBootClass(self, name));
  TRY(EnsureInitialized(self, klass));
  return klass;
}

uint32_t OffsetOf(const Class* holder, std::string_view field_name) {
  const Field* field = holder->FindDeclaredField(field_name);
  if (field == nullptr) Fatal("the library's {} has no field {}", holder->name->view(), field_name);
  return field->offset;
}

ThrowOr<Ref<ObjectArray>> NewClassArray(Thread& self, std::span<Class* const> classes) {
  const auto length = static_cast<int32_t>(classes.size());
  Ref<ObjectArray> array = TRY(NewObjectArray(self, ClassOf(CoreClass::kClass), length));
  for (int32_t i = 0; i < length; ++i) array->Set(i, MirrorOf(classes[i]));
  return array;
}

ThrowOr<Ref<ObjectArray>> NewStringArray(Thread& self, std::span<const std::string_view> texts) {
  HandleScope scope(self);
  const auto length = static_cast<int32_t>(texts.size());
  const auto array = scope.New(TRY(NewObjectArray(self, ClassOf(CoreClass::kString), length)));
  for (int32_t i = 0; i < length; ++i) {
    Ref<String> string = TRY(NewString(self, texts[i]));
    array->Set(i, string);
  }
  return array.get();
}

}  // namespace siphon
