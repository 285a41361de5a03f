#include "heap/references.h"

#include <string>

#include "base/log.h"
#include "heap/heap.h"
#include "heap/slots.h"

namespace siphon {
namespace {

SIPHON_STATE NarrowRef pending_references = kNullRef;

// The barrier is for the program. A collector only keeps the cards right.
void StoreInPause(HeapSlot& slot, NarrowRef value) {
  RawSlot(slot) = value;
  MarkCard(&slot);
}

void MakePending(ReferenceObject* reference) {
  StoreInPause(reference->discovered, pending_references);
  pending_references = Encode(reference);
}

template <typename Handler>
size_t HandOverDead(const DiscoveredReferences& discovered, ObjectKind kind,
                    ReferenceProcessor::Survives survives, Handler handle) {
  size_t count = 0;
  for (ReferenceObject* reference : discovered) {
    if (reference->klass->kind != kind || !IsActive(reference)) continue;
    if (survives(RawSlot(reference->referent))) {
      if (IsYoung(reference->referent.Load())) MarkCard(&reference->referent);
      continue;
    }
    handle(reference);
    MakePending(reference);
    ++count;
  }
  return count;
}

void Clear(ReferenceObject* reference) { RawSlot(reference->referent) = kNullRef; }

}  // namespace

NarrowRef& PendingReferences() { return pending_references; }

std::vector<NarrowRef*> ReferenceProcessor::BeforeRevival(const DiscoveredReferences& discovered,
                                                          Survives survives) {
  soft_ = HandOverDead(discovered, ObjectKind::kSoftReference, survives, Clear);
  weak_ = HandOverDead(discovered, ObjectKind::kWeakReference, survives, Clear);
  std::vector<NarrowRef*> to_finalize;
  final_ = HandOverDead(discovered, ObjectKind::kFinalReference, survives,
                        [&](ReferenceObject* reference) {
                          StoreInPause(reference->next, Encode(reference));
                          to_finalize.push_back(&RawSlot(reference->referent));
                        });
  return to_finalize;
}

void ReferenceProcessor::AfterRevival(const DiscoveredReferences& discovered,
                                      Survives survives) const {
  if (discovered.empty()) return;
  const size_t phantom = HandOverDead(discovered, ObjectKind::kPhantomReference, survives, Clear);
  LOG(kGcRef, kDebug, "GC({}) Cleared references: Soft: {} Weak: {} Final: {} Phantom: {}",
      CollectionCount(), soft_, weak_, final_, phantom);
}

}  // namespace siphon
