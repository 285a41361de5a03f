// Integers that follow a loop's counter.
#pragma once

#include <vector>

#include "optimizer/loops/counted_loop.h"

namespace siphon::optimizer {

// It changes by `slope` when the counter rises by one, in the arithmetic of its kind, which wraps.
struct LinearValue {
  int64_t slope;
  // Its Converts of an int to a long. It is linear only while none of those ints wraps around.
  std::vector<Node*> widenings;
};
std::optional<LinearValue> AsLinear(const Loop& loop, const CountedLoop& counted, Node* value);

// Whether its lowest `bits` are the same on every turn.
bool HasSteadyBits(const Loop& loop, const CountedLoop& counted, Node* value, int bits);

// A value of either sort, as it is for that `counter`. New nodes go before `position`.
Node* ValueAt(Graph& graph, const Loop& loop, const CountedLoop& counted, Node* value,
              Node* counter, Node* position);

}  // namespace siphon::optimizer
