#include "runtime/loading/core_layout.h"

#include "base/check.h"
#include "heap/object.h"

namespace siphon {
namespace {

struct CoreField {
  CoreClass holder;
  std::string_view name;
  std::string_view injected_descriptor;
  uint32_t* offset;

  bool is_optional() const { return injected_descriptor == "?"; }
  bool may_be_injected() const { return !injected_descriptor.empty() && !is_optional(); }
};
constexpr CoreField kCoreFields[] = {
#define SIPHON_CORE_FIELD(member, holder, name, descriptor) \
  {CoreClass::holder, name, descriptor, &core.offsets.member},
    SIPHON_CORE_FIELDS(SIPHON_CORE_FIELD)
#undef SIPHON_CORE_FIELD
};

struct FixedField {
  CoreClass holder;
  std::string_view name;
  size_t offset;
  std::string_view earlier_name = "";
};
constexpr FixedField kFixedFields[] = {
    {CoreClass::kString, "value", offsetof(String, value)},
    {CoreClass::kString, "hash", offsetof(String, hash)},
    {CoreClass::kString, "coder", offsetof(String, coder)},
    {CoreClass::kReference, "referent", offsetof(ReferenceObject, referent)},
    {CoreClass::kReference, "queue", offsetof(ReferenceObject, queue)},
    {CoreClass::kReference, "next", offsetof(ReferenceObject, next)},
    {CoreClass::kReference, "discovered", offsetof(ReferenceObject, discovered)},
    {CoreClass::kStackChunk, "parent", offsetof(StackChunk, parent)},
    {CoreClass::kStackChunk, "size", offsetof(StackChunk, size)},
    {CoreClass::kStackChunk, "sp", offsetof(StackChunk, sp)},
    // The first updates of 21 have another field there, which only their assertions read.
    {CoreClass::kStackChunk, "bottom", offsetof(StackChunk, bottom), "argsize"},
};

uint32_t OffsetOf(const Class* klass, std::string_view name) {
  const Field* field = klass->FindDeclaredField(name);
  if (field == nullptr) {
    Fatal("{} has no field {}: the class library is not OpenJDK's", klass->name->view(), name);
  }
  return field->offset;
}

}  // namespace

std::optional<CoreClass> IdentifyCoreClass(std::string_view name) {
  using std::string_view_literals::operator""sv;
#define SIPHON_CORE_CLASS(id, core_name) \
  if (name == core_name##sv) return CoreClass::id;
  SIPHON_CORE_CLASSES(SIPHON_CORE_CLASS)
#undef SIPHON_CORE_CLASS
  return {};
}

std::vector<Field> InjectedFields(CoreClass id, FunctionRef<bool(std::string_view)> is_declared) {
  std::vector<Field> fields;
  for (const CoreField& core_field : kCoreFields) {
    if (core_field.holder != id || !core_field.may_be_injected() || is_declared(core_field.name))
      continue;
    Field& field = fields.emplace_back();
    field.name = Intern(core_field.name);
    field.descriptor = Intern(core_field.injected_descriptor);
    field.type = BasicTypeOf(core_field.injected_descriptor[0]);
    field.access_flags = kAccPrivate | kAccSynthetic;
    field.flags = Field::kInjected;
  }
  return fields;
}

int ReservedWords(CoreClass id) {
  if (id == CoreClass::kClass) return (sizeof(Mirror) - sizeof(Object)) / 4;
  if (id == CoreClass::kClassLoader) return (sizeof(LoaderObject) - sizeof(Object)) / 4;
  if (id == CoreClass::kStackChunk) return (offsetof(StackChunk, parent) - sizeof(Object)) / 4;
  return 0;
}

ObjectKind KindIntroducedBy(CoreClass id) {
  switch (id) {
    case CoreClass::kClass:
      return ObjectKind::kMirror;
    case CoreClass::kStackChunk:
      return ObjectKind::kStackChunk;
    case CoreClass::kClassLoader:
      return ObjectKind::kClassLoader;
    case CoreClass::kSoftReference:
      return ObjectKind::kSoftReference;
    case CoreClass::kWeakReference:
      return ObjectKind::kWeakReference;
    case CoreClass::kFinalReference:
      return ObjectKind::kFinalReference;
    case CoreClass::kPhantomReference:
      return ObjectKind::kPhantomReference;
    default:
      return ObjectKind::kPlain;
  }
}

void NoteCoreFields(CoreClass id, const Class* klass) {
  for (const CoreField& field : kCoreFields) {
    if (field.holder != id) continue;
    if (field.is_optional() && klass->FindDeclaredField(field.name) == nullptr) continue;
    *field.offset = OffsetOf(klass, field.name);
  }
  if (id == CoreClass::kThread && core.offsets.thread_fields == 0) {
    NoteCoreFields(CoreClass::kThreadFields, klass);
  }
  for (const FixedField& field : kFixedFields) {
    if (field.holder != id) continue;
    const bool is_earlier = klass->FindDeclaredField(field.earlier_name) != nullptr;
    CHECK(OffsetOf(klass, is_earlier ? field.earlier_name : field.name) == field.offset);
  }
}

}  // namespace siphon
