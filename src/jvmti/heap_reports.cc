#include "jvmti/heap_reports.h"

#include <algorithm>
#include <cstring>

#include "jvmti/signatures.h"

namespace siphon::jvmti {
namespace {

bool IsNumbered(const Field& field) { return !field.Has(Field::kInjected); }

// The fields of all superinterfaces count first, and then those of each class from Object down.
std::vector<std::pair<const Field*, jint>> NumberFields(const Class* klass) {
  jint next = 0;
  for (const Ptr32<Class>* super = klass->secondary_supers; *super != nullptr; ++super) {
    if (*super == klass || !(*super)->is_interface()) continue;
    next += static_cast<jint>(std::ranges::count_if((*super)->fields, IsNumbered));
  }
  std::vector<const Class*> line = {klass};
  while (!klass->is_interface() && line.back()->super != nullptr)
    line.push_back(line.back()->super);
  std::vector<std::pair<const Field*, jint>> numbered;
  for (auto level = line.rbegin(); level != line.rend(); ++level) {
    for (const Field& field : (*level)->fields) {
      if (IsNumbered(field)) numbered.emplace_back(&field, next++);
    }
  }
  return numbered;
}

jvmtiPrimitiveType PrimitiveTypeOf(BasicType type) {
  return static_cast<jvmtiPrimitiveType>(LetterOf(type));
}

}  // namespace

ReportedObject::ReportedObject(Caller caller, Ref<> object)
    : tag(TagsOf(caller.env).Get(object)),
      class_tag(TagsOf(caller.env).Get(MirrorOf(object->klass))),
      size(static_cast<jlong>(object->Size())),
      length(object->klass->is_array() ? object.As<Array>()->length : -1),
      caller_(caller),
      object_(object),
      first_tag_(tag) {}

ReportedObject::~ReportedObject() {
  if (tag != first_tag_) TagsOf(caller_.env).Set(caller_.self, object_, tag);
}

const Class* DescribedBy(Ref<> object) {
  if (object->klass->kind != ObjectKind::kMirror) return nullptr;
  const Class* described = object.As<Mirror>()->described;
  const bool is_class = described != nullptr && !described->is_primitive() &&
                        described->mirror != nullptr && MirrorOf(described) == object;
  return is_class ? described : nullptr;
}

void FieldIndexes::ForEachFieldOf(Ref<> object, Visitor visit) {
  const Class* described = DescribedBy(object);
  const Class* klass = described != nullptr ? described : object->klass.get();
  if (klass->is_array()) return;
  const auto [entry, is_new] = by_class_.try_emplace(klass);
  if (is_new) entry->second = NumberFields(klass);
  for (const auto& [field, index] : entry->second) {
    const bool is_its_static = field->is_static() && field->holder == klass;
    if (described != nullptr ? is_its_static : !field->is_static()) visit(*field, index);
  }
}

bool HeapQuery::Admits(Ref<> object, const ReportedObject& reported) const {
  const jint traits =
      (reported.tag != 0 ? JVMTI_HEAP_FILTER_TAGGED : JVMTI_HEAP_FILTER_UNTAGGED) |
      (reported.class_tag != 0 ? JVMTI_HEAP_FILTER_CLASS_TAGGED : JVMTI_HEAP_FILTER_CLASS_UNTAGGED);
  return (traits & filter_) == 0 && (klass_ == nullptr || object->klass == klass_);
}

bool HeapQuery::ReportValues(Ref<> object) {
  if (callbacks_.primitive_field_callback == nullptr &&
      callbacks_.array_primitive_value_callback == nullptr &&
      callbacks_.string_primitive_value_callback == nullptr) {
    return true;
  }
  ReportedObject reported(caller_, object);
  bool goes_on = true;
  const auto report = [&](auto callback, auto call) {
    if (goes_on && callback != nullptr && Admits(object, reported)) {
      goes_on = (call(callback) & JVMTI_VISIT_ABORT) == 0;
    }
  };
  indexes_.ForEachFieldOf(object, [&](const Field& field, jint index) {
    if (field.type == BasicType::kReference) return;
    report(callbacks_.primitive_field_callback, [&](auto callback) {
      const jvmtiHeapReferenceInfo info{.field = {index}};
      jvalue value{.j = 0};
      std::memcpy(&value, &object->At<char>(field.offset), size_t{1} << SizeShift(field.type));
      return callback(
          field.is_static() ? JVMTI_HEAP_REFERENCE_STATIC_FIELD : JVMTI_HEAP_REFERENCE_FIELD, &info,
          reported.class_tag, &reported.tag, value, PrimitiveTypeOf(field.type), data());
    });
  });
  if (object->klass->kind == ObjectKind::kPrimitiveArray) {
    report(callbacks_.array_primitive_value_callback, [&](auto callback) {
      const NoGcScope no_gc;
      return callback(reported.class_tag, reported.size, &reported.tag, reported.length,
                      PrimitiveTypeOf(object->klass->element_type),
                      object.As<Array>()->data<char>(no_gc), data());
    });
  }
  if (object->klass == ClassOf(CoreClass::kString) && object.As<String>()->bytes() != nullptr) {
    report(callbacks_.string_primitive_value_callback, [&](auto callback) {
      Ref<String> string = object.As<String>();
      std::vector<jchar> text(string->length());
      for (int32_t i = 0; i < string->length(); ++i) text[i] = string->CharAt(i);
      return callback(reported.class_tag, reported.size, &reported.tag, text.data(),
                      string->length(), data());
    });
  }
  return goes_on;
}

}  // namespace siphon::jvmti
