// java.lang.Class and java.lang.reflect: fields, methods, parameters and record components.
#include "jdk/library_objects.h"
#include "jdk/natives.h"
#include "runtime/linking/linking.h"
#include "runtime/linking/resolution.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/strings.h"
#include "runtime/reflection/reflected_attributes.h"
#include "runtime/reflection/reflection.h"

namespace siphon {
namespace {

constexpr AttributeKind kTypeAnnotations = AttributeKind::kRuntimeVisibleTypeAnnotations;

template <typename Member, typename Filter>
ThrowOr<Ref<ObjectArray>> ReflectMembers(Thread& self, Class* klass, Array32<Member> members,
                                         bool public_only, CoreClass type, Filter is_of_kind,
                                         ThrowOr<Ref<>> (*reflect)(Thread&, Member*)) {
  if (!klass->is_array() && !klass->is_primitive()) TRY(LinkClass(self, klass));
  const auto is_wanted = [&](const Member& member) {
    return is_of_kind(member) && (!public_only || member.Is(kAccPublic));
  };
  int32_t count = 0;
  for (const Member& member : members) count += is_wanted(member);
  Class* element_class = TRY(LoadCoreClass(self, type));
  const auto result = NewHandle(self, TRY(NewObjectArray(self, element_class, count)));
  int32_t next = 0;
  for (Member& member : members) {
    if (!is_wanted(member)) continue;
    Ref<> reflected = TRY(reflect(self, &member));
    result->Set(next++, reflected);
  }
  return result.get();
}

ThrowOr<Ref<ObjectArray>> GetFields(Thread& self, Class* klass, bool public_only) {
  const auto is_declared = [](const Field& field) { return !field.Has(Field::kInjected); };
  return ReflectMembers(self, klass, klass->fields, public_only, CoreClass::kReflectField,
                        is_declared, NewReflectedField);
}

ThrowOr<Ref<ObjectArray>> GetMethods(Thread& self, Class* klass, bool public_only) {
  const auto is_method = [](const Method& method) { return method.name->c_str()[0] != '<'; };
  return ReflectMembers(self, klass, klass->methods, public_only, CoreClass::kReflectMethod,
                        is_method, NewReflectedMethod);
}

ThrowOr<Ref<ObjectArray>> GetConstructors(Thread& self, Class* klass, bool public_only) {
  const auto is_constructor = [](const Method& method) { return method.Has(Method::kConstructor); };
  return ReflectMembers(self, klass, klass->methods, public_only, CoreClass::kReflectConstructor,
                        is_constructor, NewReflectedMethod);
}

ThrowOr<Ref<Array>> GetFieldTypeAnnotations(Thread& self, Handle<> field) {
  return NewAttributeBytes(
      self, FindAttribute(FieldOfReflected(field.get())->attributes, kTypeAnnotations));
}

ThrowOr<Ref<Array>> GetMethodTypeAnnotations(Thread& self, Handle<> executable) {
  return NewAttributeBytes(
      self, FindAttribute(MethodOfReflected(executable.get())->attributes, kTypeAnnotations));
}

// JVMS 4.7.24. Its indices are checked here, since a bad one is for reflection to report.
ThrowOr<Ref<ObjectArray>> GetParameters(Thread& self, Handle<> executable) {
  const Method* method = MethodOfReflected(executable.get());
  const ConstantPool& pool = method->holder->pool;
  const auto body = FindAttribute(method->attributes, AttributeKind::kMethodParameters);
  if (body.empty() || body.size() < 1 + size_t{4} * body[0]) return nullptr;
  Class* type = TRY(InitializeBootClass(self, "java/lang/reflect/Parameter"));
  const auto result = NewHandle(self, TRY(NewObjectArray(self, type, body[0])));
  for (int32_t i = 0; i < body[0]; ++i) {
    const uint8_t* entry = &body[1 + 4 * i];
    Ref<String> name = nullptr;
    if (const uint16_t index = ReadU2(entry); index >= pool.size) {
      return self.Throw(CoreClass::kIllegalArgumentException, "Constant pool index out of bounds");
    } else if (index != 0) {
      if (pool.tag(index) != ConstantTag::kUtf8) {
        return self.Throw(CoreClass::kIllegalArgumentException,
                          "Wrong type at constant pool index");
      }
      name = TRY(NewString(self, pool.utf8(index)->view()));
    }
    Ref<> parameter =
        TRY(Construct(self, type, "(Ljava/lang/String;ILjava/lang/reflect/Executable;I)V",
                      {name, ReadU2(entry + 2), executable, i}));
    result->Set(i, parameter);
  }
  return result.get();
}

// Reads one record_component_info (JVMS 4.7.30), and moves `next` past it.
ThrowOr<Ref<>> NewRecordComponent(Thread& self, Class* type, Class* record, const uint8_t*& next) {
  HandleScope scope(self);
  const Handle<> component = scope.New(TRY(NewInstance(self, type)));
  const auto set = [&](std::string_view field, Ref<> value) {
    component->SetReference(OffsetOf(type, field), value);
  };
  const Symbol* name = record->pool.utf8(ReadU2(next));
  const std::string_view descriptor = record->pool.utf8(ReadU2(next + 2))->view();
  set("clazz", MirrorOf(record));
  set("name", TRY(InternString(self, name)));
  set("type", MirrorOf(TRY(LoadClassOfDescriptor(self, descriptor, record->loader()))));
  if (Method* accessor = record->FindDeclaredMethod(name->view(), "()" + std::string(descriptor))) {
    set("accessor", TRY(NewReflectedMethod(self, accessor)));
  }
  int attribute_count = ReadU2(next + 4);
  for (next += 6; attribute_count > 0; --attribute_count) {
    const AttributeKind attribute =
        AttributeKindOf(record->pool.utf8(ReadU2(next))->view(), record->major_version);
    const std::span<const uint8_t> body(next + 6, ReadU4(next + 2));
    next = body.data() + body.size();
    if (attribute == AttributeKind::kSignature) {
      set("signature", TRY(NewSignatureString(self, record, body)));
    } else if (attribute == AttributeKind::kRuntimeVisibleAnnotations) {
      set("annotations", TRY(NewAttributeBytes(self, body)));
    } else if (attribute == kTypeAnnotations) {
      set("typeAnnotations", TRY(NewAttributeBytes(self, body)));
    }
  }
  return component.get();
}

ThrowOr<Ref<ObjectArray>> GetRecordComponents(Thread& self, Class* klass) {
  if (!klass->Has(Class::kRecord)) return nullptr;
  const uint8_t* next = FindAttribute(klass->attributes, AttributeKind::kRecord).data();
  const int32_t count = ReadU2(next);
  next += 2;
  Class* type = TRY(InitializeBootClass(self, "java/lang/reflect/RecordComponent"));
  const auto result = NewHandle(self, TRY(NewObjectArray(self, type, count)));
  for (int32_t i = 0; i < count; ++i) {
    Ref<> component = TRY(NewRecordComponent(self, type, klass, next));
    result->Set(i, component);
  }
  return result.get();
}

constexpr VmNative kClassNatives[] = {
    {"getDeclaredFields0", "", Native<GetFields>},
    {"getDeclaredMethods0", "", Native<GetMethods>},
    {"getDeclaredConstructors0", "", Native<GetConstructors>},
    {"getRecordComponents0", "", Native<GetRecordComponents>},
};

}  // namespace

void RegisterClassMemberNatives() { RegisterVmNatives("java/lang/Class", kClassNatives); }

SIPHON_EXPORT jobject JVM_GetClassDeclaredFields(JNIEnv* env, jclass klass, jboolean public_only) {
  return Enter(env, GetFields, klass, public_only);
}
SIPHON_EXPORT jobject JVM_GetClassDeclaredMethods(JNIEnv* env, jclass klass, jboolean public_only) {
  return Enter(env, GetMethods, klass, public_only);
}
SIPHON_EXPORT jobject JVM_GetClassDeclaredConstructors(JNIEnv* env, jclass klass,
                                                       jboolean public_only) {
  return Enter(env, GetConstructors, klass, public_only);
}
SIPHON_EXPORT jobject JVM_GetRecordComponents(JNIEnv* env, jclass klass) {
  return Enter(env, GetRecordComponents, klass);
}
SIPHON_EXPORT jobject JVM_GetFieldTypeAnnotations(JNIEnv* env, jobject field) {
  return Enter(env, GetFieldTypeAnnotations, field);
}
SIPHON_EXPORT jobject JVM_GetMethodTypeAnnotations(JNIEnv* env, jobject executable) {
  return Enter(env, GetMethodTypeAnnotations, executable);
}
SIPHON_EXPORT jobject JVM_GetMethodParameters(JNIEnv* env, jobject executable) {
  return Enter(env, GetParameters, executable);
}

}  // namespace siphon
