#include "jvmti/suspension.h"

#include <unordered_set>
#include <utility>

#include "jvmti/targets.h"
#include "jvmti/thread_state.h"
#include "thread/monitors.h"
#include "thread/threads.h"

namespace siphon::jvmti {
namespace {

// It changes at a safepoint.
struct VirtualSuspensions {
  bool is_the_rule = false;  // Then it holds for threads that start later too.
  std::unordered_set<int64_t> exceptions;

  bool Holds(int64_t id) const { return is_the_rule != exceptions.contains(id); }
  void Set(int64_t id, bool is_suspended) {
    exceptions.erase(id);
    if (is_suspended != is_the_rule) exceptions.insert(id);
  }
};

VirtualSuspensions& Virtual() {
  static auto* suspensions = new VirtualSuspensions();
  return *suspensions;
}

// The next three are called at a safepoint.

void SetStopped(Thread& thread, bool is_stopped) {
  if (!is_stopped) return siphon::ResumeThread(thread);
  siphon::SuspendThread(thread);
  if (thread.entering != kNullRef) PassOnIfFree(Decode(thread.entering));
}

void UpdateCarriers() {
  ForEachThread([](Thread& thread) {
    if (thread.carried_id == 0) return;
    const bool is_suspended = Virtual().Holds(thread.carried_id);
    if (is_suspended != (thread.suspend_count != 0)) SetStopped(thread, is_suspended);
  });
}

template <bool kSuspends>
jvmtiError Change(Ref<> thread) {
  if (!IsAlive(thread)) return JVMTI_ERROR_THREAD_NOT_ALIVE;
  if (IsSuspended(thread) == kSuspends) {
    return kSuspends ? JVMTI_ERROR_THREAD_SUSPENDED : JVMTI_ERROR_THREAD_NOT_SUSPENDED;
  }
  if (IsVirtual(thread)) {
    Virtual().Set(IdOf(thread), kSuspends);
    UpdateCarriers();
  } else if (Thread& platform = *NativeThreadOf(thread);
             platform.carried_id != 0 || platform.is_suspension_deferred) {
    platform.is_suspension_deferred = kSuspends;
  } else {
    SetStopped(platform, kSuspends);
  }
  return kOk;
}

// A thread that has suspended itself stays here until it is resumed.
jvmtiError AtSafepoint(Thread& self, FunctionRef<jvmtiError()> change) {
  jvmtiError result = kOk;
  {
    const SafepointScope safepoint(self, "AgentChangesSuspension");
    result = change();
  }
  self.Poll();
  return result;
}

jvmtiError SuspendThread(Caller caller, ThreadObject thread) {
  return AtSafepoint(caller.self, [&] { return Change<true>(thread.get()); });
}

jvmtiError ResumeThread(Caller caller, jthread given) {
  ThreadObject thread;
  RETURN_IF_ERROR(given != nullptr ? Check(given, thread) : JVMTI_ERROR_INVALID_THREAD);
  return AtSafepoint(caller.self, [&] { return Change<false>(thread.get()); });
}

template <bool kSuspends>
jvmtiError ChangeList(Caller caller, jint count, const jthread& first, jvmtiError& first_result) {
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  return AtSafepoint(caller.self, [&] {
    for (jint i = 0; i < count; ++i) {
      const jthread given = (&first)[i];
      jvmtiError& result = (&first_result)[i];
      ThreadObject thread;
      result = given != nullptr ? Check(given, thread) : JVMTI_ERROR_INVALID_THREAD;
      if (result == kOk) result = Change<kSuspends>(thread.get());
    }
    return kOk;
  });
}

template <bool kSuspends>
jvmtiError ChangeAllVirtual(Caller caller, jint count, const jthread* spared) {
  if (!caller.env.Has(Capability::kSupportVirtualThreads))
    return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  if (count > 0 && spared == nullptr) return JVMTI_ERROR_NULL_POINTER;
  return AtSafepoint(caller.self, [&] {
    VirtualSuspensions next{.is_the_rule = kSuspends};
    for (const jthread given : std::span(spared, count)) {
      Ref<> thread = HandleOf(given).get();
      if (thread == nullptr || !IsVirtual(thread)) return JVMTI_ERROR_INVALID_THREAD;
      next.Set(IdOf(thread), Virtual().Holds(IdOf(thread)));
    }
    Virtual() = std::move(next);
    UpdateCarriers();
    return kOk;
  });
}

}  // namespace

bool IsSuspended(Ref<> java_thread) {
  if (IsVirtual(java_thread)) return Virtual().Holds(IdOf(java_thread));
  const Thread* thread = NativeThreadOf(java_thread);
  if (thread == nullptr) return false;
  return LoadAcquire(thread->is_suspension_deferred) ||
         (LoadAcquire(thread->carried_id) == 0 && LoadAcquire(thread->suspend_count) != 0);
}

void HonorSuspension(Thread& self) {
  const auto is_due = [&] {
    return self.carried_id != 0 ? Virtual().Holds(self.carried_id) : self.is_suspension_deferred;
  };
  if (!is_due()) return;
  AtSafepoint(self, [&] {
    if (!is_due()) return kOk;
    if (self.carried_id == 0) self.is_suspension_deferred = false;
    siphon::SuspendThread(self);
    return kOk;
  });
}

void AddSuspensionFunctions(Table& table) {
  constexpr Capability kSuspend = Capability::kSuspend;
  Offer({kSuspend});
  table.SuspendThread = Function<SuspendThread, kLive, kSuspend>;
  table.ResumeThread = Function<ResumeThread, kLive, kSuspend>;
  table.SuspendThreadList = Function<ChangeList<true>, kLive, kSuspend>;
  table.ResumeThreadList = Function<ChangeList<false>, kLive, kSuspend>;
  table.Set(118, Function<ChangeAllVirtual<true>, kLive, kSuspend>);
  table.Set(119, Function<ChangeAllVirtual<false>, kLive, kSuspend>);
}

}  // namespace siphon::jvmti
