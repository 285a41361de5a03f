// The timer functions.
#include <ctime>

#include "base/machine.h"
#include "jvmti/targets.h"
#include "thread/threads.h"

namespace siphon::jvmti {
namespace {

template <jvmtiTimerKind kKind>
jvmtiError GetInfo(Environment& /*env*/, jvmtiTimerInfo& result) {
  result = {};
  result.max_value = -1;  // All 64 bits.
  result.kind = kKind;
  return kOk;
}

jvmtiError Read(clockid_t clock, jlong& result) {
  timespec time{};
  if (clock_gettime(clock, &time) != 0) return JVMTI_ERROR_INTERNAL;
  result = time.tv_sec * 1'000'000'000 + time.tv_nsec;
  return kOk;
}

jvmtiError GetTime(Environment& /*env*/, jlong& result) {
  result = MonotonicNanos();
  return kOk;
}

jvmtiError GetCurrentThreadCpuTime(Environment& /*env*/, jlong& result) {
  const Thread* self = Thread::Current();
  if (self != nullptr && self->current_thread != self->java_thread) {
    return kErrorUnsupportedOperation;
  }
  return Read(CLOCK_THREAD_CPUTIME_ID, result);
}

jvmtiError GetThreadCpuTime(Caller /*caller*/, ThreadObject thread, jlong& result) {
  if (IsVirtual(thread.get())) return kErrorUnsupportedOperation;
  const ThreadListScope list;
  const Thread* target = NativeThreadOf(thread.get());
  if (target == nullptr) return JVMTI_ERROR_THREAD_NOT_ALIVE;
  clockid_t clock{};
  if (pthread_getcpuclockid(target->os_thread, &clock) != 0) return JVMTI_ERROR_THREAD_NOT_ALIVE;
  return Read(clock, result);
}

jvmtiError GetAvailableProcessors(Environment& /*env*/, jint& result) {
  result = AvailableProcessors();
  return kOk;
}

}  // namespace

void AddTimerFunctions(Table& table) {
  constexpr Capability kOwn = Capability::kGetCurrentThreadCpuTime;
  constexpr Capability kAny = Capability::kGetThreadCpuTime;
  Offer({kOwn, kAny});
  table.GetTimerInfo = Function<GetInfo<JVMTI_TIMER_ELAPSED>, kAnyPhase>;
  table.GetTime = Function<GetTime, kAnyPhase>;
  table.GetCurrentThreadCpuTimerInfo =
      Function<GetInfo<JVMTI_TIMER_TOTAL_CPU>, kStart | kLive, kOwn>;
  table.GetCurrentThreadCpuTime = Function<GetCurrentThreadCpuTime, kStart | kLive, kOwn>;
  table.GetThreadCpuTimerInfo = Function<GetInfo<JVMTI_TIMER_TOTAL_CPU>, kLive, kAny>;
  table.GetThreadCpuTime = Function<GetThreadCpuTime, kLive, kAny>;
  table.GetAvailableProcessors = Function<GetAvailableProcessors, kAnyPhase>;
}

}  // namespace siphon::jvmti
