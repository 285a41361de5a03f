// Loading and defining classes (JVMS 5.3). Names are in internal form.
#pragma once

#include <string>
#include <vector>

#include "thread/handles.h"

namespace siphon {

// Opens `lib/modules`. `patches` are the values of --patch-module. Returns what went wrong, if so.
std::string OpenBootClassPath(const std::string& java_home,
                              const std::vector<std::string>& appended,
                              const std::vector<std::string>& patches);
// Loads Object, Class, String and what they need, and makes the primitive types, the basic array
// classes and all their mirrors. Runs no Java code.
ThrowOr<void> LoadPrimordialClasses(Thread& self);
// For --enable-preview.
void EnablePreviewClasses();
bool ArePreviewClassesEnabled();

// Null stands for the boot loader in both. Neither collects.
LoaderData* DataOfLoader(Ref<> loader);
Ref<> LoaderOf(const LoaderData* data);

// Takes array names too. A missing class is a NoClassDefFoundError, with the loader's exception as
// its cause.
ThrowOr<Class*> LoadClass(Thread& self, const Symbol* name, LoaderData* loader);
// As LoadClass, but leaves the loader's own exception pending, and gives null if the loader does.
ThrowOr<Class*> LoadClassOrNull(Thread& self, const Symbol* name, LoaderData* loader);
ThrowOr<Class*> LoadBootClass(Thread& self, std::string_view name);
ThrowOr<Class*> LoadCoreClass(Thread& self, CoreClass id);
// Takes "I", "V", "[J" or "Ljava/lang/String;".
ThrowOr<Class*> LoadClassOfDescriptor(Thread& self, std::string_view descriptor,
                                      LoaderData* loader);
// Null unless `loader` is on record as an initiating loader. Safe on any thread.
Class* FindLoadedClass(const Symbol* name, LoaderData* loader);
ThrowOr<Class*> ArrayClassOf(Thread& self, Class* component);

struct ClassDefinition {
  std::span<const uint8_t> bytes;
  const Symbol* name = nullptr;  // Null if the caller does not know it.
  Handle<> loader;
  Handle<> protection_domain;
  const char* source = nullptr;           // For the log.
  bool is_transformed = false;            // A load hook has changed the bytes.
  std::span<const uint8_t> file_to_keep;  // For a later retransformation.
  // The rest is for Lookup.defineClass and defineHiddenClass.
  Class* lookup_class = nullptr;
  Handle<> class_data;
  bool is_hidden = false;
  bool is_nestmate = false;
  bool lives_with_loader = false;
  bool may_use_vm_annotations = false;
};
// A new handle in the caller's scope keeps a hidden class alive.
ThrowOr<Class*> DefineClass(Thread& self, const ClassDefinition& definition);

// Array classes too. Nothing inside may collect.
void ForEachClass(FunctionRef<void(Class&)> visit);

struct ClassCounts {
  int64_t loaded, unloaded, loaded_bytes, unloaded_bytes, load_nanos;
};
ClassCounts GetClassCounts();

}  // namespace siphon
