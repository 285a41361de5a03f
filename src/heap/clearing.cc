#include "heap/clearing.h"

#include <algorithm>
#include <utility>

#include "heap/marker.h"
#include "heap/shadow.h"
#include "heap/slots.h"

namespace siphon {
namespace {

constexpr size_t kReferencesAtOnce = 1024;

constinit bool is_clearing = false;

struct State {
  ReferenceList* list = nullptr;
  Clearing stage = Clearing::kAfterMarking;
  uintptr_t old_top = 0;  // What lies above has come since, and is not marked.
  ClearedCounts counts;
};
constinit State state;

// A thread may still read these after the clearing is over, so they last until the next begins.
std::vector<ReferenceObject*>& Spared() {
  static auto* const spared = new std::vector<ReferenceObject*>;
  return *spared;
}

void SetClearing(bool is_on) {
  StoreRelease(is_clearing, is_on);
  StoreRelease(*barrier::referent_switch, is_on || barrier::is_watching);
}

bool IsAmongMarked(const Object* object) { return AddressOf(object) < state.old_top; }

// A load's hook may still be here when the sweep wipes the bits. It then disregards the answer.
[[gnu::no_sanitize("thread")]] bool IsMarked(const Object* object) {
  const uintptr_t address = AddressOf(object);
  const uint64_t bits = __atomic_load_n(&live_map.bits[address], __ATOMIC_ACQUIRE);
  return (bits >> LiveMap::BitOf(address) & 1) != 0;
}

bool IsDead(NarrowRef referent) {
  const Object* object = DecodeRaw(referent);
  return object != nullptr && IsAmongMarked(object) && !IsMarked(object);
}

// False if the program, or another thread that clears, has been first.
bool Replace(HeapSlot& slot, NarrowRef expected, NarrowRef value) {
  const shadow::CollectorsStore store(RawSlot(slot));
  const bool has_stored = CompareAndSwap(RawSlot(slot), expected, value);
  if (value != kNullRef) MarkCard(&slot);
  return has_stored;
}

bool WaitsForRevival(ObjectKind kind) {
  return kind == ObjectKind::kPhantomReference && state.stage == Clearing::kBeforeRevival;
}

// True if it is now pending.
bool Settle(ReferenceObject* reference, Marker* marker) {
  const NarrowRef referent = reference->referent.LoadAcquire();
  const ObjectKind kind = reference->klass->kind;
  if (!IsDead(referent)) return false;
  if (WaitsForRevival(kind)) {
    if (marker != nullptr) marker->discovered.push_back(reference);
    return false;
  }
  if (kind != ObjectKind::kFinalReference) return Replace(reference->referent, referent, kNullRef);
  if (marker != nullptr) marker->Enqueue(referent);
  return Replace(reference->next, kNullRef, Encode(reference));
}

}  // namespace

void BeginClearing(ReferenceList& list, Clearing stage,
                   std::span<ReferenceObject* const> unfinished) {
  if (list.empty()) return;
  Spared().clear();
  for (ReferenceObject* reference : unfinished) {
    if (reference->referent.Load() == kNullRef) Spared().push_back(reference);
  }
  std::ranges::sort(Spared());
  state = {new ReferenceList, stage, spaces.old.top, {}};
  state.list->swap(list);
  SetClearing(true);
}

bool IsClearing() { return LoadAcquire(is_clearing); }

bool ClearSome(Marker* marker) {
  if (!IsClearing()) return false;
  ReferenceList& list = *state.list;
  const auto first = list.end() - static_cast<ptrdiff_t>(std::min(list.size(), kReferencesAtOnce));
  for (auto next = first; next != list.end(); ++next) __builtin_prefetch(*next, 1);
  PendingChain chain;
  for (auto next = first; next != list.end(); ++next) {
    if (!Settle(*next, marker)) continue;
    chain.Add(*next);
    state.counts.Add((*next)->klass->kind);
  }
  chain.HandOver();
  list.erase(first, list.end());
  if (list.empty()) {
    delete std::exchange(state.list, nullptr);
    state.counts.Log();
    SetClearing(false);
  }
  return true;
}

void FinishClearing() {
  while (ClearSome()) continue;
}

void ClearIfDoomed(Object* object) {
  if (!IsClearing()) return;
  const ObjectKind kind = object->klass->kind;
  if (!IsReferenceKind(kind) || kind == ObjectKind::kFinalReference || WaitsForRevival(kind))
    return;
  auto* reference = static_cast<ReferenceObject*>(object);
  const NarrowRef referent = reference->referent.LoadAcquire();
  // The live map changes once the clearing is over, and only a safepoint can begin another.
  const bool is_doomed =
      IsDead(referent) && IsAmongMarked(reference) && IsMarked(reference) && IsClearing();
  if (!is_doomed || std::ranges::binary_search(Spared(), reference)) return;
  if (!Replace(reference->referent, referent, kNullRef)) return;
  PendingChain chain;
  chain.Add(reference);
  chain.HandOver();
}

}  // namespace siphon
