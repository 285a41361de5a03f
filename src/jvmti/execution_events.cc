#include "jvmti/execution_events.h"

#include <algorithm>
#include <utility>

#include "classfile/bytecodes.h"
#include "codegen/method_state.h"
#include "codegen/stubs.h"
#include "codegen/unwind.h"
#include "debugging/control.h"
#include "jvmti/breakpoints.h"
#include "jvmti/field_watches.h"
#include "jvmti/frame_exits.h"
#include "jvmti/targets.h"
#include "thread/threads.h"
#include "thread/vm_events.h"

namespace siphon::jvmti {
namespace {

constexpr EventSet kTracing =
    SetOf({JVMTI_EVENT_SINGLE_STEP, JVMTI_EVENT_METHOD_ENTRY, JVMTI_EVENT_METHOD_EXIT});
constexpr EventSet kThrowing = SetOf({JVMTI_EVENT_EXCEPTION, JVMTI_EVENT_EXCEPTION_CATCH});

ThreadState& OwnState(const Thread& self) { return StateOf(Decode(self.current_thread)); }

bool NeedsTracing(int64_t thread_id) {
  const ThreadState* state = FindSpecialState(thread_id);
  return (WantedOn(thread_id) & kTracing) != 0 || (state != nullptr && state->diversion);
}

// True if it is traced.
bool SetWatches(Thread& thread) {
  const int64_t id = SubjectOf(thread);
  const ThreadState* state = FindSpecialState(id);
  const bool is_traced = NeedsTracing(id);
  SetTraced(thread, Tracer::kAgents, is_traced);
  thread.is_unwinding_watched = is_traced || (WantedOn(id) & kThrowing) != 0 ||
                                (state != nullptr && !state->frame_pops.empty());
  return is_traced;
}

// A step does not lead into the loaders, bootstrap methods and initialisers that an instruction
// runs to link itself.
void NoteLinkingCall(Thread& self, ThreadState& state) {
  FrameWalker walker(self);
  if (state.linking_fp != 0 || !walker.is_called_from_vm()) return;
  walker.Next();
  const Frame& caller = walker.frame();
  if (walker.done() || caller.tier != Tier::kInterpreter || caller.bci == kEntryBci) return;
  const Op op = Instruction(caller.method->code->bytes(), caller.bci).op();
  if (caller.fp != state.observed_fp && IsBetween(op, Op::kGetstatic, Op::kInvokedynamic)) {
    state.linking_fp = caller.fp;
  }
}

// The linking has pinned the frames, so their addresses can be compared.
bool IsLinking(Thread& self, ThreadState& state) {
  if (state.linking_fp == 0) return false;
  for (FrameWalker walker(self); !walker.done() && walker.frame().fp < state.linking_fp;) {
    const bool is_called_from_vm = walker.is_called_from_vm();
    walker.Next();
    if (is_called_from_vm && walker.frame().fp == state.linking_fp) return true;
  }
  state.linking_fp = 0;
  return false;
}

JavaValue ResultOnStack(const Frame& frame) {
  auto* top = reinterpret_cast<uint64_t*>(frame.sp);
  const BasicType type = frame.method->result_type;
  return {type, type != BasicType::kVoid ? *top : 0, Handle<>(reinterpret_cast<NarrowRef*>(top))};
}

// Any callback may divert the activation, or change what is wanted.
void PostInstruction(Thread& self, ThreadState& state, const Frame& frame,
                     InstructionEvent& event) {
  Method& method = *frame.method;
  if (event.is_first_of_call) {
    Post(self, JVMTI_EVENT_METHOD_ENTRY, kJni, kThread, &method);
    if (FollowDiversion(self, event)) return;
  }
  if (Contains(WantedOn(state.id), JVMTI_EVENT_SINGLE_STEP) && !IsLinking(self, state)) {
    Post(self, JVMTI_EVENT_SINGLE_STEP, kJni, kThread, &method, jlocation{frame.bci});
    if (FollowDiversion(self, event)) return;
  }
  if (IsHeldInInterpreter(method)) {
    PostBreakpoint(self, method, frame.bci);
    if (FollowDiversion(self, event) || PostFieldEvents(self, frame).threw()) return;
    if (FollowDiversion(self, event)) return;
  }
  if (self.async_exception != kNullRef) {
    self.pending_exception = self.async_exception;
    return SetAsyncException(self, nullptr);
  }
  if (IsReturn(Instruction(method.code->bytes(), frame.bci).op())) {
    PostExit(self, method, ResultOnStack(frame));
    FollowDiversion(self, event);
  }
}

void OnInstruction(Thread& self, InstructionEvent& event) {
  const int64_t id = SubjectOf(self);
  if (FindSpecialState(id) == nullptr && !event.is_first_of_call && !event.is_marked &&
      !event.is_return && !IsWanted({JVMTI_EVENT_SINGLE_STEP})) {
    return;
  }
  const Frame frame = FrameWalker(self).frame();
  if (!IsShownToAgents(self) || IsHiddenFromAgents(*frame.method)) return;
  if (FollowDiversion(self, event)) return;
  ThreadState& state = OwnState(self);
  if (event.is_first_of_call && Contains(WantedOn(id), JVMTI_EVENT_SINGLE_STEP)) {
    NoteLinkingCall(self, state);
  }
  const uintptr_t outer = std::exchange(state.observed_fp, frame.fp);
  PostInstruction(self, state, frame, event);
  state.observed_fp = outer;
}

void OnNativeEntered(Thread& self, Method& method) {
  if (!IsHiddenFromAgents(method)) Post(self, JVMTI_EVENT_METHOD_ENTRY, kJni, kThread, &method);
}

void OnNativeReturning(Thread& self, Method& method, uint64_t& bits) {
  if (IsHiddenFromAgents(method)) return;
  const bool is_reference = method.result_type == BasicType::kReference;
  HandleScope scope(self);
  const Handle<> object = scope.New(is_reference ? Decode(RefFromBits(bits)) : nullptr);
  PostExit(self, method, JavaValue{method.result_type, bits, object});
  if (is_reference) bits = Value(object).bits;
}

struct Place {
  Method* method = nullptr;
  jlocation location = 0;
};

Place NewestPlace(Thread& self) {
  Place place;
  ForEachShownActivation(JavaStack(self), [&](const Activation& newest) {
    place = {newest.method, LocationOf(newest)};
    return false;
  });
  return place;
}

// The search goes on beneath native methods, which are taken to pass the exception on.
Place FindCatch(Thread& self) {
  Place place;
  ForEachShownActivation(JavaStack(self), [&](const Activation& activation) {
    if (activation.bci == kEntryBci) return true;
    const int handler = FindHandler(self, *activation.method, activation.bci);
    if (handler >= 0) place = {activation.method, handler};
    return handler < 0;
  });
  return place;
}

// Unwinding starts again beneath each native method, and after each deoptimization.
bool IsNewThrow(Thread& self, const ThreadState& state) {
  if (state.in_flight == nullptr || *state.in_flight != self.pending_exception) return true;
  const auto [method, bci] = NewestPlace(self);
  return self.anchor.pc != stubs.interpreter_return[0][0] && method != nullptr && bci >= 0 &&
         Instruction(method->code->bytes(), static_cast<int>(bci)).op() == Op::kAthrow;
}

void PostException(Thread& self) {
  ThreadState& state = OwnState(self);
  if (!IsNewThrow(self, state)) return;
  const Place thrown = NewestPlace(self);
  const Place caught = FindCatch(self);
  HandleScope scope(self);
  const Handle<> exception = scope.New(self.exception());
  if (thrown.method != nullptr) {
    Post(self, JVMTI_EVENT_EXCEPTION, kJni, kThread, thrown.method, thrown.location, exception,
         caught.method, caught.location);
  }
  // Only now, since the callback may throw and catch others.
  if (state.in_flight == nullptr) state.in_flight = NewGlobalHandle(nullptr, Strength::kWeak);
  *state.in_flight = *exception.slot();
}

void EndFlight(Thread& self) {
  if (NarrowRef* in_flight = OwnState(self).in_flight) *in_flight = kNullRef;
}

// A diversion takes the place of the exception.
bool YieldsToDiversion(Thread& self) {
  if (!IsDiverted(self)) return false;
  self.TakeException();
  EndFlight(self);
  return true;
}

void OnUnwindingStarts(Thread& self) {
  if (!IsShownToAgents(self) || YieldsToDiversion(self)) return;
  if (!Contains(WantedOn(SubjectOf(self)), JVMTI_EVENT_EXCEPTION)) return;
  PostException(self);
  YieldsToDiversion(self);
}

void OnFrameUnwinding(Thread& self) {
  const Frame frame = FrameWalker(self).frame();
  if (!IsShownToAgents(self) || IsHiddenFromAgents(*frame.method) || YieldsToDiversion(self))
    return;
  PostExit(self, *frame.method, {});
  if (YieldsToDiversion(self)) return;
  // An activation that was never entered takes its diversion along.
  ThreadState* state = FindSpecialState(SubjectOf(self));
  if (state == nullptr || !state->diversion ||
      state->diversion->height < JavaStack(self).Height()) {
    return;
  }
  const SafepointScope safepoint(self, "EndDiversion");
  DropDiversion(*state);
  UpdateListeners();
}

void OnExceptionCaught(Thread& self, Handle<> exception) {
  if (!IsShownToAgents(self)) return;
  const Frame frame = FrameWalker(self).frame();
  EndFlight(self);
  Post(self, JVMTI_EVENT_EXCEPTION_CATCH, kJni, kThread, frame.method, jlocation{frame.bci},
       exception);
}

}  // namespace

void WatchCurrentThread(Thread& self, Handle<> mounting) {
  if (!SetWatches(self)) return;
  const auto stack = [&] {
    return mounting.is_null() ? JavaStack(self) : JavaStack(mounting.get());
  };
  if (!HasCompiledFrames(stack())) return;
  const SafepointScope safepoint(self, "TraceThread");
  AbandonFrames(stack());
}

void UpdateExecutionListeners() {
  const auto is_special = [](FunctionRef<bool(const ThreadState&)> test) {
    return std::ranges::any_of(SpecialStates(),
                               [&](const ThreadState* state) { return test(*state); });
  };
  const bool traces =
      IsWanted({JVMTI_EVENT_SINGLE_STEP, JVMTI_EVENT_METHOD_ENTRY, JVMTI_EVENT_METHOD_EXIT}) ||
      is_special([](const ThreadState& state) { return state.diversion.has_value(); });
  const bool sees_exits =
      traces || is_special([](const ThreadState& state) { return !state.frame_pops.empty(); });
  const bool sees_throws = IsWanted({JVMTI_EVENT_EXCEPTION, JVMTI_EVENT_EXCEPTION_CATCH});
  PrepareTracing(Tracer::kAgents, traces);
  ShowAllThrows(sees_throws);
  ForEachThread([](Thread& thread) {
    if (!thread.is_internal && SetWatches(thread)) AbandonFrames(JavaStack(thread));
  });
  Listen(vm_events.instruction, OnInstruction,
         sees_exits || IsWanted({JVMTI_EVENT_BREAKPOINT, JVMTI_EVENT_FIELD_ACCESS,
                                 JVMTI_EVENT_FIELD_MODIFICATION}));
  Listen(vm_events.native_entered, OnNativeEntered, traces);
  Listen(vm_events.native_returning, OnNativeReturning, traces);
  Listen(vm_events.unwinding_starts, OnUnwindingStarts, traces || sees_throws);
  Listen(vm_events.frame_unwinding, OnFrameUnwinding, sees_exits);
  Listen(vm_events.exception_caught, OnExceptionCaught, sees_throws);
}

}  // namespace siphon::jvmti
