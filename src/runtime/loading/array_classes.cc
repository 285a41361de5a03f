#include "runtime/loading/array_classes.h"

#include <algorithm>

#include "metaspace/held_symbol.h"
#include "runtime/loading/class_details.h"
#include "runtime/loading/hierarchy.h"
#include "runtime/loading/loading.h"
#include "runtime/loading/mirrors.h"
#include "runtime/loading/unloading.h"

namespace siphon {
namespace {

// A hidden class's or an array's name may be this long at most and still fit in "[L...;".
constexpr size_t kMaxComponentName = UINT16_MAX - 3;

const Symbol* ArrayName(const Class* component) {
  if (component->is_primitive()) {
    constexpr std::string_view kLetters = "ZCFDBSIJ";
    const int index = int(component->element_type) - int(BasicType::kBoolean);
    return Intern(fmt::format("[{}", kLetters[index]));
  }
  const std::string_view name = component->name->view();
  return SymbolFor(
      component->owner,
      HeldSymbol(component->is_array() ? fmt::format("[{}", name) : fmt::format("[L{};", name)));
}

// The supertype whose display `klass` extends. Null for Object and the primitive types.
Class* PrimarySupertype(const Class* klass) {
  if (!klass->is_array()) return klass->super;
  const Class* above_component = PrimarySupertype(klass->component);
  return above_component != nullptr ? above_component->array_class : klass->super;
}

// The arrays of all the component's proper supertypes exist.
Class* BuildArrayClass(Class* component) {
  Class* object = ClassOf(CoreClass::kObject);
  Class* array = NewClass(component->owner, object->vtable_length);
  std::copy_n(object->vtable(), object->vtable_length, array->vtable());
  const bool of_primitive = component->is_primitive();
  array->kind = of_primitive ? ObjectKind::kPrimitiveArray : ObjectKind::kReferenceArray;
  array->element_type = of_primitive ? component->element_type : BasicType::kReference;
  array->element_shift = SizeShift(array->element_type);
  array->state = ClassState::kInitialized;
  array->access_flags = (component->access_flags & kAccPublic) | kAccFinal | kAccAbstract;
  array->flags = Class::kCloneable;
  array->component = component;
  array->super = object;
  array->name = ArrayName(component);
  array->package = component->package;

  const Class* parent = PrimarySupertype(array);
  std::vector<Class*> extra;
  if (parent->is_array()) {
    array->interfaces = parent->interfaces;
  } else {
    extra = {ClassOf(CoreClass::kCloneable), ClassOf(CoreClass::kSerializable)};
    array->interfaces = array->owner->arena.NewArray<Ptr32<Class>>(extra.size());
    std::copy(extra.begin(), extra.end(), array->interfaces.begin());
  }
  for (const Ptr32<Class>* next = component->secondary_supers; *next != nullptr; ++next) {
    if (*next != component && !parent->IsSubtypeOf((*next)->array_class)) {
      extra.push_back((*next)->array_class);
    }
  }
  SetSupertypes(array, parent, component->depth != Class::kNotInDisplay, extra);
  return array;
}

// Null unless the image has one, built over the very arrays that this run has.
Class* ReviveArrayClass(Class* component) {
  Ptr32<Class> array = LoadAcquire(component->details->shelved_array);
  if (array == nullptr) return nullptr;
  const auto fits = [&](const Class* super) {
    return super == nullptr || super == array || super->is_present();
  };
  for (const Ptr32<Class>* next = array->secondary_supers; *next != nullptr; ++next) {
    if (!fits(*next)) return nullptr;
  }
  if (!std::ranges::all_of(array->display, fits) ||
      !CompareAndSwap(component->details->shelved_array, array, Ptr32<Class>())) {
    return nullptr;
  }
  array->owner = component->owner;
  array->package = component->package;
  array->is_absent = false;
  return array;
}

// Returns the one that was published first.
Class* Publish(Class* array) {
  Ptr32<Class> earlier;
  if (!CompareAndSwap(array->component->array_class, earlier, Ptr32(array))) {
    ReleaseSymbolsOf(*array);
    return earlier;
  }
  AddToOwner(array);
  return array;
}

}  // namespace

void MakePrimitiveTypesAndArrays() {
  static constexpr std::pair<BasicType, const char*> kTypes[] = {
      {BasicType::kBoolean, "boolean"}, {BasicType::kChar, "char"}, {BasicType::kFloat, "float"},
      {BasicType::kDouble, "double"},   {BasicType::kByte, "byte"}, {BasicType::kShort, "short"},
      {BasicType::kInt, "int"},         {BasicType::kLong, "long"}, {BasicType::kVoid, "void"}};
  Class* object = ClassOf(CoreClass::kObject);
  for (const auto& [type, name] : kTypes) {
    Class* primitive = NewClass(BootLoaderData(), 0);
    primitive->kind = ObjectKind::kPrimitive;
    primitive->element_type = type;
    primitive->state = ClassState::kInitialized;
    primitive->access_flags = kAccPublic | kAccFinal | kAccAbstract;
    primitive->name = Intern(name);
    primitive->package = object->package;
    SetSupertypes(primitive, nullptr, true, {});
    core.primitives[int(type)] = primitive;
    if (type != BasicType::kVoid) core.arrays[int(type)] = Publish(BuildArrayClass(primitive));
  }
  core.arrays[int(BasicType::kReference)] = Publish(BuildArrayClass(object));
}

ThrowOr<Class*> ArrayClassOf(Thread& self, Class* component) {
  MayCollect();
  if (Class* known = LoadAcquire(component->array_class)) return known;
  if (component == PrimitiveClass(BasicType::kVoid) ||
      component->name->view().find_first_not_of('[') >= kMaxArrayDimensions) {
    return self.Throw(CoreClass::kIllegalArgumentException);
  }
  if (component->name->length > kMaxComponentName) {
    return self.Throw(CoreClass::kNoClassDefFoundError,
                      "Class name exceeds maximum length of {}: [{}", UINT16_MAX,
                      component->name->view());
  }

  // Supertypes come later in the list, so going backwards keeps the recursion shallow.
  const Ptr32<Class>* first = component->secondary_supers;
  const Ptr32<Class>* last = first;
  while (*last != nullptr) ++last;
  while (last-- != first) {
    if (*last == component || (*last)->array_class != nullptr) continue;
    TRY(self.CheckStack());
    TRY(ArrayClassOf(self, *last));
  }
  if (Class* parent = PrimarySupertype(component)) TRY(ArrayClassOf(self, parent));

  Class* array = ReviveArrayClass(component);
  if (array == nullptr) array = BuildArrayClass(component);
  // The image's builder makes arrays of classes that no loader has.
  if (component->mirror != nullptr && CreateMirror(self, array, {}, {}).threw()) {
    ReleaseSymbolsOf(*array);
    return Thrown{};
  }
  return Publish(array);
}

}  // namespace siphon
