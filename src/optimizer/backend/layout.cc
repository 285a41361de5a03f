#include "optimizer/backend/layout.h"

#include <tuple>

namespace siphon::optimizer {
namespace {

constexpr float kColdShare = 0.02;
// A merge follows at once when so much of its frequency has been placed.
constexpr float kShareForMerge = 0.7;

class Layout {
 public:
  Layout(const Graph& graph, FunctionRef<bool(const Block*)> is_empty)
      : is_empty_(is_empty), status_(graph.block_count()), waiting_{graph.entry()} {}

  std::vector<Block*> Run() {
    const Loop* loop = nullptr;
    while (!waiting_.empty()) {
      Block* next = order_.empty() ? nullptr : ChooseSuccessor(order_.back());
      if (next == nullptr) {
        next = *std::ranges::max_element(waiting_, {}, [&](const Block* block) {
          return std::tuple(!IsCold(block) && !IsBareEdge(block), SharedDepth(loop, block),
                            IsReady(block), block->frequency);
        });
      }
      std::erase(waiting_, next);
      order_.push_back(next);
      status_[next->id] = kPlaced;
      loop = next->loop;
      for (Block* successor : next->successors) {
        if (status_[successor->id] != kUnseen) continue;
        status_[successor->id] = kWaiting;
        waiting_.push_back(successor);
      }
    }
    return std::move(order_);
  }

 private:
  enum Status : uint8_t { kUnseen, kWaiting, kPlaced };

  // Its branch can go straight to its successor.
  bool IsBareEdge(const Block* block) const {
    if (!block->last->Is(Opcode::kGoto) || block->predecessors.size() != 1) return false;
    const Block* target = block->successors[0];
    return target->predecessors.size() > 1 && target->loop == block->loop && is_empty_(block);
  }

  static int SharedDepth(const Loop* loop, const Block* block) {
    while (loop != nullptr && !loop->Contains(block)) loop = loop->parent;
    return loop != nullptr ? loop->depth : 0;
  }

  bool IsReady(const Block* block) const {
    if (block->predecessors.size() == 1 || block->is_loop_header()) return true;
    float placed = 0;
    float missing = 0;
    for (const Block* from : block->predecessors) {
      (status_[from->id] == kPlaced || IsBareEdge(from) ? placed : missing) += from->frequency;
    }
    return placed >= kShareForMerge * (placed + missing);
  }

  Block* ChooseSuccessor(const Block* block) const {
    Block* best = nullptr;
    float best_score = -1;
    for (Block* successor : block->successors) {
      if (status_[successor->id] == kPlaced || !IsReady(successor)) continue;
      float score = successor->frequency;
      if (IsBareEdge(successor)) score /= 3;
      if (successor->loop != block->loop && !successor->is_loop_header()) score /= 10;
      if (score <= best_score) continue;
      best = successor;
      best_score = score;
    }
    return best;
  }

  const FunctionRef<bool(const Block*)> is_empty_;
  std::vector<Status> status_;
  std::vector<Block*> waiting_;
  std::vector<Block*> order_;
};

}  // namespace

bool IsCold(const Block* block) {
  return block->frequency <
             kColdShare * (block->loop != nullptr ? block->loop->header->frequency : 1) ||
         block->last->Is(Opcode::kThrow);
}

std::vector<Block*> LayOutBlocks(const Graph& graph, FunctionRef<bool(const Block*)> is_empty) {
  return Layout(graph, is_empty).Run();
}

std::vector<Block*> LayOutBlocks(const Graph& graph) {
  return LayOutBlocks(graph, [](const Block* block) { return block->first->Is(Opcode::kGoto); });
}

}  // namespace siphon::optimizer
