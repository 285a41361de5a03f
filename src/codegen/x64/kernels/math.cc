// java.lang.Math. The C library's functions that are used here err by less than the one unit in the
// last place that Math allows; its log10 does not, and StrictMath must keep to its own algorithms.
#include <cmath>
#include <limits>

#include "codegen/x64/kernels/kernel.h"

namespace siphon::kernels {
namespace {

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

// With one NaN for all, no result reads as kKernelDeclined.
uint64_t Bits(double value) { return std::bit_cast<uint64_t>(std::isnan(value) ? kNaN : value); }

uint64_t Sin(double x) { return Bits(std::sin(x)); }
uint64_t Cos(double x) { return Bits(std::cos(x)); }
uint64_t Tan(double x) { return Bits(std::tan(x)); }
uint64_t Log(double x) { return Bits(std::log(x)); }
uint64_t Exp(double x) { return Bits(std::exp(x)); }

uint64_t Pow(double base, double exponent) {
  if (exponent == 2) return Bits(base * base);
  if (exponent == 0.5 && base > 0) return Bits(std::sqrt(base));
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

constexpr std::string_view kHolder = "java/lang/Math";
using enum CpuFeature;

template <auto kFunction>
constexpr Kernel Total(std::string_view signature, CpuFeature needs) {
  return Define<kFunction>(kHolder, signature, BasicType::kVoid, needs, /*may_decline=*/false);
}

constexpr Kernel kTable[] = {
    Total<Sin>("sin(D)D", kPlain),
    Total<Cos>("cos(D)D", kPlain),
    Total<Tan>("tan(D)D", kPlain),
    Total<Log>("log(D)D", kPlain),
    Total<Exp>("exp(D)D", kPlain),
    Total<Pow>("pow(DD)D", kPlain),
    Total<Round<_MM_FROUND_TO_NEG_INF>>("floor(D)D", kAvx2),
    Total<Round<_MM_FROUND_TO_POS_INF>>("ceil(D)D", kAvx2),
    Total<Round<_MM_FROUND_TO_NEAREST_INT>>("rint(D)D", kAvx2),
    Total<FusedDouble>("fma(DDD)D", kAvx2),
    Total<FusedFloat>("fma(FFF)F", kAvx2),
    Total<MultiplyHigh>("multiplyHigh(JJ)J", kPlain),
};

}  // namespace

constinit const Table kMath = kTable;

}  // namespace siphon::kernels
