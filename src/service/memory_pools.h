// The memory pools and collections as tools see them: the heap's own, and the other areas.
#pragma once

#include "heap/inspection.h"

namespace siphon {

// The heap's come first, in the order of Pool. kClassSpace is all that lies in the metaspace's
// addresses, which set a limit of their own: the loaders' arenas, and the VM's tables.
enum class MemoryPool { kEden, kSurvivor, kOld, kMetaspace, kCodeCache, kClassSpace };
inline constexpr int kMemoryPoolCount = 6;
// As PoolUsage::max. The beans show it as -1.
inline constexpr size_t kUnlimited = SIZE_MAX;

inline bool IsInHeap(MemoryPool pool) { return static_cast<int>(pool) < kPoolCount; }
// The names are those of HotSpot's Serial collector, which monitoring tools know.
const char* NameOf(MemoryPool pool);
const char* NameOf(Collector collector);
// The old generation's bean counts concurrent cycles too.
int64_t CollectionsOfBean(Collector collector);
bool IsCollectedBy(MemoryPool pool, Collector collector);

PoolUsage UsageOf(MemoryPool pool);
PoolUsage PeakOf(MemoryPool pool);
void ResetPeak(MemoryPool pool);
// By all threads since the start. The caller is running.
int64_t TotalAllocatedBytes();

struct CollectionSummary {
  Collector collector;
  int64_t index;  // Among that collector's, from 1. 0 if there has been none.
  const char* cause;
  int64_t start_millis, end_millis;  // Of uptime.
  int workers;
  PoolUsage before[kMemoryPoolCount], after[kMemoryPoolCount];
};
// It changes only at a safepoint.
const CollectionSummary& LastCollection(Collector collector);
// Starts keeping the above. `observer` runs at the safepoint of each collection.
void WatchCollections(void (*observer)(const CollectionSummary&));

}  // namespace siphon
