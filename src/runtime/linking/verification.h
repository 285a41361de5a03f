// The part of linking that looks at code (JVMS 5.4.1).
#pragma once

#include "thread/thread.h"

namespace siphon {

// With the verifier that suits the class file's version. The class still has its bytes.
ThrowOr<void> Verify(Thread& self, Class* klass);
// Replaces the code of each method that uses `jsr`.
ThrowOr<void> RemoveSubroutines(Thread& self, Class* klass);

}  // namespace siphon
