#include "heap/barrier.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <thread>
#include <type_traits>

#include "heap/slots.h"
#include "heap/testing/toy_heap.h"
#include "heap/verifier.h"

namespace siphon {
namespace {

using testing::HasSubstr;

static_assert(!std::is_assignable_v<HeapSlot&, NarrowRef>);
static_assert(!std::is_copy_assignable_v<HeapSlot> && !std::is_move_assignable_v<HeapSlot>);

// An old array whose elements all refer to an old object. No store to it needs a card.
class BarrierTest : public ToyHeap {
 protected:
  static constexpr int kLength = 300;

  void SetUp() override {
    flags.verify_barriers = true;
    Start(8 * kMiB);
    cell_ = NewClass(16, {});
    array_ = &Keep(NewArray(NewArrayClass(ObjectKind::kReferenceArray, kRefSizeShift), kLength));
    first_ = &Keep(New(cell_));
    second_ = &Keep(New(cell_));
    for (HeapSlot& slot : Slots()) slot.Store(*first_);
    Full();
  }

  std::span<HeapSlot> Slots() const {
    return {DecodeRaw<Array>(*array_)->data<HeapSlot>(NoGcScope()), kLength};
  }
  std::string Fault() { return FindHeapFault(*this); }

  Class* cell_ = nullptr;
  const NarrowRef* array_ = nullptr;
  const NarrowRef* first_ = nullptr;
  const NarrowRef* second_ = nullptr;
};

TEST_F(BarrierTest, EachKindOfStoreKeepsAYoungObject) {
  Slots()[0].Store(Encode(New(cell_)));
  Minor();
  NarrowRef expected = *second_;
  EXPECT_FALSE(Slots()[1].CompareAndSwap(expected, kNullRef));
  EXPECT_EQ(expected, *first_);
  EXPECT_TRUE(Slots()[1].CompareAndSwap(expected, Encode(New(cell_))));
  const NarrowRef& young = Watch(New(cell_));
  HeapSlot::StoreRange(Slots().subspan(2),
                       [&](NarrowRef* first) { std::fill_n(first, kLength - 2, young); });
  EXPECT_EQ(Fault(), "");
  Minor();
  EXPECT_NE(DecodeRaw(young), nullptr);
  EXPECT_EQ(Slots().back().Load(), young);
}

TEST_F(BarrierTest, VerifierFindsABypassThatNeedsNoCard) {
  for (const NarrowRef value : {kNullRef, *second_}) {
    RawSlot(Slots()[1]) = value;
    EXPECT_THAT(Fault(), HasSubstr("had a store at offset 20 without the barrier"));
    RawSlot(Slots()[1]) = *first_;
    EXPECT_EQ(Fault(), "");
  }
}

TEST_F(BarrierTest, VerifierFindsABypassIntoANewObject) {
  Array* fresh = NewArray(DecodeRaw(*array_)->klass, 1);
  ElementSlots(fresh)[0] = *first_;
  EXPECT_THAT(Fault(), HasSubstr("had a store at offset 16 without the barrier"));
}

TEST_F(BarrierTest, VerifierFindsAMissingHookAfterAStore) {
  barrier::WatchBeforeStores(Slots().data(), 1);
  RawSlot(Slots()[0]) = kNullRef;
  EXPECT_THAT(Fault(), HasSubstr("without the barrier's hook after it"));
}

TEST_F(BarrierTest, AMissingHookBeforeAStoreIsFatal) {
  RawSlot(Slots()[0]) = kNullRef;
  EXPECT_DEATH(barrier::WatchAfterStores(Slots().data(), 1), "without the barrier's hook before");
}

TEST_F(BarrierTest, NeitherALaterStoreNorACollectionHidesABypass) {
  flags.verify_heap = false;
  RawSlot(Slots()[0]) = kNullRef;
  EXPECT_DEATH(Slots()[0].Store(*second_), "without the barrier");
  EXPECT_DEATH(Minor(), "without the barrier");
  EXPECT_DEATH(Full(), "without the barrier");
}

TEST_F(BarrierTest, RacingStoresAreNoFault) {
  const auto race = [this](NarrowRef value) {
    for (int i = 0; i < 100'000; ++i) Slots()[0].Store(i % 2 == 0 ? value : kNullRef);
  };
  std::thread other(race, *first_);
  race(*second_);
  other.join();
  EXPECT_EQ(Fault(), "");
}

}  // namespace
}  // namespace siphon
