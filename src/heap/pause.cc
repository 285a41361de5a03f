#include "heap/pause.h"

#include <sys/resource.h>

#include <algorithm>

#include "base/events.h"
#include "base/flags.h"
#include "base/log.h"
#include "base/machine.h"
#include "heap/heap.h"

namespace siphon {
namespace {

struct Accounts {
  CollectorTotals totals[3];
  PoolUsage peaks[kPoolCount];
  int64_t last_full_end_nanos;
};
constinit Accounts accounts{};

constexpr int kEden = static_cast<int>(Pool::kEden);
constexpr int kSurvivor = static_cast<int>(Pool::kSurvivor);
constexpr int kOld = static_cast<int>(Pool::kOld);

PoolUsage& NotePeak(Pool pool, const PoolUsage& now) {
  PoolUsage& peak = accounts.peaks[static_cast<int>(pool)];
  peak = {now.initial, std::max(peak.used, now.used), std::max(peak.committed, now.committed),
          now.max};
  return peak;
}

void Sample(PoolUsage (&usages)[kPoolCount]) {
  for (int pool = 0; pool < kPoolCount; ++pool) {
    usages[pool] = GetUsage(static_cast<Pool>(pool));
    NotePeak(static_cast<Pool>(pool), usages[pool]);
  }
}

size_t Sum(const PoolUsage (&usages)[kPoolCount], size_t PoolUsage::*part) {
  return usages[kEden].*part + usages[kSurvivor].*part + usages[kOld].*part;
}

std::string Change(const PoolUsage& before, const PoolUsage& after) {
  return fmt::format("{}K({}K)->{}K({}K)", before.used / kKiB, before.committed / kKiB,
                     after.used / kKiB, after.committed / kKiB);
}

PoolUsage Young(const PoolUsage (&usages)[kPoolCount]) {
  return {0, usages[kEden].used + usages[kSurvivor].used,
          usages[kEden].committed + usages[kSurvivor].committed, 0};
}

void ReadProcessorTime(double& user, double& system) {
  rusage usage;
  if (getrusage(RUSAGE_SELF, &usage) != 0) usage = {};
  user = usage.ru_utime.tv_sec + usage.ru_utime.tv_usec / 1e6;
  system = usage.ru_stime.tv_sec + usage.ru_stime.tv_usec / 1e6;
}

void LogAges(int64_t id) {
  const AgeTable& ages = GetAgeTable();
  LOG(kGcAge, kDebug, "GC({}) Desired survivor size {} bytes, new threshold {} (max threshold {})",
      id, ages.desired_survivor_bytes, ages.tenuring_threshold, flags.max_tenuring_threshold);
  LOG(kGcAge, kTrace, "GC({}) Age table with threshold {} (max threshold {})", id,
      ages.tenuring_threshold, flags.max_tenuring_threshold);
  size_t total = 0;
  for (int age = 1; age < AgeTable::kAges; ++age) {
    if (ages.bytes[age] == 0) continue;
    total += ages.bytes[age];
    LOG(kGcAge, kTrace, "GC({}) - age {:3}: {:10} bytes, {:10} total", id, age, ages.bytes[age],
        total);
  }
}

const char* Title(Collector collector) { return collector == Collector::kFull ? "Full" : "Young"; }

}  // namespace

void OpenAccounts() {
  accounts = {};
  accounts.last_full_end_nanos = MonotonicNanos();
  LOG(kGc, kInfo, "Using Siphon");
  LOG(kGcInit, kInfo, "CPUs: {} available", AvailableProcessors());
  LOG(kGcInit, kInfo, "Memory: {}M", flags.max_ram / kMiB);
  LOG(kGcInit, kInfo, "Heap Initial Capacity: {}M", flags.initial_heap_size / kMiB);
  LOG(kGcInit, kInfo, "Heap Max Capacity: {}M", flags.max_heap_size / kMiB);
  LOG(kGcInit, kInfo, "Pre-touch: {}", flags.always_pre_touch ? "Enabled" : "Disabled");
  LOG(kGcInit, kInfo, "Parallel Workers: {}", flags.parallel_gc_threads);
  LOG(kGcInit, kInfo, "Concurrent Workers: {}", flags.concurrent_gc_threads);
}

Pause::Pause(Collector collector, const char* cause)
    : collector_(collector),
      phase_start_nanos_(MonotonicNanos()),
      metaspace_used_(MetaspaceUsed()),
      metaspace_committed_(MetaspaceCommitted()) {
  record_.id = CollectionCount();
  record_.cause = cause;
  record_.start_nanos = phase_start_nanos_;
  Sample(record_.before);
  if (IsLogged(LogTags::kGcCpu)) ReadProcessorTime(user_seconds_, system_seconds_);
  LOG(kGcStart, kInfo, "GC({}) Pause {} ({})", record_.id, Title(collector), cause);
}

void Pause::EndPhase(const char* name) {
  const int64_t now = MonotonicNanos();
  LOG(kGcPhases, kInfo, "GC({}) {} {:.3f}ms", record_.id, name, (now - phase_start_nanos_) / 1e6);
  phase_start_nanos_ = now;
}

void Pause::End(int workers, bool has_marked) {
  record_.workers = workers;
  Sample(record_.after);
  record_.end_nanos = MonotonicNanos();
  const int64_t nanos = record_.end_nanos - record_.start_nanos;
  CollectorTotals& totals = accounts.totals[static_cast<int>(collector_)];
  totals = {totals.count + 1, totals.nanos + nanos, record_};
  if (has_marked) {
    CollectorTotals& cycles = accounts.totals[static_cast<int>(Collector::kCycle)];
    cycles = {cycles.count + 1, cycles.nanos + nanos, record_};
  }
  if (collector_ == Collector::kFull || has_marked)
    accounts.last_full_end_nanos = record_.end_nanos;

  LogDetails();
  const std::string line = fmt::format(
      "GC({}) Pause {} ({}) {}M->{}M({}M) {:.3f}ms", record_.id, Title(collector_), record_.cause,
      Sum(record_.before, &PoolUsage::used) / kMiB, Sum(record_.after, &PoolUsage::used) / kMiB,
      Sum(record_.after, &PoolUsage::committed) / kMiB, nanos / 1e6);
  LOG(kGc, kInfo, "{}", line);
  NoteEvent(EventLog::kCollections, {line});
  if (IsLogged(LogTags::kGcCpu)) {
    double user, system;
    ReadProcessorTime(user, system);
    LOG(kGcCpu, kInfo, "GC({}) User={:.2f}s Sys={:.2f}s Real={:.2f}s", record_.id,
        user - user_seconds_, system - system_seconds_, nanos / 1e9);
  }
}

void Pause::LogDetails() const {
  const auto& [id, cause, start, end, workers, before, after, promoted] = record_;
  if (collector_ == Collector::kMinor) LogAges(id);
  LOG(kGcHeap, kInfo, "GC({}) DefNew: {} Eden: {} From: {}", id,
      Change(Young(before), Young(after)), Change(before[kEden], after[kEden]),
      Change(before[kSurvivor], after[kSurvivor]));
  LOG(kGcHeap, kInfo, "GC({}) Tenured: {}", id, Change(before[kOld], after[kOld]));
  LOG(kGcMetaspace, kInfo, "GC({}) Metaspace: {}", id,
      Change({0, metaspace_used_, metaspace_committed_, 0},
             {0, MetaspaceUsed(), MetaspaceCommitted(), 0}));
}

int64_t CollectionCount() { return accounts.totals[0].count + accounts.totals[1].count; }

const CollectorTotals& GetCollectorTotals(Collector collector) {
  return accounts.totals[static_cast<int>(collector)];
}

int64_t NanosSinceFullCollection() { return MonotonicNanos() - accounts.last_full_end_nanos; }

PoolUsage GetPeakUsage(Pool pool) { return NotePeak(pool, GetUsage(pool)); }

void ResetPeakUsage(Pool pool) { accounts.peaks[static_cast<int>(pool)] = GetUsage(pool); }

PoolUsage GetUsageAfterCollection(Pool pool) {
  const CollectionRecord& full = GetCollectorTotals(Collector::kFull).last;
  const CollectionRecord& other =
      GetCollectorTotals(pool == Pool::kOld ? Collector::kCycle : Collector::kMinor).last;
  const CollectionRecord& last = other.end_nanos > full.end_nanos ? other : full;
  const PoolUsage& after = last.after[static_cast<int>(pool)];
  const PoolUsage now = GetUsage(pool);
  return {now.initial, after.used, after.committed, now.max};
}

}  // namespace siphon
