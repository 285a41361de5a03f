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

// x^95 divided by the polynomial.
constexpr int64_t kZipReciprocal = [] {
  uint64_t quotient = 1;
  for (int i = 1; i < 64; ++i) {
    quotient |= uint64_t{TimesPowerOfX(kZipPolynomial, i - 1, kZipPolynomial) & 1} << i;
  }
  return static_cast<int64_t>(quotient);
}();

// Of eight bytes, by Barrett's reduction.
SIPHON_AVX2 inline uint32_t ZipCrcOfWord(uint64_t word) {
  const __m128i factors = _mm_set_epi64x(int64_t{kZipPolynomial} << 1 | 1, kZipReciprocal);
  const __m128i quotient = _mm_clmulepi64_si128(_mm_cvtsi64_si128(word), factors, 0x00);
  return _mm_extract_epi32(_mm_clmulepi64_si128(quotient, factors, 0x10), 2);
}

template <uint32_t kPolynomial>
SIPHON_AVX2 inline uint32_t CrcOfFew(uint32_t crc, const uint8_t* next, size_t size) {
  if constexpr (kPolynomial == kCastagnoliPolynomial) {
    for (; size >= 8; size -= 8, next += 8) crc = _mm_crc32_u64(crc, LoadUnaligned<uint64_t>(next));
    for (; size > 0; --size) crc = _mm_crc32_u8(crc, *next++);
  } else {
    for (; size >= 8; size -= 8, next += 8) crc = ZipCrcOfWord(crc ^ LoadUnaligned<uint64_t>(next));
    for (; size > 0; --size) crc = crc >> 8 ^ kZipTable[(crc ^ *next++) & 0xff];
  }
  return crc;
}

template <uint32_t kPolynomial, int kBytes>
inline __m128i FactorsToAdvance() {
  constexpr int64_t kFirst = int64_t{TimesPowerOfX(1U << 31, 8 * kBytes + 32, kPolynomial)} << 1;
  constexpr int64_t kSecond = int64_t{TimesPowerOfX(1U << 31, 8 * kBytes - 32, kPolynomial)} << 1;
  return _mm_set_epi64x(kSecond, kFirst);
}

// Sixteen bytes that count for as much as `block` does, when they lie `kBytes` further on.
template <uint32_t kPolynomial, int kBytes>
SIPHON_AVX2 inline __m128i Advance(__m128i block) {
  const __m128i factors = FactorsToAdvance<kPolynomial, kBytes>();
  return _mm_clmulepi64_si128(block, factors, 0x00) ^ _mm_clmulepi64_si128(block, factors, 0x11);
}

template <uint32_t kPolynomial, int kBytes>
SIPHON_WIDE inline __m512i Advance(__m512i blocks) {
  const __m512i factors = FourTimes(FactorsToAdvance<kPolynomial, kBytes>());
  return _mm512_clmulepi64_epi128(blocks, factors, 0x00) ^
         _mm512_clmulepi64_epi128(blocks, factors, 0x11);
}

// Folds a multiple of 64 bytes, and at least 256, into their last sixteen.
template <uint32_t kPolynomial>
SIPHON_WIDE __m128i FoldWidely(uint32_t crc, const uint8_t* next, size_t size) {
  const uint8_t* end = next + size;
  __m512i lanes[4] = {Load64(next) ^ _mm512_maskz_set1_epi32(1, crc), Load64(next + 64),
                      Load64(next + 128), Load64(next + 192)};
  for (next += 256; end - next >= 256; next += 256) {
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i)
      lanes[i] = Advance<kPolynomial, 256>(lanes[i]) ^ Load64(next + 64 * i);
  }
  __m512i sum = Advance<kPolynomial, 192>(lanes[0]) ^ Advance<kPolynomial, 128>(lanes[1]) ^
                Advance<kPolynomial, 64>(lanes[2]) ^ lanes[3];
  for (; next < end; next += 64) sum = Advance<kPolynomial, 64>(sum) ^ Load64(next);
  return Advance<kPolynomial, 48>(Quarter<0>(sum)) ^ Advance<kPolynomial, 32>(Quarter<1>(sum)) ^
         Advance<kPolynomial, 16>(Quarter<2>(sum)) ^ Quarter<3>(sum);
}

template <uint32_t kPolynomial>
SIPHON_AVX2 uint32_t Crc(uint32_t crc, const uint8_t* next, size_t size) {
  if (size < 32) return CrcOfFew<kPolynomial>(crc, next, size);
  const uint8_t* end = next + size;
  __m128i sum = Load16(next) ^ _mm_cvtsi32_si128(crc);
  if (size >= 256 && has_wide_codes) {
    sum = FoldWidely<kPolynomial>(crc, next, AlignDown(size, 64));
    next += AlignDown(size, 64);
  } else if (next += 16; size >= 128) {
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

SIPHON_AVX2 uint64_t CastagnoliOfMemory(uint32_t crc, const uint8_t* base, int32_t from,
                                        int32_t end) {
  return OfMemory<Crc<kCastagnoliPolynomial>>(crc, base, from, end - from);
}

}  // namespace

using enum CpuFeature;

SIPHON_ROUTINE(kCrc32OfByte, Define<OfByte<ZipCrc>>{.needs = kAes});
SIPHON_ROUTINE(kCrc32OfArray, Define<OfArray<ZipCrc>>{.needs = kAes});
SIPHON_ROUTINE(kCrc32OfMemory, Define<OfMemory<ZipCrc>>{.needs = kAes});
SIPHON_ROUTINE(kCrc32cOfArray, Define<CastagnoliOfArray>{.needs = kAes});
SIPHON_ROUTINE(kCrc32cOfMemory, Define<CastagnoliOfMemory>{.needs = kAes});
SIPHON_ROUTINE(kAdlerOfByte, Define<OfByte<Adler>>{});
SIPHON_ROUTINE(kAdlerOfArray, Define<OfArray<Adler>>{});
SIPHON_ROUTINE(kAdlerOfMemory, Define<OfMemory<Adler>>{});

}  // namespace siphon::routines
