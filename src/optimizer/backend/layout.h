// The order of the blocks in the machine code.
#pragma once

#include "optimizer/graph/graph.h"

namespace siphon::optimizer {

// Each block comes after one of its predecessors. Likely successors follow directly, loops stay
// together, and cold blocks come last.
std::vector<Block*> LayOutBlocks(const Graph& graph);
// The same once it is known which blocks need no code.
std::vector<Block*> LayOutBlocks(const Graph& graph, FunctionRef<bool(const Block*)> is_empty);

// Whether it runs seldom for the loop or the method that it is in.
bool IsCold(const Block* block);

}  // namespace siphon::optimizer
