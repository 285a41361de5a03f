#include "thread/handshake.h"

#include <gtest/gtest.h>

#include <atomic>
#include <list>
#include <map>
#include <optional>
#include <random>
#include <thread>
#include <vector>

#include "thread/testing/worker.h"

namespace siphon {
namespace {

using Flag = std::atomic<bool>;

// `target` must stay attached until the request is made.
bool Ask(Thread& self, Thread& target, HandshakeFunction function) {
  const auto find = [&] { return &target; };
  return Handshake(self, "Test", find, function);
}

void PollUntil(Thread& self, const Flag& flag) {
  for (; !flag; std::this_thread::yield()) self.Poll();
}

void AwaitFlag(Thread& self, const Flag& flag) {
  Await(self, [&] { return flag.load(); });
}

void AwaitMode(Thread& self, const Thread& thread, ThreadMode mode) {
  Await(self, [&] { return LoadAcquire(thread.mode) == mode; });
}

TEST(HandshakeTest, ARunningThreadServesItselfAtItsPoll) {
  Flag is_over = false;
  const Worker target([&](Thread& self) { PollUntil(self, is_over); });
  const Worker asks([&](Thread& self) {
    AwaitMode(self, target.thread(), ThreadMode::kRunning);
    const Thread* server = nullptr;
    EXPECT_TRUE(Ask(self, target.thread(), [&](Thread&) { server = Thread::Current(); }));
    EXPECT_EQ(server, &target.thread());
    EXPECT_FALSE(target.thread().is_asked_to_stop());
    is_over = true;
  });
}

TEST(HandshakeTest, TheRequesterServesASafeThreadWhichCannotResumeMeanwhile) {
  Flag may_resume = false, has_resumed = false;
  const Worker target([&](Thread& self) {
    AwaitFlag(self, may_resume);
    has_resumed = true;
  });
  const Worker asks([&](Thread& self) {
    AwaitMode(self, target.thread(), ThreadMode::kBlocked);
    EXPECT_TRUE(Ask(self, target.thread(), [&](Thread& thread) {
      EXPECT_EQ(Thread::Current(), &self);
      may_resume = true;
      while (LoadAcquire(thread.mode) == ThreadMode::kBlocked) std::this_thread::yield();
      Nap();
      EXPECT_FALSE(has_resumed);
    }));
    AwaitFlag(self, has_resumed);
  });
}

// At a safepoint the function would wait for ever.
TEST(HandshakeTest, OtherThreadsGoOnMeanwhile) {
  Flag is_over = false;
  std::atomic<int> target_steps = 0, other_steps = 0;
  const auto stepper = [&](std::atomic<int>& steps) {
    return [&](Thread& self) {
      for (; !is_over; ++steps) {
        self.Poll();
        const NativeScope native(self);
      }
    };
  };
  const Worker target(stepper(target_steps)), other(stepper(other_steps));
  const Worker asks([&](Thread& self) {
    EXPECT_TRUE(Ask(self, target.thread(), [&](Thread&) {
      const int target_before = target_steps, other_before = other_steps;
      while (other_steps < other_before + 1000) std::this_thread::yield();
      EXPECT_EQ(target_steps, target_before);
    }));
    is_over = true;
  });
}

TEST(HandshakeTest, TheThreadMayBeTheRequesterOrNone) {
  const Worker worker([](Thread& self) {
    int runs = 0;
    const auto count = [&](Thread&) { ++runs; };
    const auto find_none = []() -> Thread* { return nullptr; };
    EXPECT_TRUE(Ask(self, self, count));
    EXPECT_FALSE(Handshake(self, "Test", find_none, count));
    EXPECT_EQ(runs, 1);
  });
}

TEST(HandshakeTest, TwoThreadsCanAskEachOther) {
  constexpr int kRounds = 500;
  std::atomic<Thread*> threads[2] = {};
  std::atomic<int> finished = 0;
  int runs = 0;
  const auto player = [&](int number) {
    return [&, number](Thread& self) {
      threads[number] = &self;
      Await(self, [&] { return threads[1 - number] != nullptr; });
      for (int i = 0; i < kRounds; ++i) Ask(self, *threads[1 - number], [&](Thread&) { ++runs; });
      ++finished;
      Await(self, [&] { return finished == 2; });
    };
  };
  { const Worker a(player(0)), b(player(1)); }
  EXPECT_EQ(runs, 2 * kRounds);
}

TEST(HandshakeTest, EachThreadHasOneTurnAlsoInsideASafepoint) {
  Flag is_over = false;
  const Worker polls([&](Thread& self) { PollUntil(self, is_over); });
  const Worker waits([&](Thread& self) { AwaitFlag(self, is_over); });
  Thread *first = &polls.thread(), *second = &waits.thread();
  const Worker asks([&](Thread& self) {
    std::map<Thread*, int> turns;
    const auto count = [&](Thread& thread) { ++turns[&thread]; };
    HandshakeWithEachThread(self, "Test", count);
    {
      const SafepointScope safepoint(self, "Test");
      HandshakeWithEachThread(self, "Test", count);
    }
    EXPECT_EQ(turns, (std::map<Thread*, int>{{first, 2}, {second, 2}, {&self, 2}}));
    is_over = true;
  });
}

TEST(HandshakeTest, ASuspendedRequesterHoldsUpNeitherOthersNorAnExit) {
  Flag may_exit = false, has_exited = false, may_resume = false;
  std::optional<Worker> target(std::in_place, [&](Thread& self) {
    while (!may_exit) std::this_thread::yield();  // No poll, so the request stays pending.
    EXPECT_TRUE(self.is_asked_to_stop());
  });
  Thread& leaver = target->thread();
  const Worker asks([&](Thread& self) {
    AwaitMode(self, leaver, ThreadMode::kRunning);
    EXPECT_FALSE(Ask(self, leaver, [](Thread&) { ADD_FAILURE(); }));
    EXPECT_TRUE(may_resume);
  });
  const Worker suspends([&](Thread& self) {
    Await(self, [&] { return LoadAcquire(leaver.handshakes) != nullptr; });
    EXPECT_TRUE(Ask(self, asks.thread(), [](Thread& thread) { SuspendThread(thread); }));
    may_exit = true;
    AwaitFlag(self, has_exited);
    may_resume = true;
    EXPECT_TRUE(Ask(self, asks.thread(), [](Thread& thread) { ResumeThread(thread); }));
  });
  target.reset();
  has_exited = true;
}

// Threads come and go, and do all that involves another thread, in an order that the seed decides.
class Stress {
 public:
  void RunThread(Thread& self, unsigned seed) {
    std::mt19937 random(seed);
    for (int round = 0; round < kRounds; ++round) {
      Step(self);
      switch (random() % 8) {
        case 0:
          StopTheWorld(self);
          break;
        case 1:
          SuspendAndResume(self, random());
          break;
        case 2:
          HandshakeWithEachThread(self, "Test", [&](Thread& target) { Inspect(target); });
          break;
        case 3:
        case 4:
          InspectOne(self, random());
          break;
        case 5: {
          const NativeScope native(self);
          std::this_thread::yield();
          break;
        }
        default:
          self.Poll();
      }
    }
  }

 private:
  static constexpr int kRounds = 150;

  // The count of a thread's steps, which only it changes, stands in for its stack.
  static void Step(Thread& self) { FetchAdd(self.waited_count, uint64_t{1}); }
  static uint64_t StepsOf(const Thread& thread) { return LoadAcquire(thread.waited_count); }

  // Inside a ThreadListScope.
  static Thread* Pick(size_t number) {
    std::vector<Thread*> threads;
    ForEachThread([&](Thread& thread) { threads.push_back(&thread); });
    return threads[number % threads.size()];
  }

  // Nothing else that is exclusive may happen meanwhile.
  void Exclusively(FunctionRef<uint64_t()> count_steps) {
    EXPECT_FALSE(is_exclusive_.exchange(true));
    const uint64_t before = count_steps();
    std::this_thread::yield();
    EXPECT_EQ(count_steps(), before);
    is_exclusive_ = false;
  }

  void Inspect(Thread& target) {
    Exclusively([&] { return StepsOf(target); });
  }

  void InspectOne(Thread& self, size_t number) {
    int runs = 0;
    const auto find = [&] { return Pick(number); };
    const bool has_run = Handshake(self, "Test", find, [&](Thread& target) {
      ++runs;
      Inspect(target);
    });
    EXPECT_EQ(runs, has_run ? 1 : 0);
  }

  void StopTheWorld(Thread& self) {
    const SafepointScope safepoint(self, "Test");
    Exclusively([] {
      uint64_t steps = 0;
      ForEachThread([&](Thread& thread) { steps += StepsOf(thread); });
      return steps;
    });
  }

  // One thread at a time, so that one is left to resume the other.
  void SuspendAndResume(Thread& self, size_t number) {
    if (has_suspender_.exchange(true)) return;
    Thread* suspended = nullptr;
    int id = 0;
    uint64_t steps = 0;
    const auto find_other = [&] { return Pick(number) != &self ? Pick(number) : nullptr; };
    Handshake(self, "Test", find_other, [&](Thread& target) {
      SuspendThread(target);
      suspended = &target;
      id = target.os_id;
      steps = StepsOf(target);
    });
    if (suspended != nullptr) {
      StopTheWorld(self);
      // One that was safe already may have detached.
      const auto find_again = [&] {
        Thread* found = nullptr;
        ForEachThread([&](Thread& thread) { found = thread.os_id == id ? &thread : found; });
        return found;
      };
      Handshake(self, "Test", find_again, [&](Thread& target) {
        EXPECT_EQ(StepsOf(target), steps);
        ResumeThread(target);
      });
    }
    has_suspender_ = false;
  }

  Flag is_exclusive_ = false;
  Flag has_suspender_ = false;
};

TEST(HandshakeTest, HoldsAmongSafepointsSuspensionsAndExits) {
  constexpr size_t kThreadsAtOnce = 5;
  Stress stress;
  std::list<Worker> workers;
  for (unsigned seed = 1; seed <= 20; ++seed) {
    if (workers.size() == kThreadsAtOnce) workers.pop_front();
    workers.emplace_back([&, seed](Thread& self) { stress.RunThread(self, seed); });
  }
}

#ifdef SIPHON_DEBUG
TEST(HandshakeDeathTest, TheFunctionMayNotPoll) {
  const auto body = [](Thread& self) { Ask(self, self, [](Thread& target) { target.Poll(); }); };
  EXPECT_DEATH(Worker{body}, "inside a NoGcScope");
}
#endif

}  // namespace
}  // namespace siphon
