// What agents ask and hear of Java's monitors, and of single objects.
#include <algorithm>

#include "codegen/frozen_frames.h"
#include "jvmti/events.h"
#include "jvmti/targets.h"
#include "releases/release.h"
#include "thread/lock_claims.h"
#include "thread/monitors.h"
#include "thread/threads.h"
#include "thread/vm_events.h"

namespace siphon::jvmti {
namespace {

constexpr int kTakenByJni = -1;

struct OwnedMonitor {
  Ref<> object;
  jint depth;
};

Ref<> AwaitedBy(const Target& target) {
  if (IsVirtual(target.java_thread)) return VirtualStack(target.java_thread).AwaitedMonitor();
  const Thread& thread = *target.runner;
  if (thread.current_thread != thread.java_thread) return nullptr;
  return Decode(thread.entering != kNullRef ? thread.entering : thread.waiting_on);
}

// The newest frame's first. A monitor counts once, for the newest frame that has it.
LocalAccess ListMonitors(Thread* stopper, const Target& target, std::vector<OwnedMonitor>& owned) {
  owned.clear();
  Ref<> awaited = AwaitedBy(target);
  jint depth = 0;
  const auto add = [&](Ref<> object) {
    const auto is_same = [&](const OwnedMonitor& other) { return other.object == object; };
    if (object != nullptr && object != awaited && std::ranges::none_of(owned, is_same)) {
      owned.push_back({object, depth});
    }
  };
  LockClaims claims(target.stack.Locks());
  for (const Activation& activation : target.stack.All()) {
    if (IsHiddenFromAgents(*activation.method)) continue;
    std::vector<Ref<>> locks;
    if (HasOptimizedLocks(activation)) {
      const LocalAccess outcome = ReadLocks(stopper, target.stack, activation, locks);
      if (outcome != LocalAccess::kDone) return outcome;
    } else {
      claims.Claim(
          {activation.method, activation.bci, activation.frame.tier, false, activation.lock_key},
          [&](Ref<> object) { locks.insert(locks.begin(), object); });
    }
    std::ranges::for_each(locks, add);
    ++depth;
  }
  depth = kTakenByJni;
  claims.ForEachOfNoFrame(add);
  return LocalAccess::kDone;
}

// The results are local references, which only the caller can make, so the world is stopped.
jvmtiError InspectAtSafepoint(Thread& self, Handle<> thread, TargetVisitor visit) {
  std::optional<SafepointScope> safepoint;
  if (Encode(thread.get()) != self.current_thread) safepoint.emplace(self, "AgentAsksForMonitors");
  return InspectStopped(thread.get(), visit);
}

// `owned` is good until anything collects.
jvmtiError FindMonitors(Thread& self, Handle<> thread, std::vector<OwnedMonitor>& owned) {
  LocalAccess outcome = LocalAccess::kNeedsSafepoint;
  const auto list = [&](Thread* stopper) {
    return InspectStopped(thread.get(), [&](const Target& target) {
      outcome = ListMonitors(stopper, target, owned);
      return outcome == LocalAccess::kNoMemory ? JVMTI_ERROR_OUT_OF_MEMORY : kOk;
    });
  };
  if (Encode(thread.get()) == self.current_thread) RETURN_IF_ERROR(list(nullptr));
  if (outcome == LocalAccess::kDone) return kOk;
  const SafepointScope safepoint(self, "AgentAsksForMonitors");
  return list(&self);
}

jvmtiError GetOwnedMonitorInfo(Caller caller, ThreadObject thread, jint& count, jobject*& result) {
  std::vector<OwnedMonitor> owned;
  RETURN_IF_ERROR(FindMonitors(caller.self, thread, owned));
  std::vector<Ref<>> objects;
  for (const OwnedMonitor& monitor : owned) objects.push_back(monitor.object);
  return GiveObjects(caller.self, objects, count, result);
}

jvmtiError GetOwnedMonitorStackDepthInfo(Caller caller, ThreadObject thread, jint& count,
                                         jvmtiMonitorStackDepthInfo*& result) {
  std::vector<OwnedMonitor> owned;
  RETURN_IF_ERROR(FindMonitors(caller.self, thread, owned));
  std::vector<jvmtiMonitorStackDepthInfo> records;
  for (const auto& [object, depth] : owned) {
    records.push_back({NewLocal(caller.self, object), depth});
  }
  return GiveArray(records, count, result);
}

jvmtiError GetCurrentContendedMonitor(Caller caller, ThreadObject thread, jobject& result) {
  return InspectAtSafepoint(caller.self, thread, [&](const Target& target) {
    const bool is_in_wait_set =
        (StateBitsOf(target.java_thread) & JVMTI_THREAD_STATE_IN_OBJECT_WAIT) != 0;
    const bool counts = !is_in_wait_set || LinkedRelease().lists_wait_set_as_waiters;
    result = NewLocal(caller.self, counts ? AwaitedBy(target) : nullptr);
    return kOk;
  });
}

jvmtiError GetObjectMonitorUsage(Caller caller, Handle<> object, jvmtiMonitorUsage& result) {
  Thread& self = caller.self;
  const SafepointScope safepoint(self, "GetObjectMonitorUsage");
  const NarrowRef monitor = *object.slot();
  result = {};
  // Only platform threads are named.
  const Thread* owner = LockOwner(object.get());
  if (owner != nullptr && owner->current_thread == owner->java_thread) {
    result.owner = NewLocal(self, Decode(owner->java_thread));
    result.entry_count = static_cast<jint>(
        std::ranges::count(owner->lock_base, owner->lock_top, monitor, &LockEntry::object));
  }
  std::vector<Ref<>> entering, waiting;
  ForEachThread([&](const Thread& thread) {
    if (thread.java_thread == kNullRef || thread.current_thread != thread.java_thread) return;
    if (thread.entering == monitor) entering.push_back(Decode(thread.java_thread));
    if (thread.waiting_on == monitor) waiting.push_back(Decode(thread.java_thread));
  });
  if (LinkedRelease().lists_wait_set_as_waiters) {
    entering.insert(entering.end(), waiting.begin(), waiting.end());
  }
  RETURN_IF_ERROR(GiveObjects(self, entering, result.waiter_count, result.waiters));
  return GiveObjects(self, waiting, result.notify_waiter_count, result.notify_waiters);
}

jvmtiError GetObjectSize(Caller /*caller*/, Handle<> object, jlong& result) {
  result = static_cast<jlong>(object->Size());
  return kOk;
}

jvmtiError GetObjectHashCode(Caller caller, Handle<> object, jint& result) {
  result = IdentityHash(caller.self, object.get());
  return kOk;
}

template <Event kEvent>
void OnContention(Thread& self, Handle<> object) {
  Post(self, kEvent, kJni, kThread, object);
}

void OnWaiting(Thread& self, Handle<> object, int64_t nanos) {
  const jlong millis = nanos == kForever ? 0 : nanos / 1'000'000;
  Post(self, JVMTI_EVENT_MONITOR_WAIT, kJni, kThread, object, millis);
}

void OnWaited(Thread& self, Handle<> object, bool timed_out) {
  Post(self, JVMTI_EVENT_MONITOR_WAITED, kJni, kThread, object, jboolean{timed_out});
}

}  // namespace

void UpdateMonitorListeners() {
  constexpr Event kEnter = JVMTI_EVENT_MONITOR_CONTENDED_ENTER;
  constexpr Event kEntered = JVMTI_EVENT_MONITOR_CONTENDED_ENTERED;
  const bool sees_contention = IsWanted({kEnter, kEntered});
  const bool sees_waits = IsWanted({JVMTI_EVENT_MONITOR_WAIT, JVMTI_EVENT_MONITOR_WAITED});
  Listen(vm_events.monitor_contended, OnContention<kEnter>, sees_contention);
  Listen(vm_events.monitor_entered, OnContention<kEntered>, sees_contention);
  Listen(vm_events.monitor_waiting, OnWaiting, sees_waits);
  Listen(vm_events.monitor_waited, OnWaited, sees_waits);
}

void AddMonitorFunctions(Table& table) {
  using enum Capability;
  Offer({kGetOwnedMonitorInfo, kGetOwnedMonitorStackDepthInfo, kGetCurrentContendedMonitor,
         kGetMonitorInfo, kMonitorEvents});
  table.GetOwnedMonitorInfo = Function<GetOwnedMonitorInfo, kLive, kGetOwnedMonitorInfo>;
  table.GetOwnedMonitorStackDepthInfo =
      Function<GetOwnedMonitorStackDepthInfo, kLive, kGetOwnedMonitorStackDepthInfo>;
  table.GetCurrentContendedMonitor =
      Function<GetCurrentContendedMonitor, kLive, kGetCurrentContendedMonitor>;
  table.GetObjectMonitorUsage = Function<GetObjectMonitorUsage, kLive, kGetMonitorInfo>;
  table.GetObjectSize = Function<GetObjectSize, kStart | kLive>;
  table.GetObjectHashCode = Function<GetObjectHashCode, kStart | kLive>;
}

}  // namespace siphon::jvmti
