#include "runtime/loading/supertype_checks.h"

#include "metaspace/attributes.h"
#include "runtime/linking/access.h"
#include "runtime/linking/vtable.h"
#include "runtime/loading/loading.h"
#include "runtime/loading/modules.h"

namespace siphon {
namespace {

constexpr CoreClass kIncompatible = CoreClass::kIncompatibleClassChangeError;

bool Permits(const Class* super, const Class* klass) {
  const Bytes permitted = FindAttribute(super->attributes, AttributeKind::kPermittedSubclasses);
  if (permitted.empty()) return true;
  if (ModuleOf(super) != ModuleOf(klass)) return false;
  if (!klass->Is(kAccPublic) && !InSamePackage(super, klass)) return false;
  for (size_t at = 2; at < permitted.size(); at += 2) {
    if (super->pool.text(ReadU2(&permitted[at])) == klass->name) return true;
  }
  return false;
}

ThrowOr<void> CheckAccess(Thread& self, const Class* klass, const Class* super, const char* role) {
  if (IsClassAccessible(klass, super)) return {};
  const std::string denial = DescribeModuleDenial(klass, super);
  if (!denial.empty()) {
    return self.Throw(CoreClass::kIllegalAccessError, "{} check failed: {}",
                      super->is_interface() ? "superinterface" : "superclass access", denial);
  }
  return self.Throw(CoreClass::kIllegalAccessError, "class {} cannot access its {} {} ({})",
                    klass->ExternalName(), role, super->ExternalName(),
                    DescribeOrigins(klass, super));
}

// The subclasses of MagicAccessorImpl escape access checks and verification, so only reflection
// may define classes below those of its package.
bool MayExtendReflection(const Class* klass) {
  Ref<> loader = LoaderOf(klass->owner);
  return loader == nullptr || loader->klass == ClassOf(CoreClass::kDelegatingClassLoader);
}

ThrowOr<void> CheckSuperclass(Thread& self, const Class* klass, const Class* super) {
  if (super->Is(kAccFinal)) {
    return self.Throw(kIncompatible, "class {} cannot inherit from final class {}",
                      klass->ExternalName(), super->ExternalName());
  }
  if (!Permits(super, klass)) {
    return self.Throw(kIncompatible, "class {} cannot inherit from sealed class {}",
                      klass->ExternalName(), super->ExternalName());
  }
  if (IsReflectionAccessor(super) && !MayExtendReflection(klass)) {
    return self.Throw(CoreClass::kIllegalAccessError,
                      "class {} loaded by {} cannot access jdk/internal/reflect superclass {}",
                      klass->ExternalName(), DescribeLoader(klass->loader()),
                      super->ExternalName());
  }
  return CheckAccess(self, klass, super,
                     super->Is(kAccAbstract) ? "abstract superclass" : "superclass");
}

}  // namespace

ThrowOr<void> CheckSupertypes(Thread& self, const Class* klass) {
  if (klass->super == nullptr) return {};
  TRY(CheckSuperclass(self, klass, klass->super));
  for (const Class* interface : klass->interfaces) {
    if (!Permits(interface, klass)) {
      return self.Throw(kIncompatible, "class {} cannot {} sealed interface {}",
                        klass->ExternalName(), klass->is_interface() ? "extend" : "implement",
                        interface->ExternalName());
    }
    TRY(CheckAccess(self, klass, interface, "superinterface"));
  }
  if (const Method* method =
          FindOverriddenFinalMethod(klass->methods, klass->super, klass->package)) {
    return self.Throw(kIncompatible, "class {} overrides final method {}", klass->ExternalName(),
                      method->FullName());
  }
  return {};
}

}  // namespace siphon
