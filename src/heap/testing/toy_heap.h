// The heap without a VM around it: classes that are only layouts, and roots that are vectors.
#pragma once

#include <gtest/gtest.h>

#include <deque>
#include <vector>

#include "base/flags.h"
#include "heap/cycle.h"
#include "heap/inspection.h"

namespace siphon {

class ToyHeap : public testing::Test, public Roots {
 protected:
  static constexpr uint32_t kTimestampOffset = sizeof(ReferenceObject);

  ToyHeap();
  ~ToyHeap() override;
  // Set the other flags first.
  void Start(size_t heap_bytes);

  // `runs` are the reference fields.
  static Class* NewClass(uint32_t size, const std::vector<ReferenceRun>& runs,
                         ObjectKind kind = ObjectKind::kPlain, LoaderData* owner = nullptr);
  static Class* NewArrayClass(ObjectKind kind, uint8_t element_shift);
  static Class* NewReferenceClass(ObjectKind kind);

  // These may collect, and give null if the heap is full.
  Object* New(Class* klass, size_t bytes = 0);
  Array* NewArray(Class* klass, int32_t length);

  NarrowRef& Keep(Object* object) { return strong_.emplace_back(Encode(object)); }
  NarrowRef& Watch(Object* object) { return weak_.emplace_back(Encode(object)); }
  void Minor() { CollectYoung(*this, "Test"); }
  void Full(Effort effort = Effort::kNormal) { CollectAll(*this, "Test", effort); }
  // One slice of the cycle, or the pause that it wants. False if it wants nothing.
  bool StepCycle(int effort = 1);
  void BeginCycle(CycleAim aim = CycleAim::kThoroughness) { StartCycle(*this, "Test", aim); }
  void EndCycle() {
    while (StepCycle(64)) continue;
  }
  // Ends the one that is running, if any, and runs another.
  void WholeCycle() {
    EndCycle();
    BeginCycle();
    EndCycle();
  }
  static int64_t CountOf(Collector collector) { return GetCollectorTotals(collector).count; }

  void VisitStrong(SlotVisitor visit) override;
  void VisitWeak(bool young_only, SlotVisitor visit) override;
  void VisitCode(bool /*young_only*/, SlotVisitor /*visit*/) override {}
  void DropDead(FunctionRef<bool(NarrowRef)> /*is_live*/) override {}
  void ForEachTlab(FunctionRef<void(Tlab&)> visit) override { visit(tlab_); }
  int64_t SoftReferenceClock() override { return clock_; }
  void AfterCollection(bool was_full) override;

  std::deque<NarrowRef> strong_;
  std::deque<NarrowRef> weak_;
  Tlab tlab_;
  int64_t clock_ = 0;
  bool helps_cycles_ = true;        // As a VM's threads do when they allocate.
  int shared_collections_[2] = {};  // Those with several workers, minor and full.

 private:
  bool is_started_ = false;
};

}  // namespace siphon
