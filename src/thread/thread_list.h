// Shared by the files of this layer.
#pragma once

#include "thread/thread.h"

namespace siphon {

// Held for the length of a safepoint, and while a thread joins or leaves the list. A running thread
// takes it with LockWorld(), so objects may move.
Mutex<LockRank::kWorld>& WorldLock();
void LockWorld(Thread& self) ACQUIRE(WorldLock());

}  // namespace siphon
