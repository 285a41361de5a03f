#include "optimizer/vectors/box_analysis.h"

#include "optimizer/passes/passes.h"
#include "optimizer/passes/simplify.h"

namespace siphon::optimizer {
namespace {

using enum Opcode;

constexpr int kFarthestRestart = 200;  // Nodes.

bool CanRestartFrom(const Node* node) {
  return node->state != nullptr && node->state->resume == FrameState::Resume::kAtInstruction &&
         !node->HasProperty(kWrites) && !HasStateOnlyForFailure(node);
}

// Escape analysis is filling it, so nothing else can see it yet.
const Node* FreshHolderOf(const Node* store) {
  if (!store->Is(kStoreField) && !store->Is(kStoreElement)) return nullptr;
  const Node* holder = store->input(0);
  return holder->reason == TrapReason::kMovedAllocation ? holder : nullptr;
}

class PhiTyping {
 public:
  explicit PhiTyping(Graph& graph) : graph_(graph), classes_(FindReachedByBoxes(graph)) {}

  void Run() {
    std::vector<Node*> phis;
    for (const Block* block : graph_.blocks()) {
      for (Node* phi : block->phis) {
        if (phi->replacement == nullptr && classes_[phi->id] != nullptr) phis.push_back(phi);
      }
    }
    const auto is_hopeless = [&](Node* phi) {
      for (int i = 0; i < phi->input_count(); ++i) {
        if (Fits(phi, i) || StateForGuess(phi, i) != nullptr) continue;
        classes_[phi->id] = nullptr;
        return true;
      }
      return false;
    };
    while (std::erase_if(phis, is_hopeless) != 0) {
    }
    for (Node* phi : phis) {
      for (int i = 0; i < phi->input_count(); ++i) {
        if (!Fits(phi, i)) Guess(phi, i);
      }
    }
    for (Node* phi : phis) phi->type = classes_[phi->id]->type();
  }

 private:
  bool Fits(const Node* phi, int i) const {
    const VectorClass* wanted = classes_[phi->id];
    const VectorClass* found = classes_[Unwrap(phi->input(i))->id];
    return phi->input(i)->type == wanted->type() ||
           (found != nullptr && found->klass == wanted->klass);
  }

  FrameState* StateForGuess(const Node* phi, int i) const {
    const Node* input = phi->input(i);
    const Class* wanted = classes_[phi->id]->klass;
    const Class* known = input->type.klass;
    if (input->is_null() || (known != nullptr && !wanted->IsSubtypeOf(known)) ||
        (input->type.is_exact && known != wanted)) {
      return nullptr;
    }
    FrameState* state = RestartStateBefore(phi->block->predecessors[i]->last);
    return state != nullptr && !HasTrapped(*state->method, state->bci, TrapReason::kType) ? state
                                                                                          : nullptr;
  }

  void Guess(Node* phi, int i) {
    FrameState* state = RestartStateBefore(phi->block->predecessors[i]->last);
    const auto add = [&](Opcode op, Kind kind, std::initializer_list<Node*> inputs) {
      Node* node = graph_.NewNode(op, kind, inputs);
      if (node->HasProperty(kChecks)) {
        node->state = state;
        node->reason = TrapReason::kType;
      }
      return graph_.InsertBefore(phi->block->predecessors[i]->last, node);
    };
    const VectorClass& wanted = *classes_[phi->id];
    Node* object = add(kNullCheck, Kind::kReference, {phi->input(i)});
    object->type = Intersection(phi->input(i)->type, {.is_non_null = true});
    Node* guard = add(kGuard, Kind::kVoid,
                      {add(kLoadClass, Kind::kInt, {object}), graph_.ClassConstant(wanted.klass)});
    phi->inputs[i] = add(kRefine, Kind::kReference, {object, guard});
    phi->inputs[i]->type = wanted.type();
  }

  Graph& graph_;
  std::vector<const VectorClass*> classes_;
};

}  // namespace

std::vector<const VectorClass*> FindReachedByBoxes(Graph& graph) {
  std::vector<const VectorClass*> classes(graph.node_count());
  for (const Block* block : graph.blocks()) {
    for (const Node* node : block->nodes()) {
      if (node->Is(kVectorBox)) classes[node->id] = &VectorClassOf(node);
    }
  }
  for (bool changed = true; changed;) {
    changed = false;
    for (const Block* block : graph.blocks()) {
      for (const Node* phi : block->phis) {
        if (phi->replacement != nullptr || phi->kind != Kind::kReference) continue;
        for (int i = 0; i < phi->input_count() && classes[phi->id] == nullptr; ++i) {
          classes[phi->id] = classes[Unwrap(phi->input(i))->id];
          changed |= classes[phi->id] != nullptr;
        }
      }
    }
  }
  return classes;
}

FrameState* RestartStateBefore(const Node* node) {
  if (CanRestartFrom(node)) return node->state;
  const Node* filled = nullptr;  // The state must be from before its allocation.
  for (int distance = 0; distance < kFarthestRestart; ++distance) {
    if (node->previous != nullptr) {
      node = node->previous;
    } else if (node->block->predecessors.size() == 1) {
      node = node->block->predecessors[0]->last;
    } else {
      return nullptr;
    }
    if (node->HasProperty(kWrites)) {
      const Node* holder = FreshHolderOf(node);
      if (holder == nullptr || (filled != nullptr && filled != holder)) return nullptr;
      filled = holder;
    }
    if (node == filled) filled = nullptr;
    if (filled == nullptr && CanRestartFrom(node)) return node->state;
  }
  return nullptr;
}

void TypeVectorPhis(Graph& graph) { PhiTyping(graph).Run(); }

}  // namespace siphon::optimizer
