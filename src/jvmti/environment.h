// A JVMTI environment: what one agent has asked for. An agent may have several.
//
// The numbers here are the specification's, so that the binary serves Java 17, 21 and 25 whichever
// jvmti.h it was built with. Environments are never freed, and their list is read without a lock.
#pragma once

#include <jvmti.h>

#include <initializer_list>
#include <string>
#include <vector>

#include "base/sync.h"

namespace siphon::jvmti {

// By their bits in jvmtiCapabilities.
// clang-format off
enum class Capability : uint8_t {
  kTagObjects, kFieldModificationEvents, kFieldAccessEvents, kGetBytecodes, kGetSyntheticAttribute,
  kGetOwnedMonitorInfo, kGetCurrentContendedMonitor, kGetMonitorInfo, kPopFrame, kRedefineClasses,
  kSignalThread, kGetSourceFileName, kGetLineNumbers, kGetSourceDebugExtension,
  kAccessLocalVariables, kMaintainOriginalMethodOrder, kSingleStepEvents, kExceptionEvents,
  kFramePopEvents, kBreakpointEvents, kSuspend, kRedefineAnyClass, kGetCurrentThreadCpuTime,
  kGetThreadCpuTime, kMethodEntryEvents, kMethodExitEvents, kAllClassHookEvents,
  kCompiledMethodLoadEvents, kMonitorEvents, kVmObjectAllocEvents, kNativeMethodBindEvents,
  kGarbageCollectionEvents, kObjectFreeEvents, kForceEarlyReturn, kGetOwnedMonitorStackDepthInfo,
  kGetConstantPool, kSetNativeMethodPrefix, kRetransformClasses, kRetransformAnyClass,
  kResourceExhaustionHeapEvents, kResourceExhaustionThreadsEvents, kEarlyVmStart,
  kEarlyClassHookEvents, kSampledObjectAllocEvents, kSupportVirtualThreads,
  kNone  // Every environment has it.
};
// clang-format on

using CapabilitySet = uint64_t;
constexpr CapabilitySet SetOf(Capability capability) {
  return CapabilitySet{1} << static_cast<int>(capability);
}

using Event = int;  // A jvmtiEvent.
inline constexpr Event kVirtualThreadStart = 87, kVirtualThreadEnd = 88;
inline constexpr Event kFirstEvent = JVMTI_MIN_EVENT_TYPE_VAL, kLastEvent = kVirtualThreadEnd;

using EventSet = uint64_t;
constexpr EventSet SetOf(std::initializer_list<Event> events) {
  EventSet set = 0;
  for (const Event event : events) set |= EventSet{1} << (event - kFirstEvent);
  return set;
}
constexpr bool Contains(EventSet set, Event event) { return (set & SetOf({event})) != 0; }

inline constexpr auto kErrorUnsupportedOperation = static_cast<jvmtiError>(73);

// Bits, unlike the values of jvmtiPhase.
enum Phase : uint8_t {
  kOnLoad = 1,
  kPrimordial = 2,
  kStart = 4,
  kLive = 8,
  kDead = 16,
};
using PhaseSet = unsigned;
inline constexpr PhaseSet kAnyPhase = kOnLoad | kPrimordial | kStart | kLive | kDead;

class TagMap;

struct Environment : jvmtiEnv {
  static constexpr uint32_t kMagic = 0x4a564d54;

  uint32_t magic = kMagic;  // Zero once it is disposed of.
  Environment* next = nullptr;
  jint version = 0;  // The one that the agent asked for.
  const void* storage = nullptr;
  TagMap* tags = nullptr;

  // These change at a safepoint.
  CapabilitySet capabilities = SetOf(Capability::kNone);
  EventSet enabled = 0;      // For all threads.
  EventSet deliverable = 0;  // In this phase, and with its callbacks and capabilities.
  std::vector<std::string> native_prefixes;
  void* callbacks[kLastEvent - kFirstEvent + 1] = {};

  bool is_valid() const { return LoadAcquire(magic) == kMagic; }
  bool Has(Capability capability) const { return (capabilities & SetOf(capability)) != 0; }
  void* callback(Event event) const { return callbacks[event - kFirstEvent]; }
  // One that did not ask for an early start sees the primordial phase last longer.
  Phase phase() const;
};

// Whether a version given to GetEnv asks for JVMTI.
bool IsInterfaceVersion(jint version);
// That of the linked JDK.
jint InterfaceVersion();
// For GetEnv, on any thread and in any mode. Gives a JNI status.
jint NewEnvironment(jint version, void** result);

// The oldest one, which may have been disposed of. Null while no agent has asked for one.
Environment* FirstEnvironment();
// In the order in which they were made. `visit` may collect.
template <typename Visit>
void ForEachEnvironment(Visit visit) {
  for (Environment* env = FirstEnvironment(); env != nullptr; env = LoadAcquire(env->next)) {
    if (env->is_valid()) visit(*env);
  }
}
bool AnyEnvironmentHas(Capability capability);

Phase CurrentPhase();
// An early start phase is one only for the environments that asked for it.
void EnterPhase(Phase phase, bool is_early = false);

}  // namespace siphon::jvmti
