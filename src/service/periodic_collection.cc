#include "service/periodic_collection.h"

#include <algorithm>
#include <cstdlib>

#include "base/flags.h"
#include "heap/inspection.h"
#include "runtime/objects/collection.h"
#include "service/process.h"
#include "thread/threads.h"

namespace siphon {
namespace {

constexpr int64_t kLongestIntervalMillis = INT64_MAX / 4 / kNanosPerMilli;

constinit bool has_thread = false;
constinit uint32_t changes = 0;  // Futex.

int64_t LastCollectionEnd() {
  return std::max(GetCollectorTotals(Collector::kMinor).last.end_nanos,
                  GetCollectorTotals(Collector::kFull).last.end_nanos);
}

bool IsMachineBusy() {
  double load;
  return flags.periodic_gc_load_threshold > 0 && getloadavg(&load, 1) == 1 &&
         load > flags.periodic_gc_load_threshold;
}

void CollectPeriodically(Thread& self) {
  for (int64_t last_try = MonotonicNanos();;) {
    const uint32_t seen = LoadAcquire(changes);
    const int64_t interval =
        std::min(LoadAcquire(flags.periodic_gc_interval), kLongestIntervalMillis) * kNanosPerMilli;
    const int64_t left = std::max(last_try, LastCollectionEnd()) + interval - MonotonicNanos();
    if (interval == 0 || left > 0) {
      const BlockedScope blocked(self);
      FutexWait(changes, seen, interval == 0 ? kForever : left);
    } else {
      last_try = MonotonicNanos();
      if (!IsMachineBusy()) CollectFully(self, "Periodic Collection");
    }
  }
}

}  // namespace

bool SchedulePeriodicCollections() {
  if (LoadAcquire(has_thread)) {
    FetchAdd(changes, 1U);
    FutexWake(changes);
    return true;
  }
  if (bool expected = false;
      flags.periodic_gc_interval == 0 || !CompareAndSwap(has_thread, expected, true)) {
    return true;
  }
  const bool has_started = StartInternalThread("Periodic GC", CollectPeriodically);
  StoreRelease(has_thread, has_started);
  return has_started;
}

}  // namespace siphon
