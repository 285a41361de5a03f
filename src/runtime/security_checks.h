// What the VM does for access control: it guards restricted packages, and finds privileged calls.
#pragma once

#include "thread/thread.h"

namespace siphon {

// On a running thread.
bool HasSecurityManager();
// On any thread: whether HasSecurityManager() has ever said so.
bool HasSeenSecurityManager();
// Asks the loader of `from` whether its protection domain may name `target`.
ThrowOr<void> CheckPackageAccess(Thread& self, const Class* from, const Class* target);

// AccessController.executePrivileged(action, context, caller). A stack walk reads its arguments, so
// it keeps the interpreter's frame: it is neither inlined nor optimized.
inline bool IsPrivilegedCall(const Symbol* class_name, const Method& method) {
  return method.Has(Method::kHidden) && method.name->view() == "executePrivileged" &&
         class_name->view() == "java/security/AccessController";
}

}  // namespace siphon
