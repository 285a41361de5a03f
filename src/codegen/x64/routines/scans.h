// Searching and hashing the elements of heap arrays.
#pragma once

#include <algorithm>

#include "codegen/x64/routines/routine.h"

namespace siphon::routines {

// The offset of the first of `size` bytes that `probe` marks, or `size`. probe(load) gives a vector
// whose bytes have their top bit set at a hit, and gets its operands from load(start of a range).
// A short range is read from before its start, which the 16 bytes of an array's header make safe.
template <typename Probe>
[[gnu::always_inline]] SIPHON_AVX2 inline int32_t FindByte(int32_t size, Probe probe) {
  const auto hits32 = [&](int64_t at) SIPHON_AVX2 -> uint32_t {
    return _mm256_movemask_epi8(probe([at](const void* start) SIPHON_AVX2 {
      return Load32(static_cast<const char*>(start) + at);
    }));
  };
  const auto hits16 = [&](int64_t at) SIPHON_AVX2 -> uint32_t {
    return _mm_movemask_epi8(_mm256_castsi256_si128(probe([at](const void* start) SIPHON_AVX2 {
      return _mm256_castsi128_si256(Load16(static_cast<const char*>(start) + at));
    })));
  };
  if (size <= 16) return _tzcnt_u32((hits16(size - 16) | 1 << 16) >> (16 - size));
  if (size < 32) return _tzcnt_u32(hits16(0) | (hits16(size - 16) | 1 << 16) << (size - 16));
  for (int64_t at = 0; at < size - 32; at += 32) {
    if (const uint32_t hits = hits32(at)) return at + _tzcnt_u32(hits);
  }
  return size - 32 + _tzcnt_u32(hits32(size - 32));
}

// The index of the first elements that differ, or `count`.
template <typename T>
[[gnu::always_inline]] SIPHON_AVX2 inline int32_t Mismatch(const T* a, const T* b, int32_t count) {
  const auto differ = [=](auto load) SIPHON_AVX2 { return ~_mm256_cmpeq_epi8(load(a), load(b)); };
  return FindByte(count * sizeof(T), differ) / sizeof(T);
}

constexpr uint32_t PowerOf31(int exponent) {
  return exponent == 0 ? 1 : 31 * PowerOf31(exponent - 1);
}

template <typename T>
SIPHON_AVX2 inline __m256i LoadAsInts(const T* eight) {
  if constexpr (sizeof(T) == 4) return Load32(eight);
  if constexpr (std::is_same_v<T, int16_t>) return _mm256_cvtepi16_epi32(Load16(eight));
  if constexpr (sizeof(T) == 2) return _mm256_cvtepu16_epi32(Load16(eight));
  const __m128i bytes = _mm_cvtsi64_si128(LoadUnaligned<int64_t>(eight));
  return std::is_signed_v<T> ? _mm256_cvtepi8_epi32(bytes) : _mm256_cvtepu8_epi32(bytes);
}

template <int kExponent>
SIPHON_AVX2 inline __m256i TimesPowerOf31(__m256i lanes) {
  constexpr auto kFactor = static_cast<int32_t>(PowerOf31(kExponent));
  return _mm256_mullo_epi32(lanes, _mm256_set1_epi32(kFactor));
}

// hash = 31 * hash + element, for each. Lane k sums every eighth element from the k-th on.
template <typename T>
SIPHON_AVX2 inline uint32_t PolynomialHash(uint32_t hash, const T* next, int32_t count) {
  if (count >= 8) {
    __m256i sums = _mm256_setr_epi32(0, 0, 0, 0, 0, 0, 0, hash);
    for (; count >= 32; count -= 32, next += 32) {
      const __m256i front = _mm256_add_epi32(TimesPowerOf31<24>(LoadAsInts(next)),
                                             TimesPowerOf31<16>(LoadAsInts(next + 8)));
      const __m256i back =
          _mm256_add_epi32(TimesPowerOf31<8>(LoadAsInts(next + 16)), LoadAsInts(next + 24));
      sums = _mm256_add_epi32(TimesPowerOf31<32>(sums), _mm256_add_epi32(front, back));
    }
    for (; count >= 8; count -= 8, next += 8) {
      sums = _mm256_add_epi32(TimesPowerOf31<8>(sums), LoadAsInts(next));
    }
    static constexpr uint32_t kWeights[] = {PowerOf31(7), PowerOf31(6), PowerOf31(5), PowerOf31(4),
                                            PowerOf31(3), PowerOf31(2), PowerOf31(1), PowerOf31(0)};
    hash = SumOfLanes(_mm256_mullo_epi32(sums, Load32(kWeights)));
  }
  for (; count > 0; --count) hash = 31 * hash + *next++;
  return hash;
}

}  // namespace siphon::routines
