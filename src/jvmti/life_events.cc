// The events of threads, classes, native methods and collections, and of running out.
#include "jvmti/agents.h"
#include "jvmti/events.h"
#include "jvmti/execution_events.h"
#include "jvmti/thread_state.h"
#include "thread/vm_events.h"

namespace siphon::jvmti {
namespace {

void OnThreadStarted(Thread& self) {
  // The main thread's event follows VMInit.
  if (CurrentPhase() == kPrimordial && AnyEnvironmentHas(Capability::kEarlyVmStart)) {
    return StartAgentsEarly(self);
  }
  WatchCurrentThread(self, {});
  Post(self, JVMTI_EVENT_THREAD_START, kJni, kThread);
}

void OnThreadEnding(Thread& self) {
  Post(self, JVMTI_EVENT_THREAD_END, kJni, kThread);
  FreeStateOf(self);
}

void OnClassLoaded(Thread& self, Class* klass) {
  Post(self, JVMTI_EVENT_CLASS_LOAD, kJni, kThread, klass);
}

void OnClassPrepared(Thread& self, Class* klass) {
  Post(self, JVMTI_EVENT_CLASS_PREPARE, kJni, kThread, klass);
}

void OnNativeBinding(Thread& self, Method& method, const void*& function) {
  ForEachEnvironment([&](Environment& env) {
    constexpr Event kBind = JVMTI_EVENT_NATIVE_METHOD_BIND;
    if (env.phase() == kPrimordial) {
      PostTo(self, env, kBind, static_cast<JNIEnv*>(nullptr), jthread{}, &method, function,
             &function);
    } else {
      PostTo(self, env, kBind, kJni, kThread, &method, function, &function);
    }
  });
}

void OnOutOfMemory(Thread& self, Exhausted area, const char* message) {
  // The callback may well run out again.
  static constinit thread_local bool is_posting = false;
  if (is_posting || area == Exhausted::kArrayLength) return;
  is_posting = true;
  ForEachEnvironment([&](Environment& env) {
    jint kinds = JVMTI_RESOURCE_EXHAUSTED_OOM_ERROR;
    if (area == Exhausted::kHeap) kinds |= JVMTI_RESOURCE_EXHAUSTED_JAVA_HEAP;
    if (area == Exhausted::kThreads) kinds |= JVMTI_RESOURCE_EXHAUSTED_THREADS;
    PostTo(self, env, JVMTI_EVENT_RESOURCE_EXHAUSTED, kJni, kinds, static_cast<void*>(nullptr),
           message);
  });
  is_posting = false;
}

// The world is stopped, and the callback may not use the JNI.
template <Event kEvent>
void OnCollection() {
  ForEachEnvironment([](Environment& env) {
    if (!Contains(WantedBy(env, 0), kEvent)) return;
    reinterpret_cast<void (*)(jvmtiEnv*)>(env.callback(kEvent))(&env);
  });
}

}  // namespace

void UpdateLifeListeners() {
  // A thread's state is freed whether or not its events are wanted.
  vm_events.thread_started.Subscribe(OnThreadStarted);
  vm_events.thread_ending.Subscribe(OnThreadEnding);
  Listen(vm_events.class_loaded, OnClassLoaded, IsWanted({JVMTI_EVENT_CLASS_LOAD}));
  Listen(vm_events.class_prepared, OnClassPrepared, IsWanted({JVMTI_EVENT_CLASS_PREPARE}));
  Listen(vm_events.native_binding, OnNativeBinding, IsWanted({JVMTI_EVENT_NATIVE_METHOD_BIND}));
  Listen(vm_events.out_of_memory, OnOutOfMemory, IsWanted({JVMTI_EVENT_RESOURCE_EXHAUSTED}));
  constexpr Event kStarts = JVMTI_EVENT_GARBAGE_COLLECTION_START;
  constexpr Event kEnds = JVMTI_EVENT_GARBAGE_COLLECTION_FINISH;
  Listen(vm_events.collection_starts, OnCollection<kStarts>, IsWanted({kStarts}));
  Listen(vm_events.collection_ends, OnCollection<kEnds>, IsWanted({kEnds}));
}

}  // namespace siphon::jvmti
