// Base64, twelve bytes to sixteen digits at a time.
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

SIPHON_AVX2 uint64_t EncodeBlock(NarrowRef /*encoder*/, Bytes source, int32_t from, int32_t end,
                                 Bytes target, int32_t to, bool is_url) {
  int64_t size = int64_t{end} - from;
  if (size % 3 != 0 || !source.Covers(from, size) || !target.Covers(to, size / 3 * 4) ||
      source.reference == target.reference) {
    return kRoutineDeclined;
  }
  const uint8_t* in = source.data() + from;
  uint8_t* out = target.data() + to;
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
  for (int32_t round = 0; round < rounds; ++round, in += 16, out += 12) {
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
