// Run-time modules (JVMS 5.3.6) and run-time packages. The library decides who reads and exports
// what, and tells the VM, which enforces it on symbolic references.
#pragma once

#include <string>

#include "metaspace/map32.h"
#include "thread/handles.h"

namespace siphon {

struct Module {
  Ptr32<const Symbol> name;      // Null for a loader's unnamed module.
  Ptr32<const Symbol> version;   // May be null.
  Ptr32<const Symbol> location;  // May be null.
  Ptr32<LoaderData> loader;
  Ptr32<NarrowRef> object;  // Read it through ModuleObject().
  // Never reused. Other loaders' tables hold this and not an address, so unloading skips them.
  uint32_t id = 0;
  Map32 reads;  // A set of ids.
  // The ids of the older modules that read it, and of their packages that are exported to it.
  Map32 granted;
  bool is_open = false;
  bool reads_all_unnamed = false;
  bool was_transformed = false;  // So it has been made to read the modules that agents lie in.

  bool is_named() const { return name != nullptr; }
};

// One for each name and defining loader. An array class has its element's, and a primitive type
// has java/lang.
struct Package {
  Ptr32<const Symbol> name;  // "java/lang", or "".
  Ptr32<Module> module;
  uint32_t id = 0;    // From the same series as those of modules.
  Map32 exported_to;  // A set of module ids.
  // Where the boot loader found the package's first class: a module's location or a path.
  Ptr32<const Symbol> boot_source;
  bool is_exported_to_all = false;
  bool is_exported_to_unnamed = false;
};

inline Module* ModuleOf(const Class* klass) { return klass->package->module; }
// The java.lang.Module. Null for the boot loader's until the library has defined them.
Ref<> ModuleObject(const Module* module);
// Null for a named module that was never defined. It does not collect.
Module* ModuleOfObject(Ref<> module);
// `name` is null for the unnamed one. It is not entered in the loader's table.
Module* NewModule(LoaderData* loader, const Symbol* name);
Module* JavaBase();
inline bool IsJavaBaseDefined() { return JavaBase()->object != nullptr; }

// Null if the loader has neither declared the package nor defined a class in it. Any thread.
Package* FindPackage(const LoaderData* loader, std::string_view name);
// The package of a class of that name, which is added to the unnamed module if it is new.
Package* PackageForClass(LoaderData* loader, std::string_view class_name);
void ForEachPackage(const LoaderData* loader, FunctionRef<void(Package&)> visit);
// "java/lang/String" gives "java/lang".
std::string_view PackageNameOf(std::string_view class_name);

struct ModuleDefinition {
  Handle<> object;
  const Symbol* name;
  const Symbol* version;
  const Symbol* location;
  bool is_open;
  std::span<const Symbol* const> packages;
};
ThrowOr<void> DefineModule(Thread& self, const ModuleDefinition& definition);
// For an image that has java.base but no boot layer. The next definition of java.base only hands
// its Module's `descriptor` to the one that the classes have.
void ExpectJavaBaseAgain(const Field& descriptor);
void SetBootUnnamedModule(Ref<> module);
// A null `to` stands for all unnamed modules.
void AddReads(Module* from, Module* to);
void AddExport(Package* package, Module* to);
bool Reads(const Module* from, const Module* to);
bool IsExportedTo(const Package* package, const Module* to);

// Parts of error messages. They read the heap.
// "'app'", "'bootstrap'" or "com.example.Loader @1b6d3586".
std::string DescribeLoader(const LoaderData* loader);
// "Main is in unnamed module of loader 'app'", and on request ", parent loader 'platform'".
std::string DescribeOrigin(const Class* klass, bool with_parent_loader = false);
// "A and B are in module java.base of loader 'bootstrap'", or both origins with "; " between.
std::string DescribeOrigins(const Class* first, const Class* second,
                            bool with_parent_loader = false);
// "class", "abstract class" or "interface".
const char* DescribeKind(const Class* klass);

}  // namespace siphon
