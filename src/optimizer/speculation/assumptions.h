// What optimized code takes for granted about classes and call sites, which may stop being true.
#pragma once

#include "codegen/code_cache.h"
#include "thread/handles.h"

namespace siphon::optimizer {

struct Assumption {
  // Each concrete subclass of `context` has `target` in its vtable. With no target, `context` has
  // no subclass. With no context, a call site keeps its target.
  Ptr32<Class> context;
  Ptr32<Method> target;
  int32_t call_site_hash = 0;

  bool operator==(const Assumption&) const = default;
};

// The one method that a virtual call can select for the instances of `context` so far, or null.
Method* FindOnlyTarget(Class* context, Method* resolved);

// Calls `install` unless an assumption about classes is broken already. If that gives true,
// breaking any of them invalidates the code from then on. It does not collect.
void InstallUnderAssumptions(std::span<const Assumption> assumptions, FunctionRef<bool()> install);

}  // namespace siphon::optimizer
