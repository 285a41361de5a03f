// What each node does to virtual objects.
#include "optimizer/escape/walk.h"

#include "base/flags.h"
#include "heap/object.h"
#include "optimizer/escape/throwables.h"
#include "optimizer/passes/simplify.h"

namespace siphon::optimizer::escape {
namespace {

// Up to this length, a load at an unknown index becomes a choice between the elements.
constexpr size_t kMaxChoices = 4;

bool IsTest(const Node* node) {
  return node->Is(Opcode::kBranch) || node->Is(Opcode::kGuard) || node->Is(Opcode::kSelect);
}

bool IsNegation(Condition condition) { return (static_cast<int>(condition) & 1) != 0; }

const Class* AsClass(const Node* constant) {
  return FromAddress32<const Class>(static_cast<uint32_t>(constant->value));
}

// Whether execution can start again from its state.
bool HasRestartState(const Node* node) {
  if (HasStateOnlyForFailure(node)) return false;
  return node->state != nullptr && !node->HasProperty(kWrites) &&
         node->state->resume == FrameState::Resume::kAtInstruction;
}

int32_t Narrow(int64_t value, BasicType type) {
  if (type == BasicType::kByte) return static_cast<int8_t>(value);
  return type == BasicType::kShort ? static_cast<int16_t>(value) : static_cast<uint16_t>(value);
}

}  // namespace

Walk::Walk(Graph& graph, Allocations& allocations, const Liveness& liveness, Lessons& lessons,
           Mode mode)
    : graph_(graph),
      allocations_(allocations),
      liveness_(liveness),
      lessons_(lessons),
      mode_(mode),
      aliases_(zone_.NewArray<Node*>(graph.node_count())),
      exits_(zone_.NewArray<Path*>(graph.block_count())),
      entries_(zone_.NewArray<LoopEntry*>(graph.block_count())),
      mentions_some_(graph.NewMark()),
      mentions_none_(graph.NewMark()) {}

bool Walk::Run() {
  for (Allocation& allocation : allocations_.all()) {
    allocation.merged_with = nullptr;
    allocation.births = allocation.escapes = 0;
    allocation.loses_locks = false;
    if (!allocation.is_pinned) allocation.cause = {};
  }
  for (Block* block : graph_.blocks()) {
    Path* path = exits_[block->id] = Enter(block);
    if (path == nullptr) continue;
    for (Node* node : block->nodes()) Visit(*path, node);
    if (block->successors.size() == 1 && block->successors[0]->order <= block->order) {
      CloseLoop(block->successors[0], *path);
    }
  }
  if (rewrites()) CutUntakenEdges();
  return !has_learned_;
}

Walk::Path* Walk::NewPath(const Path* original) {
  if (original == nullptr) {
    return zone_.New<Path>(zone_.NewArray<Contents*>(allocations_.all().size()));
  }
  return zone_.New<Path>(zone_.Copy(original->objects), original->restart_node, original->restart);
}

Walk::Contents* Walk::NewContents(const Contents& original) {
  return zone_.New<Contents>(nullptr, zone_.Copy(original.values), original.locks);
}

Walk::Contents& Walk::Change(Path& path, Node* object) {
  Contents*& contents = ContentsOf(path, object);
  if (contents->owner != path.position->block) {
    contents = NewContents(*contents);
    contents->owner = path.position->block;
  }
  return *contents;
}

Node* Walk::AliasOf(Node* node) const {
  Resolve(node);
  Node* alias = static_cast<size_t>(node->id) < aliases_.size() ? aliases_[node->id] : nullptr;
  return alias != nullptr ? alias : node;
}

Node* Walk::ValueOf(const Path& path, Node* node) {
  Node* value = AliasOf(node);
  if (!IsVirtual(value)) return value;
  Node* real = ContentsOf(path, value)->real;
  return real != nullptr ? real : value;
}

Node* Walk::ConstantOf(Node* node) const {
  Node* value = AliasOf(node);
  while (value->is_wrapper()) value = AliasOf(value->input(0));
  return value->Is(Opcode::kConstant) && value->kind == Kind::kInt ? value : nullptr;
}

void Walk::Replace(Node* node, Node* by) {
  aliases_[node->id] = by;
  if (rewrites()) graph_.Replace(node, by);
}

void Walk::Remove(Node* node) {
  if (rewrites()) graph_.Remove(node);
}

Node* Walk::Insert(const Path& path, Node* node) {
  return rewrites() ? graph_.InsertBefore(path.position, node) : node;
}

Walk::Path* Walk::Enter(Block* block) {
  if (block->predecessors.empty()) return NewPath(nullptr);
  if (block->predecessors.size() > 1 && !block->is_loop_header()) return Merge(block);
  Path* before = exits_[block->predecessors[0]->id];
  if (before == nullptr) return nullptr;
  if (block->is_loop_header()) return EnterLoop(block, *before);
  if (before->only_successor != nullptr && before->only_successor != block) return nullptr;
  for (Node* phi : block->phis) {
    if (phi->replacement == nullptr) Replace(phi, ValueOf(*before, phi->input(0)));
  }
  return NewPath(before);
}

void Walk::Visit(Path& path, Node* node) {
  path.position = node;
  // Whatever is materialized for this node is allocated before it, so its own state will do.
  const bool restarts = HasRestartState(node);
  if (restarts) {
    path.restart = Describe(path, node->state);
    path.restart_node = node;
  }
  if (Absorb(path, node)) return;
  const int folded_inputs = IsTest(node) && FoldTest(path, node) ? 2 : 0;
  bool materializes = false;
  for (Node*& input : node->inputs.span().subspan(folded_inputs)) {
    if (!IsVirtual(AliasOf(input))) continue;
    materializes = true;
    Node* real = Materialize(path, AliasOf(input), Cause::OfUse(*node));
    if (rewrites()) input = real;
  }
  if (rewrites() && node->state != nullptr) {
    node->state = restarts && !materializes ? path.restart : Describe(path, node->state);
  }
  if (node->HasProperty(kWrites)) path.restart_node = nullptr;
  if (node->Is(Opcode::kBranch)) FoldBranch(path, node);
}

// Does the node's work on virtual objects, if it can.
bool Walk::Absorb(Path& path, Node* node) {
  if (Allocation* allocation = allocations_.Find(node)) {
    if (allocation->is_pinned) return false;
    Allocate(path, *allocation);
    return true;
  }
  if (node->inputs.empty()) return false;
  Node* object = ValueOf(path, node->input(0));
  return IsVirtual(object) && AbsorbUse(path, node, object);
}

bool Walk::AbsorbUse(Path& path, Node* node, Node* object) {
  Allocation& allocation = AllocationOf(object);
  switch (node->op) {
    case Opcode::kRefine:
      // Behind a check that must fail, the node is what keeps loads from moving up.
      if (node->type.klass != nullptr && !allocation.klass->IsSubtypeOf(node->type.klass)) {
        return false;
      }
      [[fallthrough]];
    case Opcode::kNullCheck:
      Replace(node, object);
      return true;
    case Opcode::kLoadClass:
      Replace(node, graph_.ClassConstant(allocation.klass));
      return true;
    case Opcode::kArrayLength:
      Replace(node, graph_.Int(static_cast<int32_t>(object->value)));
      return true;
    case Opcode::kLoadField:
    case Opcode::kLoadElement:
      return !AwaitsSeed(path, node, object) && Load(path, node, object);
    case Opcode::kCall:
      return IsBacktraceCall(*node) && KeepSeed(path, node, object);
    case Opcode::kStoreField:
    case Opcode::kStoreElement:
      return !allocation.is_box() && Store(path, node, object);
    case Opcode::kMonitorEnter:
    case Opcode::kMonitorExit:
      // A box may be the cached one, which other threads can lock.
      if (!flags.eliminate_locks || allocation.is_box()) return false;
      Change(path, object).locks += node->Is(Opcode::kMonitorEnter) ? 1 : -1;
      allocation.loses_locks = true;
      [[fallthrough]];
    case Opcode::kKeepAlive:
      Remove(node);
      return true;
    default:
      return false;
  }
}

void Walk::Allocate(Path& path, Allocation& allocation) {
  std::span<Node*> values = zone_.NewArray<Node*>(allocation.slots.size());
  for (size_t i = 0; i < values.size(); ++i) {
    values[i] = graph_.Constant(KindOf(allocation.slots[i].type), 0);
  }
  if (allocation.is_box()) values[0] = AliasOf(allocation.node->input(0));
  ContentsOf(path, allocation.stand_in) =
      zone_.New<Contents>(nullptr, values, 0, allocation.node->block);
  allocation.births = allocation.frequency;
  Replace(allocation.node, allocation.stand_in);
}

// -1 unless the access covers exactly one known slot.
int Walk::FindSlot(const Node* access, const Node* object) {
  const Allocation& allocation = AllocationOf(object);
  int64_t offset = access->value;
  if (access->Is(Opcode::kLoadElement) || access->Is(Opcode::kStoreElement)) {
    const Node* index = ConstantOf(access->input(1));
    if (index == nullptr) return -1;
    offset += index->value << allocation.klass->element_shift;
  }
  for (size_t i = 0; i < allocation.slots.size(); ++i) {
    const Slot& slot = allocation.slots[i];
    if (slot.offset != offset) continue;
    const bool are_bytes =
        slot.type == BasicType::kBoolean && access->memory_type == BasicType::kByte;
    return slot.type == access->memory_type || are_bytes ? static_cast<int>(i) : -1;
  }
  return -1;
}

bool Walk::Store(Path& path, Node* store, Node* object) {
  const int slot = FindSlot(store, object);
  if (slot < 0) return false;
  Node* value = ValueOf(path, store->inputs.back());
  const BasicType type = store->memory_type;
  if (type == BasicType::kByte || type == BasicType::kShort || type == BasicType::kChar) {
    if (const Node* constant = ConstantOf(value)) {
      value = graph_.Int(Narrow(constant->value, type));
    } else {
      value = Insert(path, graph_.NewNode(Opcode::kNarrow, Kind::kInt, {value}));
      value->memory_type = type;
    }
  }
  Change(path, object).values[slot] = value;
  Remove(store);
  return true;
}

bool Walk::Load(Path& path, Node* load, Node* object) {
  const std::span<Node*> values = ContentsOf(path, object)->values;
  const auto give = [&](Node* value) {
    Node* refined = IsVirtual(value) ? nullptr : RefineAsElement(graph_, value, load);
    Replace(load, refined != nullptr ? Insert(path, refined) : value);
    return true;
  };
  if (const int slot = FindSlot(load, object); slot >= 0) return give(ValueOf(path, values[slot]));
  if (!load->Is(Opcode::kLoadElement) || load->value != Array::kDataOffset ||
      load->memory_type != object->klass->element_type || values.empty() ||
      values.size() > kMaxChoices) {
    return false;
  }
  Node* index = AliasOf(load->input(1));
  Node* choice = Materialize(path, values[0], Cause::OfUse(*load));
  for (size_t i = 1; i < values.size(); ++i) {
    Node* element = Materialize(path, values[i], Cause::OfUse(*load));
    Node* here = graph_.Int(static_cast<int32_t>(i));
    choice =
        Insert(path, graph_.NewNode(Opcode::kSelect, load->kind, {index, here, element, choice}));
  }
  return give(choice);
}

bool Walk::MayHaveSeed(const Path& path, const Node* object) {
  const int slot = AllocationOf(object).backtrace_slot;
  return slot >= 0 && !ContentsOf(path, object)->values[slot]->is_null();
}

bool Walk::KeepSeed(Path& path, Node* call, Node* object) {
  if (MayHaveSeed(path, object)) return false;  // The message comes of the first.
  Change(path, object).values[AllocationOf(object).backtrace_slot] = ValueOf(path, call->input(1));
  Remove(call);
  return true;
}

bool Walk::AwaitsSeed(const Path& path, const Node* load, const Node* object) {
  if (!MayHaveSeed(path, object)) return false;
  if (load->value != core.offsets.throwable_message) {
    return load->value == core.offsets.throwable_backtrace ||
           load->value == core.offsets.throwable_depth;
  }
  const int slot = FindSlot(load, object);
  return slot < 0 || !ContentsOf(path, object)->values[slot]->Is(Opcode::kObjectConstant);
}

// Whether the test no longer needs any virtual object that it names.
bool Walk::FoldTest(Path& path, Node* test) {
  if (test->input(0)->kind != Kind::kReference) return false;
  if (test->condition < Condition::kInstanceOf) return FoldIdentityTest(path, test);
  const Node* object = ValueOf(path, test->input(0));
  if (!IsVirtual(object)) return false;
  const bool is_negated = IsNegation(test->condition);
  if (const Node* wanted = ConstantOf(test->input(1))) {
    Decide(path, test, object->klass->IsSubtypeOf(AsClass(wanted)) != is_negated);
  }
  if (rewrites()) {
    test->inputs[0] = graph_.ClassConstant(object->klass);
    test->condition = is_negated ? Condition::kNotSubtype : Condition::kSubtype;
  }
  return true;
}

// A virtual object is equal to itself alone, unless it may turn out to be a cached box.
bool Walk::FoldIdentityTest(Path& path, Node* test) {
  Node* left = ValueOf(path, test->input(0));
  Node* right = ValueOf(path, test->input(1));
  if (!IsVirtual(left)) std::swap(left, right);
  if (!IsVirtual(left)) return false;
  const auto may_be_cached = [&](const Node* value) {
    return IsVirtual(value) ? AllocationOf(value).is_box() : !value->is_null();
  };
  if (left != right && may_be_cached(left) && may_be_cached(right)) {
    if (IsVirtual(right)) return false;
    if (rewrites()) CompareWithCachedBox(path, test, left, right);
    return true;
  }
  Decide(path, test, (left == right) != IsNegation(test->condition));
  if (rewrites()) {
    test->inputs[0] = graph_.Int(0);
    test->inputs[1] = graph_.Int(left == right ? 0 : 1);
  }
  return true;
}

// A real object is the same as a virtual box only if it is the cached one. Each lookup of a boxed
// key in a hash map asks this.
void Walk::CompareWithCachedBox(const Path& path, Node* test, Node* box, Node* real) {
  const auto add = [&](Opcode op, Kind kind, std::initializer_list<Node*> inputs) {
    return Insert(path, graph_.NewNode(op, kind, inputs));
  };
  const Node* origin = AllocationOf(box).node;
  Node* cache = origin->input(1);
  Node* value = ContentsOf(path, box)->values[0];
  Node* index =
      add(Opcode::kSub, value->kind, {value, graph_.Constant(value->kind, origin->value)});
  const auto if_cached = [&](Node* result) {
    Node* length = graph_.Constant(index->kind, cache->value);
    Node* select = add(Opcode::kSelect, Kind::kInt, {index, length, result, graph_.Int(0)});
    select->condition = Condition::kBelow;
    return select;
  };
  Node* position = index->kind == Kind::kInt ? index : add(Opcode::kConvert, Kind::kInt, {index});
  Node* cached = add(Opcode::kLoadElement, Kind::kReference, {cache, if_cached(position)});
  cached->memory_type = BasicType::kReference;
  cached->location = kImmutable;
  cached->value = Array::kDataOffset;
  test->inputs[0] =
      if_cached(add(Opcode::kSelect, Kind::kInt, {cached, real, graph_.Int(1), graph_.Int(0)}));
  test->inputs[1] = graph_.Int(1);
}

// What an object does on a path that is never taken must not count against it. Such paths are
// mostly those for the other classes that a call site has seen.
void Walk::FoldBranch(Path& path, const Node* branch) {
  Node* left = ConstantOf(branch->input(0));
  Node* right = ConstantOf(branch->input(1));
  if (left == nullptr || right == nullptr) return;
  Test test{branch->condition, left, right};
  if (const std::optional<bool> holds = SimplifyTest(graph_, test)) Decide(path, branch, *holds);
}

void Walk::Decide(Path& path, const Node* test, bool holds) {
  if (test->Is(Opcode::kBranch)) path.only_successor = test->block->successors[holds ? 0 : 1];
}

// The blocks that the walk left out still use the nodes that it removed.
void Walk::CutUntakenEdges() {
  bool has_cut = false;
  for (Block* block : graph_.blocks()) {
    const Path* path = exits_[block->id];
    if (path == nullptr || path->only_successor == nullptr) continue;
    graph_.KeepOnlySuccessor(block, block->successors.IndexOf(path->only_successor));
    has_cut = true;
  }
  if (has_cut) graph_.Analyze();
}

}  // namespace siphon::optimizer::escape
