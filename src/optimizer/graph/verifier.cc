// Checks the shape of the graph, and that each value is defined before its uses.
#include <fmt/core.h>

#include "optimizer/graph/graph.h"

namespace siphon::optimizer {
namespace {

class Verifier {
 public:
  explicit Verifier(Graph& graph) : graph_(graph), defined_(graph.NewMark()) {}

  std::string Run() {
    for (Block* block : graph_.blocks()) {
      CheckEdges(block);
      for (Node* phi : block->phis) phi->mark = defined_;
      for (Node* node : block->nodes()) CheckNode(block, node);
    }
    for (Block* block : graph_.blocks()) {
      for (Node* phi : block->phis) {
        if (phi->replacement == nullptr) CheckPhi(block, phi);
      }
    }
    return error_;
  }

 private:
  void Require(bool holds, const Block* block, const Node* node, const char* complaint) {
    if (holds || !error_.empty()) return;
    error_ = fmt::format("B{}: {}", block->id, complaint);
    if (node != nullptr) error_ += fmt::format(" at {} {}", NameOf(node->op), node->id);
  }

  void CheckEdges(Block* block) {
    Require(block->last != nullptr, block, nullptr, "it is empty");
    for (Block* successor : block->successors) {
      Require(successor->predecessors.IndexOf(block) >= 0, block, nullptr, "a one-way edge");
      Require(block->successors.size() == 1 || successor->predecessors.size() == 1, block, nullptr,
              "a critical edge");
      if (successor->order > block->order) continue;
      Require(successor->is_loop_header() && successor->loop->latch() == block &&
                  successor->Dominates(block),
              block, nullptr, "a back edge that is not from a latch");
    }
    for (Block* predecessor : block->predecessors) {
      Require(predecessor->successors.IndexOf(block) >= 0, block, nullptr, "a one-way edge");
    }
  }

  bool IsAvailable(const Node* value, const Block* block) const {
    return value->is_constant() ||
           (value->mark == defined_ && value->block != nullptr && value->block->Dominates(block));
  }

  void CheckNode(Block* block, Node* node) {
    Require(node->block == block && node->replacement == nullptr, block, node, "a stray node");
    Require(node->HasProperty(kEndsBlock) == (node == block->last), block, node, "a misplaced end");
    Require(node->state != nullptr || !node->HasProperty(kChecks | kCollects), block, node,
            "no state");
    for (int i = 0; i < node->input_count(); ++i) {
      Require(IsAvailable(node->input(i), block), block, node, "an input that is not defined");
    }
    ForEachNewValue(node->state, graph_.NewMark(), [&](Node* value) {
      if (!value->Is(Opcode::kVirtualObject)) {
        Require(IsAvailable(value, block), block, node, "a state's value that is not defined");
        return;
      }
      const ObjectState* object = node->state->objects;
      while (object != nullptr && object->object != value) object = object->next;
      Require(object != nullptr, block, node, "a virtual object without a state");
    });
    node->mark = defined_;
  }

  void CheckPhi(Block* block, Node* phi) {
    Require(phi->input_count() == block->predecessors.size(), block, phi, "too few or many inputs");
    for (int i = 0; i < phi->input_count() && error_.empty(); ++i) {
      Require(IsAvailable(phi->input(i), block->predecessors[i]), block, phi,
              "an input that is not defined");
      Require(phi->input(i)->kind == phi->kind, block, phi, "an input of another kind");
    }
  }

  Graph& graph_;
  const uint32_t defined_;
  std::string error_;
};

}  // namespace

std::string VerifyGraph(Graph& graph) { return Verifier(graph).Run(); }

}  // namespace siphon::optimizer
