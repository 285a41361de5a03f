#include "base/sync.h"

#include <gtest/gtest.h>

#include <bit>
#include <thread>

namespace siphon {
namespace {

using Outer = Mutex<LockRank::kDictionary>;
using Inner = Mutex<LockRank::kSymbols>;

// Images hold locks as bytes.
TEST(MutexTest, IsOneWordThatIsZeroWhenFree) {
  Inner mutex;
  EXPECT_EQ(std::bit_cast<uint32_t>(mutex), 0U);
  {
    const MutexLock lock(mutex);
    EXPECT_NE(std::bit_cast<uint32_t>(mutex), 0U);
  }
  EXPECT_EQ(std::bit_cast<uint32_t>(mutex), 0U);
}

TEST(MutexTest, AConditionGivesTheLockUpAndTakesItBack) {
  Outer outer;
  Inner inner;
  Condition changed;
  bool is_set = false;
  const MutexLock outer_lock(outer);
  const MutexLock inner_lock(inner);
  const std::jthread setter([&] {
    const MutexLock lock(inner);
    is_set = true;
    changed.NotifyAll();
  });
  while (!is_set) changed.Wait(inner);
  EXPECT_FALSE(inner.TryLock());
}

TEST(MutexTest, NeitherTryingNorNativeCodeIsBoundByTheOrder) {
  Mutex<LockRank::kNativeCode> first, second;
  Outer outer;
  Inner inner;
  const MutexLock first_lock(first), second_lock(second);
  const MutexLock lock(inner);
  const bool is_taken = outer.TryLock();
  if (is_taken) outer.Unlock();
  EXPECT_TRUE(is_taken);
}

#ifdef SIPHON_DEBUG

TEST(LockOrderDeathTest, CatchesAWrongOrder) {
  Outer outer;
  Inner inner;
  const MutexLock lock(inner);
  EXPECT_DEATH(MutexLock{outer}, "wrong lock order: taking kDictionary while holding kSymbols");
}

TEST(LockOrderDeathTest, CatchesTwoLocksOfOneRank) {
  Inner first, second;
  const MutexLock lock(first);
  EXPECT_DEATH(MutexLock{second}, "taking kSymbols while holding kSymbols");
}

TEST(LockOrderDeathTest, CatchesAWaitThatWouldTakeALockBackOutOfOrder) {
  Outer outer;
  Inner inner;
  Condition changed;
  const MutexLock outer_lock(outer);
  const MutexLock inner_lock(inner);
  EXPECT_DEATH(changed.Wait(outer, 1), "taking kDictionary while holding kSymbols");
}

TEST(LockOrderDeathTest, CatchesALockThatIsNotHeld) {
  Inner mutex;
  EXPECT_DEATH(mutex.AssertHeld(), "the lock kSymbols is not held");
}

#endif

}  // namespace
}  // namespace siphon
