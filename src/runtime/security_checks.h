// The one check that the VM makes for a security manager: access to restricted packages.
#pragma once

#include "thread/thread.h"

namespace siphon {

// On a running thread.
bool HasSecurityManager();
// On any thread: whether HasSecurityManager() has ever said so.
bool HasSeenSecurityManager();
// Asks the loader of `from` whether its protection domain may name `target`.
ThrowOr<void> CheckPackageAccess(Thread& self, const Class* from, const Class* target);

}  // namespace siphon
