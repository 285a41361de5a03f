#include "heap/sizing.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/address_map.h"
#include "base/flags.h"
#include "base/machine.h"
#include "base/warning.h"
#include "heap/reach.h"

namespace siphon {
namespace {

constexpr size_t kHeapAlignment = 2 * kMiB;
constexpr size_t kSmallestYoung = 3 * kSpaceAlignment;
constexpr size_t kSmallestOld = kSpaceAlignment;
// Below this, MinRAMPercentage decides the default limit instead of MaxRAMPercentage.
constexpr size_t kSmallDefaultHeap = 126 * kMiB;
constexpr size_t kFirstEden = 4 * kMiB;
constexpr size_t kFirstOld = 16 * kMiB;
constexpr int64_t kMostWorkers = 256;

// In place of one that would take the whole heap, and so make every collection a full one.
size_t FittedYoung(size_t heap) { return std::min(heap / 4 * 3, AddressableYoung(heap)); }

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
  return {};
}

void LowerTo(size_t limit, FlagSize& size, const char* name, const char* reason) {
  if (size <= limit) return;
  Warn(fmt::format("{} ({}k) {}; using {}k", name, size / kKiB, reason, limit / kKiB));
  size = limit;
}

// A young generation that was asked for is kept if it can be, however little it leaves.
void FitYoungSizes() {
  if (flags.max_new_size != 0 && flags.new_size > flags.max_new_size) {
    Warn(fmt::format("NewSize ({0}k) is above MaxNewSize ({1}k); using {0}k for both",
                     flags.new_size / kKiB, flags.max_new_size / kKiB));
    flags.max_new_size = flags.new_size;
  }
  const size_t heap = flags.max_heap_size;
  FlagSize& given = flags.max_new_size != 0 ? flags.max_new_size : flags.new_size;
  const char* name = flags.max_new_size != 0 ? "MaxNewSize or -Xmn" : "NewSize";
  if (given > heap - kSmallestOld) {
    LowerTo(FittedYoung(heap), given, name, "leaves no room for the old generation");
  }
  LowerTo(AddressableYoung(heap), given, name, "does not fit beside a heap this large");
  flags.new_size = std::min(flags.new_size, given);
}

size_t Share(uint64_t memory, double percent) {
  return static_cast<size_t>(static_cast<double>(memory) * percent / 100);
}

// The heap reserves more addresses than its size, and each thread needs its own.
size_t AddressSpaceShare() {
  constexpr uint64_t kOtherAreas = kLowAreasLimit - kMetaspaceHome;
  return (std::max(AddressSpaceLimit(), kOtherAreas) - kOtherAreas) / 4;
}

void ChooseHeapSize() {
  const std::string unreachable =
      fmt::format("is more than the {}m that 32-bit references allow", LargestHeap() / kMiB);
  LowerTo(LargestHeap(), flags.max_heap_size, "MaxHeapSize or -Xmx", unreachable.c_str());
  LowerTo(LargestHeap(), flags.initial_heap_size, "InitialHeapSize or -Xms", unreachable.c_str());
  if (flags.max_ram == 0) flags.max_ram = AvailableMemory();
  if (flags.max_heap_size == 0) {
    size_t limit = Share(flags.max_ram, flags.min_ram_percentage);
    if (limit >= kSmallDefaultHeap) {
      limit = std::max(Share(flags.max_ram, flags.max_ram_percentage), kSmallDefaultHeap);
    }
    if (flags.ergo_heap_size_limit != 0) limit = std::min(limit, flags.ergo_heap_size_limit);
    // A larger heap costs the image and room for metadata, so it must be asked for by its size.
    limit = std::min({limit, AddressSpaceShare(), LargestHeapAtHome()});
    flags.max_heap_size = std::max({limit, flags.initial_heap_size, kHeapAlignment});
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
  if (std::string problem = CheckGivenSizes(); !problem.empty()) return problem;
  const bool has_initial = flags.initial_heap_size != 0 || flags.always_pre_touch ||
                           WasGiven(&flags.initial_ram_percentage);
  sizes.is_young_given = flags.new_size != 0 || WasGiven(&flags.new_ratio);
  const bool has_initial_young = has_initial || flags.new_size != 0;
  ChooseHeapSize();
  const size_t heap = flags.max_heap_size;

  LowerTo(heap, flags.soft_max_heap_size, "SoftMaxHeapSize", "is above the heap's limit");
  if (flags.soft_max_heap_size == 0) flags.soft_max_heap_size = heap;

  FitYoungSizes();
  if (flags.max_new_size == 0) {
    const size_t share = std::min(heap / (flags.new_ratio + 1), FittedYoung(heap));
    flags.max_new_size = std::max(share, flags.new_size);
  }
  flags.max_new_size = AlignYoung(flags.max_new_size);
  if (flags.new_size == 0) {
    flags.new_size = flags.initial_heap_size == heap
                         ? flags.max_new_size
                         : flags.initial_heap_size / (flags.new_ratio + 1);
  }
  flags.new_size = std::min(AlignYoung(flags.new_size), flags.max_new_size);
  if (flags.parallel_gc_threads == 0) flags.parallel_gc_threads = DefaultWorkers();
  flags.parallel_gc_threads = std::min(flags.parallel_gc_threads, kMostWorkers);
  if (flags.concurrent_gc_threads == 0)
    flags.concurrent_gc_threads = (flags.parallel_gc_threads + 3) / 4;
  flags.concurrent_gc_threads = std::min(flags.concurrent_gc_threads, kMostWorkers);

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
