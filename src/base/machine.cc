#include "base/machine.h"

#include <sched.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>

#include "base/address_map.h"
#include "base/control_group.h"
#include "base/flags.h"
#include "base/sync.h"
#include "base/text.h"

namespace siphon {
namespace {

constexpr int64_t kLimitLifeNanos = 1'000'000'000;

struct Limit {
  uint64_t value = 0;
  int64_t read_nanos = 0;
};

// Reading a limit takes several system calls, so it is done once a second. Threads that race agree.
uint64_t CachedLimit(Limit& cache, uint64_t (*read)(std::string_view, std::string_view)) {
  if (!flags.use_container_support) return kNoLimit;
  const int64_t now = MonotonicNanos();
  if (LoadAcquire(cache.value) == 0 || now - LoadAcquire(cache.read_nanos) > kLimitLifeNanos) {
    StoreRelease(cache.read_nanos, now);
    StoreRelease(cache.value,
                 read(ReadWholeFile("/proc/self/cgroup").value_or(""), "/sys/fs/cgroup"));
  }
  return LoadAcquire(cache.value);
}

}  // namespace

uint64_t AvailableMemory() {
  static constinit Limit limit;
  const uint64_t physical = sysconf(_SC_PHYS_PAGES) * kPageSize;
  return std::min(physical, CachedLimit(limit, GroupMemoryLimit));
}

bool IsInContainer() {
  struct statvfs groups {};
  if (statvfs("/sys/fs/cgroup", &groups) == 0 && (groups.f_flag & ST_RDONLY) != 0) return true;
  const std::string membership = ReadWholeFile("/proc/self/cgroup").value_or("");
  return GroupMemoryLimit(membership, "/sys/fs/cgroup") < sysconf(_SC_PHYS_PAGES) * kPageSize ||
         GroupProcessorLimit(membership, "/sys/fs/cgroup") != kNoLimit;
}

uint64_t AddressSpaceLimit() {
  rlimit limit{};
  return getrlimit(RLIMIT_AS, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

int AvailableProcessors() {
  if (flags.active_processor_count > 0) return static_cast<int>(flags.active_processor_count);
  static constinit Limit limit;
  cpu_set_t allowed[8];  // The kernel refuses a set that is too small for the machine.
  const uint64_t count = sched_getaffinity(0, sizeof allowed, allowed) == 0
                             ? CPU_COUNT_S(sizeof allowed, allowed)
                             : sysconf(_SC_NPROCESSORS_ONLN);
  uint64_t most = CachedLimit(limit, GroupProcessorLimit);
  if (flags.use_container_cpu_shares && (most == kNoLimit || !flags.prefer_container_quota)) {
    static constinit Limit shares;
    most = std::min(most, CachedLimit(shares, GroupProcessorShares));
  }
  return static_cast<int>(std::min(count, most));
}

}  // namespace siphon
