// Local rewriting: constant folding and algebra. It never reads the heap.
#pragma once

#include <optional>

#include "optimizer/graph/graph.h"

namespace siphon::optimizer {

// A node with the same value as `node`, which is in a block: another one, or itself, perhaps
// changed. New nodes go in before it. A check that cannot fail gives its first input.
Node* Simplify(Graph& graph, Node* node);
// Inserts a new node before `position` and simplifies it.
Node* InsertSimplified(Graph& graph, Node* position, Node* node);

struct Test {
  Condition condition;
  Node* left;
  Node* right;
};
// Rewrites the test in its simplest form, with any constant on the right. Gives its outcome if that
// is known.
std::optional<bool> SimplifyTest(Graph& graph, Test& test);

// The bounds of an int or a long, from the few nodes that compute it.
struct Range {
  int64_t low, high;
};
Range RangeOf(Node* node, int depth = 3);

// The value as a load gives it back after a store of that type. New nodes go before `position`.
Node* NarrowForMemory(Graph& graph, Node* position, Node* value, BasicType type);

// For a value that takes the place of `load`: a Refine, in no block, if the load's type came from
// that of its array. The value has that type only from there on. Else null.
Node* RefineAsElement(Graph& graph, Node* value, const Node* load);

// What holds of a value that has both types, and of one that is any input of the phi.
Type Intersection(Type known, Type learned);
Type TypeOfPhi(const Node* phi);
// The one value that a phi can have, or null.
Node* OnlyValueOf(const Node* phi);
// Whether it can never have a subtype.
bool IsLeaf(const Class* klass);

}  // namespace siphon::optimizer
