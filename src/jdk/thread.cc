// The native methods of java.lang.Thread.
#include <sched.h>

#include <algorithm>
#include <vector>

#include "jdk/library_objects.h"
#include "jdk/natives.h"
#include "jdk/thread_priority.h"
#include "jdk/threads.h"
#include "metaspace/loader_data.h"
#include "releases/release.h"
#include "runtime/objects/allocation.h"
#include "thread/monitors.h"
#include "thread/threads.h"

namespace siphon {

// Defined with the stack traces.
SIPHON_EXPORT jobject JVM_DumpThreads(JNIEnv* env, jclass caller, jobject threads);

namespace {

// In the metaspace, since the library keeps its address and so does an image.
SIPHON_STATE Ptr32<int64_t> next_thread_id;

int64_t AddressOfNextThreadId(Thread& /*self*/) {
  if (next_thread_id == nullptr) {
    next_thread_id = BootLoaderData()->arena.New<int64_t>();
    *next_thread_id = LinkedRelease().first_free_thread_id;
  }
  return reinterpret_cast<int64_t>(next_thread_id.get());
}

Ref<> CurrentThread(Thread& self) { return Decode(self.current_thread); }

void Yield(Thread& self) {
  const BlockedScope blocked(self);
  sched_yield();
}

ThrowOr<void> SleepMillis(Thread& self, int64_t millis) {
  if (millis < 0) {
    return self.Throw(CoreClass::kIllegalArgumentException, "timeout value is negative");
  }
  return Sleep(self, MillisToNanos(millis));
}

ThrowOr<void> SleepNanos(Thread& self, int64_t nanos) {
  if (nanos < 0) {
    return self.Throw(CoreClass::kIllegalArgumentException,
                      "nanosecond timeout value out of range");
  }
  return Sleep(self, std::min(nanos, MillisToNanos(INT64_MAX)));
}

ThrowOr<bool> HoldsLockOn(Thread& self, Handle<> object) {
  if (object.is_null()) return self.Throw(CoreClass::kNullPointerException);
  return HoldsLock(self, object.get());
}

bool IsAlive(Thread& /*self*/, Handle<> thread) { return NativeThreadOf(thread.get()) != nullptr; }

void InterruptThread(Thread& /*self*/, Handle<> thread) { Interrupt(thread.get()); }

void SetPriority(Thread& /*self*/, Handle<> thread, int32_t priority) {
  PlatformFieldsOf(thread.get())->At<int32_t>(core.offsets.thread_priority) = priority;
  ApplyThreadPriority(thread.get());
}

void SetNativeName(Thread& self, Handle<> thread, Unused /*name*/) {
  if (NativeThreadOf(thread.get()) == &self) NameOsThread(self);
}

ThrowOr<void> Stop(Thread& self, Handle<> thread, Handle<> throwable) {
  if (throwable.is_null()) return self.Throw(CoreClass::kNullPointerException);
  if (NativeThreadOf(thread.get()) == &self) return self.Throw(throwable.get());
  const auto send = [&](Thread& target) { SendAsyncException(target, throwable.get()); };
  if (HandshakeWith(self, "ThreadStop", thread, send)) return {};
  thread->At<bool>(OffsetOf(ClassOf(CoreClass::kThread), "stillborn")) = true;
  // It may have started meanwhile, and have read the field too early.
  HandshakeWith(self, "ThreadStop", thread, send);
  return {};
}

void Suspend(Thread& self, Handle<> thread) {
  HandshakeWith(self, "ThreadSuspend", thread, [](Thread& target) { SuspendThread(target); });
  self.Poll();  // It may have suspended itself.
}

void Resume(Thread& self, Handle<> thread) {
  HandshakeWith(self, "ThreadResume", thread, [](Thread& target) { ResumeThread(target); });
}

ThrowOr<Ref<ObjectArray>> GetAllThreads(Thread& self) {
  std::vector<Handle<>> threads;
  {
    const ThreadListScope list;
    ForEachThread([&](Thread& thread) {
      Ref<> java_thread = Decode(LoadAcquire(thread.java_thread));
      if (java_thread == nullptr || NativeThreadOf(java_thread) == nullptr) return;
      // One that attaches itself is new until its constructor has run.
      if (StatusOf(java_thread) == ThreadStatus::kNew) return;
      threads.push_back(NewHandle(self, java_thread));
    });
  }
  const auto count = static_cast<int32_t>(threads.size());
  Ref<ObjectArray> result = TRY(NewObjectArray(self, ClassOf(CoreClass::kThread), count));
  for (int32_t i = 0; i < count; ++i) result->Set(i, threads[i].get());
  return result;
}

ThrowOr<Ref<>> DumpThreads(Thread& self, Handle<> threads) {
  const LocalFrame frame(self);
  jobject traces;
  {
    const NativeScope native(self);
    traces = JVM_DumpThreads(EnvOf(self), nullptr, reinterpret_cast<jobject>(threads.slot()));
  }
  if (self.has_exception()) return Thrown{};
  return HandleOf(traces).get();
}

constexpr VmNative kNatives[] = {
    {"registerNatives", "", DoNothing},
    {"currentThread", "", Native<CurrentThread>},
    {"yield", "", Native<Yield>},
    {"yield0", "", Native<Yield>},
    {"sleep", "", Native<SleepMillis>},
    {"sleep0", "", Native<SleepNanos>},
    {"sleepNanos0", "", Native<SleepNanos>},
    {"getNextThreadIdOffset", "", Native<AddressOfNextThreadId>},
    {"start0", "", Native<StartJavaThread>},
    {"holdsLock", "", Native<HoldsLockOn>},
    {"isAlive", "", Native<IsAlive>},  // Native in the early updates of JDK 17.
    {"interrupt0", "", Native<InterruptThread>},
    {"clearInterruptEvent", "", DoNothing},
    {"setPriority0", "", Native<SetPriority>},
    {"setNativeName", "", Native<SetNativeName>},
    {"stop0", "", Native<Stop>},
    {"suspend0", "", Native<Suspend>},
    {"resume0", "", Native<Resume>},
    {"getThreads", "", Native<GetAllThreads>},
    {"dumpThreads", "", Native<DumpThreads>},
};

}  // namespace

void RegisterThreadNatives() { RegisterVmNatives("java/lang/Thread", kNatives); }

SIPHON_EXPORT jobject JVM_CurrentThread(JNIEnv* env, jclass /*caller*/) {
  return Enter(env, CurrentThread);
}
SIPHON_EXPORT void JVM_Yield(JNIEnv* env, jclass /*caller*/) { Enter(env, Yield); }
SIPHON_EXPORT void JVM_StartThread(JNIEnv* env, jobject thread) {
  Enter(env, StartJavaThread, thread);
}
SIPHON_EXPORT jboolean JVM_HoldsLock(JNIEnv* env, jclass /*caller*/, jobject object) {
  return Enter(env, HoldsLockOn, object);
}
SIPHON_EXPORT jboolean JVM_IsThreadAlive(JNIEnv* env, jobject thread) {
  return Enter(env, IsAlive, thread);
}
SIPHON_EXPORT void JVM_Interrupt(JNIEnv* env, jobject thread) {
  Enter(env, InterruptThread, thread);
}
SIPHON_EXPORT void JVM_SetThreadPriority(JNIEnv* env, jobject thread, jint priority) {
  Enter(env, SetPriority, thread, priority);
}
SIPHON_EXPORT void JVM_SetNativeThreadName(JNIEnv* env, jobject thread, jstring name) {
  Enter(env, SetNativeName, thread, name);
}
SIPHON_EXPORT void JVM_StopThread(JNIEnv* env, jobject thread, jobject throwable) {
  Enter(env, Stop, thread, throwable);
}
SIPHON_EXPORT void JVM_SuspendThread(JNIEnv* env, jobject thread) { Enter(env, Suspend, thread); }
SIPHON_EXPORT void JVM_ResumeThread(JNIEnv* env, jobject thread) { Enter(env, Resume, thread); }
SIPHON_EXPORT jobject JVM_GetAllThreads(JNIEnv* env, jclass /*caller*/) {
  return Enter(env, GetAllThreads);
}

}  // namespace siphon
