#include "jvmti/frame_exits.h"

#include <algorithm>

#include "classfile/bytecodes.h"
#include "classfile/descriptor.h"
#include "codegen/reference_map.h"
#include "debugging/control.h"
#include "debugging/diversions.h"
#include "jvmti/signatures.h"
#include "jvmti/suspension.h"
#include "jvmti/targets.h"
#include "thread/threads.h"

namespace siphon::jvmti {
namespace {

using Diversion = ThreadState::Diversion;
using FramePop = ThreadState::FramePop;

void ForEachReturn(const Method& method, FunctionRef<void(int bci)> visit) {
  const Code& code = *method.code;
  for (int bci = 0; bci < code.length; bci = Instruction(code.bytes(), bci).next_bci()) {
    if (IsReturn(Instruction(code.bytes(), bci).op())) visit(bci);
  }
}

// At a safepoint.
void DropFramePopsIf(ThreadState& state, FunctionRef<bool(const FramePop&)> is_chosen) {
  std::erase_if(state.frame_pops, [&](const FramePop& pop) {
    if (!is_chosen(pop)) return false;
    ForEachReturn(*pop.method,
                  [&](int bci) { RemoveMark(*pop.method, bci, MarkedFor::kInterpretedFrames); });
    return true;
  });
  NoteChange(state);
}

// What was asked of the activations from that height up, which are ending.
void ForgetFrom(Thread& self, ThreadState& state, int height) {
  const auto is_ending = [&](const FramePop& pop) { return pop.height >= height; };
  if (std::ranges::none_of(state.frame_pops, is_ending)) return;
  const SafepointScope safepoint(self, "EndFramePop");
  DropFramePopsIf(state, is_ending);
  UpdateListeners();
}

Value ValueOf(Diversion::Slot slot) {
  return slot.object != nullptr ? Value(Decode(*slot.object)) : Value(slot.bits);
}

// An argument that has become something else meanwhile is passed as zero.
std::vector<Diversion::Slot> SaveArguments(const Frame& frame) {
  const std::vector<SlotType> declared = SlotTypesAt(*frame.method, kEntryBci);
  const std::vector<SlotType> present = SlotTypesAt(*frame.method, frame.bci);
  std::vector<Diversion::Slot> slots(declared.size());
  for (int slot = 0; slot < std::ssize(slots); ++slot) {
    if (present[slot] != declared[slot]) continue;
    slots[slot].bits = frame.At<uint64_t>(SlotOffset(slot, frame.method->argument_slots));
    if (declared[slot] != SlotType::kReference) continue;
    slots[slot].object = NewGlobalHandle(Decode(RefFromBits(slots[slot].bits)));
  }
  return slots;
}

Continuation Pop(Thread& self, ThreadState& state) {
  ForgetFrom(self, state, state.diversion->height);
  // The call to repeat was noted with the request.
  state.diversion->kind = Diversion::kRepeatCall;
  const std::vector<Diversion::Slot> arguments = SaveArguments(FrameWalker(self).frame());
  std::vector<Diversion::Slot>& slots = state.diversion->slots;
  slots.insert(slots.begin(), arguments.begin(), arguments.end());
  --state.diversion->height;
  return ReturnAtOnce(self, Value());
}

// Ends the diversion, and gives its values. They go stale when anything next collects.
std::vector<Value> TakeValues(Thread& self, ThreadState& state) {
  const SafepointScope safepoint(self, "EndDiversion");
  std::vector<Value> values;
  for (const Diversion::Slot slot : state.diversion->slots) values.push_back(ValueOf(slot));
  DropDiversion(state);
  UpdateListeners();
  return values;
}

Continuation Repeat(Thread& self, ThreadState& state) {
  const int bci = state.diversion->bci;
  return RepeatCall(self, bci, TakeValues(self, state));
}

Continuation Return(Thread& self, ThreadState& state) {
  Method& method = *FrameWalker(self).frame().method;
  const Value value = TakeValues(self, state).front();
  const bool is_reference = method.result_type == BasicType::kReference;
  HandleScope scope(self);
  const Handle<> object = scope.New(is_reference ? value.as_object() : nullptr);
  PostExit(self, method, JavaValue{method.result_type, value.bits, object});
  // A callback may have asked for yet another end of this activation.
  if (IsDiverted(self)) TakeValues(self, state);
  return ReturnAtOnce(self, is_reference ? Value(object) : Value(value.bits));
}

// `change` runs at a safepoint, for a thread that is suspended or is the caller.
jvmtiError ChangeThread(Thread& self, Handle<> thread, TargetVisitor change) {
  const SafepointScope safepoint(self, "AgentChangesFrames");
  RETURN_IF_ERROR(InspectStopped(thread.get(), [&](const Target& target) {
    if (Encode(target.java_thread) != self.current_thread && !IsSuspended(target.java_thread)) {
      return JVMTI_ERROR_THREAD_NOT_SUSPENDED;
    }
    return change(target);
  }));
  UpdateListeners();
  return kOk;
}

jvmtiError NotifyFramePop(Caller caller, ThreadObject thread, jint depth) {
  return ChangeThread(caller.self, thread, [&](const Target& target) {
    Activation activation{};
    RETURN_IF_ERROR(FindActivation(target.stack, depth, activation));
    Method& method = *activation.method;
    if (method.code == nullptr) return JVMTI_ERROR_OPAQUE_FRAME;
    ThreadState& state = StateOf(target.java_thread);
    const auto is_same = [&](const FramePop& pop) {
      return pop.env == &caller.env && pop.height == activation.height;
    };
    if (std::ranges::any_of(state.frame_pops, is_same)) return JVMTI_ERROR_DUPLICATE;
    state.frame_pops.push_back({&caller.env, &method, activation.height});
    NoteChange(state);
    ForEachReturn(method, [&](int bci) { AddMark(method, bci, MarkedFor::kInterpretedFrames); });
    if (activation.frame.code != nullptr) AbandonCode(*activation.frame.code);
    return kOk;
  });
}

jvmtiError ClearAllFramePops(Caller caller, ThreadObject thread) {
  return ChangeThread(caller.self, thread, [&](const Target& target) {
    DropFramePops(StateOf(target.java_thread), &caller.env);
    return kOk;
  });
}

// It must be the very newest, and run bytecode.
jvmtiError FindDivertible(const Target& target, Activation& newest) {
  RETURN_IF_ERROR(FindActivation(target.stack, 0, newest));
  const bool is_plain = newest.method->code != nullptr && newest.height == target.stack.Height() &&
                        target.runner != nullptr && IsShownToAgents(*target.runner) &&
                        SubjectOf(*target.runner) == IdOf(target.java_thread);
  return is_plain ? kOk : JVMTI_ERROR_OPAQUE_FRAME;
}

void Divert(const Target& target, Diversion diversion) {
  ThreadState& state = StateOf(target.java_thread);
  DropDiversion(state);
  state.diversion = std::move(diversion);
  NoteChange(state);
}

jvmtiError PopFrame(Caller caller, jthread given) {
  ThreadObject thread;
  RETURN_IF_ERROR(given != nullptr ? Check(given, thread) : JVMTI_ERROR_INVALID_THREAD);
  return ChangeThread(caller.self, thread, [&](const Target& target) {
    Activation callee{}, calling{};
    RETURN_IF_ERROR(FindActivation(target.stack, 1, calling));
    RETURN_IF_ERROR(FindDivertible(target, callee));
    Ref<> last_operand = nullptr;
    if (calling.height != callee.height - 1 ||
        !CanRepeatCall(target.stack, calling, callee, last_operand)) {
      return JVMTI_ERROR_OPAQUE_FRAME;
    }
    Diversion pop{Diversion::kPop, callee.height, calling.bci, {}};
    if (last_operand != nullptr) pop.slots.push_back({0, NewGlobalHandle(last_operand)});
    Divert(target, std::move(pop));
    return kOk;
  });
}

int32_t Narrow(int32_t value, BasicType type) {
  switch (type) {
    case BasicType::kBoolean:
      return value & 1;
    case BasicType::kByte:
      return static_cast<int8_t>(value);
    case BasicType::kChar:
      return static_cast<uint16_t>(value);
    case BasicType::kShort:
      return static_cast<int16_t>(value);
    default:
      return value;
  }
}

jvmtiError ForceReturn(Thread& self, Handle<> thread, BasicType type, uint64_t bits,
                       Handle<> object) {
  return ChangeThread(self, thread, [&](const Target& target) {
    Activation newest{};
    RETURN_IF_ERROR(FindDivertible(target, newest));
    const BasicType declared = newest.method->result_type;
    if ((type == BasicType::kVoid) != (declared == BasicType::kVoid) ||
        SlotTypeOf(type) != SlotTypeOf(declared) ||
        (!object.is_null() &&
         !IsAssignable(object->klass, ResultDescriptor(newest.method->descriptor->view())))) {
      return JVMTI_ERROR_TYPE_MISMATCH;
    }
    if (type == BasicType::kInt) bits = Value(Narrow(static_cast<int32_t>(bits), declared)).bits;
    NarrowRef* kept = object.is_null() ? nullptr : NewGlobalHandle(object.get());
    Divert(target, {Diversion::kReturn, newest.height, 0, {{bits, kept}}});
    return kOk;
  });
}

template <typename T, BasicType kType>
jvmtiError ForcePrimitive(Caller caller, ThreadObject thread, T value) {
  return ForceReturn(caller.self, thread, kType, Value(value).bits, {});
}

jvmtiError ForceObject(Caller caller, ThreadObject thread, jobject value) {
  return ForceReturn(caller.self, thread, BasicType::kReference, 0, HandleOf(value));
}

jvmtiError ForceVoid(Caller caller, ThreadObject thread) {
  return ForceReturn(caller.self, thread, BasicType::kVoid, 0, {});
}

}  // namespace

void PostExit(Thread& self, Method& method, std::optional<JavaValue> result) {
  const jboolean by_exception = !result.has_value();
  Post(self, JVMTI_EVENT_METHOD_EXIT, kJni, kThread, &method, by_exception,
       result.value_or(JavaValue{BasicType::kVoid, 0, {}}));
  ThreadState* state = FindSpecialState(SubjectOf(self));
  if (state == nullptr || std::ranges::count(state->frame_pops, &method, &FramePop::method) == 0) {
    return;
  }
  const int height = JavaStack(self).Height();
  for (const FramePop& pop : std::vector(state->frame_pops)) {
    if (pop.height != height) continue;
    PostTo(self, *pop.env, JVMTI_EVENT_FRAME_POP, kJni, kThread, &method, by_exception);
  }
  ForgetFrom(self, *state, height);
}

bool IsDiverted(Thread& self) {
  const ThreadState* state = FindSpecialState(SubjectOf(self));
  if (state == nullptr || !state->diversion) return false;
  const Frame frame = FrameWalker(self).frame();
  return frame.tier != Tier::kOptimized && frame.bci != kEntryBci &&
         JavaStack(self).Height() == state->diversion->height;
}

bool FollowDiversion(Thread& self, InstructionEvent& event) {
  if (!IsDiverted(self)) return false;
  ThreadState& state = *FindSpecialState(SubjectOf(self));
  const Diversion::Kind kind = state.diversion->kind;
  event.diversion = kind == Diversion::kPop      ? Pop(self, state)
                    : kind == Diversion::kReturn ? Return(self, state)
                                                 : Repeat(self, state);
  return true;
}

void DropFramePops(ThreadState& state, const Environment* env) {
  DropFramePopsIf(state, [&](const FramePop& pop) { return env == nullptr || pop.env == env; });
}

void DropDiversion(ThreadState& state) {
  if (!state.diversion) return;
  for (const Diversion::Slot slot : state.diversion->slots) DeleteGlobalHandle(slot.object);
  state.diversion.reset();
  NoteChange(state);
}

void AddFrameExitFunctions(Table& table) {
  constexpr Capability kPops = Capability::kFramePopEvents;
  constexpr Capability kForce = Capability::kForceEarlyReturn;
  Offer({kPops, kForce});
  OfferAtLoad({Capability::kPopFrame});  // Optimized code must keep the arguments from the start.
  table.NotifyFramePop = Function<NotifyFramePop, kLive, kPops>;
  table.Set(67, Function<ClearAllFramePops, kLive, kPops>);
  table.PopFrame = Function<PopFrame, kLive, Capability::kPopFrame>;
  table.ForceEarlyReturnObject = Function<ForceObject, kLive, kForce>;
  table.ForceEarlyReturnInt = Function<ForcePrimitive<jint, BasicType::kInt>, kLive, kForce>;
  table.ForceEarlyReturnLong = Function<ForcePrimitive<jlong, BasicType::kLong>, kLive, kForce>;
  table.ForceEarlyReturnFloat = Function<ForcePrimitive<jfloat, BasicType::kFloat>, kLive, kForce>;
  table.ForceEarlyReturnDouble =
      Function<ForcePrimitive<jdouble, BasicType::kDouble>, kLive, kForce>;
  table.ForceEarlyReturnVoid = Function<ForceVoid, kLive, kForce>;
}

}  // namespace siphon::jvmti
