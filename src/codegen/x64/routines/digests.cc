// One block of MD5 (RFC 1321), SHA-1, SHA-256 or SHA-512 (FIPS 180-4).
#include <array>

#include "codegen/x64/routines/routine.h"

namespace siphon::routines {
namespace {

// The fractions of the cube roots of the first primes. SHA-256 takes their upper halves.
constexpr uint64_t kCubeRoots[80] = {
    0x428a2f98d728ae22, 0x7137449123ef65cd, 0xb5c0fbcfec4d3b2f, 0xe9b5dba58189dbbc,
    0x3956c25bf348b538, 0x59f111f1b605d019, 0x923f82a4af194f9b, 0xab1c5ed5da6d8118,
    0xd807aa98a3030242, 0x12835b0145706fbe, 0x243185be4ee4b28c, 0x550c7dc3d5ffb4e2,
    0x72be5d74f27b896f, 0x80deb1fe3b1696b1, 0x9bdc06a725c71235, 0xc19bf174cf692694,
    0xe49b69c19ef14ad2, 0xefbe4786384f25e3, 0x0fc19dc68b8cd5b5, 0x240ca1cc77ac9c65,
    0x2de92c6f592b0275, 0x4a7484aa6ea6e483, 0x5cb0a9dcbd41fbd4, 0x76f988da831153b5,
    0x983e5152ee66dfab, 0xa831c66d2db43210, 0xb00327c898fb213f, 0xbf597fc7beef0ee4,
    0xc6e00bf33da88fc2, 0xd5a79147930aa725, 0x06ca6351e003826f, 0x142929670a0e6e70,
    0x27b70a8546d22ffc, 0x2e1b21385c26c926, 0x4d2c6dfc5ac42aed, 0x53380d139d95b3df,
    0x650a73548baf63de, 0x766a0abb3c77b2a8, 0x81c2c92e47edaee6, 0x92722c851482353b,
    0xa2bfe8a14cf10364, 0xa81a664bbc423001, 0xc24b8b70d0f89791, 0xc76c51a30654be30,
    0xd192e819d6ef5218, 0xd69906245565a910, 0xf40e35855771202a, 0x106aa07032bbd1b8,
    0x19a4c116b8d2d0c8, 0x1e376c085141ab53, 0x2748774cdf8eeb99, 0x34b0bcb5e19b48a8,
    0x391c0cb3c5c95a63, 0x4ed8aa4ae3418acb, 0x5b9cca4f7763e373, 0x682e6ff3d6b2b8a3,
    0x748f82ee5defb2fc, 0x78a5636f43172f60, 0x84c87814a1f0ab72, 0x8cc702081a6439ec,
    0x90befffa23631e28, 0xa4506cebde82bde9, 0xbef9a3f7b2c67915, 0xc67178f2e372532b,
    0xca273eceea26619c, 0xd186b8c721c0c207, 0xeada7dd6cde0eb1e, 0xf57d4f7fee6ed178,
    0x06f067aa72176fba, 0x0a637dc5a2c898a6, 0x113f9804bef90dae, 0x1b710b35131c471b,
    0x28db77f523047d84, 0x32caab7b40c72493, 0x3c9ebe0a15c9bebc, 0x431d67c49c100d4c,
    0x4cc5d4becb3e42b6, 0x597f299cfc657e2a, 0x5fcb6fab3ad6faec, 0x6c44198c4a475817};
constexpr auto kShortCubeRoots = [] {
  std::array<uint32_t, 64> halves{};
  for (size_t i = 0; i < halves.size(); ++i) halves[i] = kCubeRoots[i] >> 32;
  return halves;
}();
// The fractions of |sin 1| to |sin 64|.
constexpr uint32_t kSines[64] = {
    0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
    0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
    0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
    0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
    0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
    0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
    0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
    0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391};

constinit LibraryField md5_state("state"), sha1_state("state"), sha256_state("state"),
    sha512_state("state");

SIPHON_AVX2 uint64_t Md5(NarrowRef digest, Bytes input, int32_t from) {
  if (!input.Covers(from, 64)) return kRoutineDeclined;
  constexpr int kRotations[4][4] = {
      {7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
  constexpr int kFirstWord[4] = {0, 1, 5, 0}, kWordStep[4] = {1, 5, 3, 7};
  uint32_t* state = md5_state.In<Ints>(digest).data();
  uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
#pragma GCC unroll 64
  for (int i = 0; i < 64; ++i) {
    const int round = i / 16;
    const int word = (kFirstWord[round] + kWordStep[round] * i) % 16;
    a += kSines[i] + LoadUnaligned<uint32_t>(input.data() + from + 4 * word);
    if (round == 1) a += c & ~d;
    asm("" : "+r"(a));  // Keeps the compiler from moving these sums to after `b` is known.
    a += round == 0   ? d ^ (b & (c ^ d))
         : round == 1 ? b & d
         : round == 2 ? b ^ (c ^ d)
                      : c ^ (b | ~d);
    const uint32_t next = b + std::rotl(a, kRotations[round][i % 4]);
    a = std::exchange(d, std::exchange(c, std::exchange(b, next)));
  }
  state[0] += a;
  state[1] += b;
  state[2] += c;
  state[3] += d;
  return 0;
}

// Twenty rounds, four at a time. `words` holds the last sixteen of the schedule.
template <int kStage>
[[gnu::always_inline]] SIPHON_AVX2 inline void Sha1Stage(__m128i& abcd, __m128i& earlier,
                                                         __m128i (&words)[4]) {
#pragma GCC unroll 5
  for (int i = 5 * kStage; i < 5 * kStage + 5; ++i) {
    __m128i& word = words[i % 4];
    if (i >= 4) {
      word = _mm_sha1msg2_epu32(_mm_sha1msg1_epu32(word, words[(i + 1) % 4]) ^ words[(i + 2) % 4],
                                words[(i + 3) % 4]);
    }
    const __m128i with_e =
        i == 0 ? _mm_add_epi32(earlier, word) : _mm_sha1nexte_epu32(earlier, word);
    earlier = abcd;
    abcd = _mm_sha1rnds4_epu32(abcd, with_e, kStage);
  }
}

SIPHON_AVX2 uint64_t Sha1(NarrowRef digest, Bytes input, int32_t from) {
  if (!input.Covers(from, 64)) return kRoutineDeclined;
  uint32_t* state = sha1_state.In<Ints>(digest).data();
  __m128i words[4];
#pragma GCC unroll 4
  for (int i = 0; i < 4; ++i) words[i] = ReverseBytes(Load16(input.data() + from + 16 * i));
  const __m128i first_abcd = _mm_shuffle_epi32(Load16(state), 0x1b);
  const __m128i first_e = _mm_set_epi32(state[4], 0, 0, 0);
  __m128i abcd = first_abcd, earlier = first_e;
  Sha1Stage<0>(abcd, earlier, words);
  Sha1Stage<1>(abcd, earlier, words);
  Sha1Stage<2>(abcd, earlier, words);
  Sha1Stage<3>(abcd, earlier, words);
  Store16(state, _mm_shuffle_epi32(_mm_add_epi32(abcd, first_abcd), 0x1b));
  state[4] = _mm_extract_epi32(_mm_sha1nexte_epu32(earlier, first_e), 3);
  return 0;
}

SIPHON_AVX2 uint64_t Sha256(NarrowRef digest, Bytes input, int32_t from) {
  if (!input.Covers(from, 64)) return kRoutineDeclined;
  uint32_t* state = sha256_state.In<Ints>(digest).data();
  const __m128i front = Load16(state), back = Load16(state + 4);
  __m128i abef = _mm_shuffle_epi32(_mm_unpacklo_epi64(front, back), 0x1b);
  __m128i cdgh = _mm_shuffle_epi32(_mm_unpackhi_epi64(front, back), 0x1b);
  __m128i words[4];
#pragma GCC unroll 16
  for (int i = 0; i < 16; ++i) {
    __m128i& word = words[i % 4];
    if (i < 4) {
      word = SwapBytesOfWords(Load16(input.data() + from + 16 * i));
    } else {
      const __m128i seven_back = _mm_alignr_epi8(words[(i + 3) % 4], words[(i + 2) % 4], 4);
      word = _mm_sha256msg2_epu32(
          _mm_add_epi32(_mm_sha256msg1_epu32(word, words[(i + 1) % 4]), seven_back),
          words[(i + 3) % 4]);
    }
    const __m128i keyed = _mm_add_epi32(word, Load16(&kShortCubeRoots[4 * i]));
    cdgh = _mm_sha256rnds2_epu32(cdgh, abef, keyed);
    abef = _mm_sha256rnds2_epu32(abef, cdgh, _mm_shuffle_epi32(keyed, 0x0e));
  }
  abef = _mm_shuffle_epi32(abef, 0x1b);
  cdgh = _mm_shuffle_epi32(cdgh, 0x1b);
  Store16(state, _mm_add_epi32(front, _mm_unpacklo_epi64(abef, cdgh)));
  Store16(state + 4, _mm_add_epi32(back, _mm_unpackhi_epi64(abef, cdgh)));
  return 0;
}

SIPHON_AVX2 uint64_t Sha512(NarrowRef digest, Bytes input, int32_t from) {
  if (!input.Covers(from, 128)) return kRoutineDeclined;
  using std::rotr;
  uint64_t* state = sha512_state.In<Longs>(digest).data();
  uint64_t words[16], v[8];
  std::memcpy(v, state, sizeof(v));
  for (int i = 0; i < 16; ++i)
    words[i] = __builtin_bswap64(LoadUnaligned<uint64_t>(input.data() + from + 8 * i));
  for (int base = 0; base < 80; base += 16) {
#pragma GCC unroll 16
    for (int i = 0; i < 16; ++i) {
      if (base > 0) {
        const uint64_t x = words[(i + 1) % 16], y = words[(i + 14) % 16];
        words[i] += (rotr(x, 1) ^ rotr(x, 8) ^ x >> 7) + words[(i + 9) % 16] +
                    (rotr(y, 19) ^ rotr(y, 61) ^ y >> 6);
      }
      // The working variables stay where they are, and their names move on.
      const auto at = [i](int name) { return (name + 16 - i) % 8; };
      const uint64_t a = v[at(0)], b = v[at(1)], c = v[at(2)], e = v[at(4)], f = v[at(5)],
                     g = v[at(6)];
      const uint64_t sum = v[at(7)] + kCubeRoots[base + i] + words[i] + (g ^ (e & (f ^ g))) +
                           (rotr(e, 14) ^ rotr(e, 18) ^ rotr(e, 41));
      v[at(3)] += sum;
      v[at(7)] = sum + (rotr(a, 28) ^ rotr(a, 34) ^ rotr(a, 39)) + (b ^ ((a ^ b) & (b ^ c)));
    }
  }
#pragma GCC unroll 8
  for (int i = 0; i < 8; ++i) state[i] += v[i];
  return 0;
}

}  // namespace

using enum BasicType;

SIPHON_ROUTINE(kMd5, Define<Md5>{kInt});
SIPHON_ROUTINE(kSha1, Define<Sha1>{kInt, CpuFeature::kSha});
SIPHON_ROUTINE(kSha256, Define<Sha256>{kInt, CpuFeature::kSha});
SIPHON_ROUTINE(kSha512, Define<Sha512>{kLong});

}  // namespace siphon::routines
