// Where the heap meets the rest of the VM: asking for a collection, and what follows one.
#pragma once

#include "thread/handles.h"

namespace siphon {

class Roots;

// Reserves the heap as the flags say. Returns what is wrong with them, or nothing.
std::string InitializeHeapAndRoots();

// Zeroed memory for one object, or null if even a full collection leaves no room.
Ref<> AllocateOrCollect(Thread& self, size_t bytes);

// Call it outside any SafepointScope: it waits for critical sections, and may settle for a cycle.
// `cause` is as the log shows it: "System.gc()", "Metadata GC Threshold".
void CollectFully(Thread& self, const char* cause, bool clear_soft_references = false);

// For runtime/objects/cycles.cc. `collect` runs at a safepoint if `is_wanted` says so there, and
// does what CollectYoung might.
Roots& VmRoots();
void CollectIf(Thread& self, const char* reason, FunctionRef<bool()> is_wanted,
               FunctionRef<void(Roots&)> collect);

// At a safepoint: frees what a cycle has left of dead loaders.
void FinishUnloading();

// Before `bytes` more of metadata: unloads classes if it is time, and throws at the limit.
ThrowOr<void> EnsureMetaspace(Thread& self, size_t bytes);

// The references that collections have cleared, linked through `discovered`.
Ref<> TakePendingReferences();
bool HasPendingReferences();
void WaitForPendingReferences(Thread& self);

// JNI critical sections: the array does not move while one is open, and minor collections and
// cycles go on. Entering may wait for a collection.
void EnterCritical(Thread& self, Handle<> array);
void ExitCritical(Thread& self);

// What later layers hold of objects and classes. The methods run at the safepoint.
class CollectionClient {
 public:
  // Slots that keep objects alive.
  virtual void VisitStrongRoots(SlotVisitor /*visit*/) {}
  // References inside compiled code. For a minor collection they are strong, and only code that may
  // refer to young objects need be visited. A marking does not go through them, but
  // calls DropDeadCode and then updates what is left.
  virtual void VisitCodeRoots(bool /*young_only*/, SlotVisitor /*visit*/) {}
  // As Roots::ReviewSome, on a running thread.
  virtual bool ReviewSomeCode(FunctionRef<bool(NarrowRef)> /*is_live*/) { return false; }
  // After marking, before anything moves. Loaders whose `is_marked` is zero are about to die.
  virtual void DropDeadCode(FunctionRef<bool(NarrowRef)> /*is_live*/) {}
  // What can wait until just before they are freed: some, and more while `goes_on`. True if nothing
  // is left.
  virtual bool UnloadSome(FunctionRef<bool()> /*goes_on*/) { return true; }
  // The heap can still be walked.
  virtual void BeforeFullCollection() {}
  virtual void AfterCollection(bool /*was_full*/) {}
  // After that, in each pause that has ended an unloading.
  virtual void AfterUnloading() {}

 protected:
  ~CollectionClient() = default;
};
void AddCollectionClient(CollectionClient* client);

}  // namespace siphon
