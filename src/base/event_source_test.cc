#include "base/event_source.h"

#include <gtest/gtest.h>

#include <thread>

namespace siphon {
namespace {

template <int kAmount>
void Add(int& sum) {
  sum += kAmount;
}

int SumOfPost(const EventSource<int&>& source) {
  int sum = 0;
  source.Post(sum);
  return sum;
}

TEST(EventSourceTest, TellsEachListenerOnceUntilItLeaves) {
  EventSource<int&> source;
  EXPECT_FALSE(source.has_listeners());
  source.Subscribe(Add<1>);
  source.Subscribe(Add<10>);
  source.Subscribe(Add<1>);
  EXPECT_EQ(SumOfPost(source), 11);
  source.Unsubscribe(Add<1>);
  source.Unsubscribe(Add<1>);
  source.Subscribe(Add<10>);
  EXPECT_EQ(SumOfPost(source), 10);
  source.Unsubscribe(Add<10>);
  EXPECT_FALSE(source.has_listeners());
  EXPECT_EQ(SumOfPost(source), 0);
}

TEST(EventSourceTest, KeepsAListenerWhileOthersComeAndGo) {
  constexpr int kRounds = 10000;
  EventSource<int&> source;
  source.Subscribe(Add<1>);
  const std::jthread visitor([&] {
    for (int i = 0; i < kRounds; ++i) {
      source.Subscribe(Add<10>);
      source.Unsubscribe(Add<10>);
    }
  });
  for (int i = 0; i < kRounds; ++i) ASSERT_EQ(SumOfPost(source) % 10, 1);
}

TEST(EventSourceDeathTest, DropsNoListenerSilently) {
  EventSource<int&> source;
  for (const auto listener : {Add<1>, Add<2>, Add<3>, Add<4>, Add<5>, Add<6>, Add<7>, Add<8>})
    source.Subscribe(listener);
  EXPECT_DEATH(source.Subscribe(Add<9>), "Replace");
}

}  // namespace
}  // namespace siphon
