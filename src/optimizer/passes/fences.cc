// A volatile store is fenced so that no later volatile load passes it. Until there is such a load,
// or a way out of the block, the fence can wait for that of the next volatile store or atomic
// update.
#include "optimizer/passes/passes.h"

namespace siphon::optimizer {

void ShareFences(Graph& graph) {
  using enum Opcode;
  for (const Block* block : graph.blocks()) {
    Node* fenced = nullptr;
    for (Node* node : block->nodes()) {
      const bool is_store = node->Is(kStoreField) || node->Is(kStoreRaw);
      const bool is_update = node->Is(kCompareAndSet) || node->Is(kCompareAndExchange) ||
                             node->Is(kGetAndAdd) || node->Is(kGetAndSet);
      if (node->state != nullptr && !node->Is(kCheckpoint)) fenced = nullptr;
      if (is_update || (is_store && node->Has(Node::kVolatile))) {
        if (fenced != nullptr) fenced->flags ^= Node::kVolatile | Node::kOrdered;
        fenced = is_store ? node : nullptr;
      } else if (!is_store && !node->Is(kStoreElement) &&
                 (node->HasProperty(kWrites) || node->Has(Node::kVolatile | Node::kOrdered))) {
        fenced = nullptr;
      }
    }
  }
}

}  // namespace siphon::optimizer
