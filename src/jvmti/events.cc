#include "jvmti/events.h"

#include <algorithm>
#include <cstring>

#include "jvmti/event_thread.h"
#include "jvmti/frame_exits.h"
#include "jvmti/tags.h"
#include "jvmti/targets.h"
#include "jvmti/thread_state.h"
#include "thread/threads.h"

namespace siphon::jvmti {
namespace {

constexpr EventSet kInPrimordialPhase =
    SetOf({JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, JVMTI_EVENT_NATIVE_METHOD_BIND,
           JVMTI_EVENT_DYNAMIC_CODE_GENERATED});
constexpr EventSet kInStartPhase =
    kInPrimordialPhase |
    SetOf({JVMTI_EVENT_VM_START, JVMTI_EVENT_THREAD_START, JVMTI_EVENT_THREAD_END,
           JVMTI_EVENT_CLASS_LOAD, JVMTI_EVENT_CLASS_PREPARE, JVMTI_EVENT_COMPILED_METHOD_LOAD,
           JVMTI_EVENT_COMPILED_METHOD_UNLOAD});
constexpr EventSet kNeverForOneThread = SetOf(
    {JVMTI_EVENT_VM_INIT, JVMTI_EVENT_VM_START, JVMTI_EVENT_VM_DEATH, JVMTI_EVENT_THREAD_START,
     kVirtualThreadStart, JVMTI_EVENT_COMPILED_METHOD_LOAD, JVMTI_EVENT_COMPILED_METHOD_UNLOAD,
     JVMTI_EVENT_DYNAMIC_CODE_GENERATED, JVMTI_EVENT_DATA_DUMP_REQUEST});
// Their callbacks take no jthread, so any thread of the VM may post them.
constexpr EventSet kWithoutJavaThread =
    kInPrimordialPhase |
    SetOf({JVMTI_EVENT_VM_START, JVMTI_EVENT_VM_DEATH, JVMTI_EVENT_COMPILED_METHOD_LOAD,
           JVMTI_EVENT_COMPILED_METHOD_UNLOAD, JVMTI_EVENT_OBJECT_FREE,
           JVMTI_EVENT_DATA_DUMP_REQUEST, JVMTI_EVENT_RESOURCE_EXHAUSTED});
constexpr EventSet kDeferred = SetOf({JVMTI_EVENT_OBJECT_FREE, JVMTI_EVENT_COMPILED_METHOD_LOAD,
                                      JVMTI_EVENT_COMPILED_METHOD_UNLOAD});
constexpr EventSet kReserved = SetOf({72, 77, 78, 79, 85});

constinit EventSet wanted_anywhere = 0;

Capability CapabilityFor(Event event) {
  switch (event) {
    case JVMTI_EVENT_EXCEPTION:
    case JVMTI_EVENT_EXCEPTION_CATCH:
      return Capability::kExceptionEvents;
    case JVMTI_EVENT_SINGLE_STEP:
      return Capability::kSingleStepEvents;
    case JVMTI_EVENT_FRAME_POP:
      return Capability::kFramePopEvents;
    case JVMTI_EVENT_BREAKPOINT:
      return Capability::kBreakpointEvents;
    case JVMTI_EVENT_FIELD_ACCESS:
      return Capability::kFieldAccessEvents;
    case JVMTI_EVENT_FIELD_MODIFICATION:
      return Capability::kFieldModificationEvents;
    case JVMTI_EVENT_METHOD_ENTRY:
      return Capability::kMethodEntryEvents;
    case JVMTI_EVENT_METHOD_EXIT:
      return Capability::kMethodExitEvents;
    case JVMTI_EVENT_NATIVE_METHOD_BIND:
      return Capability::kNativeMethodBindEvents;
    case JVMTI_EVENT_COMPILED_METHOD_LOAD:
    case JVMTI_EVENT_COMPILED_METHOD_UNLOAD:
      return Capability::kCompiledMethodLoadEvents;
    case JVMTI_EVENT_MONITOR_WAIT:
    case JVMTI_EVENT_MONITOR_WAITED:
    case JVMTI_EVENT_MONITOR_CONTENDED_ENTER:
    case JVMTI_EVENT_MONITOR_CONTENDED_ENTERED:
      return Capability::kMonitorEvents;
    case JVMTI_EVENT_GARBAGE_COLLECTION_START:
    case JVMTI_EVENT_GARBAGE_COLLECTION_FINISH:
      return Capability::kGarbageCollectionEvents;
    case JVMTI_EVENT_OBJECT_FREE:
      return Capability::kObjectFreeEvents;
    case JVMTI_EVENT_VM_OBJECT_ALLOC:
      return Capability::kVmObjectAllocEvents;
    case JVMTI_EVENT_SAMPLED_OBJECT_ALLOC:
      return Capability::kSampledObjectAllocEvents;
    case kVirtualThreadStart:
    case kVirtualThreadEnd:
      return Capability::kSupportVirtualThreads;
    default:
      return Capability::kNone;
  }
}

// Those for which the environment has a callback and the capability.
EventSet Deliverable(const Environment& env) {
  EventSet events = 0;
  for (Event event = kFirstEvent; event <= kLastEvent; ++event) {
    if (env.callback(event) != nullptr && env.Has(CapabilityFor(event))) events |= SetOf({event});
  }
  return events;
}

EventSet OfPhase(Phase phase) {
  switch (phase) {
    case kPrimordial:
      return kInPrimordialPhase;
    case kStart:
      return kInStartPhase;
    case kLive:
      return ~EventSet{0};
    default:
      return 0;
  }
}

void Switch(EventSet& set, Event event, bool is_on) {
  set = is_on ? set | SetOf({event}) : set & ~SetOf({event});
}

jvmtiError SwitchForThread(Environment& env, Event event, bool is_on, Ref<> thread) {
  if (!IsAlive(thread)) return JVMTI_ERROR_THREAD_NOT_ALIVE;
  ThreadState& state = StateOf(thread);
  if (state.EventsOf(env) == 0) state.enabled.push_back({&env, 0});
  Switch(std::ranges::find(state.enabled, &env, &ThreadState::Enabled::env)->events, event, is_on);
  NoteChange(state);
  if (event == JVMTI_EVENT_FRAME_POP && !is_on && !Contains(env.enabled, event)) {
    DropFramePops(state, &env);
  }
  return kOk;
}

jvmtiError SetEventNotificationMode(Caller caller, jvmtiEventMode mode, jvmtiEvent type,
                                    jthread given) {
  const auto [env, self] = caller;
  const Event event = type;
  ThreadObject thread;
  if (given != nullptr) RETURN_IF_ERROR(Check(given, thread));
  if (event < kFirstEvent || event > kLastEvent || Contains(kReserved, event)) {
    return JVMTI_ERROR_INVALID_EVENT_TYPE;
  }
  const bool is_on = mode == JVMTI_ENABLE;
  if ((!is_on && mode != JVMTI_DISABLE) ||
      (given != nullptr && Contains(kNeverForOneThread, event))) {
    return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  }
  if (is_on && !env.Has(CapabilityFor(event))) return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
  if (event == JVMTI_EVENT_OBJECT_FREE && !is_on) PostFreedTags(self);
  if (is_on && Contains(kDeferred, event) && !StartEventThread()) return JVMTI_ERROR_OUT_OF_MEMORY;
  const SafepointScope safepoint(self, "SetEventNotificationMode");
  if (given != nullptr) {
    RETURN_IF_ERROR(SwitchForThread(env, event, is_on, thread.get()));
  } else {
    Switch(env.enabled, event, is_on);
  }
  UpdateListeners();
  return kOk;
}

// The table's entry may take further arguments, which no version defines.
jvmtiError SetEventNotificationModeEntry(jvmtiEnv* env, jvmtiEventMode mode, jvmtiEvent type,
                                         jthread thread, ...) {
  return Function<SetEventNotificationMode, kOnLoad | kLive>(env, mode, type, thread);
}

jvmtiError SetEventCallbacks(Caller caller, const jvmtiEventCallbacks* callbacks, jint size) {
  if (size < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  const SafepointScope safepoint(caller.self, "SetEventCallbacks");
  auto& kept = caller.env.callbacks;
  std::ranges::fill(kept, nullptr);
  if (callbacks != nullptr) {
    std::memcpy(kept, callbacks, std::min(AlignDown(size_t(size), sizeof(void*)), sizeof kept));
  }
  UpdateListeners();
  return kOk;
}

}  // namespace

bool IsWanted(std::initializer_list<Event> events) {
  return (wanted_anywhere & SetOf(events)) != 0;
}

EventSet WantedBy(const Environment& env, int64_t thread_id) {
  const ThreadState* state = FindSpecialState(thread_id);
  const EventSet enabled = env.enabled | (state != nullptr ? state->EventsOf(env) : 0);
  return enabled & env.deliverable;
}

EventSet WantedOn(int64_t thread_id) {
  EventSet events = 0;
  ForEachEnvironment([&](const Environment& env) { events |= WantedBy(env, thread_id); });
  return events;
}

void UpdateListeners() {
  wanted_anywhere = 0;
  ForEachEnvironment([](Environment& env) {
    env.deliverable = Deliverable(env) & OfPhase(env.phase());
    EventSet enabled = env.enabled;
    for (const ThreadState* state : SpecialStates()) enabled |= state->EventsOf(env);
    wanted_anywhere |= enabled & env.deliverable;
  });
  for (const auto update :
       {UpdateVirtualThreadListeners, UpdateFieldWatchListeners, UpdateCodeListeners,
        UpdateExecutionListeners, UpdateLifeListeners, UpdateMonitorListeners,
        UpdateRedefinitionListeners, UpdateSamplingListeners, UpdateTagListeners,
        UpdateVmAllocationListeners}) {
    update();
  }
}

jvalue delivery::ForAgent(Thread& self, JavaValue value) {
  if (value.type == BasicType::kReference) return {.l = NewLocal(self, value.object.get())};
  return {.j = static_cast<jlong>(value.bits)};
}

void delivery::InCallbackFrame(Thread& self, FunctionRef<void()> call) {
  HandleScope scope(self);
  const Handle<> pending = scope.New(self.TakeException());
  {
    const LocalFrame frame(self);
    call();
  }
  self.pending_exception = Encode(pending.get());
}

bool Wants(Thread& self, const Environment& env, Event event) {
  return Contains(WantedBy(env, SubjectOf(self)), event) &&
         (Contains(kWithoutJavaThread, event) || IsShownToAgents(self));
}

void DisableAllEvents(Environment& env) {
  env.enabled = 0;
  for (ThreadState* state : std::vector(SpecialStates())) {
    std::erase_if(state->enabled, [&](const auto& entry) { return entry.env == &env; });
    DropFramePops(*state, &env);
  }
}

void AddEventFunctions(Table& table) {
  table.SetEventNotificationMode = SetEventNotificationModeEntry;
  table.SetEventCallbacks = Function<SetEventCallbacks, kOnLoad | kLive>;
  OfferAtLoad({Capability::kEarlyVmStart});
  Offer({Capability::kVmObjectAllocEvents, Capability::kNativeMethodBindEvents,
         Capability::kGarbageCollectionEvents, Capability::kResourceExhaustionHeapEvents,
         Capability::kResourceExhaustionThreadsEvents, Capability::kSingleStepEvents,
         Capability::kExceptionEvents, Capability::kMethodEntryEvents,
         Capability::kMethodExitEvents});
}

}  // namespace siphon::jvmti
