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

// References on their way to the library. On a running thread or at a safepoint.
class PendingChain {
 public:
  void Add(ReferenceObject* reference);
  // Puts them among the PendingReferences().
  void HandOver();

 private:
  ReferenceObject* newest_ = nullptr;
  ReferenceObject* oldest_ = nullptr;
};

// A futex. It changes when references have become pending.
uint32_t& PendingNews();
void AnnouncePendingReferences();

class ClearedCounts {
 public:
  void Add(ObjectKind kind) { ++counts_[IndexOf(kind)]; }
  void Log() const;

 private:
  static int IndexOf(ObjectKind kind) {
    return static_cast<int>(kind) - static_cast<int>(ObjectKind::kSoftReference);
  }
  size_t counts_[4] = {};
};

// For a collection that stops the world. Both steps need a safepoint. Between them the caller
// traces what finalizers will see, and discovers nothing more.
class ReferenceProcessor {
 public:
  // Says whether the slot's object has been reached, and updates the slot if it moved.
  using Survives = FunctionRef<bool(NarrowRef&)>;

  // Clears soft and weak references and hands over final ones. Gives the slots to trace from.
  std::vector<NarrowRef*> BeforeRevival(const DiscoveredReferences& discovered, Survives survives);
  // Clears phantom references.
  void AfterRevival(const DiscoveredReferences& discovered, Survives survives);

 private:
  template <typename Handler>
  void HandOverDead(const DiscoveredReferences& discovered, ObjectKind kind, Survives survives,
                    Handler handle);

  ClearedCounts counts_;
};

}  // namespace siphon
