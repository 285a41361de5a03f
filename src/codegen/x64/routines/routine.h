// What routines are written with. Each file of them ends by tying them to rows of the table of
// intrinsics.
#pragma once

#include <immintrin.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <span>
#include <string_view>
#include <utility>

#include "codegen/routines.h"
#include "codegen/x64/cpu.h"
#include "heap/object.h"
#include "metaspace/intrinsics.h"

// The compiler uses AES, SHA and ADX only where it is told to, so one target serves all routines.
#define SIPHON_AVX2 __attribute__((target("avx2,bmi,bmi2,fma,aes,pclmul,sha,adx")))
// For what runs only if `has_wide_codes`.
#define SIPHON_WIDE                                                                                \
  __attribute__((                                                                                  \
      target("avx2,bmi,bmi2,fma,aes,pclmul,sha,adx,avx512f,avx512bw,avx512dq,avx512vl,avx512vbmi," \
             "vaes,vpclmulqdq")))

namespace siphon::routines {

// A routine declines more than this, so that it holds up a safepoint for milliseconds at most.
inline constexpr size_t kMaxBytes = 32 * kMiB;

inline constinit bool has_wide_codes = false;  // CpuFeature::kWideCodes

constexpr uint64_t Int(int32_t value) { return static_cast<uint32_t>(value); }

// A primitive array, or null. A string's byte[] may be seen as one of char16_t.
template <typename T, typename Declared = T>
struct ArrayOf {
  NarrowRef reference;

  bool is_null() const { return reference == kNullRef; }
  int32_t length() const {
    return Decode<Array>(reference)->length / int{sizeof(T) / sizeof(Declared)};
  }
  // A routine has no Thread& with which to collect.
  T* data() const { return &Decode<Array>(reference)->template Element<T>(0); }
  // Whether these elements exist, and are few enough for a routine.
  bool Covers(int64_t first, int64_t count) const {
    return !is_null() && first >= 0 && static_cast<uint64_t>(count) <= kMaxBytes / sizeof(T) &&
           first + count <= length();
  }
  bool IsModest() const {
    return !is_null() && static_cast<size_t>(length()) <= kMaxBytes / sizeof(T);
  }
};
using Bytes = ArrayOf<uint8_t>;
using Chars = ArrayOf<char16_t>;
using Utf16 = ArrayOf<char16_t, uint8_t>;
using Ints = ArrayOf<uint32_t>;
using Longs = ArrayOf<uint64_t>;

// An instance field of a library class, looked up when it is first used.
class LibraryField {
 public:
  explicit constexpr LibraryField(const char* name) : name_(name) {}
  template <typename T>
  T& In(NarrowRef object) {
    uint32_t offset = LoadAcquire(offset_);
    if (offset == 0) offset = LookUp(Decode(object)->klass);
    return Decode(object)->At<T>(offset);
  }

 private:
  uint32_t LookUp(const Class* klass);
  const char* name_;
  uint32_t offset_ = 0;
};

inline __m128i Load16(const void* from) {
  return _mm_loadu_si128(static_cast<const __m128i*>(from));
}
inline void Store16(void* to, __m128i value) { _mm_storeu_si128(static_cast<__m128i*>(to), value); }
SIPHON_AVX2 inline __m256i Load32(const void* from) {
  return _mm256_loadu_si256(static_cast<const __m256i*>(from));
}
SIPHON_AVX2 inline void Store32(void* to, __m256i value) {
  _mm256_storeu_si256(static_cast<__m256i*>(to), value);
}
SIPHON_WIDE inline __m512i Load64(const void* from) { return _mm512_loadu_si512(from); }
SIPHON_WIDE inline void Store64(void* to, __m512i value) { _mm512_storeu_si512(to, value); }
// The masked forms, since GCC warns of what the plain ones leave undefined.
SIPHON_WIDE inline __m512i FourTimes(__m128i block) {
  return _mm512_maskz_broadcast_i32x4(0xffff, block);
}
template <int kIndex>
SIPHON_WIDE inline __m128i Quarter(__m512i blocks) {
  return _mm512_maskz_extracti32x4_epi32(0xf, blocks, kIndex);
}
template <typename T>
T LoadUnaligned(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof(T));
  return value;
}
SIPHON_AVX2 inline __m128i SwapBytesOfWords(__m128i words) {
  return _mm_shuffle_epi8(words, _mm_set_epi64x(0x0c0d0e0f08090a0b, 0x0405060700010203));
}
SIPHON_AVX2 inline __m128i ReverseBytes(__m128i bytes) {
  return _mm_shuffle_epi8(bytes, _mm_set_epi64x(0x0001020304050607, 0x08090a0b0c0d0e0f));
}
SIPHON_AVX2 inline uint32_t SumOfLanes(__m256i ints) {
  __m128i sum = _mm_add_epi32(_mm256_castsi256_si128(ints), _mm256_extracti128_si256(ints, 1));
  sum = _mm_add_epi32(sum, _mm_shuffle_epi32(sum, 0x4e));
  return _mm_cvtsi128_si32(_mm_add_epi32(sum, _mm_shuffle_epi32(sum, 0xb1)));
}

// Calls a routine with the arguments that a Java caller pushed; `last` is the last of them.
template <auto kFunction>
struct FromSlots;
template <typename... Parameters, uint64_t (*kFunction)(Parameters...)>
struct FromSlots<kFunction> {
  static constexpr int kCount = sizeof...(Parameters);
  static constexpr std::array<int, kCount> kSlots = {(sizeof(Parameters) == 8 ? 2 : 1)...};
  static constexpr int SlotsAfter(int index) {
    int slots = 0;
    while (++index < kCount) slots += kSlots[index];
    return slots;
  }
  static uint64_t Call([[maybe_unused]] const uint64_t* last) {
    return [=]<int... kIndex>(std::integer_sequence<int, kIndex...>) {
      return kFunction(
          LoadUnaligned<Parameters>(last + std::integral_constant<int, SlotsAfter(kIndex)>())...);
    }
    (std::make_integer_sequence<int, kCount>());
  }
  static uintptr_t Direct() { return reinterpret_cast<uintptr_t>(kFunction); }
  static uint64_t NullIfDeclined(Parameters... arguments) {
    const uint64_t result = kFunction(arguments...);
    return result == kRoutineDeclined ? 0 : result;
  }
  static uintptr_t DirectForReference() { return reinterpret_cast<uintptr_t>(NullIfDeclined); }
};

struct Routine {
  uint64_t (*from_slots)(const uint64_t*);
  uintptr_t (*direct)();  // Gives the function's address, which is no constant expression.
  bool has_leaf;
  CpuFeature needs;
  BasicType writes;
  bool may_decline;
};

// For each row that says ROUTINE: a Routine that is named as its id, and the method's descriptor.
#define SIPHON_DECLARE_OWN(...)
#define SIPHON_DECLARE_STUB(call) SIPHON_DECLARE_OWN
#define SIPHON_DECLARE_ROUTINE(id, descriptor) \
  extern const Routine id;                     \
  inline constexpr std::string_view id##Descriptor = descriptor;
#define SIPHON_DECLARE(id, name, descriptor, versions, entry, optimizer) \
  SIPHON_DECLARE_##entry(id, descriptor)
SIPHON_INTRINSICS(SIPHON_ANY_CLASS, SIPHON_DECLARE)
#undef SIPHON_DECLARE
#undef SIPHON_DECLARE_ROUTINE
#undef SIPHON_DECLARE_STUB
#undef SIPHON_DECLARE_OWN

// Whether parameters of these sizes are the descriptor's, with or without a receiver before them.
consteval bool Fits(std::span<const int> slots, std::string_view descriptor) {
  int wanted[32] = {1};
  int* end = wanted + 1;
  for (size_t at = 1; descriptor[at] != ')'; ++at) {
    *end++ = descriptor[at] == 'J' || descriptor[at] == 'D' ? 2 : 1;
    while (descriptor[at] == '[') ++at;
    if (descriptor[at] == 'L') at = descriptor.find(';', at);
  }
  return std::ranges::equal(slots, std::span(wanted + 1, end)) ||
         std::ranges::equal(slots, std::span(wanted, end));
}

template <auto kFunction>
struct Define {
  BasicType writes = BasicType::kVoid;
  CpuFeature needs = CpuFeature::kAvx2;
  bool may_decline = true;

  template <const std::string_view& kDescriptor>
  consteval Routine For() const {
    using Adapter = FromSlots<kFunction>;
    static_assert(Fits(Adapter::kSlots, kDescriptor), "The function must take the row's arguments");
    constexpr char kResult = kDescriptor[kDescriptor.find(')') + 1];
    Routine routine{Adapter::Call, Adapter::Direct, Adapter::kCount <= 6,
                    needs,         writes,          may_decline};
    if constexpr (kResult == '[' || kResult == 'L') routine.direct = Adapter::DirectForReference;
    return routine;
  }
};

// SIPHON_ROUTINE(kFillBytes, Define<Fill<uint8_t>>{kByte});
#define SIPHON_ROUTINE(id, ...) constinit const Routine id = (__VA_ARGS__).For<id##Descriptor>()

}  // namespace siphon::routines
