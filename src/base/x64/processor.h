// For base/processor.h, which describes these.
#pragma once

#include <emmintrin.h>

#include <cstddef>
#include <cstdint>

namespace siphon {

constexpr const char* PlatformName() { return "linux-amd64"; }
constexpr const char* MultiarchName() { return "x86_64-linux-gnu"; }

inline void SpinPause() { _mm_pause(); }

// The compiler's own would be a call, as plain x86-64 lacks the instruction.
inline int CountBits(uint64_t bits) {
  uint64_t count;
  asm("popcnt %1, %0" : "=r"(count) : "r"(bits) : "cc");
  return static_cast<int>(count);
}

// The values may be changing, and each is read whole.
[[gnu::no_sanitize("thread")]] inline uint64_t FindValuesInRange(uintptr_t address, uint32_t first,
                                                                 uint32_t count) {
  // SSE2 compares only signed numbers, so both sides are shifted by half the range of one.
  const __m128i bias = _mm_set1_epi32(static_cast<int32_t>(first ^ 0x8000'0000));
  const __m128i bound = _mm_set1_epi32(static_cast<int32_t>(count ^ 0x8000'0000));
  const auto* values = reinterpret_cast<const __m128i*>(address);
  const auto test = [&](int i) __attribute__((no_sanitize("thread"))) {
    return _mm_cmpgt_epi32(bound, _mm_sub_epi32(_mm_load_si128(values + i), bias));
  };
  uint64_t found = 0;
#pragma GCC unroll 4
  for (int i = 0; i < 16; i += 4) {
    const __m128i bytes = _mm_packs_epi16(_mm_packs_epi32(test(i), test(i + 1)),
                                          _mm_packs_epi32(test(i + 2), test(i + 3)));
    found |= uint64_t{static_cast<uint32_t>(_mm_movemask_epi8(bytes))} << (4 * i);
  }
  return found;
}

template <size_t kBytes>
inline bool IsAllZero(const void* address) {
  static_assert(kBytes % sizeof(__m128i) == 0);
  const auto* parts = static_cast<const __m128i*>(address);
  __m128i any = _mm_setzero_si128();
#pragma GCC unroll 16
  for (size_t i = 0; i < kBytes / sizeof(__m128i); ++i) {
    any = _mm_or_si128(any, _mm_load_si128(parts + i));
  }
  return _mm_movemask_epi8(_mm_cmpeq_epi8(any, _mm_setzero_si128())) == 0xffff;
}

}  // namespace siphon
