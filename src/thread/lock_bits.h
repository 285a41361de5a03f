// The two bits of an object's header that are its lock. Shared by the files of this layer.
#pragma once

#include "thread/thread.h"

namespace siphon {

inline bool TryAcquire(Ref<> object) {
  uint32_t status = LoadAcquire(object->status);
  while ((status & Object::kLockedBit) == 0) {
    if (CompareAndSwap(object->status, status, status | Object::kLockedBit)) return true;
  }
  return false;
}

// With the lock of the object's SleeperTable. If it gives false, the owner will look at that table.
inline bool AcquireOrContend(Ref<> object) {
  for (uint32_t status = LoadAcquire(object->status);;) {
    const bool is_free = (status & Object::kLockedBit) == 0;
    const uint32_t bit = is_free ? Object::kLockedBit : Object::kContendedBit;
    if (CompareAndSwap(object->status, status, status | bit)) return is_free;
  }
}

// Frees the lock, whatever the lock stack says, and wakes those who are next.
void ReleaseLockBit(Ref<> object);

}  // namespace siphon
