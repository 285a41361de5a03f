#include "service/memory_pools.h"

#include <algorithm>
#include <utility>

#include "base/flags.h"
#include "codegen/execution.h"
#include "heap/reach.h"
#include "runtime/objects/collection.h"
#include "service/process.h"
#include "thread/threads.h"

namespace siphon {
namespace {

constexpr int kMetaspace = static_cast<int>(MemoryPool::kMetaspace);

constinit Mutex<LockRank::kMemoryPeaks> peak_lock;
constinit PoolUsage peaks[kMemoryPoolCount] GUARDED_BY(
    peak_lock) = {};  // The heap keeps those of its own pools.

// These areas shrink only in a collection, so a look before each and on demand finds the peak.
PoolUsage UpdatePeak(MemoryPool pool) {
  const PoolUsage now = UsageOf(pool);
  const MutexLock lock(peak_lock);
  PoolUsage& peak = peaks[static_cast<int>(pool)];
  peak = {now.initial, std::max(peak.used, now.used), std::max(peak.committed, now.committed),
          now.max};
  return peak;
}

class CollectionWatcher final : public CollectionClient {
 public:
  void DropDeadCode(FunctionRef<bool(NarrowRef)> /*is_live*/) override {
    metaspace_before_unloading_ = UsageOf(MemoryPool::kMetaspace);
    UpdatePeak(MemoryPool::kMetaspace);
    UpdatePeak(MemoryPool::kCodeCache);
  }

  // One pause may hold a minor and a full collection.
  void AfterCollection(bool /*was_full*/) override {
    for (const Collector collector : {Collector::kMinor, Collector::kFull, Collector::kCycle}) {
      const int64_t count = GetCollectorTotals(collector).count;
      if (std::exchange(counts_[static_cast<int>(collector)], count) == count) continue;
      const CollectionSummary summary = Summarize(collector);
      for (int i = 0; i < kPoolCount && collector != Collector::kCycle; ++i) {
        reclaimed_bytes += summary.before[i].used - summary.after[i].used;
      }
      observer(last[static_cast<int>(summary.collector)] = summary);
    }
  }

  CollectionSummary last[2] = {};
  int64_t reclaimed_bytes = 0;
  void (*observer)(const CollectionSummary&) = nullptr;

 private:
  CollectionSummary Summarize(Collector collector) const {
    const CollectionRecord& record = GetCollectorTotals(collector).last;
    const Collector bean = collector == Collector::kMinor ? collector : Collector::kFull;
    CollectionSummary summary{
        .collector = bean,
        .index = CollectionsOfBean(bean),
        .cause = collector == Collector::kCycle ? "Concurrent Mark Cycle" : record.cause,
        .start_millis = (record.start_nanos - VmStartNanos()) / kNanosPerMilli,
        .end_millis = (record.end_nanos - VmStartNanos()) / kNanosPerMilli,
        .workers = record.workers};
    std::copy_n(record.before, kPoolCount, summary.before);
    std::copy_n(record.after, kPoolCount, summary.after);
    for (int i = kPoolCount; i < kMemoryPoolCount; ++i) {
      summary.before[i] = summary.after[i] = UsageOf(static_cast<MemoryPool>(i));
    }
    if (bean == Collector::kFull) summary.before[kMetaspace] = metaspace_before_unloading_;
    return summary;
  }

  int64_t counts_[3] = {};
  PoolUsage metaspace_before_unloading_ = {};
};
constinit CollectionWatcher watcher;

// MemoryUsage refuses figures that contradict each other, which unsynchronised reads can give.
PoolUsage Consistent(size_t used, size_t committed, size_t max) {
  used = std::min(used, max);
  return {0, used, std::clamp(committed, used, max), max};
}

}  // namespace

const char* NameOf(MemoryPool pool) {
  constexpr const char* kNames[] = {"Eden Space", "Survivor Space", "Tenured Gen",
                                    "Metaspace",  "CodeCache",      "Compressed Class Space"};
  return kNames[static_cast<int>(pool)];
}

const char* NameOf(Collector collector) {
  return collector == Collector::kMinor ? "Copy" : "MarkSweepCompact";
}

int64_t CollectionsOfBean(Collector collector) {
  return GetCollectorTotals(collector).count +
         (collector == Collector::kFull ? GetCollectorTotals(Collector::kCycle).count : 0);
}

bool IsCollectedBy(MemoryPool pool, Collector collector) {
  return IsInHeap(pool) && (collector == Collector::kFull || pool != MemoryPool::kOld);
}

PoolUsage UsageOf(MemoryPool pool) {
  if (IsInHeap(pool)) return GetUsage(static_cast<Pool>(pool));
  if (pool == MemoryPool::kMetaspace) {
    const bool is_limited = flags.max_metaspace_size <= INT64_MAX;
    return Consistent(MetaspaceUsed(), MetaspaceCommitted(),
                      is_limited ? flags.max_metaspace_size : kUnlimited);
  }
  if (pool == MemoryPool::kClassSpace) {
    return Consistent(MetaspaceTaken(), MetaspaceTaken(), MostMetadata());
  }
  const CodeCacheUsage code = GetCodeCacheUsage();
  return Consistent(code.used, code.committed, code.limit);
}

PoolUsage PeakOf(MemoryPool pool) {
  return IsInHeap(pool) ? GetPeakUsage(static_cast<Pool>(pool)) : UpdatePeak(pool);
}

void ResetPeak(MemoryPool pool) {
  if (IsInHeap(pool)) return ResetPeakUsage(static_cast<Pool>(pool));
  const MutexLock lock(peak_lock);
  peaks[static_cast<int>(pool)] = {};
}

int64_t TotalAllocatedBytes() {
  static constinit int64_t highest = 0;
  const ThreadListScope list;
  int64_t total = watcher.reclaimed_bytes + GetHeapUsage().used;
  ForEachThread(
      [&](Thread& thread) { total -= (thread.tlab.limit - thread.tlab.top) * kRefScale; });
  highest = std::max(highest, total);
  return highest;
}

const CollectionSummary& LastCollection(Collector collector) {
  return watcher.last[static_cast<int>(collector)];
}

void WatchCollections(void (*observer)(const CollectionSummary&)) {
  watcher.observer = observer;
  AddCollectionClient(&watcher);
}

}  // namespace siphon
