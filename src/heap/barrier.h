// The one door to the references in the heap's objects, for C++. Generated code has the same hooks
// in codegen/x64/barrier_emitter.h.
//
// The collector hears of every store before it, while the old value is still there, and after it.
// No safepoint comes between the two. It also hears of each load that can make a weakly held object
// strongly reachable; other loads cost nothing. It marks cards after a store, and at times clears a
// referent before a load (heap/clearing.h). The other hooks run while it watches, which
// -XX:+VerifyBarriers makes it do (heap/shadow.h).
#pragma once

#include <span>

#include "base/narrow_ref.h"
#include "base/sync.h"
#include "heap/card_table.h"

namespace siphon {

struct Object;
class HeapSlot;

namespace barrier {

// Set with the heap, before any code is generated.
inline constinit bool is_watching = false;

// Whether loads of referents need their hook. Generated code moves it to an address of 32 bits.
inline constinit bool first_referent_switch = false;
inline constinit bool* referent_switch = &first_referent_switch;

// The out-of-line parts of the hooks. They neither collect nor throw. Generated code calls them
// before its access can fault, so they pass over addresses outside the heap.
[[gnu::cold]] void WatchBeforeStores(const HeapSlot* first, size_t count);
[[gnu::cold]] void WatchAfterStores(const HeapSlot* first, size_t count);
[[gnu::cold]] void WatchClone(Object* clone);
[[gnu::cold]] void WatchWeakLoad(const NarrowRef* slot);
// For a load that may turn out to be of a Reference's referent. `object` may be null.
[[gnu::cold]] void BeforeLoad(const HeapSlot* slot, NarrowRef object);

}  // namespace barrier

// A reference in an object: a field, a static or an element. It cannot be assigned or copied.
class HeapSlot {
 public:
  HeapSlot(const HeapSlot&) = delete;
  HeapSlot& operator=(const HeapSlot&) = delete;

  // A referent that these two give may be dead, so it may only be compared with a live object.
  NarrowRef Load() const { return value_; }
  NarrowRef LoadAcquire() const { return siphon::LoadAcquire(value_); }

  // With release order.
  void Store(NarrowRef value) {
    BeforeStore();
    StoreRelease(value_, value);
    AfterStore();
  }
  // Leaves what it found in `expected`.
  bool CompareAndSwap(NarrowRef& expected, NarrowRef value) {
    BeforeStore();
    const bool has_stored = siphon::CompareAndSwap(value_, expected, value);
    AfterStore();
    return has_stored;
  }
  // `store(NarrowRef* first)` may write any of the slots, each as a whole.
  template <typename Function>
  static void StoreRange(std::span<HeapSlot> slots, Function store) {
    if (slots.empty()) return;
    if (barrier::is_watching) barrier::WatchBeforeStores(slots.data(), slots.size());
    store(&slots.front().value_);
    MarkCards(&slots.front(), &slots.back());
    if (barrier::is_watching) barrier::WatchAfterStores(slots.data(), slots.size());
  }

 private:
  friend NarrowRef& RawSlot(HeapSlot& slot);  // The collectors' way in: see heap/slots.h.

  void BeforeStore() const {
    if (barrier::is_watching) barrier::WatchBeforeStores(this, 1);
  }
  void AfterStore() const {
    MarkCard(this);
    if (barrier::is_watching) barrier::WatchAfterStores(this, 1);
  }

  NarrowRef value_;
};
static_assert(sizeof(HeapSlot) == sizeof(NarrowRef));

namespace barrier {

// For a root that the collector clears: a weak handle, or an entry of the string table.
inline NarrowRef LoadWeak(const NarrowRef& slot) {
  if (is_watching) WatchWeakLoad(&slot);
  return slot;
}

// For an object that the slow path has made. Afterwards it is like one from a TLAB: until the next
// safepoint, a store into it needs no card mark.
void AfterSlowAllocation(Object* object, size_t bytes);

// The body of another object has been copied into a new one, with no safepoint since it was made.
inline void AfterCloning(Object* clone) {
  if (is_watching) WatchClone(clone);
}

}  // namespace barrier
}  // namespace siphon
