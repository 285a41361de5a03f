// The fields of the library that are made anew in each run, as the table of image_rules.h says.
#pragma once

#include <string>

#include "releases/image_rules.h"
#include "thread/thread.h"

namespace siphon {

// In the builder: finds the fields and empties them. Returns what this JDK lacks, or nothing.
std::string EmptyRenewedFields(Thread& self);
// Later, after a full collection. Names one whose old value the library has kept elsewhere, if any.
std::string FindRenewedObjects(Thread& self);
// In the builder: takes back the initialisation of the classes that are to be initialised again.
std::string UninitializeClasses(ImageKind kind);
// Null unless the boot loader has loaded and initialised it.
Class* FindInitialized(std::string_view name);

// Before any Java code runs.
void RenewNumbers();
// After System.initPhase1.
ThrowOr<void> RenewCopies(Thread& self, ImageKind kind);

}  // namespace siphon
