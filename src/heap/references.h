// Soft, weak, final and phantom references. Tracing passes over their referents and notes the
// references; once the strongly reachable objects are known, this decides their fate.
#pragma once

#include <vector>

#include "heap/object.h"

namespace siphon {

// May hold a reference twice.
using DiscoveredReferences = std::vector<ReferenceObject*>;

// A final reference keeps its referent after it has been handed over, and from then on strongly.
inline bool IsActive(const ReferenceObject* reference) {
  return reference->referent.Load() != kNullRef &&
         (reference->klass->kind != ObjectKind::kFinalReference ||
          reference->next.Load() == kNullRef);
}

// `survives` says whether the slot's object has been reached, and updates the slot if it moved.
// `revive` traces from the slots as if they were roots, and discovers nothing more.
void ProcessReferences(const DiscoveredReferences& discovered,
                       FunctionRef<bool(NarrowRef&)> survives,
                       FunctionRef<void(std::span<NarrowRef* const>)> revive);

}  // namespace siphon
