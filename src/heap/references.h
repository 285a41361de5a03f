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
  return reference->referent.LoadAcquire() != kNullRef &&
         (reference->klass->kind != ObjectKind::kFinalReference ||
          reference->next.LoadAcquire() == kNullRef);
}

// Both steps need a safepoint. Between them the caller traces what finalizers will see, and
// discovers nothing more.
class ReferenceProcessor {
 public:
  // Says whether the slot's object has been reached, and updates the slot if it moved.
  using Survives = FunctionRef<bool(NarrowRef&)>;

  // Clears soft and weak references and hands over final ones. Gives the slots to trace from.
  std::vector<NarrowRef*> BeforeRevival(const DiscoveredReferences& discovered, Survives survives);
  // Clears phantom references.
  void AfterRevival(const DiscoveredReferences& discovered, Survives survives) const;

 private:
  size_t soft_ = 0, weak_ = 0, final_ = 0;
};

}  // namespace siphon
