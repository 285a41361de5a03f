// JVM_GetManagement, and the attributes that belong to no one bean.
#include "service/beans/management_table.h"

#include <unistd.h>

#include "base/flag_table.h"
#include "base/log.h"
#include "base/log_options.h"
#include "base/machine.h"
#include "codegen/execution.h"
#include "jdk/threads.h"
#include "runtime/linking/linking_times.h"
#include "service/beans/bean_support.h"
#include "service/beans/memory_bean.h"
#include "service/beans/thread_bean.h"
#include "service/process.h"
#include "thread/threads.h"

namespace siphon::management {
namespace {

constexpr jlong kUnknown = -1;

// Each library asks for the one version of the table that it was built with.
constexpr jint kVersion3 = 0x2003'0000, kVersion4 = 0x2004'0000;

template <jint kVersion>
jint GetVersion(JNIEnv*) {
  return kVersion;
}

// One bit for each optional feature, from low-memory detection to diagnostic commands.
jint GetOptionalSupport(JNIEnv*, uint32_t* features) {
  constexpr uint32_t kAllNine = 0x1ff;
  *features = kAllNine;
  return 0;
}

jlong SumOverClasses(FunctionRef<jlong(const Class&)> measure) {
  jlong sum = 0;
  ForEachClass([&](const Class& klass) { sum += klass.is_array() ? 0 : measure(klass); });
  return sum;
}

jlong MethodBytes(const Class& klass) {
  jlong bytes = 0;
  for (const Method& method : klass.methods) {
    bytes += sizeof method + (method.code != nullptr ? sizeof(Code) + method.code->length : 0);
  }
  return bytes;
}

jlong VmAttribute(LongAttribute attribute) {
  using enum LongAttribute;
  switch (attribute) {
    case kLoadedClasses:
      return GetClassCounts().loaded;
    case kUnloadedClasses:
      return GetClassCounts().unloaded;
    case kStartedThreads:
      return GetThreadCounts().started;
    case kLiveThreads:
      return GetThreadCounts().live;
    case kPeakThreads:
      return GetThreadCounts().peak;
    case kDaemonThreads:
      return GetThreadCounts().daemons;
    case kStartMillis:
      return VmStartMillis();
    case kCompileMillis:
      return GetCodeCacheUsage().compile_nanos / kNanosPerMilli;
    case kUptimeMillis:
      return UptimeNanos() / kNanosPerMilli;
    case kLoadedClassBytes:
      return GetClassCounts().loaded_bytes;
    case kUnloadedClassBytes:
      return GetClassCounts().unloaded_bytes;
    case kClassLoadMillis:
      return GetClassCounts().load_nanos / kNanosPerMilli;
    case kFlagCount:
      return ListFlags().size();
    case kSafepointCount:
      return GetSafepointTotals().count;
    case kSafepointSyncMillis:
      return GetSafepointTotals().sync_nanos / kNanosPerMilli;
    case kSafepointMillis:
      return GetSafepointTotals().nanos / kNanosPerMilli;
    case kApplicationMillis:
      return (UptimeNanos() - GetSafepointTotals().nanos) / kNanosPerMilli;
    case kInternalThreads:
      return CountInternalThreads();
    case kInitializedClasses:
      return SumOverClasses([](const Class& klass) -> jlong { return klass.is_initialized(); });
    case kClassInitializationMillis:
      return NanosSpentOn(LinkingStep::kInitialization) / kNanosPerMilli;
    case kMethodDataBytes:
      return SumOverClasses([](const Class& klass) { return MethodBytes(klass); });
    case kClassVerificationMillis:
      return NanosSpentOn(LinkingStep::kVerification) / kNanosPerMilli;
    case kProcessId:
      return getpid();
    case kPhysicalMemory:
      return AvailableMemory();
    default:
      return kUnknown;
  }
}

jlong GetLongAttribute(JNIEnv* env, jobject collector, LongAttribute attribute) {
  return EnterVm(env, [&](Thread& self) -> ThrowOr<jlong> {
    if (collector == nullptr) return VmAttribute(attribute);
    const Collector which = TRY(CollectorOfBean(self, HandleOf(collector).get()));
    switch (attribute) {
      case LongAttribute::kCollectionCount:
        return CollectionsOfBean(which);
      case LongAttribute::kCollectionMillis:
        return GetCollectorTotals(which).nanos / kNanosPerMilli;
      case LongAttribute::kCollectorAttributeCount:
        return kCollectorAttributeCount;
      default:
        return kUnknown;
    }
  });
}

jint GetLongAttributes(JNIEnv* env, jobject collector, const LongAttribute* attributes, jint count,
                       jlong* values) {
  jint known = 0;
  for (jint i = 0; i < count; ++i) {
    values[i] = GetLongAttribute(env, collector, attributes[i]);
    known += values[i] != kUnknown;
  }
  return known;
}

jboolean GetBoolAttribute(JNIEnv*, BoolAttribute attribute) {
  switch (attribute) {
    case BoolAttribute::kVerboseGc:
      return IsLogged(LogTags::kGc);
    case BoolAttribute::kVerboseClass:
      return IsLogged(LogTags::kClassLoad);
    case BoolAttribute::kContentionMonitoring:
      return thread_switches.contention;
    case BoolAttribute::kThreadCpuTime:
      return thread_switches.cpu_time;
    case BoolAttribute::kThreadAllocation:
      return thread_switches.allocation;
  }
  return JNI_FALSE;
}

// Returns the value that it had.
jboolean SetBoolAttribute(JNIEnv* env, BoolAttribute attribute, jboolean value) {
  const jboolean previous = GetBoolAttribute(env, attribute);
  switch (attribute) {
    case BoolAttribute::kVerboseGc:
      ConfigureLog(value ? "gc=info" : "gc=off");
      break;
    case BoolAttribute::kVerboseClass:
      ConfigureLog(value ? "class+load=info,class+unload=info" : "class+load=off,class+unload=off");
      break;
    case BoolAttribute::kContentionMonitoring:
      thread_switches.contention = value;
      break;
    case BoolAttribute::kThreadCpuTime:
      thread_switches.cpu_time = value;
      break;
    case BoolAttribute::kThreadAllocation:
      thread_switches.allocation = value;
      break;
  }
  return previous;
}

jboolean ResetStatistic(JNIEnv* env, jvalue subject, Statistic statistic) {
  return EnterVm(env, [&](Thread& self) -> ThrowOr<jboolean> {
    switch (statistic) {
      case Statistic::kPeakThreads:
        ResetPeakThreadCount();
        return JNI_TRUE;
      case Statistic::kContentionCount:
      case Statistic::kContentionTime:
        ResetContention(subject.j, statistic == Statistic::kContentionCount);
        return JNI_TRUE;
      case Statistic::kPeakPoolUsage:
        ResetPeak(TRY(PoolOfBean(self, HandleOf(subject.l).get())));
        return JNI_TRUE;
    }
    return JNI_FALSE;
  });
}

// The set of commands never changes, so there is nothing to announce.
void EnableCommandNotifications(JNIEnv*, jboolean) {}

// Version 4 puts GetTotalAllocation between these two runs of slots, and leaves its old one unused.
// clang-format off
#define SIPHON_FIRST_SLOTS(V) \
  V(GetOptionalSupport) V(GetThreadInfo) V(GetMemoryPools) V(GetMemoryManagers) V(GetPoolUsage) \
  V(GetPeakPoolUsage)
#define SIPHON_LATER_SLOTS(V) \
  V(GetThreadAllocation) V(GetThreadAllocations) \
  V(GetMemoryUsage) V(GetLongAttribute) V(GetBoolAttribute) V(SetBoolAttribute) \
  V(GetLongAttributes) V(FindMonitorDeadlockedThreads) V(GetThreadCpuTime) V(GetFlagNames) \
  V(GetFlags) V(GetInternalThreadTimes) V(ResetStatistic) V(SetPoolSensor) V(SetPoolThreshold) \
  V(GetPoolCollectionUsage) V(GetCollectorAttributes) V(GetLastCollection) V(GetThreadTime) \
  V(GetThreadTimes) V(DumpHeap) V(FindDeadlockedThreads) V(SetFlag) V(GetTotalAllocation) \
  V(DumpThreads) V(EnableCollectionNotifications) V(GetCommandNames) V(GetCommandInfo) \
  V(GetParameterInfo) V(ExecuteCommand) V(EnableCommandNotifications)
// clang-format on

#define SIPHON_SLOT(function) decltype(&function) slot_##function = function;
struct Table3 {
  void* reserved[2] = {};
  jint (*version)(JNIEnv*) = GetVersion<kVersion3>;
  SIPHON_FIRST_SLOTS(SIPHON_SLOT)
  SIPHON_LATER_SLOTS(SIPHON_SLOT)
};
struct Table4 {
  void* reserved[2] = {};
  jint (*version)(JNIEnv*) = GetVersion<kVersion4>;
  SIPHON_FIRST_SLOTS(SIPHON_SLOT)
  jlong (*total_allocation)(JNIEnv*) = GetTotalAllocation;
  SIPHON_LATER_SLOTS(SIPHON_SLOT)
};
#undef SIPHON_SLOT

constexpr Table3 kTable3;
constexpr Table4 kTable4;

}  // namespace

SIPHON_EXPORT const void* JVM_GetManagement(jint version) {
  if (version == kVersion3) return &kTable3;
  return version == kVersion4 ? &kTable4 : nullptr;
}

}  // namespace siphon::management
