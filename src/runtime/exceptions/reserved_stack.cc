#include "runtime/exceptions/reserved_stack.h"

#include "base/address_map.h"
#include "metaspace/class.h"
#include "thread/stack_walk.h"

namespace siphon {
namespace {

// Of the stack that is kept for the VM and for native code.
constexpr size_t kReservedBytes = 8 * kKiB;
constexpr int kMostFramesSearched = 16;

// The library marks the methods that change a lock's state, but not the way from `unlock` to them,
// nor the waking of a waiter that follows.
bool IsCritical(const Method& method) {
  return method.Has(Method::kReservedStackAccess) ||
         (method.name->view().starts_with("unlock") &&
          method.holder->name->view().starts_with("java/util/concurrent/locks/"));
}

}  // namespace

bool MayUseReservedStack(Thread& self, uintptr_t sp) {
  if (self.stack_limit - sp >= kReservedBytes) return false;
  bool is_critical = false;
  int frames = 0;
  WalkJavaFrames(self, [&](const JavaFrame& frame) {
    is_critical = IsCritical(*frame.method);
    return !is_critical && ++frames < kMostFramesSearched;
  });
  return is_critical;
}

}  // namespace siphon
