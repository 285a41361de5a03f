#include "optimizer/speculation/pending_text.h"

#include <string>

#include "runtime/objects/overdraft.h"

namespace siphon::optimizer {

bool IsTextBuilder(const Class& klass) {
  return klass.super != nullptr && klass.super->name->view() == "java/lang/AbstractStringBuilder";
}

bool CompletePendingText(Thread& self, Handle<> object) {
  if (object.is_null() || !IsTextBuilder(*object->klass)) return true;
  const uint32_t value_offset = object->klass->super->FindDeclaredField("value")->offset;
  const uint32_t count_offset = object->klass->super->FindDeclaredField("count")->offset;
  Ref<ObjectArray> strings = object->GetReference<ObjectArray>(value_offset);
  if (strings == nullptr || strings->klass->kind != ObjectKind::kReferenceArray) return true;

  const int32_t count = object->At<int32_t>(count_offset);
  Ref<Array> numbers = strings->Get(strings->length - 1).As<Array>();
  std::string text;
  for (int i = 0; i < (count & PendingText::kMostParts); ++i) {
    if (Ref<String> string = strings->Get(i).As<String>()) {
      for (int32_t k = 0; k < string->length(); ++k) text += static_cast<char>(string->CharAt(k));
    } else if ((count >> PendingText::kPartBits >> i & 1) != 0) {
      text += static_cast<char>(numbers->Element<int64_t>(i));
    } else {
      text += std::to_string(numbers->Element<int64_t>(i));
    }
  }
  if (text.size() > Array::kMaxLength) return false;
  const auto length = static_cast<int32_t>(text.size());
  Ref<Array> bytes =
      AllocateWithOverdraft(self, BasicArrayClass(BasicType::kByte), length).As<Array>();
  if (bytes == nullptr) return false;
  text.copy(bytes->data<char>(NoGcScope()), text.size());
  object->SetReference(value_offset, bytes);
  object->At<int32_t>(count_offset) = length;
  return true;
}

}  // namespace siphon::optimizer
