// Math.log10, to little more than half a unit in the last place.
//
// x is 2^k * z with z near 1. A table gives a short reciprocal of a number near z, and its
// logarithm. That leaves log(1 + r) for a small r, which a series gives. Each large term is split
// so that its leading part is exact, and the only rounding that counts is the last.
#include <array>
#include <cmath>

#include "codegen/x64/routines/routine.h"

namespace siphon::routines {
namespace {

constexpr int kIndexBits = 7;
constexpr int kIndexShift = 52 - kIndexBits;
constexpr uint64_t kLeastZ = std::bit_cast<uint64_t>(0.6875);
constexpr long double kLog10OfE = 0.434294481903251827651128918916605082L;

// For x between a half and two.
consteval long double Log10Of(long double x) {
  const long double ratio = (x - 1) / (x + 1);
  long double sum = 0;
  for (int odd = 61; odd > 0; odd -= 2) sum = sum * ratio * ratio + 1.0L / odd;
  return 2 * ratio * sum * kLog10OfE;
}

struct Split {
  double high, low;

  constexpr Split(long double value = 0, long double unit = 0x1p-40L)
      : high(static_cast<double>(static_cast<int64_t>(value / unit) * unit)),
        low(static_cast<double>(value - high)) {}
};

struct Entry {
  double reciprocal = 1;
  Split logarithm;
};

consteval std::array<Entry, 1 << kIndexBits> MakeTable() {
  std::array<Entry, 1 << kIndexBits> table;
  for (uint64_t i = 0; i < table.size(); ++i) {
    const auto first = std::bit_cast<double>(kLeastZ + (i << kIndexShift));
    const auto end = std::bit_cast<double>(kLeastZ + ((i + 1) << kIndexShift));
    if (first == 1 || end == 1) continue;  // The result is tiny here, so nothing may cancel.
    const double reciprocal = static_cast<int>(0x1p17 / (first + end)) * 0x1p-16;
    table[i] = {reciprocal, Split(-Log10Of(reciprocal))};
  }
  return table;
}

constexpr auto kTable = MakeTable();
constexpr Split kOfTwo(0.301029995663981195213738894724493027L);
constexpr Split kOfE(kLog10OfE, 0x1p-27L);

double WithoutLowBits(double value, int count) {
  return std::bit_cast<double>(std::bit_cast<uint64_t>(value) >> count << count);
}

double Log10(double x) {
  int64_t k = 0;
  if (!(x >= 0x1p-1022 && x < INFINITY)) [[unlikely]] {
    if (x == 0) return -INFINITY;
    if (!(x > 0)) return NAN;
    if (x == INFINITY) return x;
    x *= 0x1p54;
    k = -54;
  }
  const uint64_t above = std::bit_cast<uint64_t>(x) - kLeastZ;
  k += static_cast<int64_t>(above) >> 52;
  const Entry& entry = kTable[(above >> kIndexShift) % kTable.size()];
  const auto z = std::bit_cast<double>(kLeastZ + above % (uint64_t{1} << 52));
  const double z_high = WithoutLowBits(z, 21);
  const double first = z_high * entry.reciprocal - 1, second = (z - z_high) * entry.reciprocal;
  const double r = first + second;
  const double r_high = WithoutLowBits(r, 27), r_low = first - r_high + second;

  const double r2 = r * r;
  const double series = r2 * (-1. / 2 + r * (1. / 3) + r2 * (-1. / 4 + r * (1. / 5)) +
                              r2 * r2 * (-1. / 6 + r * (1. / 7) + r2 * (-1. / 8 + r * (1. / 9))));
  const auto twos = static_cast<double>(k);
  const double whole = twos * kOfTwo.high + entry.logarithm.high, linear = r_high * kOfE.high;
  const double sum = whole + linear;
  const double rest = (whole - sum + linear) + (twos * kOfTwo.low + entry.logarithm.low) +
                      r_high * kOfE.low + (r_low + series) * static_cast<double>(kLog10OfE);
  return sum + rest;
}

uint64_t BitsOfLog10(double x) { return std::bit_cast<uint64_t>(Log10(x)); }

}  // namespace

SIPHON_ROUTINE(kLog10, Define<BitsOfLog10>{.needs = CpuFeature::kPlain, .may_decline = false});

}  // namespace siphon::routines
