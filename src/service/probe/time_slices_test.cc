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

TEST(TimeSlices, ACopyDoesNotChange) {
  TimeSlices slices(0);
  slices.Add(0, 7, 5);
  const TimeSlices copy = slices;
  slices.Add(0, 7, 1);
  slices.Add(100'000, 8, 1);
  EXPECT_EQ(Written(copy, false), R"("startMillis":0,"sliceMillis":125,"cells":[0,7,5])");
}

TEST(TimeSlices, ThinningKeepsTheTotalAndTheShares) {
  constexpr size_t kMostKeys = 32;
  constexpr int64_t kAdded = 360'000;
  TimeSlices slices(0, kMostKeys);
  // Seven tenths of the weight are in light keys, each of which comes once.
  for (uint32_t i = 0; i < kAdded; ++i) slices.Add(i * 10, i % 10 < 7 ? 10 + i : i % 10, 1);
  int64_t all = 0, light = 0;
  for (const auto& slice : slices.table().slices) {
    EXPECT_LE(slice.cells->size(), kMostKeys);
    for (const auto& cell : *slice.cells) {
      all += cell.sum;
      light += cell.key >= 10 ? cell.sum : 0;
    }
  }
  EXPECT_EQ(all, kAdded);
  EXPECT_NEAR(100.0 * light / all, 70, 1.5);
}

}  // namespace
}  // namespace siphon::probe
