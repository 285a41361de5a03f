#include "optimizer/graph/graph.h"

#include "base/check.h"

namespace siphon::optimizer {

Condition Commute(Condition condition) {
  using enum Condition;
  constexpr Condition kCommuted[] = {kEqual,          kNotEqual,  kGreater, kLessOrEqual,
                                     kGreaterOrEqual, kLess,      kAbove,   kBelowOrEqual,
                                     kAboveOrEqual,   kBelow,     kSubtype, kNotSubtype,
                                     kNoCommonBits,   kCommonBits};
  DCHECK(condition != kSubtype && condition != kNotSubtype);
  return kCommuted[static_cast<int>(condition)];
}

FrameState* Loop::PredicateState() const {
  Node* checkpoint = preheader()->last->previous;
  // Nodes that were moved here since change no state.
  while (checkpoint != nullptr && !checkpoint->Is(Opcode::kCheckpoint)) {
    if (checkpoint->kills() != 0) return nullptr;
    checkpoint = checkpoint->previous;
  }
  if (checkpoint == nullptr) return nullptr;
  FrameState* state = checkpoint->state;
  return HasTrapped(*state->method, state->bci, TrapReason::kLoopPredicate) ? nullptr : state;
}

FrameState* Loop::GuessState() const {
  FrameState* state = PredicateState();
  return state != nullptr && !HasTrapped(*state->method, state->bci, TrapReason::kLoopGuard)
             ? state
             : nullptr;
}

bool Loop::HasRawAccess() const {
  for (const Block* block : blocks) {
    for (const Node* node : block->nodes()) {
      const bool is_raw =
          node->is_raw_access() || node->Is(Opcode::kVectorLoad) || node->Is(Opcode::kVectorStore);
      if (is_raw && node->location == kPrimitiveMemory) return true;
    }
  }
  return false;
}

LocationSet Loop::Kills() const {
  LocationSet kills = 0;
  for (const Block* block : blocks) {
    for (const Node* node : block->nodes()) kills |= node->kills();
  }
  return kills;
}

Block* Loop::SplitPreheader(Graph& graph) const {
  Block* old = preheader();
  const Node* checkpoint = old->last;
  while (!checkpoint->Is(Opcode::kCheckpoint)) checkpoint = checkpoint->previous;
  graph.InsertBefore(graph.SplitBefore(old->last)->last, graph.Clone(checkpoint));
  return old;
}

void Loop::SetTurns(float turns) const {
  const float scale = turns * preheader()->frequency / header->frequency;
  if (!(scale < 1)) return;
  for (Block* block : blocks) block->frequency *= scale;
}

Graph::Graph(Method* method, int entry_bci)
    : method_(method), entry_bci_(entry_bci), entry_(NewBlock(1)) {}

Block* Graph::NewBlock(float frequency) {
  Block* block = zone_.New<Block>();
  block->id = block_count_++;
  block->frequency = frequency;
  return block;
}

void Graph::AddEdge(Block* from, Block* to) {
  from->successors.Add(zone_, to);
  to->predecessors.Add(zone_, from);
}

void Graph::RemovePredecessor(Block* block, int index) {
  block->predecessors.RemoveAt(index);
  for (Node* phi : block->phis) {
    if (phi->replacement == nullptr) phi->inputs.RemoveAt(index);
  }
}

void Graph::KeepOnlySuccessor(Block* block, int index) {
  Block* kept = block->successors[index];
  for (Block* successor : block->successors) {
    if (successor != kept) RemovePredecessor(successor, 0);
  }
  block->successors[0] = kept;
  block->successors.Truncate(1);
  kept->frequency = block->frequency;
  Remove(block->last);
  Append(block, NewNode(Opcode::kGoto, Kind::kVoid));
}

Block* Graph::SplitBefore(Node* node) {
  Block* head = node->block;
  Block* tail = NewBlock(head->frequency);
  tail->first = node;
  tail->last = head->last;
  head->last = node->previous;
  (node->previous != nullptr ? node->previous->next : head->first) = nullptr;
  node->previous = nullptr;
  for (Node* moved : tail->nodes()) moved->block = tail;
  std::swap(tail->successors, head->successors);
  for (Block* successor : tail->successors) {
    successor->predecessors[successor->predecessors.IndexOf(head)] = tail;
  }
  return tail;
}

Node* Graph::NewNode(Opcode op, Kind kind, std::span<Node* const> inputs) {
  Node* node = zone_.New<Node>(op, kind);
  node->id = node_count_++;
  node->origin = origin_of_new_nodes;
  node->inputs.Reserve(zone_, static_cast<int>(inputs.size()));
  for (Node* input : inputs) node->inputs.Add(zone_, input);
  return node;
}

uint16_t Graph::AddActivation(Method* method, Origin caller) {
  if (activations_.size() == UINT16_MAX) return 0;
  activations_.push_back({method, caller});
  return activations_.size();
}

Node* Graph::Clone(const Node* node) {
  Node* copy = zone_.New<Node>(*node);
  copy->id = node_count_++;
  copy->block = nullptr;
  copy->previous = copy->next = nullptr;
  copy->inputs = {};
  copy->inputs.Reserve(zone_, node->input_count());
  for (Node* input : node->inputs) copy->inputs.Add(zone_, input);
  return copy;
}

FrameState* Graph::Clone(const FrameState* state) {
  FrameState* copy = zone_.New<FrameState>(*state);
  copy->values = zone_.Copy(state->values);
  copy->mark = 0;
  return copy;
}

FrameState* Graph::Clone(const FrameState* state, FunctionRef<Node*(Node*)> replace) {
  FrameState* copy = Clone(state);
  for (ObjectState** link = &copy->objects; *link != nullptr; link = &(*link)->next) {
    *link = zone_.New<ObjectState>(**link);
    (*link)->entries = zone_.Copy((*link)->entries);
  }
  ForEachOwnValue(*copy, [&](Node*& value) { value = replace(value); });
  return copy;
}

Node* Graph::NewPhi(Block* block, Kind kind) {
  Node* phi = NewNode(Opcode::kPhi, kind);
  phi->block = block;
  block->phis.Add(zone_, phi);
  return phi;
}

Node* Graph::Append(Block* block, Node* node) {
  node->block = block;
  node->previous = block->last;
  node->next = nullptr;
  (block->last != nullptr ? block->last->next : block->first) = node;
  return block->last = node;
}

Node* Graph::InsertBefore(Node* position, Node* node) {
  if (!node->origin.is_known()) node->origin = position->origin;
  node->block = position->block;
  node->previous = position->previous;
  node->next = position;
  (node->previous != nullptr ? node->previous->next : node->block->first) = node;
  return position->previous = node;
}

void Graph::Remove(Node* node) {
  (node->previous != nullptr ? node->previous->next : node->block->first) = node->next;
  (node->next != nullptr ? node->next->previous : node->block->last) = node->previous;
  node->block = nullptr;
}

void Graph::Replace(Node* node, Node* by) {
  DCHECK(node != by);
  node->replacement = by;
  if (!node->Is(Opcode::kPhi) && node->block != nullptr) Remove(node);
}

Node* Graph::Constant(Kind kind, int64_t bits) {
  if (!IsWide(kind)) bits = static_cast<int32_t>(bits);
  Node*& chain = constants_[static_cast<uint64_t>(bits) * 0x9e37'79b9'7f4a'7c15 >> 57];
  for (Node* node = chain; node != nullptr; node = node->next) {
    if (node->value == bits && node->kind == kind) return node;
  }
  Node* node = NewNode(Opcode::kConstant, kind);
  node->value = bits;
  node->next = chain;
  return chain = node;
}

Location Graph::LocationOf(const Field* field) {
  const size_t index = std::ranges::find(fields_, field) - fields_.begin();
  if (index == fields_.size()) fields_.push_back(field);
  return kFirstFieldLocation + index % (kThreadRoots - kFirstFieldLocation);
}

void Graph::Analyze() {
  OrderBlocks();
  FindDominators();
  FindLoops();
}

void Graph::OrderBlocks() {
  struct Visit {
    Block* block;
    int successors_left;
  };
  std::vector<bool> is_reached(block_count_);
  std::vector<Visit> path{{entry_, entry_->successors.size()}};
  is_reached[entry_->id] = true;
  blocks_.clear();
  while (!path.empty()) {
    Visit& visit = path.back();
    if (visit.successors_left == 0) {
      blocks_.push_back(visit.block);
      path.pop_back();
      continue;
    }
    Block* next = visit.block->successors[--visit.successors_left];
    if (is_reached[next->id]) continue;
    is_reached[next->id] = true;
    path.push_back({next, next->successors.size()});
  }
  std::ranges::reverse(blocks_);
  int order = 0;
  for (Block* block : blocks_) {
    block->order = order++;
    block->loop = nullptr;
    for (int i = block->predecessors.size() - 1; i >= 0; --i) {
      if (!is_reached[block->predecessors[i]->id]) RemovePredecessor(block, i);
    }
  }
}

// One pass is enough in a reducible graph, where back edges decide nothing.
void Graph::FindDominators() {
  for (Block* block : blocks_) {
    Block* common = nullptr;
    for (Block* other : block->predecessors) {
      if (other->order >= block->order) continue;
      if (common == nullptr) common = other;
      while (common != other) {
        Block*& later = common->order > other->order ? common : other;
        later = later->dominator;
      }
    }
    block->dominator = common;
    block->dominator_depth = common != nullptr ? common->dominator_depth + 1 : 0;
  }
}

void Graph::FindLoops() {
  loops_.clear();
  std::vector<Block*> work;
  for (int i = static_cast<int>(blocks_.size()) - 1; i >= 0; --i) {
    Block* header = blocks_[i];
    if (header->predecessors.size() != 2 || header->predecessors[1]->order < i) continue;
    Loop* loop = header->loop = zone_.New<Loop>(header);
    loops_.push_back(loop);
    work.push_back(loop->latch());
    while (!work.empty()) {
      Block* block = work.back();
      work.pop_back();
      if (block->loop == nullptr) {
        block->loop = loop;
        work.insert(work.end(), block->predecessors.begin(), block->predecessors.end());
        continue;
      }
      Loop* outermost = block->loop;
      while (outermost->parent != nullptr) outermost = outermost->parent;
      if (outermost == loop) continue;
      outermost->parent = loop;
      loop->is_innermost = false;
      work.push_back(outermost->preheader());
    }
  }
  if (loops_.empty()) return;
  for (Block* block : blocks_) {
    Loop* loop = block->loop;
    if (block->is_loop_header() && loop->parent != nullptr) loop->depth = loop->parent->depth + 1;
    for (; loop != nullptr; loop = loop->parent) loop->blocks.Add(zone_, block);
  }
}

}  // namespace siphon::optimizer
