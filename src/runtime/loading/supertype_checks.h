// Whether a new class may have the supertypes that it names (JVMS 5.3.5, steps 3 and 4).
#pragma once

#include "thread/thread.h"

namespace siphon {

ThrowOr<void> CheckSupertypes(Thread& self, const Class* klass);

}  // namespace siphon
