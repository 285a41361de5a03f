// java.lang.Class: how classes belong together, as inner classes, nests and sealed hierarchies.
#include <vector>

#include "jdk/library_objects.h"
#include "jdk/natives.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/linking/access.h"
#include "runtime/linking/resolution.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/strings.h"
#include "runtime/reflection/reflected_attributes.h"

namespace siphon {
namespace {

// A class cannot claim another as its outer class unless that one agrees.
ThrowOr<void> CheckOuterAgrees(Thread& self, Class* outer, Class* inner, bool is_member) {
  const InnerClassTable table(outer);
  for (int i = 0; i < table.size(); ++i) {
    const InnerClassEntry entry = table[i];
    if (!EntryNames(outer, entry.inner, inner)) continue;
    if (is_member ? !EntryNames(outer, entry.outer, outer) : entry.outer != 0) continue;
    if (TRY(ResolveClass(self, outer, entry.inner)) == inner) return {};
  }
  return self.Throw(CoreClass::kIncompatibleClassChangeError,
                    "{} and {} disagree on InnerClasses attribute", outer->ExternalName(),
                    inner->ExternalName());
}

// JVMS 4.7.7: a class index and a NameAndType index. Null if there is none.
const uint8_t* EnclosingMethodOf(const Class* klass) {
  return FindAttribute(klass->attributes, AttributeKind::kEnclosingMethod).data();
}

ThrowOr<Class*> GetDeclaringClass(Thread& self, Class* klass) {
  const auto entry = OwnInnerClassEntry(klass);
  if (!entry) return nullptr;
  const bool is_member = entry->outer != 0;
  const uint8_t* enclosing = EnclosingMethodOf(klass);
  if (!is_member && enclosing == nullptr) return nullptr;
  Class* outer = TRY(ResolveClass(self, klass, is_member ? entry->outer : ReadU2(enclosing)));
  TRY(CheckOuterAgrees(self, outer, klass, is_member));
  return is_member ? outer : nullptr;
}

ThrowOr<Ref<ObjectArray>> GetDeclaredClasses(Thread& self, Class* klass) {
  std::vector<Class*> members;
  const InnerClassTable table(klass);
  for (int i = 0; i < table.size(); ++i) {
    const InnerClassEntry entry = table[i];
    if (entry.inner == 0 || !EntryNames(klass, entry.outer, klass)) continue;
    members.push_back(TRY(ResolveClass(self, klass, entry.inner)));
  }
  return NewClassArray(self, members);
}

ThrowOr<Ref<String>> GetSimpleBinaryName(Thread& self, Class* klass) {
  const auto entry = OwnInnerClassEntry(klass);
  if (!entry || entry->simple_name == 0) return nullptr;
  return InternString(self, klass->pool.utf8(entry->simple_name));
}

// The class, then the method's name and descriptor, which are null inside an initialiser.
ThrowOr<Ref<ObjectArray>> GetEnclosingMethod(Thread& self, Class* klass) {
  const uint8_t* enclosing = EnclosingMethodOf(klass);
  if (enclosing == nullptr) return nullptr;
  const Class* outer = TRY(ResolveClass(self, klass, ReadU2(enclosing)));
  const auto result = NewHandle(self, TRY(NewObjectArray(self, ClassOf(CoreClass::kObject), 3)));
  result->Set(0, MirrorOf(outer));
  if (const uint16_t method = ReadU2(enclosing + 2); method != 0) {
    const ConstantPool& pool = klass->pool;
    Ref<String> name = TRY(InternString(self, pool.utf8(pool.first_index(method))));
    result->Set(1, name);
    Ref<String> descriptor = TRY(NewString(self, pool.utf8(pool.second_index(method))->view()));
    result->Set(2, descriptor);
  }
  return result.get();
}

// Adds those classes of an attribute's list that can be loaded.
ThrowOr<void> ResolveListed(Thread& self, Class* klass, const AttributeTable& table,
                            std::vector<Class*>& classes) {
  for (int i = 0; i < table.size(); ++i) {
    const ThrowOr<Class*> listed = ResolveClass(self, klass, table.At(i));
    if (listed.threw()) {
      if (IsPending(self, CoreClass::kVirtualMachineError)) return Thrown{};
      self.TakeException();
    } else if (!listed.value()->is_array()) {
      classes.push_back(listed.value());
    }
  }
  return {};
}

ThrowOr<Ref<ObjectArray>> GetNestMembers(Thread& self, Class* klass) {
  Class* host = TRY(NestHost(self, klass));
  std::vector<Class*> listed;
  TRY(ResolveListed(self, host, AttributeTable(host->attributes, AttributeKind::kNestMembers),
                    listed));
  std::vector<Class*> members = {host};
  for (Class* member : listed) {
    if (TRY(NestHost(self, member)) == host) members.push_back(member);
  }
  return NewClassArray(self, members);
}

ThrowOr<Ref<ObjectArray>> GetPermittedSubclasses(Thread& self, Class* klass) {
  const AttributeTable table(klass->attributes, AttributeKind::kPermittedSubclasses);
  if (!table.exists()) return nullptr;
  std::vector<Class*> permitted;
  TRY(ResolveListed(self, klass, table, permitted));
  return NewClassArray(self, permitted);
}

constexpr VmNative kClassNatives[] = {
    {"getDeclaringClass0", "", Native<GetDeclaringClass>},
    {"getDeclaredClasses0", "", Native<GetDeclaredClasses>},
    {"getSimpleBinaryName0", "", Native<GetSimpleBinaryName>},
    {"getEnclosingMethod0", "", Native<GetEnclosingMethod>},
    {"getNestHost0", "", Native<NestHost>},
    {"getNestMembers0", "", Native<GetNestMembers>},
    {"getPermittedSubclasses0", "", Native<GetPermittedSubclasses>},
};
constexpr VmNative kReflectionNatives[] = {{"areNestMates", "", Native<AreNestmates>}};

}  // namespace

void RegisterInnerClassNatives() {
  RegisterVmNatives("java/lang/Class", kClassNatives);
  RegisterVmNatives("jdk/internal/reflect/Reflection", kReflectionNatives);
}

SIPHON_EXPORT jclass JVM_GetDeclaringClass(JNIEnv* env, jclass klass) {
  return Enter(env, GetDeclaringClass, klass);
}
SIPHON_EXPORT jobject JVM_GetDeclaredClasses(JNIEnv* env, jclass klass) {
  return Enter(env, GetDeclaredClasses, klass);
}
SIPHON_EXPORT jobject JVM_GetSimpleBinaryName(JNIEnv* env, jclass klass) {
  return Enter(env, GetSimpleBinaryName, klass);
}
SIPHON_EXPORT jobject JVM_GetEnclosingMethodInfo(JNIEnv* env, jclass klass) {
  return Enter(env, GetEnclosingMethod, klass);
}
SIPHON_EXPORT jclass JVM_GetNestHost(JNIEnv* env, jclass klass) {
  return Enter(env, NestHost, klass);
}
SIPHON_EXPORT jobject JVM_GetNestMembers(JNIEnv* env, jclass klass) {
  return Enter(env, GetNestMembers, klass);
}
SIPHON_EXPORT jobject JVM_GetPermittedSubclasses(JNIEnv* env, jclass klass) {
  return Enter(env, GetPermittedSubclasses, klass);
}
SIPHON_EXPORT jboolean JVM_AreNestMates(JNIEnv* env, jclass one, jclass other) {
  return Enter(env, AreNestmates, one, other);
}

}  // namespace siphon
