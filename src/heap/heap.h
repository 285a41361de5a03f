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
  // `visit` clears the slots of dead objects. With `young_only`, those of old ones may be left out.
  virtual void VisitWeak(bool young_only, SlotVisitor visit) = 0;
  // Strong for a minor collection. For a full one, DropDead must remove those of dead objects.
  virtual void VisitCode(bool young_only, SlotVisitor visit) = 0;
  // After a full collection's marking, before anything moves and before dead loaders are freed.
  virtual void DropDead(FunctionRef<bool(NarrowRef)> is_live) = 0;
  virtual void ForEachTlab(FunctionRef<void(Tlab&)> visit) = 0;
  // The value of SoftReference.clock, in milliseconds.
  virtual int64_t SoftReferenceClock() = 0;
  virtual void BeforeFullCollection() {}
  virtual void AfterCollection(bool was_full) = 0;

 protected:
  ~Roots() = default;
};

// Reserves the heap as the flags say. Returns what is wrong with them, or nothing.
std::string InitializeHeap();
// Gives the address ranges back, after which InitializeHeap may be called again.
void ReleaseHeap();

bool IsYoung(NarrowRef object);

// Zeroed memory for one object, or null if it takes a collection. Safe on any running thread.
Object* TryAllocate(Tlab& tlab, size_t bytes);
// For when no collection can run: takes any room that the heap's limit leaves.
Object* TryAllocateWithoutCollecting(Tlab& tlab, size_t bytes);
// Gives up the rest of the buffer.
void RetireTlab(Tlab& tlab);

// These three need a safepoint. The first tries ever harder, and gives null if the heap is full.
Object* CollectAndAllocate(Roots& roots, Tlab& tlab, size_t bytes);
// A minor collection, and a full one instead or as well if the old generation needs it.
void CollectYoung(Roots& roots, const char* cause);
enum class Effort {
  kNormal,
  kLastResort,  // Clears all soft references and leaves no gap.
};
void CollectAll(Roots& roots, const char* cause, Effort effort = Effort::kNormal);

int64_t CollectionCount();

// The head of the list of references that wait for the library, linked through `discovered`.
NarrowRef& PendingReferences();

}  // namespace siphon
