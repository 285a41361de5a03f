// Base64, twelve bytes to sixteen digits at a time, or four times as many.
#include <algorithm>

#include "codegen/x64/routines/routine.h"

namespace siphon::routines {
namespace {

SIPHON_AVX2 inline __m128i Above(__m128i bytes, char bound) {
  return _mm_cmpgt_epi8(bytes, _mm_set1_epi8(bound));
}
SIPHON_AVX2 inline __m128i Within(__m128i bytes, char first, char last) {
  return Above(bytes, first - 1) & ~Above(bytes, last);
}
SIPHON_AVX2 inline __m128i Where(__m128i mask, int value) { return mask & _mm_set1_epi8(value); }

SIPHON_AVX2 inline __m128i EncodeTwelve(__m128i bytes, bool is_url) {
  const __m128i groups =
      _mm_shuffle_epi8(bytes, _mm_setr_epi8(2, 1, 0, -1, 5, 4, 3, -1, 8, 7, 6, -1, 11, 10, 9, -1));
  const __m128i sixes = _mm_srli_epi32(groups, 18) |
                        (_mm_srli_epi32(groups, 4) & _mm_set1_epi32(0x3f00)) |
                        (_mm_slli_epi32(groups, 10) & _mm_set1_epi32(0x3f0000)) |
                        (_mm_slli_epi32(groups, 24) & _mm_set1_epi32(0x3f000000));
  const __m128i distance = Where(Within(sixes, 0, 25), 'A') |
                           Where(Within(sixes, 26, 51), 'a' - 26) |
                           Where(Within(sixes, 52, 61), '0' - 52) |
                           Where(Within(sixes, 62, 62), (is_url ? '-' : '+') - 62) |
                           Where(Above(sixes, 62), (is_url ? '_' : '/') - 63);
  return _mm_add_epi8(sixes, distance);
}

constexpr const char* kAlphabets[] = {
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/",
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"};

template <size_t kSize>
consteval std::array<int8_t, kSize> TableOf(auto entry) {
  std::array<int8_t, kSize> table{};
  for (size_t i = 0; i < kSize; ++i) table[i] = static_cast<int8_t>(entry(static_cast<int>(i)));
  return table;
}

// Between groups of three bytes and ints that have their first byte highest.
constexpr auto kSpread = TableOf<64>([](int i) { return i / 4 * 3 + std::max(2 - i % 4, 0); });
constexpr auto kGathered = TableOf<64>([](int i) { return i / 3 * 4 + 2 - i % 3; });
// By character and alphabet; negative for what is no digit.
constexpr auto kValues = TableOf<256>(
    [](int i) { return std::string_view(kAlphabets[i / 128]).find(static_cast<char>(i % 128)); });

SIPHON_WIDE inline __m512i Permute(__m512i indices, __m512i table) {
  return _mm512_maskz_permutexvar_epi8(~0ULL, indices, table);
}

SIPHON_WIDE void EncodeWidely(const uint8_t* in, size_t size, uint8_t* out, bool is_url) {
  const __m512i spread = Load64(kSpread.data()), alphabet = Load64(kAlphabets[is_url]);
  const __m512i shifts = _mm512_set1_epi64(0x20262c32'00060c12);
  const auto encode = [=](__m512i bytes) SIPHON_WIDE {
    return Permute(_mm512_maskz_multishift_epi64_epi8(~0ULL, shifts, Permute(spread, bytes)),
                   alphabet);
  };
  for (; size >= 64; size -= 48, in += 48, out += 64) Store64(out, encode(Load64(in)));
  for (size_t piece = 0; size > 0; size -= piece, in += piece, out += 64) {
    piece = std::min<size_t>(size, 48);
    _mm512_mask_storeu_epi8(out, _bzhi_u64(~0ULL, piece / 3 * 4),
                            encode(_mm512_maskz_loadu_epi8(_bzhi_u64(~0ULL, piece), in)));
  }
}

// Of 64 digits each. Gives how many it has decoded.
SIPHON_WIDE int32_t DecodeWidely(const uint8_t* in, int32_t rounds, uint8_t* out, bool is_url) {
  const int8_t* values = kValues.data() + (is_url ? 128 : 0);
  const __m512i low = Load64(values), high = Load64(values + 64), order = Load64(kGathered.data());
  for (int32_t round = 0; round < rounds; ++round, in += 64, out += 48) {
    const __m512i digits = Load64(in);
    const __m512i sixes = _mm512_permutex2var_epi8(low, digits, high);
    if (_mm512_movepi8_mask(sixes | digits) != 0) return round;
    const __m512i pairs = _mm512_maddubs_epi16(sixes, _mm512_set1_epi16(0x0140));
    const __m512i groups = _mm512_madd_epi16(pairs, _mm512_set1_epi32(0x00011000));
    _mm512_mask_storeu_epi32(out, 0xfff, Permute(order, groups));
  }
  return rounds;
}

SIPHON_AVX2 uint64_t EncodeBlock(NarrowRef /*encoder*/, Bytes source, int32_t from, int32_t end,
                                 Bytes target, int32_t to, bool is_url) {
  int64_t size = int64_t{end} - from;
  if (size % 3 != 0 || !source.Covers(from, size) || !target.Covers(to, size / 3 * 4) ||
      source.reference == target.reference) {
    return kRoutineDeclined;
  }
  const uint8_t* in = source.data() + from;
  uint8_t* out = target.data() + to;
  if (has_wide_codes) EncodeWidely(in, std::exchange(size, 0), out, is_url);
  for (; size >= 16; size -= 12, in += 12, out += 16)
    Store16(out, EncodeTwelve(Load16(in), is_url));
  for (; size > 0; size -= 3, in += 3, out += 4) {
    _mm_storeu_si32(out, EncodeTwelve(_mm_cvtsi32_si128(in[0] | in[1] << 8 | in[2] << 16), is_url));
  }
  return 0;
}

// Stops before sixteen characters that are not all digits; the caller goes on one by one.
SIPHON_AVX2 uint64_t DecodeBlock(NarrowRef /*decoder*/, Bytes source, int32_t from, int32_t end,
                                 Bytes target, int32_t to, bool is_url, bool /*is_mime*/) {
  if (source.is_null() || from < 0 || end < from || end > source.length() ||
      !target.Covers(to, 0) || source.reference == target.reference) {
    return kRoutineDeclined;
  }
  const int32_t rounds =
      std::min({(end - from) / 16, (target.length() - to) / 12, int{kMaxBytes / 16}});
  const char plus = is_url ? '-' : '+', slash = is_url ? '_' : '/';
  const uint8_t* in = source.data() + from;
  uint8_t* out = target.data() + to;
  int32_t round = has_wide_codes && rounds >= 4 ? 4 * DecodeWidely(in, rounds / 4, out, is_url) : 0;
  for (in += 16 * round, out += 12 * round; round < rounds; ++round, in += 16, out += 12) {
    const __m128i digits = Load16(in);
    const __m128i distance =
        Where(Within(digits, 'A', 'Z'), -'A') | Where(Within(digits, 'a', 'z'), 26 - 'a') |
        Where(Within(digits, '0', '9'), 52 - '0') | Where(Within(digits, plus, plus), 62 - plus) |
        Where(Within(digits, slash, slash), 63 - slash);
    if (_mm_movemask_epi8(_mm_cmpeq_epi8(distance, _mm_setzero_si128())) != 0) break;
    const __m128i pairs = _mm_maddubs_epi16(_mm_add_epi8(digits, distance), _mm_set1_epi16(0x0140));
    const __m128i bytes =
        _mm_shuffle_epi8(_mm_madd_epi16(pairs, _mm_set1_epi32(0x00011000)),
                         _mm_setr_epi8(2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12, 0, 0, 0, 0));
    _mm_storeu_si64(out, bytes);
    _mm_storeu_si32(out + 8, _mm_srli_si128(bytes, 8));
  }
  return out - (target.data() + to);
}

}  // namespace

SIPHON_ROUTINE(kBase64Encode, Define<EncodeBlock>{BasicType::kByte});
SIPHON_ROUTINE(kBase64Decode, Define<DecodeBlock>{BasicType::kByte});

}  // namespace siphon::routines
