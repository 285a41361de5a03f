// ChaCha20's key stream and Poly1305's sum (RFC 8439).
#include "codegen/x64/routines/routine.h"

namespace siphon::routines {
namespace {

constexpr int kWords = 16;
constexpr int kLanes = 8;  // Blocks made at once. The library takes any number that fits.
constexpr int kStreamBytes = kLanes * kWords * 4;

template <int kBits>
SIPHON_AVX2 inline __m256i RotateLeft(__m256i words) {
  if constexpr (kBits % 8 == 0) {
    constexpr int64_t kLow = kBits == 8 ? 0x0605'0407'0201'0003 : 0x0504'0706'0100'0302;
    constexpr int64_t kHigh = kLow + 0x0808'0808'0808'0808;
    return _mm256_shuffle_epi8(words, _mm256_setr_epi64x(kLow, kHigh, kLow, kHigh));
  } else {
    return _mm256_slli_epi32(words, kBits) | _mm256_srli_epi32(words, 32 - kBits);
  }
}

[[gnu::always_inline]] SIPHON_AVX2 inline void QuarterRound(__m256i& a, __m256i& b, __m256i& c,
                                                            __m256i& d) {
  d = RotateLeft<16>(d ^ (a = _mm256_add_epi32(a, b)));
  b = RotateLeft<12>(b ^ (c = _mm256_add_epi32(c, d)));
  d = RotateLeft<8>(d ^ (a = _mm256_add_epi32(a, b)));
  b = RotateLeft<7>(b ^ (c = _mm256_add_epi32(c, d)));
}

// Each vector holds one word of every block. This writes four neighbouring words of each.
[[gnu::always_inline]] SIPHON_AVX2 inline void StoreFourWords(const __m256i* words, uint8_t* out) {
  const __m256i low01 = _mm256_unpacklo_epi32(words[0], words[1]);
  const __m256i low23 = _mm256_unpacklo_epi32(words[2], words[3]);
  const __m256i high01 = _mm256_unpackhi_epi32(words[0], words[1]);
  const __m256i high23 = _mm256_unpackhi_epi32(words[2], words[3]);
  const __m256i rows[] = {_mm256_unpacklo_epi64(low01, low23), _mm256_unpackhi_epi64(low01, low23),
                          _mm256_unpacklo_epi64(high01, high23),
                          _mm256_unpackhi_epi64(high01, high23)};
#pragma GCC unroll 4
  for (size_t block = 0; block < 4; ++block) {
    Store16(out + 64 * block, _mm256_castsi256_si128(rows[block]));
    Store16(out + 64 * (block + 4), _mm256_extracti128_si256(rows[block], 1));
  }
}

SIPHON_AVX2 uint64_t ChaChaBlocks(Ints state, Bytes stream) {
  if (!state.Covers(0, kWords) || !stream.Covers(0, kStreamBytes)) return kRoutineDeclined;
  const auto start = [words = state.data()](int word) SIPHON_AVX2 {
    constexpr int kCounter = 12;
    const __m256i same = _mm256_set1_epi32(static_cast<int32_t>(words[word]));
    return word == kCounter ? _mm256_add_epi32(same, _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7))
                            : same;
  };
  __m256i x[kWords];
#pragma GCC unroll 16
  for (int i = 0; i < kWords; ++i) x[i] = start(i);
  for (int round = 0; round < 10; ++round) {
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) QuarterRound(x[i], x[4 + i], x[8 + i], x[12 + i]);
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) {
      QuarterRound(x[i], x[4 + (i + 1) % 4], x[8 + (i + 2) % 4], x[12 + (i + 3) % 4]);
    }
  }
#pragma GCC unroll 16
  for (int i = 0; i < kWords; ++i) x[i] = _mm256_add_epi32(x[i], start(i));
#pragma GCC unroll 4
  for (size_t i = 0; i < kWords; i += 4) StoreFourWords(x + i, stream.data() + 4 * i);
  return kStreamBytes;
}

// The library keeps a number modulo 2^130 - 5 as five signed limbs, 26 bits apart.
using Wide = unsigned __int128;
constexpr int kLimbs = 5, kLimbBits = 26;
constexpr uint64_t kLimbMask = (uint64_t{1} << kLimbBits) - 1;
constexpr int kBlock = 16;

uint64_t Poly1305Blocks(NarrowRef /*mac*/, Bytes input, int32_t from, int32_t size, Longs sum,
                        Longs key) {
  if (!input.Covers(from, size) || Int(size) > kMaxBytes / 4 || !sum.Covers(0, kLimbs) ||
      !key.Covers(0, kLimbs)) {
    return kRoutineDeclined;
  }
  // Sixteen times the modulus makes every limb positive.
  uint64_t* limbs = sum.data();
  const auto positive = [&](int i) { return Wide{limbs[i] + 16 * (kLimbMask - (i == 0 ? 4 : 0))}; };
  const Wide low = positive(0) + (positive(1) << 26) + (positive(2) << 52);
  const Wide high = (low >> 64) + (positive(3) << 14) + (positive(4) << 40);
  Wide h = high << 64 | static_cast<uint64_t>(low);
  auto top = static_cast<uint64_t>(high >> 64);  // The bits from 128 on.

  Wide r = 0;
  for (int i = kLimbs - 1; i >= 0; --i) r = (r << kLimbBits) + static_cast<int64_t>(key.data()[i]);
  const auto r0 = static_cast<uint64_t>(r), r1 = static_cast<uint64_t>(r >> 64);
  // The key is clamped, so 2^128 * r1 is 5 * r1 / 4 in the field and no sum below overflows.
  const uint64_t folded = r1 + (r1 >> 2);
  const auto reduce = [&] {
    const uint64_t excess = (top >> 2) * 5;
    top = (top & 3) + __builtin_add_overflow(h, excess, &h);
  };
  reduce();
  for (const uint8_t* in = input.data() + from; size >= kBlock; size -= kBlock, in += kBlock) {
    top += 1 + __builtin_add_overflow(h, LoadUnaligned<Wide>(in), &h);
    const auto h0 = static_cast<uint64_t>(h), h1 = static_cast<uint64_t>(h >> 64);
    const Wide d0 = Wide{h0} * r0 + Wide{h1} * folded;
    const Wide d1 =
        Wide{h0} * r1 + Wide{h1} * r0 + static_cast<uint64_t>(top * folded) + (d0 >> 64);
    h = d1 << 64 | static_cast<uint64_t>(d0);
    top = top * r0 + static_cast<uint64_t>(d1 >> 64);
    reduce();
  }
  for (int i = 0; i < kLimbs - 1; ++i, h >>= kLimbBits)
    limbs[i] = static_cast<uint64_t>(h) & kLimbMask;
  limbs[kLimbs - 1] = static_cast<uint64_t>(h) + (top << 24);
  return 0;
}

}  // namespace

SIPHON_ROUTINE(kChaChaBlocks, Define<ChaChaBlocks>{BasicType::kByte});
SIPHON_ROUTINE(kPoly1305Blocks, Define<Poly1305Blocks>{BasicType::kLong, CpuFeature::kPlain});

}  // namespace siphon::routines
