// The memory model lets any access move into a synchronized block, so two blocks on one object may
// become one. Nothing between them may stop or deoptimize, since its state does not have the lock.
#include "optimizer/passes/passes.h"

namespace siphon::optimizer {

void CoarsenLocks(Graph& graph) {
  for (const Block* block : graph.blocks()) {
    Node* exit = nullptr;
    for (Node* node : block->nodes()) {
      if (node->Is(Opcode::kMonitorEnter) && exit != nullptr &&
          Unwrap(exit->input(0)) == Unwrap(node->input(0))) {
        graph.Remove(exit);
        graph.Remove(node);
      }
      if (node->Is(Opcode::kMonitorExit)) {
        exit = node;
      } else if (node->Is(Opcode::kCallLeaf) ||
                 (node->state != nullptr && !node->Is(Opcode::kCheckpoint))) {
        exit = nullptr;
      }
    }
  }
}

}  // namespace siphon::optimizer
