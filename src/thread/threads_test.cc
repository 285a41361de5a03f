// Safepoints and monitors, with no VM around them: the objects are bare headers.
#include "thread/threads.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "base/virtual_memory.h"
#include "thread/handles.h"
#include "thread/monitors.h"
#include "thread/testing/worker.h"

namespace siphon {
namespace {

Handle<> NewObject() {
  static const bool is_reserved = ReserveAt(kHeapHome, kPageSize) && Commit(kHeapHome, kPageSize);
  static uintptr_t next = kHeapHome;
  CHECK(is_reserved);
  const NarrowRef object = RefFromBits(next >> kRefShift);
  next += sizeof(Object);
  return Handle<>(NewGlobalHandle(Decode(object)));
}

TEST(SafepointTest, StopsEveryThreadThatPollsOrChangesMode) {
  std::atomic<bool> is_over = false;
  std::atomic<int> steps = 0;
  const Worker polls([&](Thread& self) {
    for (; !is_over; ++steps) self.Poll();
  });
  const Worker calls_native_code([&](Thread& self) {
    for (; !is_over; ++steps) const NativeScope native(self);
  });
  const Worker coordinates([&](Thread& self) {
    for (int round = 0; round < 100; ++round) {
      const SafepointScope safepoint(self, "Test");
      const SafepointScope nested(self, "Test");
      const int before = steps;
      std::this_thread::sleep_for(std::chrono::microseconds(50));
      EXPECT_EQ(steps, before);
    }
    is_over = true;
  });
}

TEST(SafepointTest, OneAfterAnotherLetsOthersGoOn) {
  std::atomic<bool> has_begun = false, is_over = false;
  const Worker coordinates([&](Thread& self) {
    while (!is_over) {
      const SafepointScope safepoint(self, "Test");
      has_begun = true;
    }
  });
  const Worker polls([&](Thread& self) {
    Await(self, [&] { return has_begun.load(); });
    for (int step = 0; step < 1'000'000; ++step) self.Poll();
    is_over = true;
  });
}

TEST(SafepointTest, AThreadCanBeSuspendedWhileItWaitsToBeginOne) {
  std::atomic<bool> may_begin = false, has_begun = false;
  const Worker target([&](Thread& self) {
    const BlockedScope blocked(self);
    while (!may_begin) std::this_thread::yield();
    // As a thread does that was running until now.
    StoreRelease(self.mode, ThreadMode::kRunning);
    const SafepointScope safepoint(self, "Test");
    has_begun = true;
  });
  Thread& suspended = target.thread();
  const Worker suspends([&](Thread& self) {
    Await(self, [&] { return LoadAcquire(suspended.mode) == ThreadMode::kBlocked; });
    {
      const SafepointScope safepoint(self, "Suspend");
      may_begin = true;
      Nap();
      SuspendThread(suspended);
    }
    Nap();
    const SafepointScope safepoint(self, "Resume");
    EXPECT_FALSE(has_begun);
    ResumeThread(suspended);
  });
}

#ifdef SIPHON_DEBUG
TEST(SafepointDeathTest, CatchesALockThatIsHeldWhereTheThreadMayStop) {
  const auto under_lock = [](void (*step)(Thread&)) {
    const Worker worker([&](Thread& self) {
      Mutex<LockRank::kDictionary> mutex;
      const MutexLock lock(mutex);
      step(self);
    });
  };
  constexpr char kMessage[] = "may stop for a safepoint while holding kDictionary";
  EXPECT_DEATH(under_lock([](Thread& self) { self.Poll(); }), kMessage);
  EXPECT_DEATH(under_lock([](Thread& self) { const BlockedScope blocked(self); }), kMessage);
  EXPECT_DEATH(under_lock([](Thread& self) { const SafepointScope safepoint(self, "Test"); }),
               "holding kDictionary");
}
#endif

TEST(MonitorTest, ReleasesInAnyOrder) {
  const Worker worker([](Thread& self) {
    const Handle<> first = NewObject(), second = NewObject();
    for (const Handle<> object : {first, second, first}) MonitorEnter(self, object.get());
    EXPECT_TRUE(TryMonitorExit(self, second.get()));
    EXPECT_FALSE(TryMonitorExit(self, second.get()));
    EXPECT_TRUE(TryMonitorExit(self, first.get()));
    EXPECT_TRUE(HoldsLock(self, first.get()));
    EXPECT_TRUE(TryMonitorExit(self, first.get()));
    EXPECT_EQ(first->status | second->status, 0U);
  });
}

TEST(MonitorTest, ALockOutlivesTheFrameThatTookItFirst) {
  const Worker worker([](Thread& self) {
    constexpr uintptr_t kFrame = 0x1000;
    const Handle<> object = NewObject();
    MonitorEnter(self, object.get(), kFrame);
    MonitorEnter(self, object.get());  // As native code does.
    EXPECT_EQ(ReleaseFrameLocks(self, kFrame), 1);
    EXPECT_NE(object->status & Object::kLockedBit, 0U);
    ReleaseAllLocks(self);
    EXPECT_EQ(object->status, 0U);
  });
}

TEST(MonitorTest, ExcludesAndIsCheapAgainAfterContention) {
  constexpr int kRounds = 2000;
  const Handle<> object = NewObject();
  int count = 0;
  const auto body = [&](Thread& self) {
    for (int round = 0; round < kRounds; ++round) {
      MonitorEnter(self, object.get());
      const int seen = count;
      if (round % 200 == 0) std::this_thread::sleep_for(std::chrono::microseconds(100));
      count = seen + 1;
      EXPECT_TRUE(TryMonitorExit(self, object.get()));
    }
  };
  { const Worker a(body), b(body), c(body), d(body); }
  EXPECT_EQ(count, 4 * kRounds);
  EXPECT_EQ(object->status & (Object::kLockedBit | Object::kContendedBit), 0U);
}

TEST(MonitorTest, LosesNoNotificationAmongTimeOuts) {
  constexpr int kTurns = 600;
  const Handle<> object = NewObject();
  int turn = 0;
  const auto player = [&](int number, int64_t patience) {
    return [&, number, patience](Thread& self) {
      MonitorEnter(self, object.get());
      while (turn < kTurns) {
        if (turn % 3 == number) {
          ++turn;
          EXPECT_FALSE(MonitorNotify(self, object.get(), /*all=*/true).threw());
        } else {
          EXPECT_FALSE(MonitorWait(self, object.get(), patience).threw());
        }
      }
      EXPECT_TRUE(TryMonitorExit(self, object.get()));
    };
  };
  { const Worker a(player(0, kForever)), b(player(1, kForever)), c(player(2, 1000)); }
  EXPECT_EQ(turn, kTurns);
}

// As the launcher makes the main thread.
TEST(ThreadsTest, AStackWithoutGuardHasOneWhileAttached) {
  const auto body = [](void*) -> void* {
    int ends[2];
    EXPECT_EQ(pipe(ends), 0);
    Thread& self = *AttachCurrentThread();
    const char* below = reinterpret_cast<const char*>(self.stack_low) - 1;
    EXPECT_EQ(write(ends[1], below, 1), -1);
    DetachCurrentThread(self);
    EXPECT_EQ(write(ends[1], below, 1), 1);
    close(ends[0]);
    close(ends[1]);
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kMiB);
  pthread_attr_setguardsize(&attributes, 0);
  pthread_t thread;
  ASSERT_EQ(pthread_create(&thread, &attributes, body, nullptr), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

}  // namespace
}  // namespace siphon
