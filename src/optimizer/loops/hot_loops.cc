#include "optimizer/loops/hot_loops.h"

#include "optimizer/passes/passes.h"

namespace siphon::optimizer {

using enum Opcode;

int SizeOf(const Loop& loop) {
  int size = 0;
  for (const Block* block : loop.blocks) {
    for (const Node* node : block->nodes())
      size += !node->Is(kGoto) && !node->Is(kCheckpoint) && !node->Is(kRefine) && !node->Is(kPoll);
  }
  return size;
}

bool IsBusyCalling(const Loop& loop) {
  float calls = 0;
  for (const Block* block : loop.blocks) {
    for (const Node* node : block->nodes()) calls += node->is_call() ? block->frequency : 0;
  }
  return calls > loop.header->frequency / 4;
}

std::vector<Node*> PhisOf(const Loop& loop) {
  std::vector<Node*> phis;
  for (Node* phi : loop.header->phis) {
    if (phi->replacement == nullptr) phis.push_back(phi);
  }
  return phis;
}

std::vector<Block*> HotLoopHeaders(const Graph& graph) {
  constexpr float kSmallestShare = 0.05;  // Of the turns of the busiest.
  float busiest = 1;
  for (const Loop* loop : graph.loops()) busiest = std::max(busiest, loop->header->frequency);
  std::vector<Block*> headers;
  for (const Loop* loop : graph.loops()) {
    if (loop->is_innermost && loop->header->frequency >= std::max(1.0F, kSmallestShare * busiest))
      headers.push_back(loop->header);
  }
  std::ranges::stable_sort(headers, std::greater(), &Block::frequency);
  return headers;
}

void TidyCopies(Graph& graph) {
  NumberValues(graph);
  RemoveDeadCode(graph);
  SimplifyControlFlow(graph);
}

}  // namespace siphon::optimizer
