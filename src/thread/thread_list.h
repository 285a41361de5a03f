// Shared by the files of this layer.
#pragma once

#include "thread/thread.h"

namespace siphon {

// Held for the length of a safepoint, and while a thread joins or leaves the list. A running thread
// must wait for it inside a BlockedScope.
Mutex& WorldLock();

}  // namespace siphon
