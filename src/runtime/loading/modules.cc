#include "runtime/loading/modules.h"

#include "base/log.h"
#include "classfile/descriptor.h"
#include "metaspace/held_symbol.h"
#include "runtime/loading/class_details.h"
#include "runtime/loading/dictionary.h"
#include "runtime/loading/loading.h"
#include "runtime/loading/mirrors.h"
#include "runtime/loading/unloading.h"

namespace siphon {
namespace {

SIPHON_STATE Ptr32<Module> java_base;
SIPHON_STATE uint32_t last_id = 0;
SIPHON_STATE Ptr32<const Field> awaited_descriptor;

uint32_t NewId() { return FetchAdd(last_id, 1U) + 1; }

Package* AddPackage(const Symbol* name, Module* module) REQUIRES(DictionaryLock()) {
  LoaderData* loader = module->loader;
  auto* package = loader->arena.New<Package>();
  package->name = SymbolFor(loader, name);
  package->id = NewId();
  package->module = module;
  loader->tables->packages.Put(loader->arena, name, package);
  return package;
}

void AddToSet(Map32& set, LoaderData* owner, uint32_t id) {
  const MutexLock lock(DictionaryLock());
  set.Put(owner->arena, id, id);
}

// The newer of two modules records what is between them, or an old one would gather an entry for
// each that ever came and went.
bool IsRecordedByTarget(const Module* from, const Module* to) {
  return to->id > from->id && !to->loader->is_builtin;
}

// Enters the module and all its packages, or else returns why it cannot.
std::string Enter(const ModuleDefinition& definition, LoaderData* loader, bool is_java_base) {
  const MutexLock lock(DictionaryLock());
  LoaderTables& tables = *loader->tables;
  const std::string_view name = definition.name->view();
  if (tables.modules.Find<Module>(definition.name) != nullptr) {
    return fmt::format("Module {} is already defined", name);
  }
  for (const Symbol* package_name : definition.packages) {
    const Package* known = tables.packages.Find<Package>(package_name);
    if (known == nullptr || is_java_base) continue;
    const Symbol* other = known->module->name;
    return fmt::format("Package {} for module {} is already in {} defined to the class loader",
                       package_name->view(), name,
                       other != nullptr ? fmt::format("another module, {},", other->view())
                                        : "the unnamed module");
  }

  Module* module = is_java_base ? JavaBase() : NewModule(loader, definition.name);
  module->version = SymbolFor(loader, definition.version);
  module->location = SymbolFor(loader, definition.location);
  module->is_open = definition.is_open;
  tables.packages.Reserve(loader->arena, definition.packages.size());
  for (const Symbol* package_name : definition.packages) {
    if (tables.packages.Find<Package>(package_name) == nullptr) AddPackage(package_name, module);
  }
  tables.modules.Put(loader->arena, definition.name, module);
  definition.object->At<Ptr32<Module>>(core.offsets.module_entry) = module;
  module->object = loader->NewRoot(Encode(definition.object.get()));
  return {};
}

}  // namespace

Module* NewModule(LoaderData* loader, const Symbol* name) {
  auto* module = loader->arena.New<Module>();
  module->name = SymbolFor(loader, name);
  module->loader = loader;
  module->id = NewId();
  return module;
}

Module* JavaBase() {
  // The first call comes before there is a second thread.
  if (java_base == nullptr) java_base = NewModule(BootLoaderData(), Intern("java.base"));
  return java_base;
}

Ref<> ModuleObject(const Module* module) {
  if (module->object != nullptr) return Decode(*module->object);
  Ref<> loader = LoaderOf(module->loader);
  return loader != nullptr ? loader->GetReference(core.offsets.loader_unnamed_module) : nullptr;
}

Module* ModuleOfObject(Ref<> module) {
  if (module->GetReference(core.offsets.module_name) != nullptr) {
    return module->At<Ptr32<Module>>(core.offsets.module_entry);
  }
  return DataOfLoader(module->GetReference(core.offsets.module_loader))->tables->unnamed_module;
}

std::string_view PackageNameOf(std::string_view class_name) {
  const size_t slash = class_name.rfind('/');
  return class_name.substr(0, slash == std::string_view::npos ? 0 : slash);
}

Package* FindPackage(const LoaderData* loader, std::string_view name) {
  return loader->loader->tables->packages.Find<Package>(HeldSymbol::Find(name));
}

Package* PackageForClass(LoaderData* loader, std::string_view class_name) {
  const HeldSymbol name(PackageNameOf(class_name));
  const LoaderTables& tables = *loader->tables;
  const MutexLock lock(DictionaryLock());
  if (auto* known = tables.packages.Find<Package>(name)) return known;
  const bool is_early = loader == BootLoaderData() && !IsJavaBaseDefined();
  return AddPackage(name, is_early ? JavaBase() : tables.unnamed_module.get());
}

void ForEachPackage(const LoaderData* loader, FunctionRef<void(Package&)> visit) {
  loader->tables->packages.ForEachValue(
      [&](uint32_t package) { visit(*FromAddress32<Package>(package)); });
}

ThrowOr<void> DefineModule(Thread& self, const ModuleDefinition& definition) {
  LoaderData* loader = DataOfLoader(definition.object->GetReference(core.offsets.module_loader));
  const bool is_java_base = definition.name == JavaBase()->name;
  if (is_java_base && loader != BootLoaderData()) {
    return self.Throw(CoreClass::kIllegalArgumentException,
                      "Class loader must be the boot class loader");
  }
  if (is_java_base && awaited_descriptor != nullptr) {
    const uint32_t offset = awaited_descriptor->offset;
    awaited_descriptor = nullptr;
    ModuleObject(java_base)->SetReference(offset, definition.object->GetReference(offset));
    definition.object->At<Ptr32<Module>>(core.offsets.module_entry) = java_base;
    return {};
  }
  for (const Symbol* package : definition.packages) {
    const std::string_view name = package->view();
    if ((name == "java" || name.starts_with("java/")) && !IsPrivilegedLoader(loader)) {
      return self.Throw(
          CoreClass::kIllegalArgumentException,
          "Class loader (instance of): {} tried to define prohibited package name: {}",
          LoaderOf(loader)->klass->ExternalName(), DottedName(name));
    }
  }
  const std::string conflict = Enter(definition, loader, is_java_base);
  if (!conflict.empty()) return self.Throw(CoreClass::kIllegalStateException, "{}", conflict);
  if (is_java_base) SetModulesOfEarlyMirrors();
  LOG(kModuleLoad, kInfo, "{} location: {}", definition.name->view(),
      definition.location != nullptr ? definition.location->view() : "NULL");
  return {};
}

void ExpectJavaBaseAgain(const Field& descriptor) { awaited_descriptor = &descriptor; }

void SetBootUnnamedModule(Ref<> module) {
  LoaderData* boot = BootLoaderData();
  boot->tables->unnamed_module->object = boot->NewRoot(Encode(module));
}

void AddReads(Module* from, Module* to) {
  if (to == nullptr) {
    from->reads_all_unnamed = true;
  } else if (IsRecordedByTarget(from, to)) {
    AddToSet(to->granted, to->loader, from->id);
  } else if (!Reads(from, to)) {
    AddToSet(from->reads, from->loader, to->id);
  }
}

void AddExport(Package* package, Module* to) {
  if (to == nullptr) {
    package->is_exported_to_unnamed = true;
  } else if (IsRecordedByTarget(package->module, to)) {
    AddToSet(to->granted, to->loader, package->id);
  } else if (!IsExportedTo(package, to)) {
    AddToSet(package->exported_to, package->module->loader, to->id);
  }
}

bool Reads(const Module* from, const Module* to) {
  return from == to || !from->is_named() || to == java_base ||
         (from->reads_all_unnamed && !to->is_named()) || from->reads.Get(to->id) != 0 ||
         to->granted.Get(from->id) != 0;
}

bool IsExportedTo(const Package* package, const Module* to) {
  const Module* from = package->module;
  return package->is_exported_to_all || from == to || !from->is_named() || from->is_open ||
         (package->is_exported_to_unnamed && !to->is_named()) ||
         package->exported_to.Get(to->id) != 0 || to->granted.Get(package->id) != 0;
}

}  // namespace siphon
