#include "releases/stock_options.h"

#include <span>

#include "releases/release.h"

namespace siphon {
namespace {

constexpr JdkVersions kAll = Jdk(17) | Jdk(21) | Jdk(25);

// Each has a space on both sides.
struct Names {
  JdkVersions versions;
  std::string_view names;
  int dropped_by = 0;
};

// clang-format off
constexpr Names kLogTags[] = {
  {kAll, " "
   "add age alloc annotation arguments attach barrier blocks bot breakpoint bytecode cds census "
   "class classhisto cleanup codecache compaction compilation condy constantpool constraints "
   "container coops cpu cset data datacreation dcmd decoder defaultmethods director dump dynamic "
   "ergo event exceptions exit fingerprint free freelist gc handshake hashtables heap humongous "
   "ihop iklass indy init inlining install interpreter itables jfr jit jni jvmci jvmti lambda "
   "library liveness load loader logging malloc map mark marking membername memops metadata "
   "metaspace methodcomparator methodhandles mirror mmu module monitorinflation monitormismatch "
   "nestmates nmethod nmt normalize numa objecttagging obsolete oldobject oom oopmap oops "
   "oopstorage os owner pagesize parser patch path perf periodic phases plab placeholders "
   "preorder preview promotion ptrqueue purge record redefine ref refine region reloc remset "
   "resolve safepoint sampling scavenge sealed setting smr stackbarrier stackmap stacktrace "
   "stackwalk start startup startuptime state stats streaming stringdedup stringtable subclass "
   "survivor suspend sweep symboltable system table task thread throttle timer tlab tracking "
   "trimnative unload unshareable update valuebasedclasses verification verify vmmutex "
   "vmoperation vmthread vtables vtablestubs "},
  {Jdk(17) | Jdk(21), " "
   "protectiondomain "},
  {Jdk(21) | Jdk(25), " "
   "continuations deoptimization dependencies fastlock finalizer page preempt stubs unmap "},
  {Jdk(17), " "
   "biasedlocking time workgang "},
  {Jdk(25), " "
   "aot array cause heapdump inlinecache jmethod link methodtrace monitortable native training "},
};

constexpr Names kDroppedFlags[] = {
  {Jdk(17), " AssertOnSuspendWaitFailure SuspendRetryCount SuspendRetryDelay "
   "TraceSuspendWaitFailures ", 17},
  {Jdk(21) | Jdk(25), " DumpSharedSpaces DynamicDumpSharedSpaces RequireSharedSpaces "
   "UseSharedSpaces ", 19},
  {Jdk(21), " G1ConcRefinementGreenZone G1ConcRefinementRedZone "
   "G1ConcRefinementServiceIntervalMillis G1ConcRefinementThresholdStep G1ConcRefinementYellowZone "
   "G1UseAdaptiveConcRefinement ", 20},
  {Jdk(21), " EnableWaitForParallelLoad G1ConcRSHotCardLimit G1ConcRSLogCacheSize "
   "G1UsePreventiveGC RefDiscoveryPolicy ", 21},
  {Jdk(21) | Jdk(25), " MetaspaceReclaimPolicy ", 21},
  {Jdk(25), " ZGenerational ", 24},
  {Jdk(25), " PerfDataSamplingInterval UseLinuxPosixThreadCPUClocks ZMarkStackSpaceLimit ", 25},
};

// With the versions that have them.
constexpr Names kOptionsOfSome[] = {
  {Jdk(17), " PreferContainerQuotaForCPUCount UseContainerCpuShares -Djava.compiler "},
  {Jdk(17) | Jdk(21), " DefaultMaxRAMFraction -Xfuture -Xnoagent "},
  {Jdk(21) | Jdk(25), " --finalization "},
  {Jdk(25), " --illegal-native-access --sun-misc-unsafe-memory-access "},
};
// clang-format on

bool Has(const Names& row, std::string_view name) {
  if (name.empty() || name.find(' ') != std::string_view::npos) return false;
  for (size_t at = 0; (at = row.names.find(name, at + 1)) != std::string_view::npos;) {
    if (row.names[at - 1] == ' ' && row.names[at + name.size()] == ' ') return true;
  }
  return false;
}

const Names* FindInLinkedRelease(std::span<const Names> rows, std::string_view name) {
  for (const Names& row : rows) {
    if (HasLinkedRelease(row.versions) && Has(row, name)) return &row;
  }
  return nullptr;
}

constexpr StockOptions kStockOptions = {
    .flag_groups = InertFlagsOfLinkedJdk,
    .is_log_tag =
        [](std::string_view tag) { return FindInLinkedRelease(kLogTags, tag) != nullptr; },
};

}  // namespace

bool HasLinkedRelease(JdkVersions versions) {
  return versions.Contains({static_cast<uint8_t>(LinkedRelease().feature), linked_jdk.update});
}

void UseOptionsOfLinkedJdk() { stock_options = &kStockOptions; }

std::optional<int> VersionThatDropped(std::string_view flag) {
  const Names* row = FindInLinkedRelease(kDroppedFlags, flag);
  return row != nullptr ? std::optional(row->dropped_by) : std::nullopt;
}

bool IsOfOtherRelease(std::string_view name) {
  for (const Names& row : kOptionsOfSome) {
    if (Has(row, name)) return !HasLinkedRelease(row.versions);
  }
  return false;
}

}  // namespace siphon
