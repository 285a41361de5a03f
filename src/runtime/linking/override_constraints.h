// The loading constraints that preparation imposes (JVMS 5.4.2): a method and the one that it
// overrides must mean the same classes by their descriptor.
#pragma once

#include "thread/thread.h"

namespace siphon {

ThrowOr<void> ConstrainOverrides(Thread& self, Class* klass);

}  // namespace siphon
