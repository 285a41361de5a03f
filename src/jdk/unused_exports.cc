// Names that libjava needs in order to load, for native methods that a VmNative table binds first.
// Several have other parameters in each version of the JDK.
#include "jni/entry.h"

#define SIPHON_UNUSED_EXPORT(name) \
  SIPHON_EXPORT void name() { Fatal("Siphon does not support calling " #name " from native code"); }

namespace siphon {

SIPHON_UNUSED_EXPORT(JVM_CallStackWalk)
SIPHON_UNUSED_EXPORT(JVM_CreateThreadSnapshot)
SIPHON_UNUSED_EXPORT(JVM_CurrentCarrierThread)
SIPHON_UNUSED_EXPORT(JVM_EnsureMaterializedForStackWalk_func)
SIPHON_UNUSED_EXPORT(JVM_ExpandStackFrameInfo)
SIPHON_UNUSED_EXPORT(JVM_FindScopedValueBindings)
SIPHON_UNUSED_EXPORT(JVM_GetClassFileVersion)
SIPHON_UNUSED_EXPORT(JVM_GetNextThreadIdOffset)
SIPHON_UNUSED_EXPORT(JVM_GetStackTrace)
SIPHON_UNUSED_EXPORT(JVM_InitStackTraceElement)
SIPHON_UNUSED_EXPORT(JVM_InitStackTraceElementArray)
SIPHON_UNUSED_EXPORT(JVM_MoreStackWalk)
SIPHON_UNUSED_EXPORT(JVM_RegisterContinuationMethods)
SIPHON_UNUSED_EXPORT(JVM_ScopedValueCache)
SIPHON_UNUSED_EXPORT(JVM_SetCurrentThread)
SIPHON_UNUSED_EXPORT(JVM_SetScopedValueCache)
SIPHON_UNUSED_EXPORT(JVM_SetStackWalkContinuation)
SIPHON_UNUSED_EXPORT(JVM_Sleep)
SIPHON_UNUSED_EXPORT(JVM_SleepNanos)
SIPHON_UNUSED_EXPORT(JVM_TakeVirtualThreadListToUnblock)
SIPHON_UNUSED_EXPORT(JVM_VirtualThreadDisableSuspend)
SIPHON_UNUSED_EXPORT(JVM_VirtualThreadEnd)
SIPHON_UNUSED_EXPORT(JVM_VirtualThreadHideFrames)
SIPHON_UNUSED_EXPORT(JVM_VirtualThreadMount)
SIPHON_UNUSED_EXPORT(JVM_VirtualThreadPinnedEvent)
SIPHON_UNUSED_EXPORT(JVM_VirtualThreadStart)
SIPHON_UNUSED_EXPORT(JVM_VirtualThreadUnmount)

}  // namespace siphon
