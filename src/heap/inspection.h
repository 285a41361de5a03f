// What the management beans, the counters, histograms and dumps can learn about the heap.
#pragma once

#include "heap/object.h"

namespace siphon {

// The survivor pool is the survivor space in use; the other has the same size and is empty.
enum class Pool { kEden, kSurvivor, kOld };
inline constexpr int kPoolCount = 3;

// In bytes. used <= committed <= max holds even while other threads allocate.
struct PoolUsage {
  size_t initial, used, committed, max;
};

PoolUsage GetUsage(Pool pool);
// The three pools together, as Runtime.totalMemory() and its kin report them.
PoolUsage GetHeapUsage();
PoolUsage GetPeakUsage(Pool pool);
void ResetPeakUsage(Pool pool);
// As the last collection of that pool left it. `used` and `committed` are 0 before the first.
PoolUsage GetUsageAfterCollection(Pool pool);
// 0 or 1: which survivor space is in use.
int CurrentSurvivorSpace();
// What the collector keeps beside the old generation's objects. An image saves it with them.
std::span<uint8_t> OldObjectIndex();

// The card table, the object-start table and the mark bitmap, for the committed heap.
size_t CollectorTableBytes();

// kCycle stands for those minor pauses that end a concurrent marking.
enum class Collector { kMinor, kFull, kCycle };

struct CollectionRecord {
  int64_t id;                      // The number in the log, which both collectors share.
  const char* cause;               // Null if there has been no collection.
  int64_t start_nanos, end_nanos;  // As MonotonicNanos() gives them.
  int workers;
  PoolUsage before[kPoolCount], after[kPoolCount];
  size_t promoted;
};

struct CollectorTotals {
  int64_t count, nanos;
  CollectionRecord last;
};

// It changes only at a safepoint, as does the age table.
const CollectorTotals& GetCollectorTotals(Collector collector);
// Since the end of the last full collection or marking, or since the heap was made.
int64_t NanosSinceFullCollection();

struct AgeTable {
  static constexpr int kAges = 16;

  size_t bytes[kAges];  // In the survivor space, after the last minor collection.
  size_t desired_survivor_bytes;
  int tenuring_threshold;
};
const AgeTable& GetAgeTable();

Pool PoolOf(Ref<> object);

// At a safepoint: every object, dead ones that no collection has found yet included. `visit` may
// not collect.
void ForEachObject(FunctionRef<void(Ref<>)> visit);

// Writes the summary that belongs under gc+heap+exit.
void LogHeapAtExit();
// The same lines, as `jcmd GC.heap_info` shows them.
std::string DescribeHeap();

}  // namespace siphon
