// java.util.Arrays: filling, comparing and hashing.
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

// Gives the index, or the complement of the number of elements that the caller has yet to compare.
// Memory outside the heap is left to Java code, where a fault in a mapped file can be thrown.
SIPHON_AVX2 uint64_t VectorizedMismatch(NarrowRef a, int64_t a_offset, NarrowRef b,
                                        int64_t b_offset, int32_t count, int32_t shift) {
  const uint64_t size = Int(count) << shift;
  if (a == kNullRef || b == kNullRef || size > kMaxBytes) return kRoutineDeclined;
  const uint32_t at = Mismatch(Decode<char>(a) + a_offset, Decode<char>(b) + b_offset, size);
  return at < size ? at >> shift : Int(~0);
}

constexpr std::string_view kHolder = "java/util/Arrays";
using enum BasicType;

constexpr Routine kTable[] = {
    Define<Fill<uint8_t>>(kHolder, "fill([ZZ)V", kByte),
    Define<Fill<uint8_t>>(kHolder, "fill([BB)V", kByte),
    Define<Fill<uint16_t>>(kHolder, "fill([CC)V", kChar),
    Define<Fill<uint16_t>>(kHolder, "fill([SS)V", kShort),
    Define<Fill<uint32_t>>(kHolder, "fill([II)V", kInt),
    Define<Fill<uint64_t>>(kHolder, "fill([JJ)V", kLong),
    Define<FillRange<uint8_t>>(kHolder, "fill([BIIB)V", kByte),
    Define<FillRange<uint16_t>>(kHolder, "fill([CIIC)V", kChar),
    Define<FillRange<uint32_t>>(kHolder, "fill([IIII)V", kInt),
    Define<FillRange<uint64_t>>(kHolder, "fill([JIIJ)V", kLong),
    Define<Equals<uint8_t>>(kHolder, "equals([B[B)Z"),
    Define<Equals<uint16_t>>(kHolder, "equals([C[C)Z"),
    Define<Equals<uint32_t>>(kHolder, "equals([I[I)Z"),
    Define<Hash<int8_t>>(kHolder, "hashCode([B)I"),
    Define<Hash<uint16_t>>(kHolder, "hashCode([C)I"),
    Define<Hash<uint32_t>>(kHolder, "hashCode([I)I"),
    Define<VectorizedMismatch>("jdk/internal/util/ArraysSupport",
                               "vectorizedMismatch(Ljava/lang/Object;JLjava/lang/Object;JII)I"),
};

}  // namespace

constinit const Table kArrays = kTable;

}  // namespace siphon::routines
