// A field or an element that a loop both reads and writes, such as a cursor or a total, is carried
// from turn to turn in a phi. The stores stay, so the heap is right wherever the loop is left, but
// no turn waits for the one before it, and a cursor can be the loop's counter.
#include "optimizer/loops/hot_loops.h"
#include "optimizer/passes/passes.h"
#include "optimizer/passes/simplify.h"

namespace siphon::optimizer {
namespace {

using enum Opcode;

constexpr size_t kMostPlaces = 6;
constexpr size_t kMostOthersToTellApart = 2;
// Of the turns, those that may have to load it again.
constexpr float kMostReloads = 0.1;

// The field or the element that one load reads.
class Place {
 public:
  Place(Graph& graph, const Loop& loop, const Node* load)
      : graph_(graph), loop_(loop), load_(load), operands_(load->input_count()) {}

  bool IsWorthCarrying() {
    float stores = 0;
    float reloads = 0;
    for (const Block* block : loop_.blocks) {
      for (const Node* node : block->nodes()) {
        if ((node->kills() >> load_->location & 1) == 0) continue;
        if (IsStore(node)) {
          stores += block->frequency;
        } else if (!IsElsewhere(node) && !(IsHot(block) && TryToTellApart(node))) {
          reloads += block->frequency;
        }
      }
    }
    return stores > reloads && reloads < kMostReloads * loop_.header->frequency;
  }

  void Carry() {
    Node* end = loop_.preheader()->last;
    for (Node* other : others_) {
      Node* guard = graph_.NewNode(kGuard, Kind::kVoid, {Unwrap(load_->input(0)), other});
      guard->condition = Condition::kNotEqual;
      guard->reason = TrapReason::kLoopGuard;
      guard->state = loop_.GuessState();
      graph_.InsertBefore(end, guard);
    }
    Node* carried = NewPhi(loop_.header);
    carried->inputs.Add(graph_.zone(), graph_.InsertBefore(end, graph_.Clone(load_)));
    std::vector<Node*> value_after(graph_.block_count());  // Null where it is not known.
    for (Block* block : loop_.blocks) {
      Node* value = block == loop_.header ? carried : Merge(block, value_after);
      for (Node* node : block->nodes()) value = Visit(node, value);
      if (value == nullptr && block->last->Is(kGoto))
        value = graph_.InsertBefore(block->last, graph_.Clone(load_));
      value_after[block->id] = value;
    }
    carried->inputs.Add(graph_.zone(), value_after[loop_.latch()->id]);
  }

 private:
  bool IsHot(const Block* block) const {
    return block->frequency >= kMostReloads * loop_.header->frequency;
  }
  bool IsPlainStore(const Node* node) const {
    return node->Is(load_->Is(kLoadField) ? kStoreField : kStoreElement) &&
           !node->Has(Node::kVolatile | Node::kOrdered);
  }
  bool IsAt(const Node* access) const {
    for (int i = 0; i < operands_; ++i) {
      if (Unwrap(access->input(i)) != Unwrap(load_->input(i))) return false;
    }
    return access->value == load_->value && access->location == load_->location &&
           access->memory_type == load_->memory_type;
  }
  bool IsStore(const Node* node) const { return IsPlainStore(node) && IsAt(node); }

  bool IsElsewhere(const Node* node) const {
    if (!IsPlainStore(node)) return false;
    const Node* object = Unwrap(node->input(0));
    if (std::ranges::find(others_, object) != others_.end()) return true;
    if ((object->Is(kNew) || object->Is(kNewArray)) && !loop_.IsInvariant(object)) return true;
    if (node->Is(kStoreField)) return node->value != load_->value;
    const Node* index = Unwrap(node->input(1));
    const Node* own = Unwrap(load_->input(1));
    // A string's bytes may also be accessed as chars.
    return index->is_constant() && own->is_constant() && index != own &&
           node->memory_type == load_->memory_type;
  }

  // As for the positions of two buffers.
  bool TryToTellApart(const Node* store) {
    if (!IsPlainStore(store) || loop_.GuessState() == nullptr) return false;
    Node* other = Unwrap(store->input(0));
    if (!loop_.IsInvariant(other) || other == Unwrap(load_->input(0)) ||
        others_.size() == kMostOthersToTellApart) {
      return false;
    }
    others_.push_back(other);
    return true;
  }

  Node* NewPhi(Block* block) {
    Node* phi = graph_.NewPhi(block, load_->kind);
    phi->type = load_->type;
    return phi;
  }

  Node* Merge(Block* block, const std::vector<Node*>& value_after) {
    Node* first = value_after[block->predecessors[0]->id];
    const auto agrees = [&](const Block* from) { return value_after[from->id] == first; };
    if (std::ranges::all_of(block->predecessors, agrees)) return first;
    Node* phi = NewPhi(block);
    for (const Block* from : block->predecessors)
      phi->inputs.Add(graph_.zone(), value_after[from->id]);
    return phi;
  }

  // Gives the value after the node.
  Node* Visit(Node* node, Node* value) {
    if (node->op == load_->op && node->flags == 0 && IsAt(node)) {
      if (value == nullptr) return node;
      graph_.Replace(node, value);
    } else if (IsStore(node)) {
      return NarrowForMemory(graph_, node, node->input(operands_), node->memory_type);
    } else if ((node->kills() >> load_->location & 1) != 0 && !IsElsewhere(node)) {
      return nullptr;
    }
    return value;
  }

  Graph& graph_;
  const Loop& loop_;
  const Node* const load_;
  const int operands_;
  std::vector<Node*> others_;  // Objects that are guessed not to be its own.
};

// An element's type may come from its array, and so a stored reference may lack it.
bool CanBeCarried(const Loop& loop, const Node* load) {
  const bool is_plain = load->Is(kLoadField)
                            ? load->field != nullptr && load->location != kImmutable
                            : load->Is(kLoadElement) && load->kind != Kind::kReference;
  return is_plain && load->flags == 0 && load->location != kAnywhere &&
         std::ranges::all_of(load->inputs,
                             [&](Node*& input) { return loop.IsInvariant(Resolve(input)); });
}

bool CarryIn(Graph& graph, const Loop& loop) {
  std::vector<Node*> loads;
  for (const Block* block : loop.blocks) {
    if (block->frequency < loop.header->frequency * 0.3F) continue;
    for (Node* node : block->nodes()) {
      if (CanBeCarried(loop, node)) loads.push_back(node);
    }
  }
  size_t carried = 0;
  for (const Node* load : loads) {
    if (load->replacement != nullptr || carried == kMostPlaces) continue;
    Place place(graph, loop, graph.Clone(load));
    if (!place.IsWorthCarrying()) continue;
    place.Carry();
    ++carried;
  }
  return carried != 0;
}

}  // namespace

void CarryStoredValues(Graph& graph) {
  constexpr float kFewestTurns = 3;
  bool changed = false;
  for (const Block* header : HotLoopHeaders(graph)) {
    if (TurnsOf(*header->loop) >= kFewestTurns) changed |= CarryIn(graph, *header->loop);
  }
  if (changed) RemoveDeadCode(graph);
}

}  // namespace siphon::optimizer
