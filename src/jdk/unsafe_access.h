#pragma once

#include "thread/thread.h"

namespace siphon {

// For the handler of SIGBUS, while `self.in_unsafe_access`: the native method that faulted throws
// InternalError. The signal must not be blocked, since the handler does not return.
[[noreturn]] void AbandonUnsafeAccess();

}  // namespace siphon
