// The graph of objects, in the terms of the specification. At a safepoint.
#pragma once

#include "jvmti/heap_reports.h"

namespace siphon::jvmti {

struct HeapReference {
  jvmtiHeapReferenceKind kind;
  const jvmtiHeapReferenceInfo* info;  // Null for a kind that has none.
  Ref<> from;                          // Null for a root.
  Ref<> to;
};

enum class Verdict { kFollow, kIgnore, kAbort };

// Reports each reference once, from `start` or with null from the roots. `on_reached` is called for
// each object whose references were followed, and ends the walk by returning false.
void WalkReferences(Caller caller, Ref<> start,
                    FunctionRef<Verdict(const HeapReference&)> on_reference,
                    FunctionRef<bool(Ref<>)> on_reached);

}  // namespace siphon::jvmti
