// A merge that begins by testing one of its phis, as the result of an inlined `compareTo` or
// `hasNext`, need not be passed by the ways in that decide the test.
#pragma once

#include "optimizer/graph/graph.h"

namespace siphon::optimizer {

// Only where the test is the one use of the merge's phis, which keeps the Checkpoints that escape
// analysis needs. If it gives true, there are blocks to join. ThreadJumps does the rest.
bool ThreadSimpleJumps(Graph& graph);

}  // namespace siphon::optimizer
