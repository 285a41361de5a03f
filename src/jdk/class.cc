// java.lang.Class: what a class says about itself.
#include <vector>

#include "jdk/library_objects.h"
#include "jdk/natives.h"
#include "releases/release.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/strings.h"
#include "runtime/reflection/reflected_attributes.h"
#include "runtime/reflection/reflection.h"

namespace siphon {
namespace {

bool IsArray(Thread& /*self*/, Class* klass) { return klass->is_array(); }
bool IsInterface(Thread& /*self*/, Class* klass) { return klass->is_interface(); }
bool IsPrimitive(Thread& /*self*/, Class* klass) { return klass->is_primitive(); }
bool IsHidden(Thread& /*self*/, Class* klass) { return klass->Has(Class::kHidden); }
bool IsRecord(Thread& /*self*/, Class* klass) { return klass->Has(Class::kRecord); }

int32_t GetModifiers(Thread& /*self*/, Class* klass) {
  if (LoadAcquire(klass->known_modifiers) == 0) {
    StoreRelease(klass->known_modifiers, static_cast<uint16_t>(ModifiersOf(klass) + 1));
  }
  return klass->known_modifiers - 1;
}

int32_t GetAccessFlags(Thread& /*self*/, Class* klass) {
  return klass->is_primitive() ? ModifiersOf(klass) : klass->access_flags;
}

// The minor version is in the upper half.
int32_t GetClassFileVersion(Thread& /*self*/, Class* klass) {
  if (klass->is_primitive()) return LinkedRelease().newest_class_file;
  return static_cast<int32_t>(uint32_t{klass->minor_version} << 16 | klass->major_version);
}

bool IsInstance(Thread& /*self*/, Class* klass, Handle<> object) {
  return !object.is_null() && !klass->is_primitive() && object->IsInstanceOf(klass);
}

ThrowOr<bool> IsAssignableFrom(Thread& self, Class* klass, Class* other) {
  if (other == nullptr) return self.Throw(CoreClass::kNullPointerException);
  if (klass->is_primitive() || other->is_primitive()) return klass == other;
  return other->IsSubtypeOf(klass);
}

Class* GetSuperclass(Thread& /*self*/, Class* klass) {
  if (klass->is_array()) return ClassOf(CoreClass::kObject);
  return klass->is_interface() ? nullptr : klass->super.get();
}

ThrowOr<Ref<ObjectArray>> GetInterfaces(Thread& self, Class* klass) {
  if (klass->is_array()) {
    Class* const fixed[] = {ClassOf(CoreClass::kCloneable), ClassOf(CoreClass::kSerializable)};
    return NewClassArray(self, fixed);
  }
  return NewClassArray(self,
                       std::vector<Class*>(klass->interfaces.begin(), klass->interfaces.end()));
}

ThrowOr<Ref<String>> InitClassName(Thread& self, Class* klass) {
  Ref<String> name = InternString(TRY(NewString(self, klass->ExternalName())));
  MirrorOf(klass)->SetReference(core.offsets.class_name, name);
  return name;
}

ThrowOr<Ref<>> GetSigners(Thread& self, Class* klass) {
  Ref<> signers = MirrorOf(klass)->GetReference(core.offsets.class_signers);
  if (signers == nullptr) return nullptr;
  return CloneObject(self, signers);
}

void SetSigners(Thread& /*self*/, Class* klass, Handle<> signers) {
  if (klass->is_array() || klass->is_primitive()) return;
  MirrorOf(klass)->SetReference(core.offsets.class_signers, signers.get());
}

Ref<> GetProtectionDomain(Thread& /*self*/, Class* klass) {
  return MirrorOf(klass)->GetReference(core.offsets.class_protection_domain);
}

ThrowOr<Class*> FindPrimitiveClass(Thread& self, const char* name) {
  for (Class* primitive : core.primitives) {
    if (primitive != nullptr && primitive->name->view() == name) return primitive;
  }
  return self.Throw(CoreClass::kClassNotFoundException, "{}", name);
}

ThrowOr<Class*> GetPrimitiveClass(Thread& self, Handle<String> name) {
  return FindPrimitiveClass(self, ToModifiedUtf8(name.get()).c_str());
}

ThrowOr<Ref<String>> GetSignature(Thread& self, Class* klass) {
  return NewSignatureString(self, klass,
                            FindAttribute(klass->attributes, AttributeKind::kSignature));
}

ThrowOr<Ref<Array>> GetAnnotations(Thread& self, Class* klass) {
  return NewAttributeBytes(
      self, FindAttribute(klass->attributes, AttributeKind::kRuntimeVisibleAnnotations));
}

ThrowOr<Ref<Array>> GetTypeAnnotations(Thread& self, Class* klass) {
  return NewAttributeBytes(
      self, FindAttribute(klass->attributes, AttributeKind::kRuntimeVisibleTypeAnnotations));
}

// The mirror stands for the pool, and keeps it alive.
ThrowOr<Ref<>> GetConstantPool(Thread& self, Class* klass) {
  if (klass->is_array() || klass->is_primitive()) return nullptr;
  Class* pool_class = TRY(InitializeBootClass(self, "jdk/internal/reflect/ConstantPool"));
  Ref<> pool = TRY(NewInstance(self, pool_class));
  pool->SetReference(OffsetOf(pool_class, "constantPoolOop"), MirrorOf(klass));
  return pool;
}

constexpr VmNative kClassNatives[] = {
    {"registerNatives", "", DoNothing},
    {"isInstance", "", Native<IsInstance>},
    {"isAssignableFrom", "", Native<IsAssignableFrom>},
    {"isArray", "", Native<IsArray>},
    {"isInterface", "", Native<IsInterface>},
    {"isPrimitive", "", Native<IsPrimitive>},
    {"isHidden", "", Native<IsHidden>},
    {"isRecord0", "", Native<IsRecord>},
    {"getModifiers", "", Native<GetModifiers>},
    {"getClassAccessFlagsRaw0", "", Native<GetAccessFlags>},
    {"getClassFileVersion0", "", Native<GetClassFileVersion>},
    {"getSuperclass", "", Native<GetSuperclass>},
    {"getInterfaces0", "", Native<GetInterfaces>},
    {"initClassName", "", Native<InitClassName>},
    {"getSigners", "", Native<GetSigners>},
    {"setSigners", "", Native<SetSigners>},
    {"getProtectionDomain0", "", Native<GetProtectionDomain>},
    {"getPrimitiveClass", "", Native<GetPrimitiveClass>},
    {"getGenericSignature0", "", Native<GetSignature>},
    {"getRawAnnotations", "", Native<GetAnnotations>},
    {"getRawTypeAnnotations", "", Native<GetTypeAnnotations>},
    {"getConstantPool", "", Native<GetConstantPool>},
};
constexpr VmNative kReflectionNatives[] = {{"getClassAccessFlags", "", Native<GetAccessFlags>}};

}  // namespace

void RegisterClassNatives() {
  RegisterVmNatives("java/lang/Class", kClassNatives);
  RegisterVmNatives("jdk/internal/reflect/Reflection", kReflectionNatives);
}

SIPHON_EXPORT jboolean JVM_IsArrayClass(JNIEnv* env, jclass klass) {
  return Enter(env, IsArray, klass);
}
SIPHON_EXPORT jboolean JVM_IsInterface(JNIEnv* env, jclass klass) {
  return Enter(env, IsInterface, klass);
}
SIPHON_EXPORT jboolean JVM_IsPrimitiveClass(JNIEnv* env, jclass klass) {
  return Enter(env, IsPrimitive, klass);
}
SIPHON_EXPORT jboolean JVM_IsHiddenClass(JNIEnv* env, jclass klass) {
  return Enter(env, IsHidden, klass);
}
SIPHON_EXPORT jboolean JVM_IsRecord(JNIEnv* env, jclass klass) {
  return Enter(env, IsRecord, klass);
}
SIPHON_EXPORT jint JVM_GetClassModifiers(JNIEnv* env, jclass klass) {
  return Enter(env, GetModifiers, klass);
}
SIPHON_EXPORT jint JVM_GetClassAccessFlags(JNIEnv* env, jclass klass) {
  return Enter(env, GetAccessFlags, klass);
}
SIPHON_EXPORT jobject JVM_GetClassInterfaces(JNIEnv* env, jclass klass) {
  return Enter(env, GetInterfaces, klass);
}
SIPHON_EXPORT jobject JVM_InitClassName(JNIEnv* env, jclass klass) {
  return Enter(env, InitClassName, klass);
}
SIPHON_EXPORT jobject JVM_GetClassSigners(JNIEnv* env, jclass klass) {
  return Enter(env, GetSigners, klass);
}
SIPHON_EXPORT jobject JVM_GetProtectionDomain(JNIEnv* env, jclass klass) {
  return Enter(env, GetProtectionDomain, klass);
}
SIPHON_EXPORT jobject JVM_GetClassSignature(JNIEnv* env, jclass klass) {
  return Enter(env, GetSignature, klass);
}
SIPHON_EXPORT jobject JVM_GetClassAnnotations(JNIEnv* env, jclass klass) {
  return Enter(env, GetAnnotations, klass);
}
SIPHON_EXPORT jobject JVM_GetClassTypeAnnotations(JNIEnv* env, jclass klass) {
  return Enter(env, GetTypeAnnotations, klass);
}
SIPHON_EXPORT jobject JVM_GetClassConstantPool(JNIEnv* env, jclass klass) {
  return Enter(env, GetConstantPool, klass);
}
SIPHON_EXPORT void JVM_SetClassSigners(JNIEnv* env, jclass klass, jobjectArray signers) {
  Enter(env, SetSigners, klass, signers);
}
SIPHON_EXPORT jclass JVM_FindPrimitiveClass(JNIEnv* env, const char* name) {
  return Enter(env, FindPrimitiveClass, name);
}

}  // namespace siphon
