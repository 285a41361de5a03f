// Loops whose int or long counter steps by a constant towards an invariant limit.
#pragma once

#include <optional>

#include "optimizer/passes/simplify.h"

namespace siphon::optimizer {

// A counted loop takes no more turns without a poll.
inline constexpr int64_t kTurnsBetweenPolls = 1 << 16;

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
  Node* stride = nullptr;  // See FindStridedLoop.

  bool is_strict() const {
    return condition == Condition::kLess || condition == Condition::kGreater;
  }
};

std::optional<CountedLoop> FindCountedLoop(const Loop& loop);
// An int counter that rises by an invariant `stride`, of which nothing is known. `step` is then 1.
std::optional<CountedLoop> FindStridedLoop(const Loop& loop);
// For a loop whose test is a Branch that is known to fail at once. The caller analyzes the graph.
void LeaveAtTest(Graph& graph, const Loop& loop, const CountedLoop& counted);

// A value that is `counter + bias`, where each turn adds `step` to that phi of the header.
struct Induction {
  Node* counter;
  int32_t step;
  int32_t bias;
};
std::optional<Induction> AsInduction(const Loop& loop, Node* value);

// A Branch that may leave the loop, or a Guard, which every turn passes.
struct LoopTest {
  Node* node;
  Test goes_on;
  Block* body;
};
// The branches come first. It stops once `visit` gives true.
void ForEachLoopTest(const Loop& loop, FunctionRef<bool(const LoopTest&)> visit);

}  // namespace siphon::optimizer
