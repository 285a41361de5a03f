#include "heap/sizing.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/address_map.h"
#include "base/flags.h"
#include "base/machine.h"

namespace siphon {
namespace {

constexpr size_t kHeapAlignment = 2 * kMiB;
constexpr size_t kSmallestYoung = 3 * kSpaceAlignment;
constexpr size_t kSmallestOld = kSpaceAlignment;
// Below this, MinRAMPercentage decides the default limit instead of MaxRAMPercentage.
constexpr size_t kSmallDefaultHeap = 126 * kMiB;
constexpr size_t kFirstEden = 4 * kMiB;
constexpr size_t kFirstOld = 16 * kMiB;

// Alignment between the spaces, and the ends of the workers' promotion buffers.
constexpr size_t kAddressSlack = 48 * kMiB;
constexpr size_t kAddressRange = kHeapLimit - kHeapBase - kAddressSlack;
constexpr size_t kLargestHeap = AlignDown(kAddressRange - kAddressRange / 32, kHeapAlignment);
constexpr int64_t kMostWorkers = 256;

template <typename T>
std::string CheckRange(const char* name, T value, int64_t low, int64_t high) {
  if (value >= low && value <= high) return {};
  return fmt::format("-XX:{}={} is outside the allowed range [{} ... {}]", name, value, low, high);
}

std::string CheckRanges() {
  for (const std::string& problem : {
           CheckRange("NewRatio", flags.new_ratio, 1, INT32_MAX),
           CheckRange("SurvivorRatio", flags.survivor_ratio, 1, INT32_MAX),
           CheckRange("MaxTenuringThreshold", flags.max_tenuring_threshold, 0, 16),
           CheckRange("TargetSurvivorRatio", flags.target_survivor_ratio, 0, 100),
           CheckRange("InitialRAMPercentage", flags.initial_ram_percentage, 0, 100),
           CheckRange("MaxRAMPercentage", flags.max_ram_percentage, 0, 100),
           CheckRange("MinRAMPercentage", flags.min_ram_percentage, 0, 100),
           CheckRange("MinHeapFreeRatio", flags.min_heap_free_ratio, 0, 99),
           CheckRange("MaxHeapFreeRatio", flags.max_heap_free_ratio, 0, 100),
           CheckRange("TLABWasteTargetPercent", flags.tlab_waste_target_percent, 1, 100),
           CheckRange("ParallelGCThreads", flags.parallel_gc_threads, 0, kMostWorkers),
           CheckRange("SoftRefLRUPolicyMSPerMB", flags.soft_ref_lru_policy_ms_per_mb, 0, INT32_MAX),
           CheckRange("StringTableSize", flags.string_table_size, 128, 1 << 24),
           CheckRange("StressGCInterval", flags.stress_gc_interval, 0, INT64_MAX),
       }) {
    if (!problem.empty()) return problem;
  }
  return {};
}

std::string CheckGivenSizes() {
  if (flags.min_heap_free_ratio > flags.max_heap_free_ratio) {
    return fmt::format("-XX:MinHeapFreeRatio={} is larger than -XX:MaxHeapFreeRatio={}",
                       flags.min_heap_free_ratio, flags.max_heap_free_ratio);
  }
  const bool has_max = flags.max_heap_size != 0 || WasGiven(&flags.max_heap_size);
  if (has_max && flags.max_heap_size < kHeapAlignment) {
    return "Too small maximum heap: -Xmx (MaxHeapSize) must be at least 2m";
  }
  if (flags.initial_heap_size != 0 && flags.initial_heap_size < kMiB) {
    return "Too small initial heap: -Xms (InitialHeapSize) must be at least 1m";
  }
  if (has_max && flags.initial_heap_size > flags.max_heap_size) {
    return "Initial heap size set to a larger value than the maximum heap size: -Xms "
           "(InitialHeapSize) is above -Xmx (MaxHeapSize)";
  }
  if (std::max(flags.max_heap_size, flags.initial_heap_size) > kLargestHeap) {
    return fmt::format("Too large heap: {} may be at most {}m, which 32-bit references reach",
                       has_max ? "-Xmx (MaxHeapSize)" : "-Xms (InitialHeapSize)",
                       kLargestHeap / kMiB);
  }
  if (flags.max_new_size != 0 && flags.new_size > flags.max_new_size) {
    return "-XX:NewSize is larger than -XX:MaxNewSize";
  }
  return {};
}

size_t Share(uint64_t memory, double percent) {
  return static_cast<size_t>(static_cast<double>(memory) * percent / 100);
}

// The heap reserves more addresses than its size, and each thread needs its own.
size_t AddressSpaceShare() {
  constexpr uint64_t kOtherAreas = kMetaspaceRange + kCodeCacheRange + kCardTableRange;
  return (std::max(AddressSpaceLimit(), kOtherAreas) - kOtherAreas) / 4;
}

void ChooseHeapSize() {
  if (flags.max_ram == 0) flags.max_ram = AvailableMemory();
  if (flags.max_heap_size == 0) {
    size_t limit = Share(flags.max_ram, flags.min_ram_percentage);
    if (limit >= kSmallDefaultHeap) {
      limit = std::max(Share(flags.max_ram, flags.max_ram_percentage), kSmallDefaultHeap);
    }
    limit = std::max(std::min(limit, AddressSpaceShare()), flags.initial_heap_size);
    flags.max_heap_size = std::clamp(limit, kHeapAlignment, kLargestHeap);
  }
  flags.max_heap_size = AlignUp(flags.max_heap_size, kHeapAlignment);
  if (flags.initial_heap_size == 0) {
    flags.initial_heap_size =
        std::max(Share(flags.max_ram, flags.initial_ram_percentage), 8 * kMiB);
  }
  flags.initial_heap_size =
      std::min(AlignUp(flags.initial_heap_size, kHeapAlignment), flags.max_heap_size);
}

size_t AlignYoung(size_t bytes) {
  return std::max(AlignDown(bytes, kSpaceAlignment), kSmallestYoung);
}

SpaceSizes Divide(size_t heap, size_t young) {
  const size_t survivor =
      std::max(AlignDown(young / (flags.survivor_ratio + 2), kSpaceAlignment), kSpaceAlignment);
  return {young - 2 * survivor, survivor, std::max(heap, young + kSmallestOld) - young};
}

int DefaultWorkers() {
  const int processors = AvailableProcessors();
  return std::min<int>(processors <= 8 ? processors : 8 + (processors - 8) * 5 / 8, kMostWorkers);
}

}  // namespace

std::string ComputeHeapSizes(HeapSizes& sizes) {
  if (std::string problem = CheckRanges(); !problem.empty()) return problem;
  if (std::string problem = CheckGivenSizes(); !problem.empty()) return problem;
  const bool has_initial = flags.initial_heap_size != 0 || flags.always_pre_touch ||
                           WasGiven(&flags.initial_ram_percentage);
  const bool has_initial_young = has_initial || flags.new_size != 0;
  ChooseHeapSize();
  const size_t heap = flags.max_heap_size;

  const size_t given_young = std::max(flags.new_size, flags.max_new_size);
  if (given_young > heap - kSmallestOld) {
    return "The young generation leaves no room for the old one: -Xmn (NewSize, MaxNewSize) must "
           "be below -Xmx (MaxHeapSize)";
  }
  // The young generation takes addresses twice, and an eighth more for gaps left by promotion.
  const size_t largest_young = (kAddressRange - heap) / 9 * 8;
  if (given_young > largest_young) {
    return fmt::format(
        "Too large young generation: beside this -Xmx, -Xmn (NewSize, MaxNewSize) "
        "may be at most {}m",
        largest_young / kMiB);
  }
  if (flags.max_new_size == 0) {
    flags.max_new_size = std::clamp(heap / (flags.new_ratio + 1), flags.new_size, largest_young);
  }
  flags.max_new_size = AlignYoung(flags.max_new_size);
  if (flags.new_size == 0) {
    flags.new_size = flags.initial_heap_size == heap
                         ? flags.max_new_size
                         : flags.initial_heap_size / (flags.new_ratio + 1);
  }
  flags.new_size = std::min(AlignYoung(flags.new_size), flags.max_new_size);
  if (flags.parallel_gc_threads == 0) flags.parallel_gc_threads = DefaultWorkers();

  sizes.max = Divide(heap, flags.max_new_size);
  sizes.initial = Divide(flags.initial_heap_size, flags.new_size);
  sizes.initial.eden = std::min(sizes.initial.eden, sizes.max.eden);
  sizes.initial.old = std::min(sizes.initial.old, sizes.max.old);
  sizes.min = sizes.initial;
  if (!has_initial) sizes.min.old = std::min(sizes.min.old, kFirstOld);
  if (!has_initial_young && sizes.min.eden > kFirstEden) {
    sizes.min.eden = kFirstEden;
    sizes.min.survivor = AlignUp(kFirstEden / flags.survivor_ratio, kSpaceAlignment);
    sizes.min.survivor = std::min(sizes.min.survivor, sizes.max.survivor);
  }
  sizes.old_reserve = heap + flags.max_new_size / 8 + kAddressSlack / 2;
  return {};
}

}  // namespace siphon
