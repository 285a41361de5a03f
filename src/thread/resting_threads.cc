#include "thread/resting_threads.h"

#include "heap/heap.h"
#include "thread/stack_walk.h"
#include "thread/thread_list.h"
#include "thread/threads.h"

namespace siphon {

void VisitThreadRootsForMinor(SlotVisitor visit) {
  ForEachThread([&](Thread& thread) {
    VisitRootsOutsideFrames(thread, visit);
    if (LoadAcquire(RestOf(thread)) != Rest::kNone) return;
    // A stack walk may thaw the frames of a continuation.
    bool may_rest = &thread != Thread::Current() && thread.continuation == nullptr;
    VisitFrameRoots(thread, [&](NarrowRef& slot, uintptr_t /*fp*/) {
      visit(slot);
      may_rest &= !IsYoung(slot);
    });
    if (may_rest) StoreRelease(RestOf(thread), Rest::kResting);
  });
}

void VisitThreadRootsForMarking(bool is_first, SlotVisitor visit) {
  ForEachThread([&](Thread& thread) {
    VisitRootsOutsideFrames(thread, visit);
    const Rest rest = LoadAcquire(RestOf(thread));
    if (rest == Rest::kRestingAndMarked && !is_first) return;
    VisitFrameRoots(thread, [&](NarrowRef& slot, uintptr_t /*fp*/) { visit(slot); });
    if (rest == Rest::kResting) StoreRelease(RestOf(thread), Rest::kRestingAndMarked);
  });
}

}  // namespace siphon
