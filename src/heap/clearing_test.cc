#include "heap/clearing.h"

#include <gmock/gmock.h>

#include <set>
#include <thread>

#include "heap/slots.h"
#include "heap/testing/toy_heap.h"
#include "heap/verifier.h"

namespace siphon {
namespace {

using enum ObjectKind;

class ClearingTest : public ToyHeap {
 protected:
  static constexpr size_t kCount = 5000;

  ClearingTest() {
    flags.verify_heap = false;      // It would clear them all.
    flags.stress_gc_cycles = true;  // No pause clears any.
    helps_cycles_ = false;
  }

  NarrowRef& KeepReference(Class* klass, const NarrowRef& referent) {
    auto* reference = static_cast<ReferenceObject*>(New(klass));
    reference->referent.Store(referent);
    return Keep(reference);
  }
  // All are old, and every other one's referent has just become unreachable.
  void MakeWeakReferences() {
    for (size_t i = 0; i < kCount; ++i) {
      referents_.push_back(&Keep(New(cell_)));
      references_.push_back(&KeepReference(weak_class_, *referents_.back()));
    }
    Full();
    for (size_t i = 0; i < kCount; i += 2) *referents_[i] = kNullRef;
  }
  void RunUntilClearing() {
    BeginCycle();
    while (!IsClearing()) ASSERT_TRUE(StepCycle());
  }
  static NarrowRef Get(NarrowRef reference) {
    return DecodeRaw(reference)->LoadAnyReference(offsetof(ReferenceObject, referent));
  }
  size_t CountWrongReferents() const {
    size_t wrong = 0;
    for (size_t i = 0; i < kCount; ++i) wrong += Get(*references_[i]) != *referents_[i];
    return wrong;
  }
  static std::multiset<NarrowRef> Pending() {
    std::multiset<NarrowRef> pending;
    for (NarrowRef next = PendingReferences(); next != kNullRef && pending.size() < 2 * kCount;
         next = DecodeRaw<ReferenceObject>(next)->discovered.Load()) {
      pending.insert(next);
    }
    return pending;
  }
  std::multiset<NarrowRef> Dying() const {
    std::multiset<NarrowRef> dying;
    for (size_t i = 0; i < kCount; i += 2) dying.insert(*references_[i]);
    return dying;
  }

  Class* const cell_ = NewClass(32, {{8, 1}});
  Class* const weak_class_ = NewReferenceClass(kWeakReference);
  std::vector<NarrowRef*> referents_;
  std::vector<NarrowRef*> references_;
};

TEST_F(ClearingTest, ThePauseClearsNoneButALoadSeesAllCleared) {
  Start(32 * kMiB);
  MakeWeakReferences();
  RunUntilClearing();
  EXPECT_THAT(Pending(), testing::IsEmpty());
  EXPECT_EQ(CountWrongReferents(), 0);
  EndCycle();
  EXPECT_EQ(Pending(), Dying());
  EXPECT_FALSE(*barrier::referent_switch);
}

TEST_F(ClearingTest, EachIsPendingOnceWhoeverClearsIt) {
  Start(32 * kMiB);
  MakeWeakReferences();
  RunUntilClearing();
  {
    const std::jthread sweeper([this] {
      while (AdvanceCycle(*this) == CycleNeed::kWork) continue;
    });
    const std::jthread reader([this] { EXPECT_EQ(CountWrongReferents(), 0); });
    for (int i = 0; i < 3; ++i) EXPECT_EQ(CountWrongReferents(), 0);
  }
  EndCycle();
  EXPECT_EQ(Pending(), Dying());
}

TEST_F(ClearingTest, AWalkMeetsNoDeadReferent) {
  Start(32 * kMiB);
  MakeWeakReferences();
  RunUntilClearing();
  size_t left = 0;
  ForEachObject([&](Ref<> object) {
    left +=
        object->klass == weak_class_ && object.As<ReferenceObject>()->referent.Load() != kNullRef;
  });
  EXPECT_EQ(left, kCount / 2);
}

TEST_F(ClearingTest, AFullCollectionFinishesIt) {
  Start(32 * kMiB);
  MakeWeakReferences();
  RunUntilClearing();
  Full();
  EXPECT_FALSE(IsClearing());
  EXPECT_EQ(Pending(), Dying());
  EXPECT_EQ(CountWrongReferents(), 0);
  EXPECT_EQ(FindHeapFault(*this), "");
}

TEST_F(ClearingTest, WeakOnesGoBeforeTheRevivalAndPhantomOnesAfterIt) {
  Start(32 * kMiB);
  NarrowRef& revived = Keep(New(cell_));
  NarrowRef& gone = Keep(New(cell_));
  const NarrowRef& weak = KeepReference(weak_class_, revived);
  const NarrowRef& final = KeepReference(NewReferenceClass(kFinalReference), revived);
  const NarrowRef& to_revived = KeepReference(NewReferenceClass(kPhantomReference), revived);
  const NarrowRef& to_gone = KeepReference(NewReferenceClass(kPhantomReference), gone);
  Full();
  revived = gone = kNullRef;
  RunUntilClearing();
  EXPECT_EQ(PhaseOfCycle(), CyclePhase::kMarking);
  EXPECT_EQ(Get(weak), kNullRef);
  EXPECT_NE(Get(to_revived), kNullRef);
  EndCycle();
  EXPECT_THAT(Pending(), testing::UnorderedElementsAre(weak, final, to_gone));
  EXPECT_EQ(DecodeRaw(Get(final))->klass, cell_);
  EXPECT_EQ(Get(to_revived), Get(final));
}

TEST_F(ClearingTest, AReferenceWhoseConstructorEndsBeforeTheRevivalKeepsItsReferent) {
  Start(32 * kMiB);
  NarrowRef& revived = Keep(New(cell_));
  const NarrowRef& final = KeepReference(NewReferenceClass(kFinalReference), revived);
  const NarrowRef& weak = KeepReference(weak_class_, kNullRef);
  Full();
  revived = kNullRef;
  RunUntilClearing();
  revived = Get(final);
  DecodeRaw<ReferenceObject>(weak)->referent.Store(revived);
  EXPECT_EQ(Get(weak), revived);
  EndCycle();
  EXPECT_EQ(Get(weak), revived);
}

// It is not marked, and a hole would put it among the objects that are.
TEST_F(ClearingTest, AReferentThatIsPromotedBeforeTheRevivalStays) {
  flags.max_tenuring_threshold = 15;
  flags.use_tlab = false;  // So that the stress pretenures nothing.
  Start(32 * kMiB);
  NarrowRef& filler = Keep(New(NewClass(4 * kKiB, {})));
  NarrowRef& finalizable = Keep(New(cell_));
  KeepReference(NewReferenceClass(kFinalReference), finalizable);
  const NarrowRef& weak = KeepReference(weak_class_, kNullRef);
  Full();
  filler = kNullRef;
  WholeCycle();
  finalizable = kNullRef;
  const NarrowRef& young = Keep(New(cell_));
  DecodeRaw<ReferenceObject>(weak)->referent.Store(young);
  BeginCycle(CycleAim::kRoom);
  while (!IsClearing()) ASSERT_TRUE(StepCycle());
  ASSERT_TRUE(IsYoung(young));
  while (IsYoung(young)) Minor();
  ASSERT_TRUE(IsClearing());
  EXPECT_EQ(Get(weak), young);
}

}  // namespace
}  // namespace siphon
