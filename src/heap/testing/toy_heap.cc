#include "heap/testing/toy_heap.h"

#include "base/check.h"
#include "metaspace/core_classes.h"

namespace siphon {

ToyHeap::ToyHeap() {
  static const bool has_metaspace = InitializeMetaspace();
  CHECK(has_metaspace);
  flags = {};
  flags.verify_heap = true;
  core.offsets.soft_reference_timestamp = kTimestampOffset;
}

ToyHeap::~ToyHeap() {
  if (is_started_) ReleaseHeap();
  ForEachLoaderData([](LoaderData& data) { data.is_marked = data.is_builtin; });
  SetUnmarkedLoadersAside();
  ReleaseDeadLoaders([] { return true; });
  flags = {};
}

void ToyHeap::Start(size_t heap_bytes) {
  flags.max_heap_size = heap_bytes;
  if (flags.initial_heap_size == 0) flags.initial_heap_size = heap_bytes;
  ASSERT_EQ(InitializeHeap(), "");
  is_started_ = true;
}

Class* ToyHeap::NewClass(uint32_t size, const std::vector<ReferenceRun>& runs, ObjectKind kind,
                         LoaderData* owner) {
  if (owner == nullptr) owner = BootLoaderData();
  auto* klass = owner->arena.New<Class>();
  klass->owner = owner;
  klass->instance_size = size;
  klass->kind = kind;
  const Array32<ReferenceRun> copy = owner->arena.NewArray<ReferenceRun>(runs.size());
  std::copy(runs.begin(), runs.end(), copy.begin());
  klass->reference_runs = {copy.begin(), copy.size()};
  for (const ReferenceRun& run : runs) {
    const uint32_t first = (run.offset - sizeof(Object)) / sizeof(NarrowRef);
    if (first + run.count > 64) {
      klass->reference_bits = 0;
      break;
    }
    for (uint32_t i = 0; i < run.count; ++i) klass->reference_bits |= uint64_t{1} << (first + i);
  }
  return klass;
}

Class* ToyHeap::NewArrayClass(ObjectKind kind, uint8_t element_shift) {
  Class* klass = NewClass(0, {}, kind);
  klass->element_shift = element_shift;
  return klass;
}

Class* ToyHeap::NewReferenceClass(ObjectKind kind) {
  return NewClass(kTimestampOffset + sizeof(int64_t), {{sizeof(Object), 4}}, kind);
}

Object* ToyHeap::New(Class* klass, size_t bytes) {
  if (bytes == 0) bytes = klass->instance_size;
  const int64_t cycle = CycleStartNanos();
  while (helps_cycles_ && IsCycleUrgent() && CycleStartNanos() == cycle) StepCycle(48);
  while (helps_cycles_ && IsCycleBehind() && AdvanceCycle(*this) == CycleNeed::kWork) continue;
  Object* object = TryAllocate(tlab_, bytes);
  if (object == nullptr && NeedsCycleBefore(bytes)) {
    WholeCycle();
    object = TryAllocate(tlab_, bytes);
  }
  if (object == nullptr) object = CollectAndAllocate(*this, tlab_, bytes);
  if (object != nullptr) object->klass = klass;
  return object;
}

Array* ToyHeap::NewArray(Class* klass, int32_t length) {
  auto* array = static_cast<Array*>(New(klass, Array::SizeFor(klass->element_shift, length)));
  if (array != nullptr) array->length = length;
  return array;
}

bool ToyHeap::StepCycle(int effort) {
  const CycleNeed need = AdvanceCycle(*this, effort);
  if (need == CycleNeed::kPause) Minor();
  return need != CycleNeed::kNothing;
}

void ToyHeap::AfterCollection(bool was_full) {
  const Collector collector = was_full ? Collector::kFull : Collector::kMinor;
  shared_collections_[was_full] += GetCollectorTotals(collector).last.workers > 1;
}

void ToyHeap::VisitStrong(SlotVisitor visit) {
  for (NarrowRef& slot : strong_) visit(slot);
}

void ToyHeap::VisitWeak(bool /*young_only*/, SlotVisitor visit) {
  for (NarrowRef& slot : weak_) visit(slot);
}

}  // namespace siphon
