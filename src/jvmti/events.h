// Which events the agents want, and calling their callbacks.
//
// A group of events listens to the VM (thread/vm_events.h) only while one of them is wanted, so an
// event that no agent has enabled costs what it costs with no agent.
#pragma once

#include "base/event_source.h"
#include "jvmti/functions.h"

namespace siphon::jvmti {

// Whether any environment wants one of them, for any thread.
bool IsWanted(std::initializer_list<Event> events);
// Those that the environment wants now on the thread of that id. With 0, those that it wants on
// all.
EventSet WantedBy(const Environment& env, int64_t thread_id);
// The same for all environments together.
EventSet WantedOn(int64_t thread_id);

// At a safepoint, after any change to what is wanted. It calls those below.
void UpdateListeners();
void UpdateCodeListeners();
void UpdateExecutionListeners();
void UpdateFieldWatchListeners();
void UpdateLifeListeners();
void UpdateMonitorListeners();
void UpdateRedefinitionListeners();
void UpdateSamplingListeners();
void UpdateTagListeners();
void UpdateVirtualThreadListeners();
void UpdateVmAllocationListeners();

template <typename... Arguments>
void Listen(EventSource<Arguments...>& source, void (*listener)(Arguments...), bool is_wanted) {
  is_wanted ? source.Subscribe(listener) : source.Unsubscribe(listener);
}

// Among the arguments of a post, these stand for the JNIEnv and for the current jthread. A Handle,
// a Class*, a Method*, a Field* and a JavaValue become what the callback takes for them.
inline constexpr struct JniArgument {
} kJni;
inline constexpr struct ThreadArgument {
} kThread;

struct JavaValue {
  BasicType type;
  uint64_t bits;
  Handle<> object;  // In place of the bits.
};

namespace delivery {

template <typename T>
T ForAgent(Thread& /*self*/, T plain) {
  return plain;
}
inline JNIEnv* ForAgent(Thread& self, JniArgument /*tag*/) { return EnvOf(self); }
inline jthread ForAgent(Thread& self, ThreadArgument /*tag*/) {
  return NewLocal(self, Decode(self.current_thread));
}
inline jobject ForAgent(Thread& self, Handle<> object) { return NewLocal(self, object.get()); }
inline jclass ForAgent(Thread& self, Class* klass) {
  return klass != nullptr ? NewLocalClass(self, klass) : nullptr;
}
inline jmethodID ForAgent(Thread& /*self*/, Method* method) { return IdOf(method); }
jvalue ForAgent(Thread& self, JavaValue value);

// Keeps a pending exception from the callback, and drops one that the callback leaves.
void InCallbackFrame(Thread& self, FunctionRef<void()> call);

template <typename... Arguments>
void CallNatively(Thread& self, Environment& env, void* callback, Arguments... arguments) {
  const NativeScope native(self);
  reinterpret_cast<void (*)(jvmtiEnv*, Arguments...)>(callback)(&env, arguments...);
}

}  // namespace delivery

// Whether the event may be posted to that environment, on the thread that runs.
bool Wants(Thread& self, const Environment& env, Event event);

// `self` is running, and the callback may run Java code. The arguments are those of the callback
// after its jvmtiEnv, in exactly its types unless they are converted as above.
template <typename... Arguments>
void PostTo(Thread& self, Environment& env, Event event, Arguments... arguments) {
  if (!Wants(self, env, event)) return;
  delivery::InCallbackFrame(self, [&] {
    delivery::CallNatively(self, env, env.callback(event), delivery::ForAgent(self, arguments)...);
  });
}

// To each environment that wants it.
template <typename... Arguments>
void Post(Thread& self, Event event, Arguments... arguments) {
  ForEachEnvironment([&](Environment& env) { PostTo(self, env, event, arguments...); });
}

// For DisposeEnvironment, at a safepoint.
void DisableAllEvents(Environment& env);

}  // namespace siphon::jvmti
