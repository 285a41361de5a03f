// Loops whose int or long counter steps by a constant towards an invariant limit.
#pragma once

#include <optional>

#include "optimizer/graph/graph.h"

namespace siphon::optimizer {

struct CountedLoop {
  Node* counter;  // A phi of the header.
  Node* start;
  int32_t step;
  // Each turn tests `counter + bias` against `limit`, and goes on to `body` while `condition`
  // holds: kLess or kLessOrEqual if the step is positive, else kGreater or kGreaterOrEqual. That
  // the counter does not overflow is for the user to ensure.
  int32_t bias;
  Condition condition;
  Node* limit;
  Node* test;  // A Branch whose other successor leaves the loop, or a Guard.
  Block* body;
};

std::optional<CountedLoop> FindCountedLoop(const Loop& loop);

}  // namespace siphon::optimizer
