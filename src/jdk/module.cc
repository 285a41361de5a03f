// The entry points behind java.lang.Module, and the boot loader's packages.

#include <algorithm>
#include <vector>

#include "jni/entry.h"
#include "metaspace/held_symbol.h"
#include "runtime/loading/modules.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/strings.h"

namespace siphon {
namespace {

// Null stays null.
HeldSymbol SymbolOf(Ref<String> string) {
  if (string == nullptr) return {};
  const std::string text = ToModifiedUtf8(string);
  return HeldSymbol(std::string_view(text).substr(0, UINT16_MAX));
}

std::string InternalNameOf(Ref<String> dotted) {
  std::string name = ToModifiedUtf8(dotted);
  std::replace(name.begin(), name.end(), '.', '/');
  return name;
}

ThrowOr<Module*> DefinedModule(Thread& self, jobject module, const char* role) {
  if (module == nullptr) return self.Throw(CoreClass::kNullPointerException, "{} is null", role);
  if (Module* defined = ModuleOfObject(HandleOf(module).get())) return defined;
  return self.Throw(CoreClass::kIllegalArgumentException, "{} cannot be found", role);
}

// Null for an unnamed module, which exports everything anyway.
ThrowOr<Package*> PackageToExport(Thread& self, jobject from, jstring name) {
  if (name == nullptr) return self.Throw(CoreClass::kNullPointerException, "package is null");
  const Module* module = TRY(DefinedModule(self, from, "from_module"));
  if (!module->is_named()) return nullptr;
  const std::string internal_name = InternalNameOf(HandleOf<String>(name).get());
  Package* package = FindPackage(module->loader, internal_name);
  if (package != nullptr && package->module == module) return package;
  return self.Throw(CoreClass::kIllegalArgumentException, "Package {} not found in from_module {}",
                    internal_name, module->name->view());
}

ThrowOr<std::vector<HeldSymbol>> ReadPackageNames(Thread& self, Ref<ObjectArray> names) {
  std::vector<HeldSymbol> packages;
  for (int32_t i = 0; names != nullptr && i < names->length; ++i) {
    Ref<String> dotted = names->Get<String>(i);
    const std::string name = dotted != nullptr ? InternalNameOf(dotted) : "";
    if (name.empty() || name.size() > UINT16_MAX) {
      return self.Throw(CoreClass::kIllegalArgumentException, "Bad package name");
    }
    packages.emplace_back(name);
  }
  return packages;
}

}  // namespace

SIPHON_EXPORT void JVM_DefineModule(JNIEnv* env, jobject module, jboolean is_open, jstring version,
                                    jstring location, jobjectArray packages) {
  EnterVm(env, [&](Thread& self) -> ThrowOr<void> {
    if (module == nullptr)
      return self.Throw(CoreClass::kNullPointerException, "Null module object");
    const Handle<> object = HandleOf(module);
    const HeldSymbol name = SymbolOf(object->GetReference<String>(core.offsets.module_name));
    if (name == nullptr) {
      return self.Throw(CoreClass::kIllegalArgumentException, "Module name cannot be null");
    }
    const auto held = TRY(ReadPackageNames(self, HandleOf<ObjectArray>(packages).get()));
    const std::vector<const Symbol*> names(held.begin(), held.end());
    return DefineModule(self, {.object = object,
                               .name = name,
                               .version = SymbolOf(HandleOf<String>(version).get()),
                               .location = SymbolOf(HandleOf<String>(location).get()),
                               .is_open = is_open != JNI_FALSE,
                               .packages = names});
  });
}

SIPHON_EXPORT void JVM_SetBootLoaderUnnamedModule(JNIEnv* env, jobject module) {
  const RunningScope running(ThreadOf(env));
  SetBootUnnamedModule(HandleOf(module).get());
}

SIPHON_EXPORT void JVM_AddReadsModule(JNIEnv* env, jobject from, jobject to) {
  EnterVm(env, [&](Thread& self) -> ThrowOr<void> {
    Module* reader = TRY(DefinedModule(self, from, "from_module"));
    AddReads(reader, to != nullptr ? TRY(DefinedModule(self, to, "to_module")) : nullptr);
    return {};
  });
}

// A null `to` stands for all modules.
SIPHON_EXPORT void JVM_AddModuleExports(JNIEnv* env, jobject from, jstring name, jobject to) {
  EnterVm(env, [&](Thread& self) -> ThrowOr<void> {
    Package* package = TRY(PackageToExport(self, from, name));
    if (package == nullptr) return {};
    if (to == nullptr) {
      package->is_exported_to_all = true;
    } else {
      AddExport(package, TRY(DefinedModule(self, to, "to_module")));
    }
    return {};
  });
}

SIPHON_EXPORT void JVM_AddModuleExportsToAll(JNIEnv* env, jobject from, jstring name) {
  JVM_AddModuleExports(env, from, name, nullptr);
}

SIPHON_EXPORT void JVM_AddModuleExportsToAllUnnamed(JNIEnv* env, jobject from, jstring name) {
  EnterVm(env, [&](Thread& self) -> ThrowOr<void> {
    if (Package* package = TRY(PackageToExport(self, from, name))) AddExport(package, nullptr);
    return {};
  });
}

// `name` is in internal form. Null unless the boot loader has loaded a class of the package.
SIPHON_EXPORT jstring JVM_GetSystemPackage(JNIEnv* env, jstring name) {
  return static_cast<jstring>(EnterVm(env, [&](Thread& self) -> ThrowOr<Ref<String>> {
    const Package* package =
        FindPackage(BootLoaderData(), ToModifiedUtf8(HandleOf<String>(name).get()));
    if (package == nullptr || package->boot_source == nullptr) return nullptr;
    const Symbol* location = package->module->location;
    return NewString(self, (location != nullptr ? location : package->boot_source.get())->view());
  }));
}

SIPHON_EXPORT jobjectArray JVM_GetSystemPackages(JNIEnv* env) {
  return static_cast<jobjectArray>(EnterVm(env, [&](Thread& self) -> ThrowOr<Ref<ObjectArray>> {
    std::vector<const Symbol*> names;
    ForEachPackage(BootLoaderData(), [&](const Package& package) {
      if (package.boot_source != nullptr && package.name->length != 0)
        names.push_back(package.name);
    });
    const Handle<ObjectArray> array =
        NewHandle(self, TRY(NewObjectArray(self, ClassOf(CoreClass::kString), names.size())));
    for (int32_t i = 0; i < array->length; ++i) {
      Ref<String> name = TRY(NewString(self, names[i]->view()));
      array->Set(i, name);
    }
    return array.get();
  }));
}

}  // namespace siphon
