// The heap as the runtime drives it: allocation, and collection at a safepoint.
#pragma once

#include <string>

#include "heap/object.h"
#include "heap/tlab.h"

namespace siphon {

// What refers into the heap from outside. The loaders' root slots are not among these: the
// collectors find them through ForEachLoaderData. A visit presents each slot once, null or not.
class Roots {
 public:
  virtual void VisitStrong(SlotVisitor visit) = 0;
  // The same, but it may leave out old objects. `visit` must move none of those.
  virtual void VisitStrongForMinor(SlotVisitor visit) { VisitStrong(visit); }
  // After that. It may leave out what it has presented since the marking's first visit.
  virtual void VisitStrongForMarking(bool /*is_first*/, SlotVisitor visit) { VisitStrong(visit); }
  // After old objects have moved. `visit` updates a slot, and may be given copies of one first.
  virtual void VisitStrongForEvacuation(SlotVisitor visit) { VisitStrong(visit); }
  // `visit` clears the slots of dead objects. With `young_only`, those of old ones may be left out.
  virtual void VisitWeak(bool young_only, SlotVisitor visit) = 0;
  // It may leave out the strings that are not among `moved_interned`, which are the copies.
  virtual void VisitWeakForEvacuation(std::span<const NarrowRef> /*moved_interned*/,
                                      SlotVisitor visit) {
    VisitWeak(false, visit);
  }
  // When a concurrent marking ends: VisitWeak for all slots, but a table may be left to
  // PurgeSomeWeak. Until that is through, its readers must pass over what IsKnownDead.
  virtual void BeginPurgingWeak(SlotVisitor visit) { VisitWeak(false, visit); }
  // Outside a pause, on one thread at a time. False if there was nothing left to do.
  virtual bool PurgeSomeWeak() { return false; }
  // Strong for a minor collection. After a marking, DropDead must remove those of dead objects.
  virtual void VisitCode(bool young_only, SlotVisitor visit) = 0;
  // On any running thread, near the end of a concurrent marking: spares DropDead a look at some of
  // what is known to be live. False if there was nothing left to do.
  virtual bool ReviewSome(FunctionRef<bool(NarrowRef)> /*is_live*/) { return false; }
  // After a marking, before anything moves. The unmarked loaders are then set aside as dead.
  virtual void DropDead(FunctionRef<bool(NarrowRef)> is_live) = 0;
  // At that safepoint and at later ones: frees what is dead, while `goes_on`. True once all is.
  virtual bool UnloadSome(FunctionRef<bool()> goes_on) { return ReleaseDeadLoaders(goes_on); }
  virtual void ForEachTlab(FunctionRef<void(Tlab&)> visit) = 0;
  // The value of SoftReference.clock, in milliseconds.
  virtual int64_t SoftReferenceClock() = 0;
  // If not, native code holds one. Then CollectAndAllocate stops short of a full collection.
  virtual bool MayMoveOldObjects() { return true; }
  virtual void BeforeFullCollection() {}
  virtual void AfterCollection(bool was_full) = 0;
  // After that, if the pause has ended the unloading.
  virtual void AfterUnloading() {}

 protected:
  ~Roots() = default;
};

// Reserves the heap as the flags say. Returns what is wrong with them, or nothing.
std::string InitializeHeap();
// Gives the address ranges back, after which InitializeHeap may be called again.
void ReleaseHeap();

bool IsYoung(NarrowRef object);
// For weak tables, from BeginPurgingWeak until PurgeSomeWeak is through.
bool IsKnownDead(NarrowRef object);

// Zeroed memory for one object, or null if it takes a collection. Safe on any running thread.
Object* TryAllocate(Tlab& tlab, size_t bytes);
// For when no collection can run: takes any room that the heap's limit leaves.
Object* TryAllocateWithoutCollecting(Tlab& tlab, size_t bytes);
// Gives up the rest of the buffer.
void RetireTlab(Tlab& tlab);

// These three need a safepoint. The first tries ever harder, and gives null if the heap is full.
Object* CollectAndAllocate(Roots& roots, Tlab& tlab, size_t bytes);
// A minor collection, and a full one instead or as well if the old generation needs it. It may
// start a concurrent cycle, or take one further: see heap/cycle.h.
void CollectYoung(Roots& roots, const char* cause);
// Whether these two will do without a full collection, as far as can be told before.
bool IsMinorCollectionEnough(size_t bytes);
enum class Effort {
  kNormal,
  kLastResort,  // Clears all soft references and leaves no gap.
};
void CollectAll(Roots& roots, const char* cause, Effort effort = Effort::kNormal);

int64_t CollectionCount();

// The head of the list of references that wait for the library, linked through `discovered`.
NarrowRef& PendingReferences();

}  // namespace siphon
