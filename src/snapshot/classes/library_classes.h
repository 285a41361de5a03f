// The JDK's own classes, which an image holds really loaded, since their files cannot change.
#pragma once

#include <span>

#include "snapshot/files/recipe.h"
#include "thread/thread.h"

namespace siphon {

// For a layerless or a bare image, which has no other module.
void LimitLibraryToJavaBase();
// For an image for agents: the classes that load from now on are cached as a program's own are.
void CloseLibrary();
bool IsLibraryClosed();

// Whether a built-in loader defined it in one of the JDK's modules.
bool IsLibraryClass(const Class* klass);
int64_t LibraryClassCount();
// Null if it is not loaded.
Class* FindLibraryClass(const Symbol* name);
// It makes no symbol of the name, which would stay in the image.
Class* FindLibraryClass(std::string_view name);

// With the world stopped. Appends the records of the loaded classes, their linked call sites and
// their hot methods.
void DescribeLibraryClasses(std::string& recipe);
// Those of all their methods that have run. Most are run just once, as by the start of a recording.
void DescribeCalledMethods(std::string& recipe);

// In the builder: does what those records say, without initialising any of the classes.
void PrepareLibraryClasses(Thread& self, std::span<const Record> records);
void LinkLibraryCallSites(Thread& self, std::span<const Record> records);  // It runs Java code.
// Translates them for the interpreter, and resolves what they name as far as it is loaded.
void PrepareCalledMethods(std::span<const Record> records);
void CompileHotMethods(Thread& self, std::span<const Record> records);

// For ClassCache, which describes them.
bool IsLibrarySource(std::string_view source);
void NoteDefinition(Class* klass);

}  // namespace siphon
