// The state of the library that belongs to one process: taken out before an image is written, and
// made anew by ResumeLibrary().
#pragma once

#include <string>

#include "thread/thread.h"

namespace siphon {

// At a safepoint. Returns why the library cannot be saved as it is, or nothing.
std::string SuspendLibrary(Thread& self);
// In place of BootModuleSystem(): makes all that depends on the process this run's own.
ThrowOr<void> ResumeLibrary(Thread& self);

}  // namespace siphon
