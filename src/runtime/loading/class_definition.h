// Deriving a class from a class file (JVMS 5.3.5), beyond DefineClass().
#pragma once

#include "classfile/class_file.h"
#include "runtime/loading/loading.h"

namespace siphon {

// For a file that the boot loader found itself. Threads may race to it, and all get one class.
ThrowOr<Class*> DefineBootClass(Thread& self, const ClassDefinition& definition);

ThrowOr<void> ThrowIfRefused(Thread& self, const ClassError& error);
// The options for a class file that has passed the format check before.
ParseOptions OptionsToParseAgain();

// The object to lock while `loader` loads or defines a class; null if it is parallel capable.
Handle<> LockOfLoader(Handle<> loader);

}  // namespace siphon
