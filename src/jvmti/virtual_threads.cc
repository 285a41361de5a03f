// Following virtual threads from carrier to carrier.
//
// The library's notifyJvmti methods compile to nothing until they are held here. Those for a start
// and an end are held once there is an agent, and those for mounts only for one that needs them.
#include <algorithm>
#include <utility>

#include "codegen/frozen_frames.h"
#include "debugging/control.h"
#include "jvmti/events.h"
#include "jvmti/execution_events.h"
#include "jvmti/suspension.h"
#include "jvmti/targets.h"
#include "jvmti/thread_state.h"
#include "thread/threads.h"
#include "thread/vm_events.h"

namespace siphon::jvmti {
namespace {

// These change at a safepoint, and only ever to true.
constinit bool follows_lives = false;
constinit bool follows_mounts = false;

bool NeedsMounts() {
  using enum Capability;
  constexpr Capability kNeeding[] = {kSuspend,        kSingleStepEvents,  kExceptionEvents,
                                     kFramePopEvents, kMethodEntryEvents, kMethodExitEvents,
                                     kPopFrame,       kForceEarlyReturn};
  return std::ranges::any_of(kNeeding, AnyEnvironmentHas);
}

// One that unmounted at a monitor goes straight on in the program, with no further word.
bool ResumesUnannounced(Ref<> thread) {
  Ref<StackChunk> tail = TailOf(thread->GetReference(core.offsets.virtual_continuation));
  return tail != nullptr && tail->has_sleeper;
}

void OnStep(Thread& self, Handle<> thread, VirtualStep step) {
  switch (step) {
    case VirtualStep::kMounting:
      self.is_switching = !ResumesUnannounced(thread.get());
      StoreRelease(self.carried_id, IdOf(thread.get()));
      HonorSuspension(self);
      return WatchCurrentThread(self, thread);
    case VirtualStep::kUnmounted:
      StoreRelease(self.carried_id, int64_t{0});
      HonorSuspension(self);
      return WatchCurrentThread(self, {});
    case VirtualStep::kStarted:
      self.is_switching = false;
      return Post(self, kVirtualThreadStart, kJni, kThread);
    case VirtualStep::kEnding:
      Post(self, kVirtualThreadEnd, kJni, kThread);
      self.is_switching = true;
      return FreeStateOf(self);
    case VirtualStep::kUnmounting:
    case VirtualStep::kActingAsCarrier:
      self.is_switching = true;
      return;
    case VirtualStep::kMounted:
    case VirtualStep::kActingAsItself:
      self.is_switching = false;
      return;
  }
}

void Hold(const Class& klass, std::initializer_list<std::string_view> names) {
  for (Method& method : klass.methods) {
    if (std::ranges::count(names, method.name->view()) != 0) HoldNativeMethod(method);
  }
  AbandonCodeOfHeldMethods();
}

void OnClassPrepared(Thread& self, Class* klass) {
  if (klass != ClassOf(CoreClass::kVirtualThread)) return;
  const SafepointScope safepoint(self, "FollowVirtualThreads");
  UpdateVirtualThreadListeners();
}

}  // namespace

void UpdateVirtualThreadListeners() {
  const Class* klass = ClassOf(CoreClass::kVirtualThread);
  const bool is_linked = klass != nullptr && klass->state != ClassState::kLoaded;
  Listen(vm_events.class_prepared, OnClassPrepared, !is_linked);
  if (!is_linked) return;
  vm_events.virtual_thread.Subscribe(OnStep);
  if (!std::exchange(follows_lives, true)) Hold(*klass, {"notifyJvmtiStart", "notifyJvmtiEnd"});
  if (follows_mounts || !NeedsMounts()) return;
  follows_mounts = true;
  Hold(*klass, {"notifyJvmtiMount", "notifyJvmtiUnmount", "notifyJvmtiHideFrames"});
  ForEachThread([](Thread& thread) {
    thread.is_switching = false;
    if (thread.current_thread != thread.java_thread) {
      thread.carried_id = IdOf(Decode(thread.current_thread));
    }
  });
}

}  // namespace siphon::jvmti
