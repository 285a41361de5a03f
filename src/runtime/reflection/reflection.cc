#include "runtime/reflection/reflection.h"

#include "classfile/descriptor.h"
#include "runtime/linking/linking.h"
#include "runtime/linking/resolution.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/strings.h"
#include "runtime/redefinition/versions.h"
#include "runtime/reflection/reflected_attributes.h"

namespace siphon {
namespace {

constexpr int kMethodModifiers = kAccPublic | kAccPrivate | kAccProtected | kAccStatic | kAccFinal |
                                 kAccSynchronized | kAccBridge | kAccVarargs | kAccNative |
                                 kAccAbstract | kAccStrict | kAccSynthetic;
constexpr int kFieldModifiers = kAccPublic | kAccPrivate | kAccProtected | kAccStatic | kAccFinal |
                                kAccVolatile | kAccTransient | kAccSynthetic | kAccEnum;
constexpr int kClassModifiers = kAccPublic | kAccPrivate | kAccProtected | kAccStatic | kAccFinal |
                                kAccInterface | kAccAbstract | kAccSynthetic | kAccAnnotation |
                                kAccEnum;

// Where a Field, a Method or a Constructor has its fields; 0 for one that it lacks.
struct Layout {
  uint32_t holder, slot, name, type, modifiers, trusted_final, signature, annotations;
  uint32_t return_type, parameter_types, exception_types, parameter_annotations, annotation_default;
  bool is_known;
};
SIPHON_STATE Layout layouts[3] = {};
static_assert(static_cast<int>(CoreClass::kReflectConstructor) ==
              static_cast<int>(CoreClass::kReflectField) + 2);

// Threads that race here write the same numbers.
const Layout& LayoutOf(CoreClass id) {
  Layout& layout = layouts[static_cast<int>(id) - static_cast<int>(CoreClass::kReflectField)];
  if (LoadAcquire(layout.is_known)) return layout;
  const auto offset = [id](std::string_view name) {
    const Field* field = ClassOf(id)->FindDeclaredField(name);
    return field != nullptr ? field->offset : 0;
  };
  layout.holder = offset("clazz");
  layout.slot = offset("slot");
  layout.name = offset("name");
  layout.type = offset("type");
  layout.modifiers = offset("modifiers");
  layout.trusted_final = offset("trustedFinal");
  layout.signature = offset("signature");
  layout.annotations = offset("annotations");
  layout.return_type = offset("returnType");
  layout.parameter_types = offset("parameterTypes");
  layout.exception_types = offset("exceptionTypes");
  layout.parameter_annotations = offset("parameterAnnotations");
  layout.annotation_default = offset("annotationDefault");
  StoreRelease(layout.is_known, true);
  return layout;
}

// `value` is made before `target` is read.
ThrowOr<void> Fill(Handle<> target, uint32_t offset, ThrowOr<Ref<>> value) {
  if (value.threw()) return Thrown{};
  target->SetReference(offset, value.value());
  return {};
}

// What fields, methods and constructors have in common. The handle is in the caller's scope.
template <typename Member>
ThrowOr<Handle<>> NewMember(Thread& self, CoreClass id, const Member& member, ptrdiff_t slot,
                            int modifiers) {
  Class* klass = TRY(LoadCoreClass(self, id));
  TRY(EnsureInitialized(self, klass));
  const Layout& layout = LayoutOf(id);
  const Handle<> result = NewHandle(self, TRY(NewInstance(self, klass)));
  result->SetReference(layout.holder, MirrorOf(member.holder));
  result->At<int32_t>(layout.slot) = static_cast<int32_t>(slot);
  result->At<int32_t>(layout.modifiers) = member.access_flags & modifiers;
  if (layout.name != 0) TRY(Fill(result, layout.name, InternString(self, member.name)));
  TRY(Fill(result, layout.signature,
           NewSignatureString(self, member.holder,
                              FindAttribute(member.attributes, AttributeKind::kSignature))));
  TRY(Fill(result, layout.annotations,
           NewAttributeBytes(
               self, FindAttribute(member.attributes, AttributeKind::kRuntimeVisibleAnnotations))));
  return result;
}

ThrowOr<Ref<ObjectArray>> LoadExceptionTypes(Thread& self, const Method& method) {
  HandleScope scope(self);
  const AttributeTable table(method.attributes, AttributeKind::kExceptions);
  const auto types = scope.New(TRY(NewObjectArray(self, ClassOf(CoreClass::kClass), table.size())));
  for (int i = 0; i < table.size(); ++i) {
    const Class* type =
        TRY(LoadClass(self, method.holder->pool.text(table.At(i)), method.holder->loader()));
    types->Set(i, MirrorOf(type));
  }
  return types.get();
}

}  // namespace

ThrowOr<Ref<ObjectArray>> LoadParameterTypes(Thread& self, std::string_view method_descriptor,
                                             LoaderData* loader) {
  HandleScope scope(self);
  int count = 0;
  for (ParameterReader in(method_descriptor); !in.done(); in.Next()) ++count;
  const auto types = scope.New(TRY(NewObjectArray(self, ClassOf(CoreClass::kClass), count)));
  ParameterReader in(method_descriptor);
  for (int i = 0; i < count; ++i) {
    const Class* type = TRY(LoadClassOfDescriptor(self, in.Next(), loader));
    types->Set(i, MirrorOf(type));
  }
  return types.get();
}

ThrowOr<Ref<>> NewReflectedMethod(Thread& self, Method* method) {
  const HandleScope scope(self);
  const bool is_initializer = method->name->c_str()[0] == '<';
  const CoreClass id = is_initializer ? CoreClass::kReflectConstructor : CoreClass::kReflectMethod;
  const Handle<> result = TRY(NewMember(self, id, *method, IndexOf(*method), kMethodModifiers));
  if (method->Has(Method::kReplaced)) {  // It may have become native, or ceased to be.
    result->At<int32_t>(LayoutOf(id).modifiers) =
        CurrentMethod(*method).access_flags & kMethodModifiers;
  }
  const Layout& layout = LayoutOf(id);
  const std::string_view descriptor = method->descriptor->view();
  LoaderData* loader = method->holder->loader();
  const auto attribute = [&](AttributeKind kind) {
    return NewAttributeBytes(self, FindAttribute(method->attributes, kind));
  };
  TRY(Fill(result, layout.parameter_types, LoadParameterTypes(self, descriptor, loader)));
  TRY(Fill(result, layout.parameter_annotations,
           attribute(AttributeKind::kRuntimeVisibleParameterAnnotations)));
  if (!is_initializer) {
    const Class* type = TRY(LoadClassOfDescriptor(self, ResultDescriptor(descriptor), loader));
    result->SetReference(layout.return_type, MirrorOf(type));
    TRY(Fill(result, layout.annotation_default, attribute(AttributeKind::kAnnotationDefault)));
  }
  TRY(Fill(result, layout.exception_types, LoadExceptionTypes(self, *method)));
  return result.get();
}

ThrowOr<Ref<>> NewReflectedField(Thread& self, Field* field) {
  const HandleScope scope(self);
  const Handle<> result = TRY(NewMember(self, CoreClass::kReflectField, *field,
                                        field - field->holder->fields.begin(), kFieldModifiers));
  const Layout& layout = LayoutOf(CoreClass::kReflectField);
  const Class* type =
      TRY(LoadClassOfDescriptor(self, field->descriptor->view(), field->holder->loader()));
  result->SetReference(layout.type, MirrorOf(type));
  result->At<bool>(layout.trusted_final) =
      field->Is(kAccFinal) && (field->is_static() || field->Has(Field::kTrustedFinal));
  return result.get();
}

Method* MethodOfReflected(Ref<> executable) {
  const bool is_method = executable->klass == ClassOf(CoreClass::kReflectMethod);
  const Layout& layout =
      LayoutOf(is_method ? CoreClass::kReflectMethod : CoreClass::kReflectConstructor);
  const Class* holder = executable->GetReference<Mirror>(layout.holder)->described;
  return &holder->methods[executable->At<int32_t>(layout.slot)];
}

Field* FieldOfReflected(Ref<> field) {
  const Layout& layout = LayoutOf(CoreClass::kReflectField);
  const Class* holder = field->GetReference<Mirror>(layout.holder)->described;
  return &holder->fields[field->At<int32_t>(layout.slot)];
}

Ref<ObjectArray> ParameterTypesOfReflected(Ref<> executable) {
  const bool is_method = executable->klass == ClassOf(CoreClass::kReflectMethod);
  return executable->GetReference<ObjectArray>(
      LayoutOf(is_method ? CoreClass::kReflectMethod : CoreClass::kReflectConstructor)
          .parameter_types);
}

int ModifiersOf(const Class* klass) {
  if (klass->is_primitive()) return kAccPublic | kAccFinal | kAccAbstract;
  if (klass->is_array()) {
    constexpr int kVisibility = kAccPublic | kAccPrivate | kAccProtected;
    return (ModifiersOf(klass->component) & kVisibility) | kAccFinal | kAccAbstract;
  }
  const auto entry = OwnInnerClassEntry(klass);
  const int modifiers = (entry ? entry->access_flags : klass->access_flags) & kClassModifiers;
  // Old compilers left the flag off interfaces.
  return (modifiers & kAccInterface) != 0 ? modifiers | kAccAbstract : modifiers;
}

}  // namespace siphon
