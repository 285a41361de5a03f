#include "heap/reach.h"

#include <algorithm>

#include "base/flags.h"
#include "metaspace/blocks.h"

namespace siphon {
namespace {

constexpr size_t kRangeAtHome = kHeapLimit - kHeapHome - kAddressSlack;
constexpr size_t kLargestAtHome = AlignDown(kRangeAtHome - kRangeAtHome / 32, kPlacementUnit);
// The sanitizer's heap lies beneath the other areas already.
constexpr size_t kLargest = kHeapHome >= kLowAreasLimit ? 31 * kGiB : kLargestAtHome;

}  // namespace

size_t LargestHeap() { return kLargest; }
size_t LargestHeapAtHome() { return kLargestAtHome; }

// Of the addresses that the heap's size leaves, the young generation gets a good quarter. Beside
// 31 GB that is still about as much as a minor pause can cope with.
uintptr_t StartOfHeap(size_t heap_bytes) {
  if (heap_bytes <= kLargestAtHome) return kHeapHome;
  const size_t left = kHeapLimit - kAddressSlack - AlignUp(heap_bytes, kPlacementUnit);
  return std::min(AlignDown(left / 32 * 23, kPlacementUnit), kHeapHome);
}

// It takes addresses twice, and an eighth more for gaps left by promotion.
size_t AddressableYoung(size_t heap_bytes) {
  return (kHeapLimit - kAddressSlack - StartOfHeap(heap_bytes) - heap_bytes) / 9 * 8;
}

void MakeWayForHeap() {
  const size_t asked = std::max<size_t>(flags.max_heap_size, flags.initial_heap_size);
  bases.heap = StartOfHeap(std::min(asked, kLargest));
}

// Away from home the code lies beneath the cards, and metadata grows downwards from there.
size_t MostMetadata() {
  if (bases.heap >= kHeapHome) return kMostMetadata;
  return std::min(kMostMetadata, bases.code_cache / 17 * 16);
}

}  // namespace siphon
