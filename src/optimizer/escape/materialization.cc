// The two ways in which a virtual object becomes real: code that allocates it, and a description
// from which deoptimization does.
#include "heap/object.h"
#include "optimizer/escape/throwables.h"
#include "optimizer/escape/walk.h"

namespace siphon::optimizer::escape {
namespace {

bool IsZero(const Node* value) { return value->IsConstant(0); }

}  // namespace

Node* Walk::Materialize(Path& path, Node* value, Cause cause) {
  value = ValueOf(path, value);
  if (!IsVirtual(value)) return value;
  AllocateReachable(path, value, cause);
  for (const LateStore& store : late_stores_) StoreSlot(path, store.real, *store.slot, store.value);
  late_stores_.clear();
  for (Node* call : backtrace_calls_) Insert(path, call);
  backtrace_calls_.clear();
  return ValueOf(path, value);
}

// What an object refers to is allocated first, so that its own stores follow its allocation and
// have the cheapest barrier. Only those that close a cycle have to wait.
void Walk::AllocateReachable(Path& path, Node* object, Cause cause) {
  Allocation& allocation = AllocationOf(object);
  const Contents& contents = *ContentsOf(path, object);
  if (allocation.cause.text == nullptr) allocation.cause = cause;
  allocation.escapes += path.position->block->frequency;
  // Taking its lock now would be out of order with the locks taken since.
  if (contents.locks != 0 || path.restart_node == nullptr) {
    allocation.Pin(contents.locks != 0 ? Cause{"it escapes while it is locked"} : cause);
    has_learned_ = true;
  }

  Node* real = graph_.Clone(allocation.node);
  real->replacement = nullptr;
  real->state = path.restart;
  real->reason = TrapReason::kMovedAllocation;
  if (allocation.is_box()) real->inputs[0] = contents.values[0];
  if (allocation.klass->is_array())
    real->inputs[0] = graph_.Int(static_cast<int32_t>(object->value));
  ContentsOf(path, object) = zone_.New<Contents>(real);
  for (Node* value : contents.values) {
    if (IsVirtual(ValueOf(path, value))) AllocateReachable(path, value, cause);
  }
  if (!rewrites()) return;
  Insert(path, real);
  if (allocation.is_box()) return;
  for (size_t i = 0; i < contents.values.size(); ++i) {
    Node* value = ValueOf(path, contents.values[i]);
    if (static_cast<int>(i) == allocation.backtrace_slot && !IsZero(value)) {
      backtrace_calls_.push_back(NewBacktraceCall(graph_, real, value, path.restart));
    } else if (!value->is_constant() && value->block == nullptr) {
      late_stores_.push_back({real, &allocation.slots[i], value});
    } else if (!IsZero(value)) {
      StoreSlot(path, real, allocation.slots[i], value);
    }
  }
}

void Walk::StoreSlot(const Path& path, Node* real, const Slot& slot, Node* value) {
  Node* store;
  if (slot.field != nullptr) {
    store = graph_.NewNode(Opcode::kStoreField, Kind::kVoid, {real, value});
    store->field = slot.field;
    store->value = slot.offset;
    store->location = graph_.LocationOf(slot.field);
  } else {
    const auto index =
        static_cast<int32_t>(slot.offset - Array::kDataOffset) >> real->klass->element_shift;
    store = graph_.NewNode(Opcode::kStoreElement, Kind::kVoid, {real, graph_.Int(index), value});
    store->value = Array::kDataOffset;
    store->location = ElementLocation(slot.type);
  }
  store->memory_type = slot.type;
  Insert(path, store);
}

// Whether it or a caller does. Callers are shared by many states, so the answer is kept.
bool Walk::MentionsObject(FrameState* state) {
  if (state == nullptr) return false;
  if (state->mark != mentions_some_ && state->mark != mentions_none_) {
    const auto is_object = [](Node*& use) { return use != nullptr && IsVirtual(Resolve(use)); };
    const bool does =
        MentionsObject(state->caller) || std::ranges::any_of(state->values, is_object);
    state->mark = does ? mentions_some_ : mentions_none_;
  }
  return state->mark == mentions_some_;
}

// The state, with the objects that it mentions as they are now.
FrameState* Walk::Describe(const Path& path, FrameState* state) {
  if (!rewrites() || !MentionsObject(state)) return state;
  FrameState* described = graph_.Clone(state);
  described->objects = nullptr;
  for (FrameState* frame = state; MentionsObject(frame); frame = frame->caller) {
    for (Node*& use : frame->values) {
      if (use != nullptr && IsVirtual(Resolve(use))) DescribeObject(path, *described, use);
    }
  }
  return described;
}

void Walk::DescribeObject(const Path& path, FrameState& state, Node* object) {
  for (const ObjectState* known = state.objects; known != nullptr; known = known->next) {
    if (known->object == object) return;
  }
  const Contents& contents = *ContentsOf(path, object);
  ObjectState* described = graph_.zone().New<ObjectState>(object, contents.real);
  described->next = state.objects;
  state.objects = described;
  if (contents.real != nullptr) return;

  const Allocation& allocation = AllocationOf(object);
  described->is_cached_box = allocation.is_box();
  const auto is_listed = [&](const Node* value) { return allocation.is_box() || !IsZero(value); };
  described->entries =
      graph_.zone().NewArray<ObjectState::Entry>(std::ranges::count_if(contents.values, is_listed));
  auto entry = described->entries.begin();
  for (size_t i = 0; i < contents.values.size(); ++i) {
    if (!is_listed(contents.values[i])) continue;
    Node* value = ValueOf(path, contents.values[i]);
    *entry++ = {allocation.slots[i].offset, allocation.slots[i].type, value};
    if (IsVirtual(value)) DescribeObject(path, state, value);
  }
}

}  // namespace siphon::optimizer::escape
