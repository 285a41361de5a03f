// FollowReferences, and the two functions of JVMTI 1.0 that it replaced.
#include "jvmti/reference_walk.h"
#include "thread/threads.h"

namespace siphon::jvmti {
namespace {

Verdict ReportReference(Caller caller, const HeapQuery& query, const HeapReference& reference) {
  const jvmtiHeapReferenceCallback callback = query.callbacks().heap_reference_callback;
  if (callback == nullptr) return Verdict::kFollow;
  ReportedObject to(caller, reference.to);
  if (!query.Admits(reference.to, to)) return Verdict::kFollow;
  std::optional<ReportedObject> other;
  if (reference.from != nullptr && reference.from != reference.to)
    other.emplace(caller, reference.from);
  ReportedObject* from = other ? &*other : reference.from != nullptr ? &to : nullptr;
  const jint control =
      callback(reference.kind, reference.info, to.class_tag, from != nullptr ? from->class_tag : 0,
               to.size, &to.tag, from != nullptr ? &from->tag : nullptr, to.length, query.data());
  if ((control & JVMTI_VISIT_ABORT) != 0) return Verdict::kAbort;
  return (control & JVMTI_VISIT_OBJECTS) != 0 ? Verdict::kFollow : Verdict::kIgnore;
}

jvmtiError FollowReferences(Caller caller, jint filter, jclass given, jobject start,
                            const jvmtiHeapCallbacks& callbacks, const void* data) {
  Class* klass = nullptr;
  RETURN_IF_ERROR(CheckOptional(given, klass));
  HeapQuery query(caller, filter, klass, callbacks, data);
  const SafepointScope safepoint(caller.self, "AgentWalksHeap");
  if (start != nullptr && HandleOf(start).is_null()) return JVMTI_ERROR_INVALID_OBJECT;
  WalkReferences(
      caller, HandleOf(start).get(),
      [&](const HeapReference& reference) { return ReportReference(caller, query, reference); },
      [&](Ref<> object) { return query.ReportValues(object); });
  return kOk;
}

struct OldCallbacks {
  jvmtiHeapRootCallback of_roots;
  jvmtiStackReferenceCallback of_stacks;
  jvmtiObjectReferenceCallback of_objects;
  void* data;
};

// The old kinds of root have the same numbers less this. The kinds of reference have the same.
constexpr int kFirstRootKind = int{JVMTI_HEAP_REFERENCE_JNI_GLOBAL} - JVMTI_HEAP_ROOT_JNI_GLOBAL;

jvmtiIterationControl ReportRoot(const OldCallbacks& old, const HeapReference& root,
                                 ReportedObject& to) {
  const auto kind = static_cast<jvmtiHeapRootKind>(root.kind - kFirstRootKind);
  if (root.info == nullptr) {
    if (old.of_roots == nullptr) return JVMTI_ITERATION_CONTINUE;
    return old.of_roots(kind, to.class_tag, to.size, &to.tag, old.data);
  }
  if (old.of_stacks == nullptr) return JVMTI_ITERATION_CONTINUE;
  // The record of a JNI local begins as this one does.
  const jvmtiHeapReferenceInfoStackLocal& local = root.info->stack_local;
  return old.of_stacks(kind, to.class_tag, to.size, &to.tag, local.thread_tag, local.depth,
                       local.method, kind == JVMTI_HEAP_ROOT_STACK_LOCAL ? local.slot : -1,
                       old.data);
}

Verdict ReportOldReference(Caller caller, const OldCallbacks& old, const HeapReference& reference) {
  ReportedObject to(caller, reference.to);
  jvmtiIterationControl control = JVMTI_ITERATION_CONTINUE;
  if (reference.from == nullptr) {
    control = ReportRoot(old, reference, to);
  } else if (reference.kind <= JVMTI_HEAP_REFERENCE_SUPERCLASS) {
    // A superclass was reported as a class.
    const bool is_super = reference.kind == JVMTI_HEAP_REFERENCE_SUPERCLASS;
    control = old.of_objects(
        is_super ? JVMTI_REFERENCE_CLASS : static_cast<jvmtiObjectReferenceKind>(reference.kind),
        to.class_tag, to.size, &to.tag, TagsOf(caller.env).Get(reference.from),
        reference.info != nullptr ? reference.info->field.index : -1, old.data);
  }
  if (control == JVMTI_ITERATION_ABORT) return Verdict::kAbort;
  const bool follows = control == JVMTI_ITERATION_CONTINUE && old.of_objects != nullptr;
  return follows ? Verdict::kFollow : Verdict::kIgnore;
}

jvmtiError WalkInOldTerms(Caller caller, Handle<> start, const OldCallbacks& old) {
  const SafepointScope safepoint(caller.self, "AgentWalksHeap");
  WalkReferences(
      caller, start.get(),
      [&](const HeapReference& reference) { return ReportOldReference(caller, old, reference); },
      [](Ref<> /*object*/) { return true; });
  return kOk;
}

jvmtiError IterateOverReachableObjects(Caller caller, jvmtiHeapRootCallback of_roots,
                                       jvmtiStackReferenceCallback of_stacks,
                                       jvmtiObjectReferenceCallback of_objects, const void* data) {
  return WalkInOldTerms(caller, {}, {of_roots, of_stacks, of_objects, const_cast<void*>(data)});
}

jvmtiError IterateOverObjectsReachableFromObject(Caller caller, Handle<> start,
                                                 jvmtiObjectReferenceCallback of_objects,
                                                 const void* data) {
  if (of_objects == nullptr) return JVMTI_ERROR_NULL_POINTER;
  return WalkInOldTerms(caller, start, {nullptr, nullptr, of_objects, const_cast<void*>(data)});
}

}  // namespace

void AddHeapReferenceFunctions(Table& table) {
  constexpr Capability kTags = Capability::kTagObjects;
  table.FollowReferences = Function<FollowReferences, kLive, kTags>;
  table.IterateOverReachableObjects = Function<IterateOverReachableObjects, kLive, kTags>;
  table.IterateOverObjectsReachableFromObject =
      Function<IterateOverObjectsReachableFromObject, kLive, kTags>;
}

}  // namespace siphon::jvmti
