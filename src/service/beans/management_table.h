// The table of functions through which libmanagement.so and libmanagement_ext.so reach the VM. The
// order of its slots, the structures and the numbers are fixed by those libraries.
#pragma once

#include <jni.h>

namespace siphon::management {

enum class LongAttribute : jint {
  kLoadedClasses = 1,
  kUnloadedClasses = 2,
  kStartedThreads = 3,
  kLiveThreads = 4,
  kPeakThreads = 5,
  kDaemonThreads = 6,
  kStartMillis = 7,
  kCompileMillis = 8,
  kCollectionMillis = 9,
  kCollectionCount = 10,
  kUptimeMillis = 11,
  kLoadedClassBytes = 101,
  kUnloadedClassBytes = 102,
  kClassLoadMillis = 103,
  kFlagCount = 104,
  kSafepointCount = 105,
  kSafepointSyncMillis = 106,
  kSafepointMillis = 107,
  kApplicationMillis = 108,
  kInternalThreads = 109,
  kInitializedClasses = 110,
  kClassInitializationMillis = 111,
  kMethodDataBytes = 112,
  kClassVerificationMillis = 113,
  kProcessId = 201,
  kPhysicalMemory = 202,
  kCollectorAttributeCount = 401,
};

enum class BoolAttribute : jint {
  kVerboseGc = 21,
  kVerboseClass = 22,
  kContentionMonitoring = 23,
  kThreadCpuTime = 24,
  kThreadAllocation = 25,
};

enum class Statistic : jint {
  kPeakThreads = 801,
  kContentionCount = 802,
  kContentionTime = 803,
  kPeakPoolUsage = 805,
};

enum class Threshold : jint { kUsageHigh = 901, kUsageLow, kCollectionHigh, kCollectionLow };

struct FlagValue {
  enum class Type : jint { kUnknown, kBoolean, kString, kLong, kDouble };
  enum class Origin : jint {
    kDefault = 1,
    kCommandLine,
    kManagement,
    kEnvironment,
    kConfigFile,
    kErgonomic,
    kAttach
  };

  jobject name;
  jvalue value;
  Type type;
  Origin origin;
  unsigned is_writable : 1;
  unsigned is_external : 1;
  void* reserved[2];
};

struct CollectorAttribute {
  const char* name;
  char type;
  const char* description;
};

// The caller supplies the three arrays.
struct CollectionStatistics {
  jlong index;  // 0 if there has been no collection.
  jlong start_millis;
  jlong end_millis;
  jobjectArray usage_before;
  jobjectArray usage_after;
  jint attribute_capacity;
  jvalue* attributes;
  jint attribute_count;
};

struct CommandInfo {
  const char* name;
  const char* description;
  const char* impact;
  const char* permission_class;
  const char* permission_name;
  const char* permission_action;
  jint parameter_count;
  jboolean is_enabled;
};

struct ParameterInfo {
  const char* name;
  const char* description;
  const char* type;
  const char* default_value;
  jboolean is_mandatory;
  jboolean is_option;
  jboolean is_multiple;
  jint position;
};

// Threads. An id of 0 stands for the caller.
jint GetThreadInfo(JNIEnv* env, jlongArray ids, jint max_depth, jobjectArray infos);
jobject DumpThreads(JNIEnv* env, jlongArray ids, jboolean with_monitors,
                    jboolean with_synchronizers, jint max_depth);
jobject FindDeadlockedThreads(JNIEnv* env, jboolean monitors_only);
jobject FindMonitorDeadlockedThreads(JNIEnv* env);
jlong GetThreadCpuTime(JNIEnv* env, jlong id);
jlong GetThreadTime(JNIEnv* env, jlong id, jboolean with_system_time);
void GetThreadTimes(JNIEnv* env, jlongArray ids, jlongArray times, jboolean with_system_time);
jlong GetThreadAllocation(JNIEnv* env, jlong id);
void GetThreadAllocations(JNIEnv* env, jlongArray ids, jlongArray sizes);
jlong GetTotalAllocation(JNIEnv* env);
jint GetInternalThreadTimes(JNIEnv* env, jobjectArray names, jlongArray times);

// Memory. A null manager or pool stands for all of them.
jobject GetMemoryPools(JNIEnv* env, jobject manager);
jobject GetMemoryManagers(JNIEnv* env, jobject pool);
jobject GetPoolUsage(JNIEnv* env, jobject pool);
jobject GetPeakPoolUsage(JNIEnv* env, jobject pool);
jobject GetPoolCollectionUsage(JNIEnv* env, jobject pool);
jobject GetMemoryUsage(JNIEnv* env, jboolean of_heap);
void SetPoolSensor(JNIEnv* env, jobject pool, Threshold type, jobject sensor);
jlong SetPoolThreshold(JNIEnv* env, jobject pool, Threshold type, jlong bytes);
jint GetCollectorAttributes(JNIEnv* env, jobject collector, CollectorAttribute* attributes,
                            jint count);
void GetLastCollection(JNIEnv* env, jobject collector, CollectionStatistics* statistics);
void EnableCollectionNotifications(JNIEnv* env, jobject collector, jboolean enabled);

// Flags, dumps and diagnostic commands.
jobject GetFlagNames(JNIEnv* env);
jint GetFlags(JNIEnv* env, jobjectArray names, FlagValue* values, jint count);
void SetFlag(JNIEnv* env, jstring name, jvalue value);
jint DumpHeap(JNIEnv* env, jstring path, jboolean live_only);
jobject GetCommandNames(JNIEnv* env);
void GetCommandInfo(JNIEnv* env, jobjectArray names, CommandInfo* infos);
void GetParameterInfo(JNIEnv* env, jstring name, ParameterInfo* infos);
jobject ExecuteCommand(JNIEnv* env, jstring line);

}  // namespace siphon::management
