#include "runtime/security_checks.h"

#include "releases/release.h"
#include "runtime/calls.h"
#include "runtime/linking/access.h"
#include "runtime/loading/loading.h"

namespace siphon {
namespace {

SIPHON_STATE Ptr32<const Field> manager_field;
bool has_seen_manager = false;

}  // namespace

bool HasSecurityManager() {
  const Class* system = ClassOf(CoreClass::kSystem);
  if (system == nullptr || !LinkedRelease().has_security_manager) return false;
  if (manager_field == nullptr) manager_field = system->FindDeclaredField("security");
  if (MirrorOf(system)->GetReference(manager_field->offset) == nullptr) return false;
  StoreRelease(has_seen_manager, true);
  return true;
}

bool HasSeenSecurityManager() { return LoadAcquire(has_seen_manager); }

ThrowOr<void> CheckPackageAccess(Thread& self, const Class* from, const Class* target) {
  target = ElementClassOf(target);
  Ref<> loader = LoaderOf(from->owner);
  if (loader == nullptr || target->is_primitive() || !HasSecurityManager()) return {};
  Ref<> domain = MirrorOf(from)->GetReference(core.offsets.class_protection_domain);
  if (domain == nullptr) return {};
  Method* check = ClassOf(CoreClass::kClassLoader)
                      ->FindDeclaredMethod("checkPackageAccess",
                                           "(Ljava/lang/Class;Ljava/security/ProtectionDomain;)V");
  TRY(Call(self, check, {loader, MirrorOf(target), domain}));
  return {};
}

}  // namespace siphon
