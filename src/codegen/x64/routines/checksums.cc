// CRC-32, CRC-32C and Adler-32.
#include <algorithm>
#include <array>

#include "codegen/x64/routines/routine.h"

namespace siphon::routines {
namespace {

// Polynomials are reflected: the top bit is the constant term.
constexpr uint32_t kZipPolynomial = 0xedb88320;
constexpr uint32_t kCastagnoliPolynomial = 0x82f63b78;

constexpr uint32_t TimesPowerOfX(uint32_t value, int exponent, uint32_t modulus) {
  while (exponent-- > 0) value = value >> 1 ^ ((value & 1) != 0 ? modulus : 0);
  return value;
}

constexpr auto kZipTable = [] {
  std::array<uint32_t, 256> table{};
  for (uint32_t i = 0; i < table.size(); ++i) table[i] = TimesPowerOfX(i, 8, kZipPolynomial);
  return table;
}();

template <uint32_t kPolynomial>
SIPHON_AVX2 inline uint32_t CrcOfFew(uint32_t crc, const uint8_t* next, size_t size) {
  if constexpr (kPolynomial == kCastagnoliPolynomial) {
    for (; size >= 8; size -= 8, next += 8) crc = _mm_crc32_u64(crc, LoadUnaligned<uint64_t>(next));
    for (; size > 0; --size) crc = _mm_crc32_u8(crc, *next++);
  } else {
    for (; size > 0; --size) crc = crc >> 8 ^ kZipTable[(crc ^ *next++) & 0xff];
  }
  return crc;
}

// Sixteen bytes that count for as much as `block` does, when they lie `kBytes` further on.
template <uint32_t kPolynomial, int kBytes>
SIPHON_AVX2 inline __m128i Advance(__m128i block) {
  constexpr int64_t kFirst = int64_t{TimesPowerOfX(1U << 31, 8 * kBytes + 32, kPolynomial)} << 1;
  constexpr int64_t kSecond = int64_t{TimesPowerOfX(1U << 31, 8 * kBytes - 32, kPolynomial)} << 1;
  const __m128i factors = _mm_set_epi64x(kSecond, kFirst);
  return _mm_clmulepi64_si128(block, factors, 0x00) ^ _mm_clmulepi64_si128(block, factors, 0x11);
}

template <uint32_t kPolynomial>
SIPHON_AVX2 uint32_t Crc(uint32_t crc, const uint8_t* next, size_t size) {
  if (size < 32) return CrcOfFew<kPolynomial>(crc, next, size);
  const uint8_t* end = next + size;
  __m128i sum = Load16(next) ^ _mm_cvtsi32_si128(crc);
  next += 16;
  if (size >= 128) {
    __m128i lanes[4] = {sum, Load16(next), Load16(next + 16), Load16(next + 32)};
    for (next += 48; end - next >= 64; next += 64) {
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i)
        lanes[i] = Advance<kPolynomial, 64>(lanes[i]) ^ Load16(next + 16 * i);
    }
    sum = Advance<kPolynomial, 48>(lanes[0]) ^ Advance<kPolynomial, 32>(lanes[1]) ^
          Advance<kPolynomial, 16>(lanes[2]) ^ lanes[3];
  }
  for (; end - next >= 16; next += 16) sum = Advance<kPolynomial, 16>(sum) ^ Load16(next);
  uint8_t folded[16];
  Store16(folded, sum);
  return CrcOfFew<kPolynomial>(CrcOfFew<kPolynomial>(0, folded, 16), next, end - next);
}

SIPHON_AVX2 uint32_t ZipCrc(uint32_t crc, const uint8_t* next, size_t size) {
  return ~Crc<kZipPolynomial>(~crc, next, size);
}

SIPHON_AVX2 uint32_t Adler(uint32_t adler, const uint8_t* next, size_t size) {
  constexpr uint32_t kModulus = 65521;
  constexpr size_t kRun = 4096;  // Short enough for sums of 32 bits.
  uint32_t low = adler & 0xffff, high = adler >> 16;
  const __m256i zero = _mm256_setzero_si256();
  const __m256i weights = _mm256_setr_epi64x(0x191a1b1c1d1e1f20, 0x1112131415161718,
                                             0x090a0b0c0d0e0f10, 0x0102030405060708);
  while (size >= 32) {
    const size_t run = std::min(kRun, AlignDown(size, 32));
    __m256i sums = zero, earlier_sums = zero, weighted = zero;
    for (size_t at = 0; at < run; at += 32) {
      const __m256i bytes = Load32(next + at);
      earlier_sums = _mm256_add_epi32(earlier_sums, sums);
      sums = _mm256_add_epi32(sums, _mm256_sad_epu8(bytes, zero));
      weighted = _mm256_add_epi32(
          weighted, _mm256_madd_epi16(_mm256_maddubs_epi16(bytes, weights), _mm256_set1_epi16(1)));
    }
    high = (high + low * run + 32 * SumOfLanes(earlier_sums) + SumOfLanes(weighted)) % kModulus;
    low = (low + SumOfLanes(sums)) % kModulus;
    next += run;
    size -= run;
  }
  for (; size > 0; --size) high += low += *next++;
  return high % kModulus << 16 | low % kModulus;
}

template <auto kUpdate>
SIPHON_AVX2 uint64_t OfByte(uint32_t checksum, uint8_t byte) {
  return kUpdate(checksum, &byte, 1);
}

template <auto kUpdate>
SIPHON_AVX2 uint64_t OfArray(uint32_t checksum, Bytes bytes, int32_t from, int32_t count) {
  return bytes.Covers(from, count) ? kUpdate(checksum, bytes.data() + from, count)
                                   : kRoutineDeclined;
}

template <auto kUpdate>
SIPHON_AVX2 uint64_t OfMemory(uint32_t checksum, const uint8_t* base, int32_t from,
                              uint32_t count) {
  return base != nullptr && count <= kMaxBytes ? kUpdate(checksum, base + from, count)
                                               : kRoutineDeclined;
}

SIPHON_AVX2 uint64_t CastagnoliOfArray(uint32_t crc, Bytes bytes, int32_t from, int32_t end) {
  return OfArray<Crc<kCastagnoliPolynomial>>(crc, bytes, from, end - from);
}

}  // namespace

using enum CpuFeature;

SIPHON_ROUTINE(kCrc32OfByte, Define<OfByte<ZipCrc>>{.needs = kAes});
SIPHON_ROUTINE(kCrc32OfArray, Define<OfArray<ZipCrc>>{.needs = kAes});
SIPHON_ROUTINE(kCrc32OfMemory, Define<OfMemory<ZipCrc>>{.needs = kAes});
SIPHON_ROUTINE(kCrc32cOfArray, Define<CastagnoliOfArray>{.needs = kAes});
SIPHON_ROUTINE(kAdlerOfByte, Define<OfByte<Adler>>{});
SIPHON_ROUTINE(kAdlerOfArray, Define<OfArray<Adler>>{});
SIPHON_ROUTINE(kAdlerOfMemory, Define<OfMemory<Adler>>{});

}  // namespace siphon::routines
