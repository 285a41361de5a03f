// Arrays.sort of ints, longs and reals: a quicksort whose partitions and last steps are in vectors.
#include <limits>

#include "codegen/x64/routines/routine.h"

namespace siphon::routines {
namespace {

// The library splits a longer range, and comes back with the parts.
constexpr int32_t kMostElements = 1 << 18;

// Reals, of which the library has removed the NaNs, are sorted as the integers `T` of their size.
template <typename T, bool kIsReal>
class Quicksort {
 public:
  // A number in the order of the element. The key of a key is the element again.
  static T Key(T element) { return kIsReal && element < 0 ? element ^ kLargest : element; }

  SIPHON_WIDE static void Sort(T* data, int count, int splits_left) {
    while (count > 8 * kLanes) {
      if (splits_left-- == 0) {
        const auto less = [](T a, T b) { return Key(a) < Key(b); };
        std::make_heap(data, data + count, less);
        return std::sort_heap(data, data + count, less);
      }
      const T pivot = Pivot(data, count);
      int done = Partition(data, count, pivot);
      if (done != 0) {
        Sort(data, done, splits_left);
      } else {  // The pivot is the least, so its equals need no sorting.
        done = pivot == kLargest ? count : Partition(data, count, pivot + 1);
      }
      data += done;
      count -= done;
    }
    if (count <= kLanes) return SortInRegisters<1>(data, count);
    if (count <= 2 * kLanes) return SortInRegisters<2>(data, count);
    count <= 4 * kLanes ? SortInRegisters<4>(data, count) : SortInRegisters<8>(data, count);
  }

 private:
  static constexpr bool kIsInt = sizeof(T) == 4;
  static constexpr int kLanes = 64 / sizeof(T);
  static constexpr T kLargest = std::numeric_limits<T>::max();

  static uint32_t First(int count) { return (1U << std::clamp(count, 0, kLanes)) - 1; }
  SIPHON_WIDE static __m512i Each(T value) {
    return kIsInt ? _mm512_set1_epi32(static_cast<int32_t>(value)) : _mm512_set1_epi64(value);
  }
  SIPHON_WIDE static __m512i Keys(__m512i values) {
    if (!kIsReal) return values;
    const __m512i signs = kIsInt ? _mm512_maskz_srai_epi32(0xffff, values, 31)
                                 : _mm512_maskz_srai_epi64(0xff, values, 63);
    return values ^ (signs & Each(kLargest));
  }
  SIPHON_WIDE static __m512i LoadPadded(const T* from, int count) {
    return kIsInt ? _mm512_mask_loadu_epi32(Each(kLargest), First(count), from)
                  : _mm512_mask_loadu_epi64(Each(kLargest), First(count), from);
  }
  SIPHON_WIDE static void Store(T* to, uint32_t lanes, __m512i values) {
    kIsInt ? _mm512_mask_storeu_epi32(to, lanes, values)
           : _mm512_mask_storeu_epi64(to, lanes, values);
  }
  SIPHON_WIDE static void StorePacked(T* to, uint32_t lanes, __m512i values) {
    Store(to, (1U << std::popcount(lanes)) - 1,
          kIsInt ? _mm512_maskz_compress_epi32(lanes, values)
                 : _mm512_maskz_compress_epi64(lanes, values));
  }
  // The lesser in those lanes, and the greater in the others.
  SIPHON_WIDE static __m512i Pick(uint32_t lanes, __m512i a, __m512i b) {
    return kIsInt ? _mm512_mask_min_epi32(_mm512_maskz_max_epi32(0xffff, a, b), lanes, a, b)
                  : _mm512_mask_min_epi64(_mm512_maskz_max_epi64(0xff, a, b), lanes, a, b);
  }
  // Exchanges the lanes whose numbers differ in just that bit.
  SIPHON_WIDE static __m512i Partners(__m512i values, int bit) {
    const __m512i words = _mm512_set_epi32(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
    return _mm512_maskz_permutexvar_epi32(0xffff, words ^ _mm512_set1_epi32(kIsInt ? bit : 2 * bit),
                                          values);
  }
  // The lanes of that register whose element's index has the bit.
  static constexpr uint32_t LanesWith(int row, int bit) {
    if (bit >= kLanes) return (row * kLanes & bit) != 0 ? 0xffff : 0;
    return 0xffff / ((1 << bit) + 1) << bit;
  }

  // A bitonic network, from the step that compares elements `kDistance` apart in runs of `kRun`.
  template <int kRows, int kRun, int kDistance>
  [[gnu::always_inline]] SIPHON_WIDE static inline void Network(__m512i (&rows)[kRows]) {
    __m512i next[kRows];
#pragma GCC unroll 8
    for (int row = 0; row < kRows; ++row) {
      const __m512i partners =
          kDistance < kLanes ? Partners(rows[row], kDistance) : rows[row ^ kDistance / kLanes];
      next[row] = Pick(~(LanesWith(row, kDistance) ^ LanesWith(row, kRun)), rows[row], partners);
    }
#pragma GCC unroll 8
    for (int row = 0; row < kRows; ++row) rows[row] = next[row];
    if constexpr (kDistance > 1) {
      Network<kRows, kRun, kDistance / 2>(rows);
    } else if constexpr (kRun < kRows * kLanes) {
      Network<kRows, 2 * kRun, kRun>(rows);
    }
  }

  template <int kRows>
  [[gnu::noinline]] SIPHON_WIDE static void SortInRegisters(T* data, int count) {
    __m512i rows[kRows];
#pragma GCC unroll 8
    for (int row = 0; row < kRows; ++row)
      rows[row] = Keys(LoadPadded(data + row * kLanes, count - row * kLanes));
    Network<kRows, 2, 1>(rows);
#pragma GCC unroll 8
    for (int row = 0; row < kRows; ++row)
      Store(data + row * kLanes, First(count - row * kLanes), Keys(rows[row]));
  }

  SIPHON_WIDE static T Pivot(const T* data, int count) {
    T samples[kLanes];
    for (int i = 0; i < kLanes; ++i) samples[i] = data[count / kLanes * i];
    SortInRegisters<1>(samples, kLanes);
    return Key(samples[kLanes / 2]);
  }

  // Moves what is less than the pivot to the front, and gives its number. A vector from each end is
  // held back, and the next is read where less room is left, so there is room on both sides.
  SIPHON_WIDE static int Partition(T* data, int count, T pivot) {
    T* low = data;
    T* high = data + count;
    const auto place = [&](__m512i values, uint32_t lanes) SIPHON_WIDE {
      const uint32_t less = lanes & (kIsInt ? _mm512_cmplt_epi32_mask(Keys(values), Each(pivot))
                                            : _mm512_cmplt_epi64_mask(Keys(values), Each(pivot)));
      StorePacked(low, less, values);
      low += std::popcount(less);
      high -= std::popcount(lanes ^ less);
      StorePacked(high, lanes ^ less, values);
    };
    const T* unread = low + kLanes;
    const T* unread_end = high - kLanes;
    const __m512i first = Load64(low);
    const __m512i last = Load64(unread_end);
    while (unread_end - unread >= kLanes) {
      const bool is_low = unread - low <= high - unread_end;
      const __m512i values = Load64(is_low ? unread : unread_end - kLanes);
      unread += is_low ? kLanes : 0;
      unread_end -= is_low ? 0 : kLanes;
      place(values, First(kLanes));
    }
    const auto rest = static_cast<int>(unread_end - unread);
    place(LoadPadded(unread, rest), First(rest));
    place(first, First(kLanes));
    place(last, First(kLanes));
    return static_cast<int>(low - data);
  }
};

// A long range of a few runs is left to the library, which merges them.
template <typename T, bool kIsReal>
SIPHON_WIDE uint64_t Sort(NarrowRef /*sorter*/, ArrayOf<T> array, int32_t /*depth*/, int32_t from,
                          int32_t end) {
  using Sorter = Quicksort<T, kIsReal>;
  constexpr int kFewestToMerge = 1024, kMostRuns = 4;
  if (!array.Covers(from, int64_t{end} - from) || end - from > kMostElements)
    return kRoutineDeclined;
  T* const data = array.data() + from;
  const int count = end - from;
  if (count >= kFewestToMerge) {
    int rises = 0, falls = 0;
    for (int i = 1; i < count && std::min(rises, falls) < kMostRuns; ++i) {
      rises += Sorter::Key(data[i - 1]) < Sorter::Key(data[i]);
      falls += Sorter::Key(data[i - 1]) > Sorter::Key(data[i]);
    }
    if (falls == 0) return 0;
    if (std::min(rises, falls) < kMostRuns) return kRoutineDeclined;
  }
  Sorter::Sort(data, count, 2 * std::bit_width(static_cast<uint32_t>(count)));
  return 0;
}

}  // namespace

using enum BasicType;

SIPHON_ROUTINE(kSortInts, Define<Sort<int32_t, false>>{kInt, CpuFeature::kWideCodes});
SIPHON_ROUTINE(kSortLongs, Define<Sort<int64_t, false>>{kLong, CpuFeature::kWideCodes});
SIPHON_ROUTINE(kSortFloats, Define<Sort<int32_t, true>>{kFloat, CpuFeature::kWideCodes});
SIPHON_ROUTINE(kSortDoubles, Define<Sort<int64_t, true>>{kDouble, CpuFeature::kWideCodes});

}  // namespace siphon::routines
