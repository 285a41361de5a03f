#include "runtime/loading/supertype_checks.h"

#include "metaspace/attributes.h"
#include "releases/release.h"
#include "runtime/linking/access.h"
#include "runtime/linking/vtable.h"
#include "runtime/loading/loading.h"
#include "runtime/loading/modules.h"

namespace siphon {
namespace {

constexpr CoreClass kIncompatible = CoreClass::kIncompatibleClassChangeError;

std::string NameOfModule(const Class* klass) {
  const Module* module = ModuleOf(klass);
  return module->is_named() ? std::string(module->name->view()) : "unnamed module";
}

// Empty unless `super` is sealed against `klass`.
std::string BrokenSealingRule(const Class* klass, const Class* super) {
  const Bytes permitted = FindAttribute(super->attributes, AttributeKind::kPermittedSubclasses);
  if (permitted.empty()) return {};
  if (ModuleOf(super) != ModuleOf(klass)) {
    const auto place = [](const Class* of) {
      return fmt::format("{} is in module '{}' with loader {}", of->ExternalName(),
                         NameOfModule(of), DescribeLoader(of->loader()));
    };
    return fmt::format("same module check: subclass {}, and sealed class {}", place(klass),
                       place(super));
  }
  if (!klass->Is(kAccPublic) && !InSamePackage(super, klass)) {
    const auto place = [](const Class* of) {
      return fmt::format("{} is in package '{}' with classloader {}", of->ExternalName(),
                         PackageNameOf(of->name->view()), DescribeLoader(of->loader()));
    };
    return fmt::format("same package check: non-public subclass {}, and sealed class {}",
                       place(klass), place(super));
  }
  for (size_t at = 2; at < permitted.size(); at += 2) {
    if (super->pool.text(ReadU2(&permitted[at])) == klass->name) return {};
  }
  return fmt::format("listed permitted subclass check: class {} is not a permitted subclass of {}",
                     klass->ExternalName(), super->ExternalName());
}

ThrowOr<void> CheckSealing(Thread& self, const Class* klass, const Class* super) {
  const std::string rule = BrokenSealingRule(klass, super);
  if (rule.empty()) return {};
  if (LinkedRelease().names_sealing_rules) return self.Throw(kIncompatible, "Failed {}", rule);
  const char* relation = !super->is_interface()  ? "inherit from sealed class"
                         : klass->is_interface() ? "extend sealed interface"
                                                 : "implement sealed interface";
  return self.Throw(kIncompatible, "class {} cannot {} {}", klass->ExternalName(), relation,
                    super->ExternalName());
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
  TRY(CheckSealing(self, klass, super));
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
    TRY(CheckSealing(self, klass, interface));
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
