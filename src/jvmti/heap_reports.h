// What the walks of the heap share. They run at a safepoint, and call the agent in running mode.
#pragma once

#include <unordered_map>

#include "jvmti/functions.h"
#include "jvmti/tags.h"

namespace siphon::jvmti {

// An object as a callback sees it. A change to `tag` is stored when this ends.
class ReportedObject {
 public:
  ReportedObject(Caller caller, Ref<> object);
  ~ReportedObject();
  ReportedObject(const ReportedObject&) = delete;

  jlong tag;
  jlong class_tag;
  jlong size;
  jint length;  // -1 unless it is an array.

 private:
  Caller caller_;
  Ref<> object_;
  jlong first_tag_;
};

// Null unless the object is the mirror of a class, an interface or an array class.
const Class* DescribedBy(Ref<> object);

// The numbers by which the specification names fields.
class FieldIndexes {
 public:
  using Visitor = FunctionRef<void(const Field& field, jint index)>;
  // For a class's mirror, the static fields that the class declares.
  void ForEachFieldOf(Ref<> object, Visitor visit);

 private:
  std::unordered_map<const Class*, std::vector<std::pair<const Field*, jint>>> by_class_;
};

// The arguments that FollowReferences and IterateThroughHeap have in common.
class HeapQuery {
 public:
  HeapQuery(Caller caller, jint filter, const Class* klass, const jvmtiHeapCallbacks& callbacks,
            const void* data)
      : caller_(caller), filter_(filter), klass_(klass), callbacks_(callbacks), data_(data) {}

  bool Admits(Ref<> object, const ReportedObject& reported) const;
  // Calls back with its primitive fields, elements or text. False if the agent has aborted.
  bool ReportValues(Ref<> object);

  const jvmtiHeapCallbacks& callbacks() const { return callbacks_; }
  void* data() const { return const_cast<void*>(data_); }

 private:
  Caller caller_;
  jint filter_;
  const Class* klass_;
  const jvmtiHeapCallbacks& callbacks_;
  const void* data_;
  FieldIndexes indexes_;
};

// For the parameter that may be null.
inline jvmtiError CheckOptional(jclass given, Class*& klass) {
  klass = nullptr;
  return given != nullptr ? Check(given, klass) : kOk;
}

}  // namespace siphon::jvmti
