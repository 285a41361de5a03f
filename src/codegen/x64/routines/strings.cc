// Comparing, searching, hashing and recoding the arrays behind strings.
#include "codegen/x64/routines/allocation.h"
#include "codegen/x64/routines/scans.h"

namespace siphon::routines {
namespace {

SIPHON_AVX2 uint64_t CountPositives(Bytes bytes, int32_t first, int32_t count) {
  if (!bytes.Covers(first, count)) return kRoutineDeclined;
  const uint8_t* start = bytes.data() + first;
  return FindByte(count, [=](auto load) SIPHON_AVX2 { return load(start); });
}

SIPHON_AVX2 uint64_t HasNegatives(Bytes bytes, int32_t first, int32_t count) {
  const uint64_t positives = CountPositives(bytes, first, count);
  return positives == kRoutineDeclined ? positives : positives < Int(count);
}

SIPHON_AVX2 uint64_t Equals(Bytes a, Bytes b) {
  if (!a.IsModest() || b.is_null()) return kRoutineDeclined;
  return a.length() == b.length() && Mismatch(a.data(), b.data(), a.length()) == a.length();
}

template <typename Text>
SIPHON_AVX2 uint64_t Compare(Text a, Text b) {
  if (!a.IsModest() || b.is_null()) return kRoutineDeclined;
  const int32_t common = std::min(a.length(), b.length());
  const int32_t at = Mismatch(a.data(), b.data(), common);
  return Int(at < common ? a.data()[at] - b.data()[at] : a.length() - b.length());
}

SIPHON_AVX2 uint64_t CompareMixed(Bytes a, Utf16 b) {
  if (!a.IsModest() || b.is_null()) return kRoutineDeclined;
  const int32_t common = std::min(a.length(), b.length());
  const uint8_t* narrow = a.data();
  const char16_t* wide = b.data();
  int32_t at = 0;
  while (common >= 16 && at < common) {
    const int32_t start = std::min(at, common - 16);
    const uint32_t differs = ~_mm256_movemask_epi8(
        _mm256_cmpeq_epi16(_mm256_cvtepu8_epi16(Load16(narrow + start)), Load32(wide + start)));
    if (differs != 0) {
      at = start + _tzcnt_u32(differs) / 2;
      break;
    }
    at = start + 16;
  }
  while (at < common && narrow[at] == wide[at]) ++at;
  return Int(at < common ? narrow[at] - wide[at] : a.length() - b.length());
}

template <typename Text>
SIPHON_AVX2 uint64_t Hash(Text text) {
  return text.IsModest() ? PolynomialHash(0, text.data(), text.length()) : kRoutineDeclined;
}

template <typename T>
SIPHON_AVX2 inline __m256i Matches(__m256i units, T wanted) {
  return sizeof(T) == 1 ? _mm256_cmpeq_epi8(units, _mm256_set1_epi8(wanted))
                        : _mm256_cmpeq_epi16(units, _mm256_set1_epi16(wanted));
}

template <typename Text>
SIPHON_AVX2 uint64_t IndexOfChar(Text text, int32_t wanted, int32_t from, int32_t end) {
  using Unit = std::remove_pointer_t<decltype(text.data())>;
  const auto unit = static_cast<Unit>(wanted);
  if (!text.Covers(from, int64_t{end} - from) || unit != wanted) return kRoutineDeclined;
  const Unit* start = text.data() + from;
  const auto probe = [=](auto load) SIPHON_AVX2 { return Matches(load(start), unit); };
  const int32_t at = from + FindByte((end - from) * sizeof(Unit), probe) / sizeof(Unit);
  return Int(at < end ? at : -1);
}

// Looks for the places where the pattern's first and last characters both fit.
template <typename Text, typename Pattern>
SIPHON_AVX2 uint64_t IndexOf(Text text, int32_t end, Pattern pattern, int32_t length,
                             int32_t from) {
  using Unit = std::remove_pointer_t<decltype(text.data())>;
  if (!text.Covers(from, int64_t{end} - from) || length == 0 || !pattern.Covers(0, length)) {
    return kRoutineDeclined;
  }
  const auto* wanted = pattern.data();
  const Unit first = wanted[0], last = wanted[length - 1];
  const int32_t places = end - length + 1;
  size_t compared = 0;
  for (int32_t at = from; at < places; ++at) {
    const Unit* start = text.data() + at;
    const auto probe = [=](auto load) SIPHON_AVX2 {
      return Matches(load(start), first) & Matches(load(start + length - 1), last);
    };
    at += FindByte((places - at) * sizeof(Unit), probe) / sizeof(Unit);
    if (at == places) break;
    int32_t same = 1;
    while (same < length && text.data()[at + same] == wanted[same]) ++same;
    if (same == length) return at;
    if ((compared += same) > kMaxBytes / 8) return kRoutineDeclined;
  }
  return Int(-1);
}

template <typename Source, typename Target>
bool CanRecode(Source source, int32_t from, Target target, int32_t to, int32_t count) {
  return source.Covers(from, count) && target.Covers(to, count) &&
         source.reference != target.reference;
}

template <typename Target>
SIPHON_AVX2 uint64_t Inflate(Bytes source, int32_t from, Target target, int32_t to, int32_t count) {
  if (!CanRecode(source, from, target, to, count)) return kRoutineDeclined;
  const uint8_t* in = source.data() + from;
  char16_t* out = target.data() + to;
  if (count >= 16) {
    for (int32_t i = 0; i < count - 16; i += 16)
      Store32(out + i, _mm256_cvtepu8_epi16(Load16(in + i)));
    Store32(out + count - 16, _mm256_cvtepu8_epi16(Load16(in + count - 16)));
  } else if (count >= 8) {
    for (const int32_t i : {0, count - 8}) {
      Store16(out + i, _mm_cvtepu8_epi16(_mm_cvtsi64_si128(LoadUnaligned<int64_t>(in + i))));
    }
  } else {
#pragma GCC unroll 7
    for (int32_t i = 0; i < 7; ++i) {
      if (i < count) out[i] = in[i];
    }
  }
  return 0;
}

// Copies characters to bytes up to the first that is above `kLargest`, and gives their number.
template <typename Source, int kLargest>
SIPHON_AVX2 uint64_t Encode(Source source, int32_t from, Bytes target, int32_t to, int32_t count) {
  if (!CanRecode(source, from, target, to, count)) return kRoutineDeclined;
  const char16_t* in = source.data() + from;
  uint8_t* out = target.data() + to;
  const __m256i too_high = _mm256_set1_epi16(~kLargest);
  int32_t done = 0;
  while (count >= 16 && done < count) {
    const int32_t at = std::min(done, count - 16);
    const __m256i units = Load32(in + at);
    if (!_mm256_testz_si256(units, too_high)) break;
    Store16(out + at,
            _mm_packus_epi16(_mm256_castsi256_si128(units), _mm256_extracti128_si256(units, 1)));
    done = at + 16;
  }
  while (count >= 8 && done < count) {
    const int32_t at = std::min(done, count - 8);
    const __m128i units = Load16(in + at);
    if (!_mm_testz_si128(units, _mm256_castsi256_si128(too_high))) break;
    _mm_storeu_si64(out + at, _mm_packus_epi16(units, units));
    done = at + 8;
  }
  for (; done < count && in[done] <= kLargest; ++done) out[done] = in[done];
  return done;
}

template <typename Source>
SIPHON_AVX2 uint64_t Compress(Source source, int32_t from, Bytes target, int32_t to,
                              int32_t count) {
  const uint64_t done = Encode<Source, 0xff>(source, from, target, to, count);
  return done == kRoutineDeclined || done == Int(count) ? done : 0;
}

uint64_t GetChars(Utf16 source, int32_t from, int32_t end, Chars target, int32_t to) {
  const int64_t count = int64_t{end} - from;
  if (!source.Covers(from, count) || !target.Covers(to, count)) return kRoutineDeclined;
  std::memcpy(target.data() + to, source.data() + from, count * sizeof(char16_t));
  return 0;
}

uint64_t PutChars(Utf16 target, int32_t to, Chars source, int32_t from, int32_t end) {
  const int64_t count = int64_t{end} - from;
  if (!source.Covers(from, count) || !target.Covers(to, count)) return kRoutineDeclined;
  std::memcpy(target.data() + to, source.data() + from, count * sizeof(char16_t));
  return 0;
}

uint64_t ToBytes(Chars source, int32_t from, int32_t count) {
  if (!source.Covers(from, count)) return kRoutineDeclined;
  Ref<Array> bytes = TryNewArray(BasicArrayClass(BasicType::kByte), 2 * count);
  if (bytes != nullptr) std::memcpy(&bytes->Element<char>(0), source.data() + from, bytes->length);
  return Result(bytes);
}

// It writes where its result will lie, and allocates that once the length is known.
SIPHON_AVX2 uint64_t EncodeUtf8(Utf16 text, bool /*replaces*/) {
  if (!text.IsModest()) return kRoutineDeclined;
  Ref<Array> room = RoomFor(Array::SizeFor(0, 3 * text.length())).As<Array>();
  if (room == nullptr) return kRoutineDeclined;
  uint8_t* const start = &room->At<uint8_t>(Array::kDataOffset);
  uint8_t* out = start;
  const char16_t* in = text.data();
  for (const char16_t* end = in + text.length(); in < end;) {
    if (end - in >= 16 && _mm256_testz_si256(Load32(in), _mm256_set1_epi16(~0x7f))) {
      Store16(out, _mm_packus_epi16(Load16(in), Load16(in + 8)));
      in += 16;
      out += 16;
      continue;
    }
    for (const char16_t* stop = std::min(in + 16, end); in < stop;) {
      uint32_t code = *in++;
      if (code < 0x80) {
        *out++ = code;
        continue;
      }
      if (code < 0x800) {
        *out++ = 0xc0 | code >> 6;
      } else if (code >> 11 != 0x1b) {
        *out++ = 0xe0 | code >> 12;
        *out++ = 0x80 | (code >> 6 & 0x3f);
      } else if (const uint32_t low = in < end ? *in++ : 0; code < 0xdc00 && low >> 10 == 0x37) {
        code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
        *out++ = 0xf0 | code >> 18;
        *out++ = 0x80 | (code >> 12 & 0x3f);
        *out++ = 0x80 | (code >> 6 & 0x3f);
      } else {  // Half a surrogate pair.
        std::memset(start, 0, out - start);
        return kRoutineDeclined;
      }
      *out++ = 0x80 | (code & 0x3f);
    }
  }
  return Result(TryNewArray(BasicArrayClass(BasicType::kByte), static_cast<int32_t>(out - start)));
}

}  // namespace

using enum BasicType;

SIPHON_ROUTINE(kHasNegatives, Define<HasNegatives>{});
SIPHON_ROUTINE(kCountPositives, Define<CountPositives>{});
SIPHON_ROUTINE(kEncodeUtf16AsIso, Define<Encode<Utf16, 0xff>>{kByte});
SIPHON_ROUTINE(kEncodeCharsAsAscii, Define<Encode<Chars, 0x7f>>{kByte});
SIPHON_ROUTINE(kEncodeCharsAsIso, Define<Encode<Chars, 0xff>>{kByte});
SIPHON_ROUTINE(kLatin1Equals, Define<Equals>{});
SIPHON_ROUTINE(kLatin1Compare, Define<Compare<Bytes>>{});
SIPHON_ROUTINE(kMixedCompare, Define<CompareMixed>{});
SIPHON_ROUTINE(kLatin1Hash, Define<Hash<Bytes>>{});
SIPHON_ROUTINE(kLatin1IndexOfChar, Define<IndexOfChar<Bytes>>{});
SIPHON_ROUTINE(kLatin1IndexOf, Define<IndexOf<Bytes, Bytes>>{});
SIPHON_ROUTINE(kInflateToChars, Define<Inflate<Chars>>{kChar});
SIPHON_ROUTINE(kInflateToUtf16, Define<Inflate<Utf16>>{kByte});
SIPHON_ROUTINE(kUtf16Compare, Define<Compare<Utf16>>{});
SIPHON_ROUTINE(kUtf16Hash, Define<Hash<Utf16>>{});
SIPHON_ROUTINE(kUtf16IndexOfChar, Define<IndexOfChar<Utf16>>{});
SIPHON_ROUTINE(kUtf16IndexOf, Define<IndexOf<Utf16, Utf16>>{});
SIPHON_ROUTINE(kUtf16IndexOfLatin1, Define<IndexOf<Utf16, Bytes>>{});
SIPHON_ROUTINE(kCompressChars, Define<Compress<Chars>>{kByte});
SIPHON_ROUTINE(kCompressUtf16, Define<Compress<Utf16>>{kByte});
SIPHON_ROUTINE(kCompressCharsPartly, Define<Encode<Chars, 0xff>>{kByte});
SIPHON_ROUTINE(kCompressUtf16Partly, Define<Encode<Utf16, 0xff>>{kByte});
SIPHON_ROUTINE(kEncodeUtf16AsUtf8, Define<EncodeUtf8>{});
SIPHON_ROUTINE(kUtf16ToBytes, Define<ToBytes>{.needs = CpuFeature::kPlain});
SIPHON_ROUTINE(kUtf16GetChars, Define<GetChars>{kChar, CpuFeature::kPlain});
SIPHON_ROUTINE(kUtf16PutChars, Define<PutChars>{kByte, CpuFeature::kPlain});

}  // namespace siphon::routines
