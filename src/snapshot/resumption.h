// The state of the library that belongs to one process: taken out before an image is written, and
// made anew by ResumeLibrary().
#pragma once

#include <string>

#include "thread/thread.h"

namespace siphon {

// At a safepoint. Returns why the library cannot be saved as it is, or nothing.
std::string SuspendLibrary(Thread& self);

}  // namespace siphon
