// The heap functions that visit every object, reachable or not.
#include "heap/inspection.h"
#include "jvmti/heap_reports.h"
#include "thread/threads.h"

namespace siphon::jvmti {
namespace {

// It ends early when `visit` returns false.
void VisitAllObjects(Thread& self, FunctionRef<bool(Ref<>)> visit) {
  const SafepointScope safepoint(self, "AgentWalksHeap");
  bool goes_on = true;
  ForEachObject([&](Ref<> object) { goes_on = goes_on && visit(object); });
}

jvmtiError IterateThroughHeap(Caller caller, jint filter, jclass given,
                              const jvmtiHeapCallbacks& callbacks, const void* data) {
  Class* klass = nullptr;
  RETURN_IF_ERROR(CheckOptional(given, klass));
  HeapQuery query(caller, filter, klass, callbacks, data);
  const auto report = [&](Ref<> object) {
    ReportedObject seen(caller, object);
    if (callbacks.heap_iteration_callback == nullptr || !query.Admits(object, seen)) return true;
    const jint control = callbacks.heap_iteration_callback(seen.class_tag, seen.size, &seen.tag,
                                                           seen.length, query.data());
    return (control & JVMTI_VISIT_ABORT) == 0;
  };
  VisitAllObjects(caller.self, [&](Ref<> object) {
    if (klass != nullptr && object->klass != klass) return true;
    return report(object) && query.ReportValues(object);
  });
  return kOk;
}

jvmtiError IterateOverInstancesOfClass(Caller caller, Class* klass, jvmtiHeapObjectFilter filter,
                                       jvmtiHeapObjectCallback callback, const void* data) {
  if (callback == nullptr) return JVMTI_ERROR_NULL_POINTER;
  if (filter < JVMTI_HEAP_OBJECT_TAGGED || filter > JVMTI_HEAP_OBJECT_EITHER) {
    return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  }
  VisitAllObjects(caller.self, [&](Ref<> object) {
    if (!object->IsInstanceOf(klass)) return true;
    ReportedObject seen(caller, object);
    const int kind = seen.tag != 0 ? JVMTI_HEAP_OBJECT_TAGGED : JVMTI_HEAP_OBJECT_UNTAGGED;
    return (filter & kind) == 0 || callback(seen.class_tag, seen.size, &seen.tag,
                                            const_cast<void*>(data)) != JVMTI_ITERATION_ABORT;
  });
  return kOk;
}

jvmtiError IterateOverHeap(Caller caller, jvmtiHeapObjectFilter filter,
                           jvmtiHeapObjectCallback callback, const void* data) {
  return IterateOverInstancesOfClass(caller, ClassOf(CoreClass::kObject), filter, callback, data);
}

}  // namespace

void AddHeapIterationFunctions(Table& table) {
  constexpr Capability kTags = Capability::kTagObjects;
  table.IterateThroughHeap = Function<IterateThroughHeap, kLive, kTags>;
  table.IterateOverHeap = Function<IterateOverHeap, kLive, kTags>;
  table.IterateOverInstancesOfClass = Function<IterateOverInstancesOfClass, kLive, kTags>;
}

}  // namespace siphon::jvmti
