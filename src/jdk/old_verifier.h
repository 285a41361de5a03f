#pragma once

#include "thread/thread.h"

namespace siphon {

// Verifies a class by type inference, with the JDK's libverify.
ThrowOr<void> VerifyOldClass(Thread& self, Class* klass);

}  // namespace siphon
