#include "heap/held_arrays.h"

#include <algorithm>
#include <cstring>
#include <random>

#include "heap/testing/toy_heap.h"

namespace siphon {
namespace {

class HeldArraysTest : public ToyHeap {
 protected:
  // As native code has it: by its address, with a byte that fills it.
  struct Held {
    Array* array;
    NarrowBits* hold;
    char fill;
  };

  bool MayMoveOldObjects() override { return array_holders == 0; }

  static char* DataOf(Array* array) { return array->data<char>(NoGcScope()); }
  static Held Hold(Array* array, char fill) {
    ++array_holders;
    memset(DataOf(array), fill, array->length);
    return {array, HoldYoungArray(Encode(array)), fill};
  }
  static void Release(const Held& held) {
    EXPECT_EQ(std::count(DataOf(held.array), DataOf(held.array) + held.array->length, held.fill),
              held.array->length);
    ReleaseYoungArray(held.hold);
    --array_holders;
  }
  void MakeGarbage(size_t bytes) {
    for (size_t i = 0; i < bytes / kKiB; ++i) {
      Array* array = NewArray(bytes_, kKiB);
      ASSERT_NE(array, nullptr);
      ASSERT_EQ(memchr(DataOf(array), 1, kKiB), nullptr);
      memset(DataOf(array), 1, kKiB);
    }
  }

  Class* const bytes_ = NewArrayClass(ObjectKind::kPrimitiveArray, 0);
  Class* const cell_ = NewClass(16, {{8, 1}});
};

TEST_F(HeldArraysTest, AnArrayStaysInEitherSpaceUntilItIsReleased) {
  Start(16 * kMiB);
  const NarrowRef& holder = Keep(New(cell_));
  Full();
  for (const Pool pool : {Pool::kEden, Pool::kSurvivor}) {
    MakeGarbage(2 * kMiB);
    Array* fresh = NewArray(bytes_, 1000);
    DecodeRaw(holder)->SetReference(8, Ref<>(fresh));
    const NarrowRef& weak = Watch(fresh);
    if (pool == Pool::kSurvivor) Minor();
    const NarrowRef place = weak;
    const Held held = Hold(DecodeRaw<Array>(place), 7);
    const int64_t before = CollectionCount();
    while (CollectionCount() < before + 3) MakeGarbage(64 * kKiB);
    WholeCycle();
    EXPECT_EQ(weak, place);
    EXPECT_EQ(PoolOf(Decode(weak)), pool);
    EXPECT_LT(GetHeapUsage().used, 1 * kMiB);
    Release(held);
    Minor();
    EXPECT_NE(weak, place);
    EXPECT_EQ(Encode(DecodeRaw(holder)->GetReference(8)), weak);
  }
  EXPECT_EQ(CountOf(Collector::kFull), 1);
}

TEST_F(HeldArraysTest, AnArrayThatFillsEdenCausesNoStormOfCollections) {
  flags.new_size = flags.max_new_size = 5 * kMiB;
  Start(64 * kMiB);
  const Held held = Hold(NewArray(bytes_, 4 * kMiB - 2 * kKiB), 7);
  ASSERT_EQ(PoolOf(Ref<>(held.array)), Pool::kEden);
  MakeGarbage(8 * kMiB);
  EXPECT_LT(CollectionCount(), 5);
  Release(held);
}

TEST_F(HeldArraysTest, ManyComeAndGo) {
  Start(32 * kMiB);
  std::mt19937 random(1);
  for (int i = 0; i < 32; ++i) Keep(nullptr);
  std::deque<Held> all;
  for (int step = 0; step < 600; ++step) {
    strong_[random() % 32] = Encode(NewArray(bytes_, static_cast<int32_t>(random() % 20'000)));
    MakeGarbage(random() % (64 * kKiB));
    const NarrowRef array = strong_[random() % 32];
    if (array != kNullRef && IsYoung(array) && random() % 4 == 0) {
      all.push_back(Hold(DecodeRaw<Array>(array), static_cast<char>(DecodeRaw(array)->Size())));
    }
    for (; all.size() > random() % 24; all.pop_front()) Release(all.front());
    if (random() % 8 == 0) Minor();
    if (all.empty() && random() % 8 == 0) Full();
  }
  for (const Held& held : all) Release(held);
}

}  // namespace
}  // namespace siphon
