// Unsafe.park with no time limit.
#pragma once

#include "thread/thread.h"

namespace siphon {

// Java 25's library parks a virtual thread on its carrier if the heap has no room for its frames.
// With every carrier held so, no thread could run to wake it. Such a park therefore ends soon: with
// an OutOfMemoryError, or spuriously if there is room again.
ThrowOr<void> ParkIndefinitely(Thread& self);

}  // namespace siphon
