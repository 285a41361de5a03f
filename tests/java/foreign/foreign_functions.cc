// The C functions of the tests of downcalls and upcalls. Each weighs its arguments differently, so
// that one in the wrong place shows.
#include <xmmintrin.h>

#include <cerrno>
#include <cstdarg>
#include <cstdint>
#include <thread>

namespace {

struct Longs {
  int64_t a, b;
};
struct Reals {
  double a, b;
};
struct Mixed {
  double real;
  int32_t integer;
};
struct Large {
  int64_t a, b, c;
};

constexpr unsigned kRoundUpwards = 0x5f80;

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int8_t NegateByte(int8_t value) { return static_cast<int8_t>(-value); }
int16_t NegateShort(int16_t value) { return static_cast<int16_t>(-value); }
float Halve(float value) { return value / 2; }

// More of each sort than there are registers.
double Many(int32_t a, double b, int64_t c, float d, int8_t e, double f, int16_t g, double h,
            int32_t i, double j, int32_t k, double l, int64_t m, double n, int32_t o, double p,
            float q, int32_t r) {
  double sum = 0;
  for (const double each :
       {1.0 * a, b, static_cast<double>(c), 1.0 * d, 1.0 * e, f, 1.0 * g, h, 1.0 * i, j, 1.0 * k, l,
        static_cast<double>(m), n, 1.0 * o, p, 1.0 * q, 1.0 * r}) {
    sum = 2 * sum + each;
  }
  return sum;
}

Longs SwapLongs(Longs pair) { return {pair.b, pair.a}; }
Reals SwapReals(Reals pair) { return {pair.b, pair.a}; }
Mixed ScaleMixed(Mixed mixed, int32_t factor) {
  return {mixed.real * factor, mixed.integer * factor};
}
Large RotateLarge(Large large) { return {large.b, large.c, large.a}; }

double SumPairs(int32_t count, ...) {
  va_list rest;
  va_start(rest, count);
  double sum = 0;
  while (count-- > 0) {
    const int32_t factor = va_arg(rest, int32_t);
    sum += factor * va_arg(rest, double);
  }
  va_end(rest);
  return sum;
}

Longs FailWith(int32_t error) {
  errno = error;
  return {-1, error};
}

// The last pointer is on the stack.
void AddInto(const int32_t* a, int64_t b, int64_t c, int64_t d, int64_t e, const int32_t* f,
             int32_t* sum) {
  *sum = errno = static_cast<int32_t>(*a + b + c + d + e + 10 * *f);
}

int32_t Apply(int32_t (*function)(int32_t), int32_t value) { return function(value) + 1; }
int32_t ApplyToNarrow(int16_t (*function)(int8_t, float)) { return function(-3, 1.5F); }
double ApplyToMany(decltype(Many)* function) {
  return function(1, 2, -3, 4, -5, 6, -7, 8, 9, 10, 11, 12, 13, 14, -15, 16, 17, -18);
}
double ApplyToStructures(decltype(SwapLongs)* longs, decltype(SwapReals)* reals,
                         decltype(ScaleMixed)* mixed, decltype(RotateLarge)* large) {
  const auto [a, b] = longs({1, 2});
  const auto [c, d] = reals({3, 4});
  const auto [e, f] = mixed({2.5, 3}, 2);
  const auto [g, h, i] = large({7, 8, 9});
  return static_cast<double>(a + 10 * b + 10'000 * (g + 10 * h + 100 * i)) + 100 * c + 1000 * d +
         e / 10 + f / 100.0;
}

int32_t ApplyTwiceOnNewThread(int32_t (*function)(int32_t), int32_t value) {
  std::thread([&] { value = function(function(value)); }).join();
  return value;
}

// Gives -1 unless the caller has its own mode again afterwards.
double ApplyRoundingUpwards(double (*function)(double), double value) {
  const unsigned earlier = _mm_getcsr();
  _mm_setcsr(kRoundUpwards);
  const double result = function(value);
  const bool is_kept = (_mm_getcsr() & ~0x3fU) == kRoundUpwards;
  _mm_setcsr(earlier);
  return is_kept ? result : -1;
}

}  // extern "C"
#pragma GCC visibility pop
