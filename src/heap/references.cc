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

}  // namespace

NarrowRef& PendingReferences() { return pending_references; }

void ProcessReferences(const DiscoveredReferences& discovered,
                       FunctionRef<bool(NarrowRef&)> survives,
                       FunctionRef<void(std::span<NarrowRef* const>)> revive) {
  if (discovered.empty()) return;
  const auto for_each_dead = [&](ObjectKind kind, auto handle) {
    size_t count = 0;
    for (ReferenceObject* reference : discovered) {
      if (reference->klass->kind != kind || !IsActive(reference)) continue;
      if (survives(RawSlot(reference->referent))) {
        MarkCard(&reference->referent);
        continue;
      }
      handle(reference);
      MakePending(reference);
      ++count;
    }
    return count;
  };
  const auto clear = [](ReferenceObject* reference) { RawSlot(reference->referent) = kNullRef; };

  const size_t soft = for_each_dead(ObjectKind::kSoftReference, clear);
  const size_t weak = for_each_dead(ObjectKind::kWeakReference, clear);
  std::vector<NarrowRef*> to_finalize;
  for_each_dead(ObjectKind::kFinalReference, [&](ReferenceObject* reference) {
    StoreInPause(reference->next, Encode(reference));
    to_finalize.push_back(&RawSlot(reference->referent));
  });
  if (!to_finalize.empty()) revive(to_finalize);
  const size_t phantom = for_each_dead(ObjectKind::kPhantomReference, clear);
  LOG(kGcRef, kDebug, "GC({}) Cleared references: Soft: {} Weak: {} Final: {} Phantom: {}",
      CollectionCount(), soft, weak, to_finalize.size(), phantom);
}

}  // namespace siphon
