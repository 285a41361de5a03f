#include "heap/partial_walk.h"

#include <set>

#include "heap/testing/toy_heap.h"

namespace siphon {
namespace {

using PartialWalkTest = ToyHeap;

TEST_F(PartialWalkTest, MeetsEachSurvivorOnceThoughASweepGoesOnBetweenItsParts) {
  constexpr int kCount = 40'000;
  flags.verify_heap = false;
  Start(32 * kMiB);
  Class* cell = NewClass(56, {});
  for (int i = 0; i < kCount; ++i) Keep(New(cell));
  Full();
  std::multiset<NarrowRef> survivors;
  for (int i = 0; i < kCount; ++i) {
    i / 100 % 2 == 0 ? void(survivors.insert(strong_[i])) : void(strong_[i] = kNullRef);
  }
  BeginCycle();
  while (PhaseOfCycle() == CyclePhase::kMarking) StepCycle();

  std::multiset<NarrowRef> met;
  AddressRange rest{spaces.old.start, spaces.old.top};
  int parts = 1;
  for (int left = 1777; !WalkPartOf(rest, true,
                                    [&](Ref<> object) {
                                      if (left-- == 0) return false;
                                      met.insert(Encode(object));
                                      return true;
                                    });
       left = 1777) {
    ++parts;
    if (PhaseOfCycle() == CyclePhase::kSweeping) StepCycle();
  }
  EXPECT_GT(parts, 10);
  EXPECT_TRUE(met == survivors);
}

}  // namespace
}  // namespace siphon
