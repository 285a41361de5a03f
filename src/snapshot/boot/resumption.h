// The state of the library that belongs to one process: taken out before an image is written, and
// made anew by ResumeLibrary(). The table of image_rules.h says what that is.
#pragma once

#include <string>

#include "jdk/boot.h"
#include "releases/image_rules.h"

namespace siphon {

// In the builder, before the library boots: hides the builder's own options, user and locale from
// it, and starts to record what it reads.
void IsolateLibrary(LibraryOptions& options, ImageKind kind);
// The lines that the boot has printed to its standard error, for each run to print again.
void KeepWarnings(std::string_view lines);
// Once the builder has no more Java code to run: empties all that is made anew at resumption.
// Returns why the library cannot be saved as it is, or nothing.
std::string DetachLibrary(Thread& self);
// At a safepoint, after a full collection. Returns the same.
std::string SuspendLibrary(Thread& self);

// In place of BootModuleSystem(): makes all that depends on the process this run's own.
ThrowOr<void> ResumeLibrary(Thread& self);

}  // namespace siphon
