#include "heap/references.h"

#include <string>

#include "base/log.h"
#include "heap/heap.h"
#include "heap/shadow.h"
#include "heap/slots.h"

namespace siphon {
namespace {

SIPHON_STATE NarrowRef pending_references = kNullRef;
constinit uint32_t pending_news = 0;

// The barrier is for the program. A collector only keeps the cards right.
void StoreInPause(HeapSlot& slot, NarrowRef value) {
  RawSlot(slot) = value;
  MarkCard(&slot);
}

void MakePending(ReferenceObject* reference) {
  StoreInPause(reference->discovered, pending_references);
  pending_references = Encode(reference);
}

void Link(ReferenceObject* reference, NarrowRef next) {
  const shadow::CollectorsStore store(RawSlot(reference->discovered));
  StoreRelease(RawSlot(reference->discovered), next);
  MarkCard(&reference->discovered);
}

void Clear(ReferenceObject* reference) { RawSlot(reference->referent) = kNullRef; }

}  // namespace

NarrowRef& PendingReferences() { return pending_references; }

uint32_t& PendingNews() { return pending_news; }

void AnnouncePendingReferences() {
  FetchAdd(pending_news, 1U);
  FutexWake(pending_news);
}

void PendingChain::Add(ReferenceObject* reference) {
  if (oldest_ == nullptr) oldest_ = reference;
  Link(reference, Encode(newest_));
  newest_ = reference;
}

void PendingChain::HandOver() {
  if (newest_ == nullptr) return;
  NarrowRef earlier = LoadAcquire(pending_references);
  do {
    Link(oldest_, earlier);
  } while (!CompareAndSwap(pending_references, earlier, Encode(newest_)));
  AnnouncePendingReferences();
}

void ClearedCounts::Log() const {
  using enum ObjectKind;
  LOG(kGcRef, kDebug, "GC({}) Cleared references: Soft: {} Weak: {} Final: {} Phantom: {}",
      CollectionCount(), counts_[IndexOf(kSoftReference)], counts_[IndexOf(kWeakReference)],
      counts_[IndexOf(kFinalReference)], counts_[IndexOf(kPhantomReference)]);
}

template <typename Handler>
void ReferenceProcessor::HandOverDead(const DiscoveredReferences& discovered, ObjectKind kind,
                                      Survives survives, Handler handle) {
  for (ReferenceObject* reference : discovered) {
    if (reference->klass->kind != kind || !IsActive(reference)) continue;
    if (survives(RawSlot(reference->referent))) {
      if (IsYoung(reference->referent.Load())) MarkCard(&reference->referent);
      continue;
    }
    handle(reference);
    MakePending(reference);
    counts_.Add(kind);
  }
}

std::vector<NarrowRef*> ReferenceProcessor::BeforeRevival(const DiscoveredReferences& discovered,
                                                          Survives survives) {
  HandOverDead(discovered, ObjectKind::kSoftReference, survives, Clear);
  HandOverDead(discovered, ObjectKind::kWeakReference, survives, Clear);
  std::vector<NarrowRef*> to_finalize;
  HandOverDead(discovered, ObjectKind::kFinalReference, survives, [&](ReferenceObject* reference) {
    StoreInPause(reference->next, Encode(reference));
    to_finalize.push_back(&RawSlot(reference->referent));
  });
  return to_finalize;
}

void ReferenceProcessor::AfterRevival(const DiscoveredReferences& discovered, Survives survives) {
  if (discovered.empty()) return;
  HandOverDead(discovered, ObjectKind::kPhantomReference, survives, Clear);
  counts_.Log();
}

}  // namespace siphon
