#include "runtime/loading/mirrors.h"

#include <cstring>

#include "metaspace/attributes.h"
#include "runtime/loading/field_layout.h"
#include "runtime/loading/loading.h"
#include "runtime/loading/modules.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/strings.h"
#include "runtime/reflection/reflection.h"

namespace siphon {
namespace {

SIPHON_STATE bool can_create_mirrors = false;

ThrowOr<void> StoreConstantValue(Thread& self, const Field& field) {
  const Bytes attribute = FindAttribute(field.attributes, AttributeKind::kConstantValue);
  if (attribute.empty()) return {};
  const ConstantPool& pool = field.holder->pool;
  const uint16_t index = ReadU2(attribute.data());
  if (field.type == BasicType::kReference) {
    Ref<String> string = TRY(InternString(self, pool.text(index)));
    MirrorOf(field.holder)->SetReference(field.offset, string);
    return {};
  }
  uint64_t bits = SlotCount(field.type) == 2 ? pool.bits64(index) : pool.bits32(index);
  if (field.type == BasicType::kBoolean) bits &= 1;
  memcpy(&MirrorOf(field.holder)->At<char>(field.offset), &bits, 1 << SizeShift(field.type));
  return {};
}

void ForEachPrimitiveType(FunctionRef<void(Class&)> visit) {
  for (Class* primitive : core.primitives) {
    if (primitive != nullptr) visit(*primitive);
  }
}

}  // namespace

ThrowOr<void> CreateMirror(Thread& self, Class* klass, Handle<> protection_domain,
                           Handle<> class_data) {
  if (!can_create_mirrors) return {};
  Class* class_class = ClassOf(CoreClass::kClass);
  const StaticLayout statics = LayOutStaticFields(klass, class_class->instance_size);
  Ref<Mirror> mirror = TRY(Allocate(self, class_class, statics.mirror_size)).As<Mirror>();
  mirror->described = klass;
  mirror->size = statics.mirror_size;
  mirror->static_reference_count = statics.reference_count;
  mirror->SetReference(core.offsets.class_loader, LoaderOf(klass->owner));
  mirror->SetReference(core.offsets.class_module, ModuleObject(ModuleOf(klass)));
  mirror->SetReference(core.offsets.class_protection_domain, protection_domain.get());
  mirror->SetReference(core.offsets.class_data, class_data.get());
  if (core.offsets.class_modifiers != 0) {
    mirror->At<uint16_t>(core.offsets.class_modifiers) = ModifiersOf(klass);
    mirror->At<bool>(core.offsets.class_is_primitive) = klass->is_primitive();
  }
  if (klass->is_array()) {
    mirror->SetReference(core.offsets.class_component_type, MirrorOf(klass->component));
  }
  LoaderData* owner = klass->owner;
  klass->mirror = owner->NewRoot(Encode(mirror));
  if (owner != owner->loader && !klass->is_array()) owner->holder = klass->mirror;

  for (const Field& field : klass->fields) {
    if (field.is_static()) TRY(StoreConstantValue(self, field));
  }
  return {};
}

ThrowOr<void> CreatePrimordialMirrors(Thread& self) {
  can_create_mirrors = true;
  // Newest first, so that from the back each array class comes after its component.
  std::vector<Class*> classes;
  ForEachClass([&](Class& klass) { classes.push_back(&klass); });
  ForEachPrimitiveType([&](Class& klass) { classes.push_back(&klass); });
  for (; !classes.empty(); classes.pop_back()) TRY(CreateMirror(self, classes.back(), {}, {}));
  return {};
}

void SetModulesOfEarlyMirrors() {
  const auto set_module = [](Class& klass) {
    MirrorOf(&klass)->SetReference(core.offsets.class_module, ModuleObject(ModuleOf(&klass)));
  };
  ForEachClass(set_module);
  ForEachPrimitiveType(set_module);
}

}  // namespace siphon
