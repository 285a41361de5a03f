#include "heap/barrier.h"

#include "base/log.h"
#include "heap/allocator.h"
#include "heap/clearing.h"
#include "heap/heap.h"
#include "heap/shadow.h"
#include "heap/slots.h"
#include "heap/spaces.h"

namespace siphon::barrier {
namespace {

bool IsInHeap(const void* slot) {
  return AddressOf(slot) >= bases.heap && AddressOf(slot) < spaces.reserved_end;
}

std::span<const NarrowRef> SlotsInHeap(const HeapSlot* first, size_t count) {
  return {reinterpret_cast<const NarrowRef*>(first), IsInHeap(first) ? count : 0};
}

bool MayHoldReferences(const Class* klass) {
  return klass->kind == ObjectKind::kReferenceArray || !klass->reference_runs.empty();
}

}  // namespace

void WatchBeforeStores(const HeapSlot* first, size_t count) {
  for (const NarrowRef& slot : SlotsInHeap(first, count)) shadow::OpenStore(slot);
}

void WatchAfterStores(const HeapSlot* first, size_t count) {
  for (const NarrowRef& slot : SlotsInHeap(first, count)) shadow::CloseStore(slot);
}

void WatchClone(Object* clone) { shadow::Record(clone); }

void WatchWeakLoad(const NarrowRef* slot) {
  const Object* object = DecodeRaw(LoadAcquire(*slot));
  if (object != nullptr) LOG(kGcRef, kTrace, "Weak load of a {}", object->klass->ExternalName());
}

void BeforeLoad(const HeapSlot* slot, NarrowRef object) {
  auto* reference = DecodeRaw<ReferenceObject>(object);
  if (reference == nullptr || slot != &reference->referent ||
      !IsReferenceKind(reference->klass->kind)) {
    return;
  }
  ClearIfDoomed(reference);
  if (is_watching) WatchWeakLoad(&RawSlot(reference->referent));
}

void AfterSlowAllocation(Object* object, size_t bytes) {
  if (object->klass->is_array() && bytes > kLargestArrayWithFreeStores) return;
  if (!IsYoung(Encode(object)) && MayHoldReferences(object->klass)) {
    MarkCards(object, &object->At<char>(bytes - 1));
  }
}

}  // namespace siphon::barrier
