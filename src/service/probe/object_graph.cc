#include "service/probe/object_graph.h"

#include "base/flags.h"
#include "heap/heap.h"
#include "thread/handles.h"
#include "thread/stack_walk.h"
#include "thread/threads.h"

namespace siphon::probe {

std::vector<Root> GatherRoots() {
  std::vector<Root> roots;
  const auto add = [&](const Root& root) {
    if (root.object != kNullRef) roots.push_back(root);
  };
  ForEachLoaderData([&](LoaderData& data) {
    if (data.pins == 0 && !data.is_builtin && flags.class_unloading) return;
    ForEachRootSlot(data, [&](NarrowRef slot) { add({Root::kClass, slot}); });
  });
  ForEachThread([&](Thread& thread) {
    add({Root::kThread, thread.java_thread, &thread});
    VisitFrameRoots(thread, [&](NarrowRef& slot, uintptr_t fp) {
      add({Root::kFrame, slot, &thread, fp, &slot});
    });
    // This shows the frames' slots again, which does no harm: the first root of an object counts.
    VisitThreadRoots(thread, [&](NarrowRef& slot) { add({Root::kHandleOfThread, slot, &thread}); });
  });
  VisitGlobalHandles(Strength::kStrong, [&](NarrowRef& slot) { add({Root::kGlobalHandle, slot}); });
  add({Root::kGlobalHandle, PendingReferences()});
  return roots;
}

}  // namespace siphon::probe
