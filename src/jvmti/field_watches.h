// Watched fields. Each instruction that may touch one is marked (debugging/control.h), so only the
// methods with such an instruction are slowed.
#pragma once

#include "codegen/frame.h"
#include "jvmti/environment.h"

namespace siphon::jvmti {

// Before a marked instruction. It throws what the instruction would in linking itself.
ThrowOr<void> PostFieldEvents(Thread& self, const Frame& frame);

// At a safepoint.
void DropFieldWatches(const Environment& env);

}  // namespace siphon::jvmti
