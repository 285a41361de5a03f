#pragma once

#include "thread/thread.h"

namespace siphon {

// Told of each object for which the thread's buffer had no zeroed room. It must not collect.
using AllocationObserver = void (*)(Thread&, const Class*);
inline constinit AllocationObserver allocation_observer = nullptr;

}  // namespace siphon
