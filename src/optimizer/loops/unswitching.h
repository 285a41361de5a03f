// Making two loops of one, for the two outcomes of a branch that no turn changes.
#pragma once

#include "optimizer/graph/graph.h"

namespace siphon::optimizer {

// Whether a Refine that names no check rests on the branch just before its block. Any other may
// rest on an earlier one.
bool FollowsFromBranch(const Node* refine);

// Whether it is small, has a preheader with a state, and is left only by a test in a header that
// has no effects.
bool CanUnswitch(const Loop& loop);
// `branch` is invariant and is taken on every turn. The caller analyzes the graph afterwards.
void Unswitch(Graph& graph, const Loop& loop, Node* branch);

}  // namespace siphon::optimizer
