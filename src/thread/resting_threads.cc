#include "thread/resting_threads.h"

#include "heap/heap.h"
#include "thread/stack_walk.h"
#include "thread/thread_list.h"
#include "thread/threads.h"

namespace siphon {
namespace {

bool IsResting(Thread& thread) { return LoadAcquire(RestOf(thread)) != Rest::kNone; }

void VisitFrames(Thread& thread, SlotVisitor visit) {
  VisitFrameRoots(thread, [&](NarrowRef& slot, uintptr_t /*fp*/) { visit(slot); });
}

void VisitFramesAndTryToRest(Thread& thread, SlotVisitor visit) {
  RestRecord& record = RestRecordOf(thread);
  record.objects.clear();
  record.code.clear();
  // A stack walk may thaw the frames of a continuation.
  bool may_rest = &thread != Thread::Current() && thread.continuation == nullptr;
  VisitFrameRoots(
      thread,
      [&](NarrowRef& slot, uintptr_t /*fp*/) {
        visit(slot);
        may_rest &= !IsYoung(slot);
        if (may_rest) record.objects.push_back(slot);
      },
      [&](CompiledCode& code) {
        if (may_rest) record.code.push_back(&code);
      });
  if (may_rest) StoreRelease(record.rest, Rest::kResting);
}

}  // namespace

void EndAllRests() {
  ForEachThread([](Thread& thread) { StoreRelease(RestOf(thread), Rest::kNone); });
}

void VisitThreadRootsForMinor(SlotVisitor visit) {
  ForEachThread([&](Thread& thread) {
    VisitRootsOutsideFrames(thread, visit);
    if (!IsResting(thread)) VisitFramesAndTryToRest(thread, visit);
  });
}

void VisitThreadRootsForMarking(bool is_first, SlotVisitor visit) {
  ForEachThread([&](Thread& thread) {
    VisitRootsOutsideFrames(thread, visit);
    if (!IsResting(thread)) return VisitFrames(thread, visit);
    RestRecord& record = RestRecordOf(thread);
    if (record.rest == Rest::kRestingAndMarked && !is_first) return;
    for (NarrowRef& object : record.objects) visit(object);
    StoreRelease(record.rest, Rest::kRestingAndMarked);
  });
}

void VisitThreadRootsForEvacuation(SlotVisitor visit) {
  ForEachThread([&](Thread& thread) {
    VisitRootsOutsideFrames(thread, visit);
    if (!IsResting(thread)) return VisitFrames(thread, visit);
    bool has_moved = false;
    for (NarrowRef& object : RestRecordOf(thread).objects) {
      const NarrowRef before = object;
      visit(object);
      has_moved |= object != before;
    }
    if (has_moved) VisitFrames(thread, visit);
  });
}

void ForEachCodeOnStacks(FunctionRef<void(CompiledCode&)> visit) {
  ForEachThread([&](Thread& thread) {
    if (!IsResting(thread))
      return VisitFrameRoots(
          thread, [](NarrowRef& /*slot*/, uintptr_t /*fp*/) {}, visit);
    for (CompiledCode* code : RestRecordOf(thread).code) visit(*code);
  });
}

}  // namespace siphon
