#include "snapshot/boot/boot_layer.h"

#include "heap/inspection.h"
#include "runtime/calls.h"
#include "runtime/loading/loading.h"
#include "runtime/loading/modules.h"
#include "snapshot/boot/renewals.h"

namespace siphon {
namespace {

constexpr std::string_view kBuiltinLoader = "jdk/internal/loader/BuiltinClassLoader";
constexpr std::string_view kCatalogGetter = "()Ljdk/internal/module/ServicesCatalog;";
// Whatever holds on to a layer, its configuration or its finder reaches one of these.
constexpr std::string_view kPartsOfLayers[] = {"java/lang/module/ResolvedModule",
                                               "jdk/internal/module/ModuleReferenceImpl"};

const Field* FindReferenceField(std::string_view holder, std::string_view name) {
  const Class* klass = FindInitialized(holder);
  const Field* field = klass != nullptr ? klass->FindDeclaredField(name) : nullptr;
  return field != nullptr && field->type == BasicType::kReference ? field : nullptr;
}

// `owner` counts only if the field is not static.
Ref<> ValueOf(const Field* field, Ref<> owner = nullptr) {
  if (field != nullptr && field->is_static()) owner = MirrorOf(field->holder);
  return field != nullptr && owner != nullptr ? owner->GetReference(field->offset) : nullptr;
}

// False if it is no map of the kind that the library registers modules in.
ThrowOr<bool> Clear(Thread& self, Ref<> map) {
  if (map == nullptr || map->klass->name->view() != "java/util/concurrent/ConcurrentHashMap")
    return false;
  TRY(CallVirtual(self, "clear", "()V", {map}));
  return true;
}

ThrowOr<bool> ClearRegistries(Thread& self) {
  Class* boot = FindInitialized("jdk/internal/loader/BootLoader");
  if (boot == nullptr || boot->FindDeclaredMethod("getServicesCatalog", kCatalogGetter) == nullptr)
    return false;
  const Field* services = FindReferenceField("jdk/internal/module/ServicesCatalog", "map");
  const Field* loader = FindReferenceField("jdk/internal/loader/ClassLoaders", "BOOT_LOADER");
  const Field* modules = FindReferenceField(kBuiltinLoader, "nameToModule");
  const Field* packages = FindReferenceField(kBuiltinLoader, "packageToModule");
  const Value catalog = TRY(CallStatic(self, boot, "getServicesCatalog", kCatalogGetter, {}));
  if (!TRY(Clear(self, ValueOf(services, catalog.as_object())))) return false;
  if (!TRY(Clear(self, ValueOf(modules, ValueOf(loader))))) return false;
  return Clear(self, ValueOf(packages));
}

}  // namespace

ThrowOr<std::string> TakeBootLayerAway(Thread& self) {
  const Field* layer = FindReferenceField("java/lang/System", "bootLayer");
  const Field* descriptor = FindReferenceField("java/lang/Module", "descriptor");
  if (layer == nullptr || !layer->is_static() || descriptor == nullptr ||
      !TRY(ClearRegistries(self))) {
    return std::string("the library does not keep its modules as expected");
  }
  MirrorOf(layer->holder)->SetReference(layer->offset, nullptr);
  ExpectJavaBaseAgain(*descriptor);
  return std::string();
}

std::string FindRestOfBootLayer() {
  std::string rest;
  ForEachObject([&](Ref<> object) {
    for (const std::string_view part : kPartsOfLayers) {
      if (object->klass->name->view() == part) rest = fmt::format("the library keeps a {}", part);
    }
  });
  return rest;
}

}  // namespace siphon
