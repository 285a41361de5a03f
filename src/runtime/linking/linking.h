// Verification, preparation (JVMS 5.4) and initialisation (JVMS 5.5).
#pragma once

#include "thread/thread.h"

namespace siphon {

ThrowOr<void> LinkClass(Thread& self, Class* klass);

ThrowOr<void> InitializeSlowly(Thread& self, Class* klass);
// Also returns while `self` is the thread that initialises the class.
inline ThrowOr<void> EnsureInitialized(Thread& self, Class* klass) {
  MayCollect();
  if (klass->is_initialized()) return {};
  return InitializeSlowly(self, klass);
}

bool IsBeingInitializedBy(const Thread& thread, const Class* klass);

}  // namespace siphon
