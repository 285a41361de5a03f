// The interface through which the runtime reaches the later layers.
#pragma once

#include <span>

#include "thread/thread.h"

namespace siphon {

struct Value;

struct RuntimeSupport {
  // As Call() in calls.h.
  ThrowOr<Value> (&call)(Thread& self, Method* method, std::span<const Value> arguments);
  // Verifies a class by type inference.
  ThrowOr<void> (&verify_old_class)(Thread& self, Class* klass);
  // Called without HierarchyLock(), after `added` has entered the hierarchy and before any code can
  // use it: discards compiled code whose assumptions it breaks.
  void (&hierarchy_changed)(Thread& self, Class* added);
  // At a safepoint, once these classes have their new versions: sends calls to the current code,
  // and discards the compiled code that stands for any other.
  void (&methods_replaced)(std::span<Class* const> redefined);
  // Runtime.halt and System.exit end here, in running mode. It does not return.
  void (&halt)(Thread& self, int status);
};
inline constinit const RuntimeSupport* runtime_support = nullptr;

}  // namespace siphon
