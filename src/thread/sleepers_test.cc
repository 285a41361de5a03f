#include "thread/sleepers.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <list>
#include <map>
#include <random>
#include <vector>

namespace siphon {
namespace {

// The table never looks inside an object, so numbers stand for them.
TEST(SleeperTable, KeepsEachRingInOrderAsItGrows) {
  constexpr uint32_t kObjects = 300;
  std::mt19937 random(1);
  std::vector<NarrowRef> objects;
  for (uint32_t i = 1; i <= kObjects; ++i) objects.push_back(RefFromBits(i));
  std::vector<Sleeper> sleepers(4 * kObjects);
  std::map<std::pair<NarrowRef, Awaiting>, std::list<Sleeper*>> model;
  SleeperTable& table = SleepersOf(0);
  const MutexLock lock(table.lock);
  for (int step = 0; step < 20'000; ++step) {
    Sleeper& sleeper = sleepers[random() % sleepers.size()];
    const auto awaiting = static_cast<Awaiting>(random() % 3);
    if (!sleeper.is_queued) {
      sleeper.object = &objects[random() % kObjects];
      sleeper.hash = BitsOf(*sleeper.object) / 2 << 8;  // Pairs of objects share a hash.
      table.Append(sleeper, awaiting);
    } else {
      model[{*sleeper.object, sleeper.awaiting}].remove(&sleeper);
      random() % 2 == 0 ? table.Remove(sleeper) : table.Move(sleeper, awaiting);
    }
    std::list<Sleeper*>& expected = model[{*sleeper.object, sleeper.awaiting}];
    if (sleeper.is_queued) expected.push_back(&sleeper);
    std::list<Sleeper*> ring;
    Sleeper* first = table.First(Decode(*sleeper.object), sleeper.hash, sleeper.awaiting);
    for (Sleeper* next = first; next != nullptr && (ring.empty() || next != first);
         next = next->next) {
      ring.push_back(next);
    }
    ASSERT_EQ(ring, expected) << "at step " << step;
  }
  for (Sleeper& sleeper : sleepers) {
    if (sleeper.is_queued) table.Remove(sleeper);
  }
}

}  // namespace
}  // namespace siphon
