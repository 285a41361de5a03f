#include <gmock/gmock.h>

#include <cstring>
#include <random>

#include "heap/evacuation.h"
#include "heap/slots.h"
#include "heap/testing/toy_heap.h"
#include "heap/verifier.h"
#include "heap/workers.h"

namespace siphon {
namespace {

using testing::HasSubstr;

class HeapTest : public ToyHeap {
 protected:
  static constexpr size_t kNext = 8;

  // Puts cells in front of `list` until there are `bytes` of them or the heap is full.
  size_t Extend(NarrowRef& list, size_t bytes) {
    size_t count = 0;
    for (Object* cell; count * cell_->instance_size < bytes && (cell = New(cell_)); ++count) {
      cell->SetReference(kNext, Decode(list));
      list = Encode(cell);
    }
    return count;
  }
  static size_t Length(NarrowRef list) {
    size_t count = 0;
    for (Ref<> cell = Decode(list); cell != nullptr; cell = cell->GetReference(kNext)) ++count;
    return count;
  }
  NarrowRef& KeepReference(ObjectKind kind, const NarrowRef& referent) {
    auto* reference = static_cast<ReferenceObject*>(New(NewReferenceClass(kind)));
    reference->referent.Store(referent);
    return Keep(reference);
  }
  static NarrowRef ReferentOf(NarrowRef reference) {
    return DecodeRaw<ReferenceObject>(reference)->referent.Load();
  }
  static std::vector<NarrowRef> TakePending() {
    std::vector<NarrowRef> pending;
    for (NarrowRef next = std::exchange(PendingReferences(), kNullRef); next != kNullRef;) {
      pending.push_back(next);
      next = std::exchange(RawSlot(DecodeRaw<ReferenceObject>(next)->discovered), kNullRef);
    }
    return pending;
  }
  static int CountLoaders() {
    int count = 0;
    ForEachLoaderData([&](LoaderData& data) { count += !data.is_builtin; });
    return count;
  }

  Class* const cell_ = NewClass(128, {{kNext, 1}});
  Class* const bytes_ = NewArrayClass(ObjectKind::kPrimitiveArray, 0);
};

TEST_F(HeapTest, PromotesAtTheTenuringThreshold) {
  flags.max_tenuring_threshold = 3;
  Start(8 * kMiB);
  const NarrowRef& object = Keep(New(cell_));
  EXPECT_EQ(PoolOf(Decode(object)), Pool::kEden);
  for (int age = 1; age <= 3; ++age) {
    Minor();
    EXPECT_EQ(PoolOf(Decode(object)), Pool::kSurvivor);
    EXPECT_EQ(GetAgeTable().bytes[age], cell_->instance_size);
  }
  Minor();
  EXPECT_EQ(PoolOf(Decode(object)), Pool::kOld);
}

TEST_F(HeapTest, PromotesWhatOverflowsTheSurvivorSpace) {
  Start(12 * kMiB);
  NarrowRef& list = Keep(nullptr);
  const size_t survivor = GetUsage(Pool::kSurvivor).max;
  const size_t count = Extend(list, 4 * survivor);
  Minor();
  EXPECT_EQ(Length(list), count);
  EXPECT_GE(GetUsage(Pool::kOld).used, 3 * survivor);
  EXPECT_EQ(CountOf(Collector::kFull), 0);
}

TEST_F(HeapTest, FillsToItsLimitAndRecovers) {
  Start(8 * kMiB);
  NarrowRef& list = Keep(nullptr);
  const size_t count = Extend(list, SIZE_MAX);
  EXPECT_EQ(Length(list), count);
  EXPECT_EQ(count * cell_->instance_size, GetHeapUsage().max);
  list = kNullRef;
  EXPECT_NE(NewArray(bytes_, 6 * kMiB), nullptr);
}

TEST_F(HeapTest, OutgrowsTheSoftLimitOnlyForLiveData) {
  flags.initial_heap_size = 4 * kMiB;
  flags.min_heap_free_ratio = flags.max_heap_free_ratio = 80;
  Start(192 * kMiB);
  NarrowRef& list = Keep(nullptr);
  Extend(list, 16 * kMiB);
  Full();
  EXPECT_GT(GetHeapUsage().committed, 64 * kMiB);
  flags.soft_max_heap_size = 48 * kMiB;
  Full();
  EXPECT_LE(GetHeapUsage().committed, 48 * kMiB);
  EXPECT_EQ(Extend(list, 48 * kMiB) * cell_->instance_size, 48 * kMiB);
}

TEST_F(HeapTest, GivesUpWhenCollectionsFreeNextToNothing) {
  Start(8 * kMiB);
  Keep(NewArray(bytes_, GetHeapUsage().max - 4 * kKiB));
  while (New(cell_) != nullptr) ASSERT_LT(CountOf(Collector::kFull), 20);
  EXPECT_NE(New(cell_), nullptr);
}

TEST_F(HeapTest, GoesOnCollectingWithoutTheOverheadLimit) {
  flags.use_gc_overhead_limit = false;
  Start(8 * kMiB);
  Keep(NewArray(bytes_, GetHeapUsage().max - 4 * kKiB));
  while (CountOf(Collector::kFull) < 20) ASSERT_NE(New(cell_), nullptr);
}

TEST_F(HeapTest, KeepsToMinorCollectionsWhenLiveDataOutgrowsTheOldGeneration) {
  Start(12 * kMiB);
  Extend(Keep(nullptr), 9 * kMiB);
  Full();
  const int64_t full_collections = CountOf(Collector::kFull);
  for (int i = 0; i < 100; ++i) ASSERT_NE(NewArray(bytes_, 100 * kKiB), nullptr);
  EXPECT_EQ(CountOf(Collector::kFull), full_collections);
}

TEST_F(HeapTest, BypassesTheSurvivorSpacesOnlyWhileAgeingIsFutile) {
  Start(24 * kMiB);
  NarrowRef& list = Keep(nullptr);
  for (int i = 0; i < 3; ++i) {
    Extend(list, 150 * kKiB);
    Minor();
  }
  EXPECT_EQ(GetAgeTable().tenuring_threshold, 0);
  for (int i = 0; i < 4; ++i) Minor();
  EXPECT_EQ(GetAgeTable().tenuring_threshold, 15);
}

TEST_F(HeapTest, ZeroesReusedMemoryOfLargeArrays) {
  Start(12 * kMiB);
  for (int round = 0; round < 3; ++round) {
    Array* array = NewArray(bytes_, 6 * kMiB);
    EXPECT_EQ(PoolOf(Ref<>(array)), Pool::kOld);
    EXPECT_EQ(memchr(array->data<char>(NoGcScope()), 1, array->length), nullptr);
    memset(array->data<char>(NoGcScope()), 1, array->length);
  }
}

TEST_F(HeapTest, ZeroesAHugeArrayInAHoleAndLeavesItsNeighbours) {
  constexpr int32_t kLength = 20 * kMiB + 1000;
  flags.pretenure_size_threshold = 1024;
  Start(192 * kMiB);
  const auto filled = [&](int32_t length) {
    Array* array = NewArray(bytes_, length);
    memset(array->data<char>(NoGcScope()), 1, length);
    return array;
  };
  const auto count_ones = [](NarrowRef reference) {
    Array* array = DecodeRaw<Array>(reference);
    const std::vector<char> ones(array->length, 1), zeros(array->length, 0);
    const char* data = array->data<char>(NoGcScope());
    if (memcmp(data, zeros.data(), zeros.size()) == 0) return 0;
    return memcmp(data, ones.data(), ones.size()) == 0 ? int32_t{array->length} : -1;
  };
  const NarrowRef& below = Keep(filled(3000));
  NarrowRef& huge = Keep(filled(kLength));
  const NarrowRef& above = Keep(filled(3000));
  Full();
  const NarrowRef place = std::exchange(huge, kNullRef);
  BeginCycle();
  while (IsCycleReclaiming()) StepCycle(64);
  huge = Encode(NewArray(bytes_, kLength));
  EXPECT_EQ(huge, place);
  EXPECT_EQ(count_ones(huge), 0);
  EXPECT_EQ(count_ones(below), 3000);
  EXPECT_EQ(count_ones(above), 3000);
}

TEST_F(HeapTest, PopulatingKeepsWhatThePagesHoldAndHoldsOffUncommitting) {
  flags.pretenure_size_threshold = 1024;
  Start(12 * kMiB);
  Array* array = NewArray(bytes_, 1 * kMiB);
  char* data = array->data<char>(NoGcScope());
  memset(data, 1, array->length);
  const AddressRange range = BeginPopulating({spaces.old.start, spaces.old.reserved_end});
  EXPECT_EQ(range.end, spaces.old.committed_end);
  EXPECT_FALSE(TryBetweenPopulating([] { FAIL(); }));
  FinishPopulating(range);
  EXPECT_TRUE(TryBetweenPopulating([] {}));
  EXPECT_EQ(memchr(data, 0, array->length), nullptr);
}

TEST_F(HeapTest, PretenuresByTheFlag) {
  flags.pretenure_size_threshold = 1024;
  Start(8 * kMiB);
  EXPECT_EQ(PoolOf(Ref<>(NewArray(bytes_, 900))), Pool::kEden);
  EXPECT_EQ(PoolOf(Ref<>(NewArray(bytes_, 1100))), Pool::kOld);
}

TEST_F(HeapTest, GrowsAndShrinks) {
  flags.initial_heap_size = 4 * kMiB;
  flags.verify_heap = false;
  Start(96 * kMiB);
  EXPECT_LE(GetHeapUsage().committed, 4 * kMiB);
  NarrowRef& list = Keep(nullptr);
  Extend(list, 40 * kMiB);
  EXPECT_GE(GetHeapUsage().committed, 40 * kMiB);
  list = kNullRef;
  for (int i = 0; i < 4; ++i) Full();
  EXPECT_LE(GetHeapUsage().committed, 12 * kMiB);
}

TEST_F(HeapTest, ClearsWeakReferencesInBothCollections) {
  Start(8 * kMiB);
  NarrowRef& held = Keep(New(cell_));
  const NarrowRef& to_held = KeepReference(ObjectKind::kWeakReference, held);
  const NarrowRef& to_loose = KeepReference(ObjectKind::kWeakReference, Encode(New(cell_)));
  Minor();
  EXPECT_EQ(ReferentOf(to_held), held);
  EXPECT_EQ(ReferentOf(to_loose), kNullRef);
  EXPECT_THAT(TakePending(), testing::ElementsAre(to_loose));
  held = kNullRef;
  Full();
  EXPECT_EQ(ReferentOf(to_held), kNullRef);
  EXPECT_THAT(TakePending(), testing::ElementsAre(to_held));
}

TEST_F(HeapTest, KeepsSoftReferencesUntilOldOrNeeded) {
  Start(8 * kMiB);
  const NarrowRef& stale = KeepReference(ObjectKind::kSoftReference, Encode(New(cell_)));
  const NarrowRef& recent = KeepReference(ObjectKind::kSoftReference, Encode(New(cell_)));
  clock_ = 60'000;
  DecodeRaw(recent)->At<int64_t>(kTimestampOffset) = clock_;
  Full();
  EXPECT_EQ(ReferentOf(stale), kNullRef);
  EXPECT_NE(ReferentOf(recent), kNullRef);
  Full(Effort::kLastResort);
  EXPECT_EQ(ReferentOf(recent), kNullRef);
}

TEST_F(HeapTest, FinalizesAfterWeakAndBeforePhantom) {
  Start(8 * kMiB);
  for (const bool is_full : {false, true}) {
    const auto collect = [&] { is_full ? Full() : Minor(); };
    NarrowRef& list = Keep(nullptr);
    const size_t count = Extend(list, kKiB);
    const NarrowRef& weak = KeepReference(ObjectKind::kWeakReference, list);
    const NarrowRef& final = KeepReference(ObjectKind::kFinalReference, list);
    const NarrowRef& phantom = KeepReference(ObjectKind::kPhantomReference, list);
    list = kNullRef;
    collect();
    EXPECT_THAT(TakePending(), testing::UnorderedElementsAre(weak, final));
    EXPECT_EQ(Length(ReferentOf(final)), count);
    collect();
    EXPECT_THAT(TakePending(), testing::IsEmpty());
    EXPECT_EQ(ReferentOf(phantom), ReferentOf(final));
    DecodeRaw<ReferenceObject>(final)->referent.Store(kNullRef);
    collect();
    EXPECT_THAT(TakePending(), testing::ElementsAre(phantom));
  }
}

TEST_F(HeapTest, UnloadsALoaderOnlyWhenNothingLeadsToIt) {
  Start(8 * kMiB);
  Class* loader_class = NewClass(16, {}, ObjectKind::kClassLoader);
  Class* mirror_class = NewClass(24, {}, ObjectKind::kMirror);
  for (int kept = 0; kept < 3; ++kept) {
    LoaderData* data = NewLoaderData(nullptr);
    Class* klass = NewClass(8, {}, ObjectKind::kPlain, data);
    auto* loader = static_cast<LoaderObject*>(New(loader_class));
    loader->data = data;
    data->holder = data->NewRoot(Encode(loader));
    auto* mirror = static_cast<Mirror*>(New(mirror_class));
    mirror->described = klass;
    mirror->size = mirror_class->instance_size;
    klass->mirror = data->NewRoot(Encode(mirror));
    const NarrowRef& constant = Watch(DecodeRaw(*data->NewRoot(Encode(New(cell_)))));
    data->pins = 0;

    Object* const ways[] = {loader, mirror, New(klass)};
    NarrowRef& root = Keep(ways[kept]);
    Minor();
    Full();
    EXPECT_EQ(CountLoaders(), 1);
    EXPECT_NE(constant, kNullRef);
    root = kNullRef;
    Full();
    EXPECT_EQ(CountLoaders(), 0);
    EXPECT_EQ(constant, kNullRef);
  }
}

TEST_F(HeapTest, ACycleClearsAndFinalizesInOrder) {
  Start(32 * kMiB);
  NarrowRef& list = Keep(nullptr);
  const size_t count = Extend(list, 64 * kKiB);
  const NarrowRef& soft = KeepReference(ObjectKind::kSoftReference, Encode(New(cell_)));
  const NarrowRef& weak = KeepReference(ObjectKind::kWeakReference, list);
  const NarrowRef& final = KeepReference(ObjectKind::kFinalReference, list);
  const NarrowRef& phantom = KeepReference(ObjectKind::kPhantomReference, list);
  WholeCycle();
  EXPECT_THAT(TakePending(), testing::IsEmpty());
  list = kNullRef;
  clock_ = 600'000;
  WholeCycle();
  EXPECT_THAT(TakePending(), testing::UnorderedElementsAre(soft, weak, final));
  EXPECT_EQ(Length(ReferentOf(final)), count);
  DecodeRaw<ReferenceObject>(final)->referent.Store(kNullRef);
  WholeCycle();
  EXPECT_THAT(TakePending(), testing::ElementsAre(phantom));
  EXPECT_EQ(CountOf(Collector::kFull), 0);
}

TEST_F(HeapTest, ACycleKeepsAReferentThatIsLoadedLate) {
  Start(32 * kMiB);
  NarrowRef& list = Keep(nullptr);
  const size_t count = Extend(list, 64 * kKiB);
  const NarrowRef& weak = KeepReference(ObjectKind::kWeakReference, list);
  Full();
  list = kNullRef;
  BeginCycle();
  while (AdvanceCycle(*this) == CycleNeed::kWork) continue;
  list = ReferentOf(weak);
  EndCycle();
  EXPECT_EQ(ReferentOf(weak), list);
  EXPECT_EQ(Length(list), count);
}

TEST_F(HeapTest, ACycleUnloadsALoaderButKeepsWhatALiveOneGains) {
  Start(32 * kMiB);
  LoaderData* data = NewLoaderData(nullptr);
  NarrowRef& instance = Keep(New(NewClass(8, {}, ObjectKind::kPlain, data)));
  data->pins = 0;
  NarrowRef& holder = Keep(New(cell_));
  const NarrowRef& constant = Watch(DecodeRaw(holder));
  Full();
  holder = kNullRef;
  BeginCycle();
  while (AdvanceCycle(*this) == CycleNeed::kWork) continue;
  data->NewRoot(constant);
  EndCycle();
  EXPECT_NE(constant, kNullRef);
  instance = kNullRef;
  BeginCycle();
  while (PhaseOfCycle() == CyclePhase::kMarking) StepCycle();
  EXPECT_EQ(CountLoaders(), 0);
  EXPECT_EQ(constant, kNullRef);
  int objects = 0;
  ForEachObject([&](Ref<>) { ++objects; });  // Before the sweep.
  EXPECT_EQ(objects, 0);
}

TEST_F(HeapTest, ACycleMarksAllOfAHugeArray) {
  Start(48 * kMiB);
  const NarrowRef& array = Keep(NewArray(bytes_, 20 * kMiB + 8));
  WholeCycle();
  EXPECT_EQ(GetUsage(Pool::kOld).used, DecodeRaw(array)->Size());
}

// No thread but the allocating one does the cycles' work here.
TEST_F(HeapTest, ACacheOfMixedSizesInAFullHeapNeedsNoFullCollection) {
  flags.verify_heap = false;
  flags.max_gc_pause_millis = INT32_MAX;
  flags.initial_heap_size = 4 * kMiB;
  Start(96 * kMiB);
  constexpr int kEntries = 20'000;
  const NarrowRef& table =
      Keep(NewArray(NewArrayClass(ObjectKind::kReferenceArray, kRefSizeShift), kEntries));
  std::mt19937 random(1);
  size_t held = 0;
  for (int i = 0; i < 40'000; ++i) {
    // Sizes drift from small to large and back, so old holes do not fit new entries.
    const auto length =
        static_cast<int32_t>(random() % (64 << random() % (7 + i / 10'000 % 2 * 4)));
    Array* entry = NewArray(bytes_, length + 4096);
    ASSERT_NE(entry, nullptr);
    held += entry->Size();
    Ref<ObjectArray> entries = Decode<ObjectArray>(table);
    const auto replace = [&](Ref<> value) {
      const auto index = static_cast<int32_t>(random() % kEntries);
      if (Ref<> old = entries->Get(index)) held -= old->Size();
      entries->Set(index, value);
    };
    replace(Ref<>(entry));
    while (held > 96 * kMiB / 5 * 4) replace(nullptr);
  }
  EXPECT_EQ(CountOf(Collector::kFull), 0);
  EXPECT_GT(CountOf(Collector::kCycle), 5);
  EXPECT_EQ(FindHeapFault(*this), "");
}

TEST_F(HeapTest, AShrinkingCycleGivesUpTheRoomOfTheDead) {
  flags.initial_heap_size = 4 * kMiB;
  flags.verify_heap = false;
  Start(96 * kMiB);
  NarrowRef& list = Keep(nullptr);
  Extend(list, 40 * kMiB);
  EndCycle();
  list = kNullRef;
  BeginCycle(CycleAim::kShrinking);
  EndCycle();
  EXPECT_LE(GetHeapUsage().committed, 12 * kMiB);
  EXPECT_EQ(ReturnableBytes(), 0);
}

TEST_F(HeapTest, ALargeObjectLeavesRoomToPromoteWhatFitsNoHole) {
  flags.verify_heap = false;
  flags.new_size = flags.max_new_size = 85 * kMiB;
  Start(256 * kMiB);
  flags.pretenure_size_threshold = 1;
  for (int i = 0; i < 28; ++i) Keep(NewArray(bytes_, (i % 2 == 0 ? 9 : 1) * kMiB));
  flags.pretenure_size_threshold = 0;
  for (int i = 0; i < 28; i += 2) strong_[i] = kNullRef;
  WholeCycle();
  for (int i = 0; i < 6; ++i) Keep(NewArray(bytes_, 11 * kMiB));
  EXPECT_NE(Keep(NewArray(bytes_, 100 * kMiB)), kNullRef);
  Minor();
  EXPECT_EQ(FindHeapFault(*this), "");
}

TEST_F(HeapTest, TheOldGenerationsUseDoesNotRiseDuringASweep) {
  Start(48 * kMiB);
  NarrowRef& array = Keep(NewArray(bytes_, 20 * kMiB));
  Keep(New(cell_));
  Full();
  array = kNullRef;
  BeginCycle();
  while (PhaseOfCycle() == CyclePhase::kMarking) StepCycle();
  while (StepCycle()) ASSERT_LT(GetUsage(Pool::kOld).used, 1 * kKiB);
}

TEST_F(HeapTest, AnEvacuationEndsWithoutMovingAPinnedObject) {
  flags.stress_gc_cycles = true;  // Each plot is a candidate in one cycle of three.
  Start(32 * kMiB);
  NarrowRef& list = Keep(nullptr);
  const NarrowRef& object = Keep(New(cell_));
  Full();
  Extend(list, 2 * kPlotSize);
  Full();
  const NarrowRef place = object;
  PinOldObject(place);
  for (int i = 0; i < 3; ++i) WholeCycle();
  EXPECT_EQ(object, place);
  UnpinOldObject(place);
  for (int i = 0; i < 3 && object == place; ++i) WholeCycle();
  EXPECT_NE(object, place);
}

TEST_F(HeapTest, VerifierFindsAMissingBarrierAndAStrayReference) {
  Start(8 * kMiB);
  const NarrowRef& holder = Keep(New(cell_));
  Full();
  *RawSlotAt(DecodeRaw(holder), kNext) = Encode(New(cell_));
  EXPECT_THAT(FindHeapFault(*this), HasSubstr("the card is clean"));
  *RawSlotAt(DecodeRaw(holder), kNext) = RefFromBits(BitsOf(holder) + 1);
  EXPECT_THAT(FindHeapFault(*this), HasSubstr("is no object"));
}

}  // namespace
}  // namespace siphon
