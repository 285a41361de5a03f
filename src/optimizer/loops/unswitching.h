// Making two loops of one, for the two outcomes of a branch that no turn changes.
#pragma once

#include "optimizer/graph/graph.h"

namespace siphon::optimizer {

// Whether a Refine that names no check rests on the branch just before its block. Any other may
// rest on an earlier one.
bool FollowsFromBranch(const Node* refine);

// Whether it is small, can be copied, and has a preheader with a state.
bool CanUnswitch(const Loop& loop);
// `branch` is invariant. It ends by analyzing the graph.
void Unswitch(Graph& graph, const Loop& loop, Node* branch);

}  // namespace siphon::optimizer
