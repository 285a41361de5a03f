// What the two passes over the Vector API's boxes share.
#pragma once

#include "optimizer/graph/graph.h"
#include "optimizer/vectors/vector_class.h"

namespace siphon::optimizer {

// By id, the class of each VectorBox, and of each phi that one reaches through phis.
std::vector<const VectorClass*> FindReachedByBoxes(Graph& graph);

// A state from which the interpreter could go on if it were given the frame just before `node`:
// that of an earlier node, with no effect since. Null if there is none nearby.
FrameState* RestartStateBefore(const Node* node);

}  // namespace siphon::optimizer
