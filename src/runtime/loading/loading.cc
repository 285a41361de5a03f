#include "runtime/loading/loading.h"

#include "classfile/descriptor.h"
#include "metaspace/held_symbol.h"
#include "runtime/calls.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/loading/array_classes.h"
#include "runtime/loading/boot_class_path.h"
#include "runtime/loading/class_definition.h"
#include "runtime/loading/dictionary.h"
#include "runtime/loading/mirrors.h"
#include "runtime/loading/modules.h"
#include "runtime/objects/strings.h"
#include "runtime/security_checks.h"
#include "thread/monitors.h"

namespace siphon {
namespace {

// JVMS 5.3.1.
ThrowOr<Class*> LoadWithBootLoader(Thread& self, const Symbol* name) {
  const std::optional<BootClassFile> file = FindBootClassFile(self, name->view());
  if (!file) return nullptr;
  const Bytes bytes(reinterpret_cast<const uint8_t*>(file->bytes.data()), file->bytes.size());
  Class* klass =
      TRY(DefineBootClass(self, {.bytes = bytes, .name = name, .source = file->source.c_str()}));
  if (klass->package->boot_source == nullptr) klass->package->boot_source = Intern(file->source);
  return klass;
}

// The built-in loaders pass these straight to the boot loader, so their Java code need not run.
bool IsInBootModule(const Symbol* name) {
  const Package* package = FindPackage(BootLoaderData(), PackageNameOf(name->view()));
  return package != nullptr && package->module->is_named();
}

// JVMS 5.3.2.
ThrowOr<Class*> LoadWithUserLoader(Thread& self, const Symbol* name, LoaderData* data) {
  const HandleScope scope(self);
  const Handle<> loader = NewHandle(self, LoaderOf(data));
  std::optional<ObjectLock> lock;
  Class* klass = nullptr;
  if (loader->klass == ClassOf(CoreClass::kDelegatingClassLoader)) {
    // Reflection's accessors see what the class that they serve sees.
    LoaderData* parent = DataOfLoader(loader->GetReference(core.offsets.loader_parent));
    klass = TRY(LoadClassOrNull(self, name, parent));
  } else if (data->is_builtin && IsInBootModule(name) && !HasSecurityManager()) {
    klass = TRY(LoadClassOrNull(self, name, BootLoaderData()));
  }
  if (klass == nullptr) {
    if (!LockOfLoader(loader).is_null()) lock.emplace(self, loader);
    if (Class* loaded = FindLoadedClass(name, data)) return loaded;
    Ref<String> dotted = TRY(NewString(self, DottedName(name->view())));
    const Value result = TRY(
        CallVirtual(self, "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;", {loader, dotted}));
    Ref<Mirror> mirror = result.as_object<Mirror>();
    if (mirror == nullptr) return nullptr;
    klass = mirror->described;
    if (klass->name != name || klass->is_primitive() || klass->Has(Class::kHidden)) return nullptr;
  }
  if (FindLoadedClass(name, data) != klass) TRY(RecordLoadedClass(self, data, klass));
  return klass;
}

// JVMS 5.3.3. The name may come from Class.forName, and be malformed.
ThrowOr<Class*> LoadArrayClass(Thread& self, std::string_view name, LoaderData* loader) {
  size_t dimensions = name.find_first_not_of('[');
  if (dimensions > kMaxArrayDimensions) return nullptr;
  const std::string_view element = name.substr(dimensions);
  Class* klass = nullptr;
  if (element.size() == 1 && BasicTypeOf(element[0]) < BasicType::kReference) {
    klass = PrimitiveClass(BasicTypeOf(element[0]));
  } else if (element.size() > 2 && element[0] == 'L' && element[1] != '[' &&
             element.find(';') == element.size() - 1) {
    klass = TRY(LoadClassOrNull(self, HeldSymbol(element.substr(1, element.size() - 2)), loader));
  }
  for (; klass != nullptr && dimensions > 0; --dimensions) klass = TRY(ArrayClassOf(self, klass));
  return klass;
}

}  // namespace

ThrowOr<void> LoadPrimordialClasses(Thread& self) {
  InitializeLoaderTables(BootLoaderData());
  for (const CoreClass id : {CoreClass::kObject, CoreClass::kCloneable, CoreClass::kSerializable,
                             CoreClass::kString, CoreClass::kClass}) {
    if (TRY(LoadWithBootLoader(self, Intern(NameOf(id)))) == nullptr) {
      Fatal("the module image has no {}", NameOf(id));
    }
  }
  MakePrimitiveTypesAndArrays();
  return CreatePrimordialMirrors(self);
}

ThrowOr<Class*> LoadClassOrNull(Thread& self, const Symbol* name, LoaderData* loader) {
  MayCollect();
  if (Class* loaded = FindLoadedClass(name, loader)) return loaded;
  loader = loader->loader;
  if (name->view().starts_with('[')) return LoadArrayClass(self, name->view(), loader);
  if (loader == BootLoaderData()) return LoadWithBootLoader(self, name);
  return LoadWithUserLoader(self, name, loader);
}

ThrowOr<Class*> LoadClass(Thread& self, const Symbol* name, LoaderData* loader) {
  const ThrowOr<Class*> loaded = LoadClassOrNull(self, name, loader);
  if (loaded.value() != nullptr) return loaded;
  if (!loaded.threw()) return self.Throw(CoreClass::kNoClassDefFoundError, "{}", name->view());
  if (!IsPending(self, CoreClass::kClassNotFoundException)) return Thrown{};
  return ThrowWithCause(self, CoreClass::kNoClassDefFoundError, name->c_str());
}

ThrowOr<Class*> LoadBootClass(Thread& self, std::string_view name) {
  return LoadClass(self, HeldSymbol(name), BootLoaderData());
}

ThrowOr<Class*> LoadCoreClass(Thread& self, CoreClass id) {
  MayCollect();
  if (Class* loaded = ClassOf(id)) return loaded;
  return LoadBootClass(self, NameOf(id));
}

ThrowOr<Class*> LoadClassOfDescriptor(Thread& self, std::string_view descriptor,
                                      LoaderData* loader) {
  MayCollect();
  if (descriptor.size() == 1) return PrimitiveClass(BasicTypeOf(descriptor[0]));
  if (descriptor[0] == 'L') descriptor = descriptor.substr(1, descriptor.size() - 2);
  return LoadClass(self, HeldSymbol(descriptor), loader);
}

}  // namespace siphon
