// java.lang.Math. The C library's functions that are used here err by less than the one unit in the
// last place that Math allows. Its log10 does not: see logarithm.cc. StrictMath must keep to its
// own algorithms.
#include <cmath>
#include <iterator>
#include <limits>

#include "codegen/x64/routines/routine.h"

namespace siphon::routines {
namespace {

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

// With one NaN for all, no result reads as kRoutineDeclined.
uint64_t Bits(double value) { return std::bit_cast<uint64_t>(std::isnan(value) ? kNaN : value); }

uint64_t Sqrt(double x) { return Bits(std::sqrt(x)); }
uint64_t Sin(double x) { return Bits(std::sin(x)); }
uint64_t Cos(double x) { return Bits(std::cos(x)); }
uint64_t Tan(double x) { return Bits(std::tan(x)); }
uint64_t Log(double x) { return Bits(std::log(x)); }
uint64_t Exp(double x) { return Bits(std::exp(x)); }

// Programs compare these with literals. The C library misses the nearest double for a few of them.
// clang-format off
#define SIPHON_TEN(x) x##0, x##1, x##2, x##3, x##4, x##5, x##6, x##7, x##8, x##9
#define SIPHON_HUNDRED(x) \
  SIPHON_TEN(x##0), SIPHON_TEN(x##1), SIPHON_TEN(x##2), SIPHON_TEN(x##3), SIPHON_TEN(x##4), \
  SIPHON_TEN(x##5), SIPHON_TEN(x##6), SIPHON_TEN(x##7), SIPHON_TEN(x##8), SIPHON_TEN(x##9)
constexpr double kPowersOfTen[] = {
    SIPHON_HUNDRED(1e0), SIPHON_HUNDRED(1e1), SIPHON_HUNDRED(1e2),
    1e300, 1e301, 1e302, 1e303, 1e304, 1e305, 1e306, 1e307, 1e308};
constexpr double kPowersOfATenth[] = {
    SIPHON_HUNDRED(1e-0), SIPHON_HUNDRED(1e-1), SIPHON_HUNDRED(1e-2),
    SIPHON_TEN(1e-30), SIPHON_TEN(1e-31), 1e-320, 1e-321, 1e-322, 1e-323};
#undef SIPHON_HUNDRED
#undef SIPHON_TEN
// clang-format on

// 1 for 10, 2 for 100, and so on while a double is exact; 0 for any other number.
int ZerosOf(double x) {
  if (!(x >= 10 && x <= 1e22)) return 0;
  const int bits = static_cast<int>(Bits(x) >> 52) - 1022;
  const int zeros = bits * 1233 >> 12;  // Times log10(2).
  return x == kPowersOfTen[zeros] ? zeros : 0;
}

uint64_t Pow(double base, double exponent) {
  if (exponent == 2) return Bits(base * base);
  if (exponent == 0.5 && base > 0) return Bits(std::sqrt(base));
  if (const int zeros = ZerosOf(std::fabs(base)); zeros != 0) {
    const double places = zeros * exponent;
    if (places > -std::ssize(kPowersOfATenth) && places < std::ssize(kPowersOfTen) &&
        static_cast<int>(exponent) == exponent) {
      const int whole = static_cast<int>(places);
      const double power = whole >= 0 ? kPowersOfTen[whole] : kPowersOfATenth[-whole];
      return Bits(base < 0 && static_cast<int>(exponent) % 2 != 0 ? -power : power);
    }
  }
  // C gives 1 for these.
  if (std::fabs(base) == 1 && !std::isfinite(exponent)) return Bits(kNaN);
  return Bits(exponent == 0 ? 1 : std::pow(base, exponent));
}

template <int kMode>
SIPHON_AVX2 uint64_t Round(double x) {
  const __m128d operand = _mm_set_sd(x);
  return std::bit_cast<uint64_t>(
      _mm_cvtsd_f64(_mm_round_sd(operand, operand, kMode | _MM_FROUND_NO_EXC)));
}

SIPHON_AVX2 uint64_t FusedDouble(double a, double b, double c) {
  return Bits(__builtin_fma(a, b, c));
}
SIPHON_AVX2 uint64_t FusedFloat(float a, float b, float c) {
  return std::bit_cast<uint32_t>(__builtin_fmaf(a, b, c));
}

uint64_t MultiplyHigh(int64_t a, int64_t b) { return static_cast<__int128>(a) * b >> 64; }

template <typename T>
SIPHON_AVX2 uint64_t GatherBits(T bits, T mask) {
  return _pext_u64(bits, mask);
}
template <typename T>
SIPHON_AVX2 uint64_t ScatterBits(T bits, T mask) {
  return _pdep_u64(bits, mask);
}

// Java's code would give other NaNs than optimized code does.
__attribute__((target("f16c"))) uint64_t ToHalf(float x) {
  return Int(static_cast<int16_t>(_cvtss_sh(x, _MM_FROUND_TO_NEAREST_INT)));
}
__attribute__((target("f16c"))) uint64_t FromHalf(uint16_t half) {
  return std::bit_cast<uint32_t>(_cvtsh_ss(half));
}

// A routine that never declines.
template <auto kFunction>
consteval Define<kFunction> Total(CpuFeature needs) {
  return {BasicType::kVoid, needs, /*may_decline=*/false};
}

}  // namespace

using enum CpuFeature;

SIPHON_ROUTINE(kStrictSqrtInJava, Total<Sqrt>(kPlain));
SIPHON_ROUTINE(kSin, Total<Sin>(kPlain));
SIPHON_ROUTINE(kCos, Total<Cos>(kPlain));
SIPHON_ROUTINE(kTan, Total<Tan>(kPlain));
SIPHON_ROUTINE(kLog, Total<Log>(kPlain));
SIPHON_ROUTINE(kExp, Total<Exp>(kPlain));
SIPHON_ROUTINE(kPow, Total<Pow>(kPlain));
SIPHON_ROUTINE(kFloor, Total<Round<_MM_FROUND_TO_NEG_INF>>(kAvx2));
SIPHON_ROUTINE(kCeil, Total<Round<_MM_FROUND_TO_POS_INF>>(kAvx2));
SIPHON_ROUTINE(kRint, Total<Round<_MM_FROUND_TO_NEAREST_INT>>(kAvx2));
SIPHON_ROUTINE(kFmaDouble, Total<FusedDouble>(kAvx2));
SIPHON_ROUTINE(kFmaFloat, Total<FusedFloat>(kAvx2));
SIPHON_ROUTINE(kIntegerCompress, Total<GatherBits<uint32_t>>(kAvx2));
SIPHON_ROUTINE(kIntegerExpand, Total<ScatterBits<uint32_t>>(kAvx2));
SIPHON_ROUTINE(kLongCompress, Total<GatherBits<uint64_t>>(kAvx2));
SIPHON_ROUTINE(kLongExpand, Total<ScatterBits<uint64_t>>(kAvx2));
SIPHON_ROUTINE(kFloatToHalf, Total<ToHalf>(kAvx2));
SIPHON_ROUTINE(kHalfToFloat, Total<FromHalf>(kAvx2));
SIPHON_ROUTINE(kMultiplyHigh, Total<MultiplyHigh>(kPlain));

}  // namespace siphon::routines
