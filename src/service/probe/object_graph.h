// The heap as a graph, with the edges that a full collection follows. At a safepoint.
#pragma once

#include <vector>

#include "base/virtual_memory.h"
#include "heap/clearing.h"
#include "heap/slots.h"
#include "heap/spaces.h"
#include "thread/thread.h"

namespace siphon::probe {

// How often long work looks at the clock, in objects or elements.
inline constexpr size_t kProgressStep = 1 << 10;

struct Root {
  enum Kind { kClass, kThread, kFrame, kHandleOfThread, kGlobalHandle };
  Kind kind;
  NarrowRef object;
  Thread* thread = nullptr;
  uintptr_t fp = 0;
  const NarrowRef* slot = nullptr;
};

std::vector<Root> GatherRoots();

// The metadata that `object` keeps alive as a ClassLoader or a Class, unless that never dies.
inline LoaderData* MetadataHeldBy(Ref<> object) {
  LoaderData* data = nullptr;
  if (object->klass->kind == ObjectKind::kClassLoader) {
    data = object.As<LoaderObject>()->data;
  } else if (object->klass->kind == ObjectKind::kMirror) {
    if (const Class* described = object.As<Mirror>()->described) data = described->owner;
  }
  return data != nullptr && !data->is_builtin && data->holder != nullptr ? data : nullptr;
}

// Weak, final and phantom references are no edges; soft ones are. `visit` never gets null.
// The rest of a long array is left out once `goes_on` says no.
template <typename Visitor>
void ForEachEdge(Ref<> object, FunctionRef<bool()> goes_on, Visitor visit) {
  const NoGcScope no_gc;
  const Class* klass = object->klass;
  const auto visit_slot = [&](NarrowRef target) {
    if (target != kNullRef) visit(target);
  };
  if (IsReferenceKind(klass->kind)) {
    Ref<ReferenceObject> reference = object.As<ReferenceObject>();
    ClearIfDoomed(object.raw(no_gc));
    ForEachSlot(object.raw(no_gc), [&](NarrowRef& slot) {
      const bool is_weak =
          &slot == &RawSlot(reference->referent) && klass->kind != ObjectKind::kSoftReference;
      if (!is_weak) visit_slot(slot);
    });
  } else if (klass->kind == ObjectKind::kReferenceArray) {
    size_t passed = 0;
    for (const NarrowRef element : ElementSlots(object.raw(no_gc))) {
      if (++passed % kProgressStep == 0 && !goes_on()) return;
      visit_slot(element);
    }
  } else if (klass->kind != ObjectKind::kPrimitiveArray) {
    ForEachSlot(object.raw(no_gc), visit_slot);
  }
  if (!klass->owner->is_builtin) visit_slot(*klass->mirror);
  if (LoaderData* data = MetadataHeldBy(object)) {
    if (*data->holder != Encode(object)) return visit_slot(*data->holder);
    ForEachRootSlot(*data, visit_slot);
    if (data->loader->holder != nullptr) visit_slot(*data->loader->holder);
  }
}

// Zeroed memory that takes room only where it is written. Null if there is none to be had.
template <typename T>
class SparseArray {
 public:
  explicit SparseArray(size_t count)
      : bytes_(AlignUp((count + 1) * sizeof(T), kPageSize)),
        items_(static_cast<T*>(AllocatePages(bytes_))) {
    // For a small heap, to clear huge pages would take longer than the search.
    if (items_ != nullptr && count > kFewItems) AdviseHugePages(AddressOf(items_), bytes_);
  }
  ~SparseArray() {
    if (items_ != nullptr) Unreserve(AddressOf(items_), bytes_);
  }
  SparseArray(const SparseArray&) = delete;

  bool is_null() const { return items_ == nullptr; }
  T& operator[](size_t i) const { return items_[i]; }

 private:
  static constexpr size_t kFewItems = 8 << 20;

  size_t bytes_;
  T* items_;
};

// Numbers the words that are in use, so that side tables follow the heap's use and not its limit.
class WordNumbers {
 public:
  size_t count() const { return count_; }
  size_t operator()(NarrowRef object) const {
    if (old_.Contains(object)) return BitsOf(object) - old_.first();
    if (eden_.Contains(object)) return BitsOf(object) - eden_.first() + old_.count();
    return BitsOf(object) - survivor_.first() + old_.count() + eden_.count();
  }

 private:
  RefRange old_{spaces.old.start, spaces.old.top};
  RefRange eden_{spaces.eden.start, spaces.eden.top};
  RefRange survivor_{spaces.from().start, spaces.from().top};
  size_t count_ = size_t{old_.count()} + eden_.count() + survivor_.count();
};

inline constexpr char kNoMemory[] = "There is not enough native memory to analyse the heap.";

}  // namespace siphon::probe
