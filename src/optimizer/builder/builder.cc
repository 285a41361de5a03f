// The builder's frames, states, merges and loops.
#include "optimizer/builder/builder.h"

#include "classfile/descriptor.h"
#include "codegen/frame.h"
#include "codegen/reference_map.h"
#include "metaspace/held_symbol.h"
#include "optimizer/reuse/code_store.h"
#include "optimizer/vectors/api_types.h"
#include "runtime/loading/loading.h"

namespace siphon::optimizer {
namespace {

constexpr int kMostNodes = 30'000;
// After so many compilations that were thrown away, paths that were never taken are compiled too.
constexpr int kInvalidationsWithPruning = 6;

Block* CommonDominator(Block* a, Block* b) {
  while (a != b) {
    Block*& deeper = a->dominator_depth > b->dominator_depth ? a : b;
    deeper = deeper->dominator;
  }
  return a;
}

bool Wraps(Node* wrapper, const Node* value) {
  while (wrapper != value && wrapper->is_wrapper()) wrapper = wrapper->input(0);
  return wrapper == value;
}

}  // namespace

void BuildGraph(Compilation& compilation) {
  Graph& graph = compilation.graph();
  Method& method = *graph.method();
  code_store->recall_profile(method);
  const BlockMap map(graph.zone(), method, graph.entry_bci());
  if (!map.is_reducible()) return compilation.Fail("irreducible loop");
  Builder::Shared shared;
  const Profile* profile = ProfileOf(method);
  shared.entries = profile != nullptr ? std::max(1.0F, 1.0F * profile->calls()) : 1;
  shared.prunes = StateOf(method).invalidations < kInvalidationsWithPruning;
  Builder builder(compilation, shared, method, map, nullptr);
  graph.is_loop_entry() ? builder.EnterLoop(graph.entry_bci()) : builder.EnterMethod();
  builder.BuildBlocks();
  graph.origin_of_new_nodes = {};
  if (compilation.failure() == nullptr) graph.Analyze();
}

Builder::Builder(Compilation& compilation, Shared& shared, Method& method, const BlockMap& map,
                 Builder* caller)
    : compilation_(compilation),
      graph_(compilation.graph()),
      shared_(shared),
      method_(method),
      code_(*method.code),
      profile_(ProfileOf(method)),
      map_(map),
      caller_(caller),
      caller_state_(caller != nullptr ? caller->StateInCall() : nullptr),
      activation_(graph_.AddActivation(&method, caller != nullptr ? caller->origin() : Origin{})),
      targets_(graph_.zone().NewArray<Target>(map.blocks().size())),
      block_(caller != nullptr ? caller->block_ : graph_.entry()),
      frame_{graph_.zone().NewArray<Node*>(code_.max_locals + code_.max_stack + map.max_locks()),
             code_.max_locals, 0},
      top_before_(code_.max_locals) {
  graph_.origin_of_new_nodes = origin();
}

void Builder::EnterMethod() {
  int slot = 0;
  const auto add = [&](Kind kind) {
    slot += IsWide(kind);
    frame_.slots[slot] = Add(Opcode::kParameter, kind, {}, slot);
    return frame_.slots[slot++];
  };
  if (!method_.is_static()) {
    Type type = TypeOfInstances(method_.holder);
    type.is_non_null = true;
    add(Kind::kReference)->type = type;
  }
  for (ParameterReader in(method_.descriptor->view()); !in.done();) {
    const std::string_view descriptor = in.Next();
    add(KindOf(BasicTypeOf(descriptor[0])))->type = DeclaredType(descriptor, method_.holder);
  }
  Node* poll = graph_.NewNode(Opcode::kPoll, Kind::kVoid);
  poll->state = graph_.zone().New<FrameState>(&method_, nullptr, kEntryBci,
                                              FrameState::Resume::kAtInstruction, uint16_t{0},
                                              graph_.zone().Copy(frame_.slots.first(slot)));
  Add(poll);
  LockMethod();
}

// The locks that the frame holds already are not tracked: releasing one deoptimizes.
void Builder::EnterLoop(int bci) {
  const std::vector<SlotType> types = SlotTypesAt(method_, bci);
  frame_.top = static_cast<int>(types.size());
  for (int i = 0; i < frame_.top; ++i) {
    constexpr Kind kKinds[] = {Kind::kVoid,   Kind::kInt,       Kind::kFloat, Kind::kLong,
                               Kind::kDouble, Kind::kReference, Kind::kVoid};
    const Kind kind = kKinds[static_cast<int>(types[i])];
    const int slot = i + IsWide(kind);
    if (kind == Kind::kVoid || (slot < code_.max_locals && !map_.IsLive(bci, slot))) continue;
    frame_.slots[slot] = Add(Opcode::kParameter, kind, {}, slot);
  }
}

void Builder::LockMethod() {
  if (!method_.Is(kAccSynchronized)) return;
  Lock(method_.is_static() ? compilation_.MirrorConstant(method_.holder) : frame_.slots[0], 0);
}

void Builder::BuildBlocks() {
  const float entry_frequency = block_->frequency;
  Leave(targets_[0].entries);
  for (const BytecodeBlock* source : map_.blocks()) {
    const Paths& entries = targets_[source->order].entries;
    if (entries.empty()) continue;
    compilation_.self().Poll();
    source_ = source;
    Merge(entries, source->start);
    // Guessed probabilities must not let more leave a loop than entered it.
    const BytecodeBlock* around = source->is_loop_header() ? source->outer_loop : source->loop;
    const Block* header = around != nullptr ? targets_[around->order].header.block : nullptr;
    block_->frequency = std::min(block_->frequency, header ? header->frequency : entry_frequency);
    if (source->is_loop_header()) BeginLoop(*source);
    for (next_bci_ = source->start; next_bci_ < source->end && !is_dead_;) {
      const Instruction instruction(code_.bytes(), next_bci_);
      bci_ = next_bci_;
      graph_.origin_of_new_nodes = origin();
      next_bci_ = instruction.next_bci();
      top_before_ = frame_.top;
      state_before_ = nullptr;
      BuildInstruction(instruction);
      if (compilation_.failure() != nullptr) return;
    }
    GoTo(source->end);
    if (graph_.node_count() > kMostNodes + shared_.vector_api_nodes)
      return compilation_.Fail("too many nodes");
  }
  for (const BytecodeBlock* source : map_.blocks()) {
    if (!targets_[source->order].back_edges.empty()) CloseLoop(*source);
  }
}

void Builder::BeginLoop(const BytecodeBlock& header) {
  ++shared_.epoch;
  AddCheckpoint(block_,
                NewState(frame_, frame_.top, header.start, FrameState::Resume::kAtInstruction));
  Block* preheader = block_;
  graph_.Append(preheader, graph_.NewNode(Opcode::kGoto, Kind::kVoid));
  block_ =
      NewBlock(preheader, static_cast<float>(std::min(preheader->frequency * header.turns, 1e20)));
  graph_.AddEdge(preheader, block_);
  for (int slot = 0; slot < frame_.top; ++slot) {
    Node*& value = frame_.slots[slot];
    const bool is_local = slot < code_.max_locals;
    if (is_local && !map_.IsLive(header.start, slot)) value = nullptr;
    if (value == nullptr || (is_local && !header.assigned_locals.Has(slot))) continue;
    Node* phi = graph_.NewPhi(block_, value->kind);
    phi->inputs.Add(graph_.zone(), value);
    if (IsExactVector(value->type) && !HasTrapped(method_, header.start, TrapReason::kType) &&
        !HasTrapped(method_, header.start, TrapReason::kNull)) {
      phi->type = value->type;
    }
    value = phi;
  }
  targets_[header.order].header = {block_, CopyFrame(frame_)};
}

// BeginLoop has guessed that each keeps its class.
void Builder::CheckVectorsOfLoop(const BytecodeBlock& source, const Path& header) {
  bci_ = source.start;
  top_before_ = frame_.top;
  state_before_ = nullptr;
  for (int slot = 0; slot < frame_.top && !is_dead_; ++slot) {
    const Node* phi = header.frame.slots[slot];
    Node*& value = frame_.slots[slot];
    if (phi != nullptr && phi->block == header.block && phi->Is(Opcode::kPhi) &&
        IsExactVector(phi->type) && value != nullptr && value->kind == Kind::kReference) {
      value = RequireClass(*this, value, phi->type.klass);
    }
  }
}

void Builder::CloseLoop(const BytecodeBlock& source) {
  const Target& target = targets_[source.order];
  const Path& header = target.header;
  graph_.origin_of_new_nodes = {activation_, static_cast<uint16_t>(source.start)};
  Merge(target.back_edges, source.start);
  CheckVectorsOfLoop(source, header);
  if (is_dead_) return;
  if (frame_.lock_count != header.frame.lock_count) return compilation_.Fail("unbalanced locks");
  for (int i = 0; i < frame_.lock_count; ++i) {
    if (LockAt(i) != header.frame.slots.rbegin()[i]) return compilation_.Fail("unbalanced locks");
  }
  for (int slot = 0; slot < frame_.top; ++slot) {
    Node* phi = header.frame.slots[slot];
    if (phi == nullptr || !phi->Is(Opcode::kPhi) || phi->block != header.block) continue;
    Node* value = frame_.slots[slot];
    if (value == nullptr || value->kind != phi->kind) return compilation_.Fail("unverifiable loop");
    phi->inputs.Add(graph_.zone(), value);
  }
  Node* poll = graph_.NewNode(Opcode::kPoll, Kind::kVoid);
  poll->state = NewState(frame_, frame_.top, source.start, FrameState::Resume::kAtInstruction);
  Add(poll);
  if (graph_.has_allocations) AddCheckpoint(block_, poll->state);
  graph_.AddEdge(block_, header.block);
  End(graph_.NewNode(Opcode::kGoto, Kind::kVoid));
}

void Builder::Merge(const Paths& paths, int bci) {
  if (paths.empty()) return Resume({});
  if (paths.size() == 1) return Resume(paths[0]);
  Block* dominator = paths[0].block;
  float frequency = 0;
  for (const Path& path : paths) {
    dominator = CommonDominator(dominator, path.block);
    frequency += path.block->frequency;
  }
  Resume({NewBlock(dominator, frequency), CopyFrame(paths[0].frame)});
  for (const Path& path : paths) {
    if (graph_.has_allocations) {
      AddCheckpoint(path.block,
                    NewState(path.frame, path.frame.top, bci, FrameState::Resume::kAtInstruction));
    }
    graph_.Append(path.block, graph_.NewNode(Opcode::kGoto, Kind::kVoid));
    graph_.AddEdge(path.block, block_);
    if (path.frame.lock_count != frame_.lock_count ||
        !std::ranges::equal(path.frame.slots.last(frame_.lock_count),
                            frame_.slots.last(frame_.lock_count))) {
      compilation_.Fail("unbalanced locks");
    }
  }
  for (int slot = 0; slot < frame_.top; ++slot) {
    const bool is_live = slot >= code_.max_locals || map_.IsLive(bci, slot);
    frame_.slots[slot] = is_live ? MergeSlot(paths, slot) : nullptr;
  }
}

Node* Builder::MergeSlot(const Paths& paths, int slot) {
  Node* const first = paths[0].frame.slots[slot];
  Node* common = first;
  for (const Path& path : paths) {
    Node* value = path.frame.slots[slot];
    if (value == nullptr || first == nullptr || value->kind != first->kind) return nullptr;
    while (common != nullptr && !Wraps(value, common)) {
      common = common->is_wrapper() ? common->input(0) : nullptr;
    }
  }
  if (common != nullptr) common = KeepCasts(paths, slot, common);
  if (common != nullptr) return common;
  Node* phi = graph_.NewPhi(block_, first->kind);
  phi->inputs.Reserve(graph_.zone(), paths.size());
  for (const Path& path : paths) phi->inputs.Add(graph_.zone(), path.frame.slots[slot]);
  if (phi->kind == Kind::kReference) phi->type = TypeOfPhi(phi);
  return phi;
}

// If each path has cast the value, the bytecode may rely on the common supertype without a further
// cast. A Refine then keeps its accesses below the merge. Null if it takes a phi: the common
// supertype of arrays need not exist as a Class.
Node* Builder::KeepCasts(const Paths& paths, int slot, Node* common) {
  const Class* known = common->type.klass;
  Class* shared = paths[0].frame.slots[slot]->type.klass;
  bool are_arrays = true;
  for (const Path& path : paths) {
    const Class* klass = path.frame.slots[slot]->type.klass;
    if (klass == nullptr || klass == known) return common;
    while (!klass->IsSubtypeOf(shared) && shared->super != nullptr) shared = shared->super;
    are_arrays &= klass->is_array();
  }
  if (are_arrays) return nullptr;
  if (shared->super == nullptr || shared->is_interface() ||
      (known != nullptr && known->IsSubtypeOf(shared))) {
    return common;
  }
  Node* refined = graph_.NewNode(Opcode::kRefine, Kind::kReference, {common});
  refined->type = Intersection(common->type, {shared});
  return graph_.Append(block_, refined);
}

Block* Builder::NewBlock(Block* dominator, float frequency) {
  Block* block = graph_.NewBlock(frequency);
  block->dominator = dominator;
  block->dominator_depth = dominator->dominator_depth + 1;
  return block;
}

void Builder::Resume(Path path) {
  is_dead_ = path.block == nullptr;
  if (is_dead_) {
    if (shared_.scratch == nullptr) shared_.scratch = NewBlock(graph_.entry(), 0);
    block_ = shared_.scratch;
    return;
  }
  block_ = path.block;
  frame_ = path.frame;
}

void Builder::Leave(Paths& paths) {
  if (!is_dead_) paths.Add(graph_.zone(), {block_, CopyFrame(frame_)});
  Resume({});
}

void Builder::End(Node* terminator) {
  graph_.Append(block_, terminator);
  Resume({});
}

void Builder::GoTo(int bci) {
  if (is_dead_) return;
  const BytecodeBlock* target = source_->SuccessorAt(bci);
  Target& known = targets_[target->order];
  Leave(target->order > source_->order ? known.entries : known.back_edges);
}

Builder::Path Builder::Branch(Test test, double probability, Class* likely) {
  if (is_dead_) return {};
  StateBefore();  // One path may push before the other asks.
  if (const std::optional<bool> outcome = SimplifyTest(graph_, test)) {
    if (*outcome) return {};
    const Path only{block_, CopyFrame(frame_)};
    Resume({});
    return only;
  }
  Node* branch = graph_.NewNode(Opcode::kBranch, Kind::kVoid, {test.left, test.right});
  branch->condition = test.condition;
  branch->klass = likely;
  Block* from = block_;
  graph_.Append(from, branch);
  block_ = NewBlock(from, static_cast<float>(from->frequency * probability));
  Block* other = NewBlock(from, static_cast<float>(from->frequency * (1 - probability)));
  graph_.AddEdge(from, block_);
  graph_.AddEdge(from, other);
  return {other, CopyFrame(frame_)};
}

Builder::Frame Builder::CopyFrame(const Frame& frame) {
  return {graph_.zone().Copy(frame.slots), frame.top, frame.lock_count};
}

FrameState* Builder::NewState(const Frame& frame, int top, int bci, FrameState::Resume resume) {
  const std::span<Node*> values = graph_.zone().NewArray<Node*>(top + frame.lock_count);
  for (int slot = 0; slot < top; ++slot) {
    Node* value = frame.slots[slot];
    if (value != nullptr && (slot >= code_.max_locals || map_.IsLive(bci, slot))) {
      values[slot] = Unwrap(value);
    }
  }
  for (int i = 0; i < frame.lock_count; ++i) values[top + i] = frame.slots.rbegin()[i];
  return graph_.zone().New<FrameState>(&method_, caller_state_, bci, resume,
                                       static_cast<uint16_t>(frame.lock_count), values);
}

FrameState* Builder::StateBefore() {
  if (state_before_ == nullptr) {
    state_before_ = NewState(frame_, top_before_, bci_, FrameState::Resume::kAtInstruction);
  }
  return state_before_;
}

FrameState* Builder::StateInCall() {
  // An exception would carry a lock out of the frame, which the other tiers turn into an error.
  const auto covers = [&](const ExceptionHandler& handler) {
    return handler.start_pc <= bci_ && bci_ < handler.end_pc;
  };
  if (frame_.lock_count > (method_.Is(kAccSynchronized) ? 1 : 0) &&
      std::ranges::none_of(code_.handlers(), covers)) {
    compilation_.Fail("unbalanced locks");
  }
  return NewState(frame_, frame_.top, bci_, FrameState::Resume::kInCall);
}

void Builder::AddCheckpoint(Block* block, FrameState* state) {
  graph_.Append(block, graph_.NewNode(Opcode::kCheckpoint, Kind::kVoid))->state = state;
}

void Builder::CheckpointIfAllocating() {
  if (graph_.has_allocations) AddCheckpoint(block_, StateBefore());
}

Node* Builder::Add(Node* node) {
  graph_.Append(block_, node);
  if (node->kills() != 0 && node->location == kAnywhere) ++shared_.epoch;
  Node* simpler = Simplify(graph_, node);
  if (simpler != node) graph_.Remove(node);
  return simpler;
}

Node* Builder::Add(Opcode op, Kind kind, std::initializer_list<Node*> inputs, int64_t value) {
  Node* node = graph_.NewNode(op, kind, inputs);
  node->value = value;
  return Add(node);
}

Node* Builder::Select(Test test, Node* if_true, Node* if_false) {
  Node* select =
      graph_.NewNode(Opcode::kSelect, if_true->kind, {test.left, test.right, if_true, if_false});
  select->condition = test.condition;
  return Add(select);
}

void Builder::Push(Node* value) {
  if (is_dead_) return;
  if (IsWide(value->kind)) frame_.slots[frame_.top++] = nullptr;
  frame_.slots[frame_.top++] = value;
}

Node* Builder::Pop(Kind kind) {
  Node* value = frame_.slots[frame_.top - 1];
  frame_.top -= IsWide(kind) ? 2 : 1;
  return value;
}

void Builder::ReplaceInFrame(Node* value, Node* by) {
  std::replace(frame_.slots.begin(), frame_.slots.begin() + frame_.top, value, by);
}

Node* Builder::AddCheck(Node* check, TrapReason reason) {
  check->reason = reason;
  check->state = StateBefore();
  if (HasFailed(reason)) check->flags |= Node::kNoRecompile;
  return graph_.Append(block_, check);
}

void Builder::Deoptimize(TrapReason reason) {
  Node* node = AddCheck(graph_.NewNode(Opcode::kDeoptimize, Kind::kVoid), reason);
  // These can be compiled once the interpreter has got past them.
  if (reason == TrapReason::kUnresolved && shared_.prunes) node->flags &= ~Node::kNoRecompile;
  Resume({});
}

Node* Builder::NullCheck(Node* object) {
  if (object->type.is_non_null) return object;
  if (object->is_null()) Deoptimize(TrapReason::kNull);
  Node* check =
      AddCheck(graph_.NewNode(Opcode::kNullCheck, Kind::kReference, {object}), TrapReason::kNull);
  check->type = object->type;
  check->type.is_non_null = true;
  ReplaceInFrame(object, check);
  return check;
}

Node* Builder::BoundsCheck(Node* index, Node* length) {
  Node* check = AddCheck(graph_.NewNode(Opcode::kBoundsCheck, Kind::kInt, {index, length}),
                         TrapReason::kRange);
  if (Simplify(graph_, check) == check) return check;
  graph_.Remove(check);
  return index;
}

Node* Builder::Guard(Test test, TrapReason reason, Class* likely) {
  if (const std::optional<bool> outcome = SimplifyTest(graph_, test)) {
    if (!*outcome) Deoptimize(reason);
    return nullptr;
  }
  Node* guard = graph_.NewNode(Opcode::kGuard, Kind::kVoid, {test.left, test.right});
  guard->condition = test.condition;
  guard->klass = likely;
  return AddCheck(guard, reason);
}

Node* Builder::Refine(Node* value, Type type, Node* guard) {
  if (value->is_constant()) return value;
  Node* refined = graph_.NewNode(Opcode::kRefine, value->kind, {value});
  if (guard != nullptr) refined->inputs.Add(graph_.zone(), guard);
  refined->type = Intersection(value->type, type);
  graph_.Append(block_, refined);
  if (value->kind == Kind::kReference) ReplaceInFrame(value, refined);
  return refined;
}

Node* Builder::AsValueOf(const Field* field, Node* value) {
  const Type type = DeclaredType(field->descriptor->view(), field->holder);
  if (type.klass == nullptr) return value;
  Node* refined = graph_.NewNode(Opcode::kRefine, Kind::kReference, {value});
  refined->type = type;
  return Add(refined);
}

Node* Builder::CheckCast(Node* object, Class* klass) {
  Node* guard = Guard({Condition::kCastable, object, graph_.ClassConstant(compilation_.Use(klass))},
                      TrapReason::kType, LikelySubtype(klass));
  return guard != nullptr ? Refine(object, {klass, IsLeaf(klass)}, guard) : object;
}

// The verifier lets any object pass for an interface.
Type Builder::TypeOfInstances(Class* klass) {
  if (klass == nullptr) return {};
  const Class* element = klass;
  while (element->is_array() && element->component != nullptr) element = element->component;
  if (element->is_interface()) {
    return {klass->is_array() ? BasicArrayClass(BasicType::kReference) : nullptr};
  }
  return {compilation_.Use(klass), IsLeaf(klass)};
}

Type Builder::DeclaredType(std::string_view descriptor, const Class* user) {
  if (descriptor.size() == 1) return {};
  if (descriptor[0] == '[') {
    if (descriptor.size() == 2) return {BasicArrayClass(BasicTypeOf(descriptor[1])), true};
    const Class* component = DeclaredType(descriptor.substr(1), user).klass;
    Class* array = component != nullptr ? LoadAcquire(component->array_class).get() : nullptr;
    return TypeOfInstances(array != nullptr ? array : BasicArrayClass(BasicType::kReference));
  }
  if (descriptor == "Ljava/lang/Object;") return {};
  const HeldSymbol name = HeldSymbol::Find(descriptor.substr(1, descriptor.size() - 2));
  return TypeOfInstances(name != nullptr ? premises().ClassNamed(name, user) : nullptr);
}

}  // namespace siphon::optimizer
