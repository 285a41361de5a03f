// java.util.Arrays: filling, comparing and hashing.
#include "codegen/x64/routines/memory_mismatch.h"
#include "codegen/x64/routines/scans.h"

namespace siphon::routines {
namespace {

// Every store begins at an element, so no other thread sees half of one.
template <typename T>
SIPHON_AVX2 uint64_t FillRange(ArrayOf<T> array, int32_t from, int32_t end, T value) {
  if (!array.Covers(from, int64_t{end} - from)) return kRoutineDeclined;
  const size_t size = (end - from) * sizeof(T);
  auto* out = reinterpret_cast<char*>(array.data() + from);
  const uint64_t pattern = value * (~uint64_t{0} / static_cast<T>(~T{0}));
  const auto store_at_both_ends = [&](auto piece) {
    std::memcpy(out, &piece, sizeof(piece));
    std::memcpy(out + size - sizeof(piece), &piece, sizeof(piece));
  };
  if (size >= 32) {
    const __m256i wide = _mm256_set1_epi64x(pattern);
    Store32(out, wide);
#pragma GCC unroll 2
    for (size_t at = 32 - reinterpret_cast<uintptr_t>(out) % 32; at < size - 32; at += 32) {
      Store32(out + at, wide);
    }
    Store32(out + size - 32, wide);
  } else if (size >= 16) {
    store_at_both_ends(_mm_set1_epi64x(pattern));
  } else if (size >= 8) {
    store_at_both_ends(pattern);
  } else if (size >= 4) {
    store_at_both_ends(static_cast<uint32_t>(pattern));
  } else if (size >= 2) {
    store_at_both_ends(static_cast<uint16_t>(pattern));
  } else if (size == 1) {
    *out = static_cast<char>(pattern);
  }
  return 0;
}

template <typename T>
SIPHON_AVX2 uint64_t Fill(ArrayOf<T> array, T value) {
  return array.is_null() ? kRoutineDeclined : FillRange(array, 0, array.length(), value);
}

template <typename T>
SIPHON_AVX2 uint64_t Equals(ArrayOf<T> a, ArrayOf<T> b) {
  if (a.is_null() || b.is_null()) return a.reference == b.reference;
  if (a.length() != b.length()) return false;
  if (!a.IsModest()) return kRoutineDeclined;
  return Mismatch(a.data(), b.data(), a.length()) == a.length();
}

template <typename T>
SIPHON_AVX2 uint64_t Hash(ArrayOf<T> array) {
  if (array.is_null()) return 0;
  return array.IsModest() ? PolynomialHash(1, array.data(), array.length()) : kRoutineDeclined;
}

template <typename Array>
SIPHON_AVX2 uint64_t HashRange(Array array, int32_t from, int32_t count, uint32_t hash) {
  if (!array.Covers(from, count)) return kRoutineDeclined;
  return PolynomialHash(hash, array.data() + from, count);
}

// `type` says how to read the elements: a boolean is an unsigned byte, and chars may lie in bytes.
SIPHON_AVX2 uint64_t VectorizedHash(NarrowRef array, int32_t from, int32_t count, uint32_t hash,
                                    int32_t type) {
  using enum BasicType;
  if (array == kNullRef) return kRoutineDeclined;
  const auto is = [&](BasicType read_as, BasicType element) {
    return type == static_cast<int>(read_as) && Decode(array)->klass == BasicArrayClass(element);
  };
  if (is(kBoolean, kByte)) return HashRange(Bytes{array}, from, count, hash);
  if (is(kByte, kByte)) return HashRange(ArrayOf<int8_t>{array}, from, count, hash);
  if (is(kChar, kByte)) return HashRange(Utf16{array}, from, count, hash);
  if (is(kChar, kChar)) return HashRange(Chars{array}, from, count, hash);
  if (is(kShort, kShort)) return HashRange(ArrayOf<int16_t>{array}, from, count, hash);
  return is(kInt, kInt) ? HashRange(Ints{array}, from, count, hash) : kRoutineDeclined;
}

// Gives the index, or the complement of the number of elements that the caller has yet to compare.
SIPHON_AVX2 uint64_t VectorizedMismatch(NarrowRef a, int64_t a_offset, NarrowRef b,
                                        int64_t b_offset, int32_t count, int32_t shift) {
  const uint64_t size = Int(count) << shift;
  if (size > kMaxBytes) return kRoutineDeclined;
  const auto* first = reinterpret_cast<const char*>(Decode(a).address() + a_offset);
  const auto* second = reinterpret_cast<const char*>(Decode(b).address() + b_offset);
  const uint64_t at = a != kNullRef && b != kNullRef ? Mismatch(first, second, size)
                                                     : MismatchInMemory(first, second, size);
  if (at == kRoutineDeclined) return at;
  return at < size ? at >> shift : Int(~0);
}

}  // namespace

using enum BasicType;

SIPHON_ROUTINE(kFillBooleans, Define<Fill<uint8_t>>{kByte});
SIPHON_ROUTINE(kFillBytes, Define<Fill<uint8_t>>{kByte});
SIPHON_ROUTINE(kFillChars, Define<Fill<uint16_t>>{kChar});
SIPHON_ROUTINE(kFillShorts, Define<Fill<uint16_t>>{kShort});
SIPHON_ROUTINE(kFillInts, Define<Fill<uint32_t>>{kInt});
SIPHON_ROUTINE(kFillLongs, Define<Fill<uint64_t>>{kLong});
SIPHON_ROUTINE(kFillByteRange, Define<FillRange<uint8_t>>{kByte});
SIPHON_ROUTINE(kFillCharRange, Define<FillRange<uint16_t>>{kChar});
SIPHON_ROUTINE(kFillIntRange, Define<FillRange<uint32_t>>{kInt});
SIPHON_ROUTINE(kFillLongRange, Define<FillRange<uint64_t>>{kLong});
SIPHON_ROUTINE(kEqualBytes, Define<Equals<uint8_t>>{});
SIPHON_ROUTINE(kEqualChars, Define<Equals<uint16_t>>{});
SIPHON_ROUTINE(kEqualInts, Define<Equals<uint32_t>>{});
SIPHON_ROUTINE(kHashBytes, Define<Hash<int8_t>>{});
SIPHON_ROUTINE(kHashChars, Define<Hash<uint16_t>>{});
SIPHON_ROUTINE(kHashInts, Define<Hash<uint32_t>>{});
SIPHON_ROUTINE(kVectorizedHash, Define<VectorizedHash>{});
SIPHON_ROUTINE(kVectorizedMismatch, Define<VectorizedMismatch>{});

}  // namespace siphon::routines
