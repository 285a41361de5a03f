// What the passes that copy loops share: which loops are worth it, and tidying up afterwards.
#pragma once

#include <vector>

#include "optimizer/graph/graph.h"

namespace siphon::optimizer {

// For each entry.
inline float TurnsOf(const Loop& loop) {
  return loop.header->frequency / loop.preheader()->frequency;
}
// The nodes that become instructions.
int SizeOf(const Loop& loop);
// Whether most turns make a call, which dwarfs what a copy could save.
bool IsBusyCalling(const Loop& loop);
std::vector<Node*> PhisOf(const Loop& loop);

// The headers of the innermost loops that matter, busiest first. Unlike a Loop, a header outlasts
// Graph::Analyze.
std::vector<Block*> HotLoopHeaders(const Graph& graph);

// Folds what has become known in the copies.
void TidyCopies(Graph& graph);

}  // namespace siphon::optimizer
