#include "service/probe/time_slices.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace siphon::probe {
namespace {

std::string Written(const TimeSlices& slices, bool in_full) {
  Json out;
  slices.table().Write(out, in_full);
  return out.text();
}

TEST(TimeSlices, SumsWhatSharesASliceAndAKey) {
  TimeSlices slices(1010);
  slices.Add(1300, 7, 5);
  slices.Add(1370, 7, 30);
  EXPECT_EQ(Written(slices, true), R"("startMillis":1000,"sliceMillis":125,"cells":[2,7,35,2,30])");
}

TEST(TimeSlices, AnHourStaysSmall) {
  TimeSlices slices(0);
  for (int millis = 0; millis < 3'600'000; millis += 100) slices.Add(millis, 1, 1);
  const std::string text = Written(slices, false);
  EXPECT_NE(text.find(R"("sliceMillis":16000,)"), std::string::npos);
  EXPECT_NE(text.find("224,1,160"), std::string::npos);
  EXPECT_EQ(std::ranges::count(text, ','), 1 + 3 * 225);
}

}  // namespace
}  // namespace siphon::probe
