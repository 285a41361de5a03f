#include "base/events.h"

#include <gtest/gtest.h>

#include <string>

namespace siphon {
namespace {

TEST(Events, KeepsTheLatestAndCutsLongOnes) {
  for (int i = 0; i < 50; ++i) NoteEvent(EventLog::kOperations, {"number ", std::to_string(i)});
  NoteEvent(EventLog::kOperations, {std::string(500, 'x'), "more"});
  const std::vector<Event> events = RecentEvents(EventLog::kOperations);
  ASSERT_EQ(events.size(), kEventsKept);
  EXPECT_EQ(events.front().text, std::string(sizeof(Event::text) - 1, 'x'));
  EXPECT_STREQ(events.back().text, "number 31");
}

}  // namespace
}  // namespace siphon
