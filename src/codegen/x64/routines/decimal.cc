// The decimal digits of a long, with its sign. The optimizer joins strings with these in any
// version.
#include "codegen/x64/routines/routine.h"

namespace siphon::routines {
namespace {

constexpr auto kPowersOfTen = [] {
  std::array<uint64_t, 20> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
  return powers;
}();

constexpr auto kDigitPairs = [] {
  std::array<uint16_t, 100> pairs{};
  for (size_t i = 0; i < pairs.size(); ++i) pairs[i] = ('0' + i / 10) | ('0' + i % 10) << 8;
  return pairs;
}();

uint64_t Magnitude(int64_t number) { return number < 0 ? -static_cast<uint64_t>(number) : number; }

uint64_t CountDigits(int64_t number) {
  const uint64_t magnitude = Magnitude(number) | 1;
  const uint64_t fewest = std::bit_width(magnitude) * 1233 >> 12;  // Times log10(2).
  return fewest + (magnitude >= kPowersOfTen[fewest] ? 1 : 0) + (number < 0 ? 1 : 0);
}

// Gives the index of the first.
uint64_t WriteDigits(int64_t number, int32_t end, Bytes text) {
  const auto count = static_cast<int32_t>(CountDigits(number));
  if (!text.Covers(int64_t{end} - count, count)) return kRoutineDeclined;
  uint8_t* out = text.data() + end;
  uint64_t rest = Magnitude(number);
  for (; rest >= 100; rest /= 100) std::memcpy(out -= 2, &kDigitPairs[rest % 100], 2);
  if (rest >= 10) {
    std::memcpy(out -= 2, &kDigitPairs[rest], 2);
  } else {
    *--out = '0' + rest;
  }
  if (number < 0) *--out = '-';
  return end - count;
}

}  // namespace

SIPHON_ROUTINE(kCountDigits,
               Define<CountDigits>{.needs = CpuFeature::kPlain, .may_decline = false});
SIPHON_ROUTINE(kWriteDigits, Define<WriteDigits>{BasicType::kByte, CpuFeature::kPlain});

}  // namespace siphon::routines
