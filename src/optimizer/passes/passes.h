// The passes over the graph, each in a file of its own. pipeline.cc runs them, and does the timing,
// printing and verifying. They run while the thread is safe, so they must not read the heap.
#pragma once

#include "optimizer/graph/graph.h"

namespace siphon::optimizer {

// Folds, shares equal values, forwards stores and loads to later loads, and drops the checks and
// branches that a dominating one decides.
void NumberValues(Graph& graph);
// For each node's id, how many inputs and states mention it.
std::vector<int> CountUses(Graph& graph);
// Removes unused nodes and phis that have only one value.
void RemoveDeadCode(Graph& graph);
// Makes one block of two that only lead to each other.
void JoinBlocks(Graph& graph);
// Threads jumps through tests of constants, turns small diamonds into Selects, and joins blocks.
void SimplifyControlFlow(Graph& graph);
// Replaces a loop of a few turns, whose number is a constant, with those turns.
void UnrollConstantLoops(Graph& graph);
// Keeps objects in registers, and allocates them only where they escape. See escape/walk.h.
void AnalyzeEscapes(Graph& graph);
// Guesses that a phi which a box of the Vector API reaches is always of that class.
void TypeVectorPhis(Graph& graph);
// Keeps the Vector API's vectors in registers, and makes their objects only where one is needed.
void UnboxVectors(Graph& graph);
// Turns each Box into a look at the cache and an allocation.
void ExpandBoxes(Graph& graph);
// Sends each way into a merge that decides the merge's test straight to where that leads.
void ThreadJumps(Graph& graph);
// Moves invariant values, loads and checks to the preheader.
void HoistInvariants(Graph& graph);
// In loops over memory segments, moves invariant branches with their arms to before the loop.
void HoistInvariantBranches(Graph& graph);
// Copies a loop's first turn to before it, where that decides a check or a branch of the others.
void PeelLoops(Graph& graph);
// Makes two loops of one, for the outcomes of a branch that no turn changes.
void UnswitchLoops(Graph& graph);
// Keeps what a loop reads and writes at one place in a phi.
void CarryStoredValues(Graph& graph);
// Leaves each loop one counter that runs towards a limit, and drops a loop that only counts.
void SimplifyCounters(Graph& graph);
// Replaces the checks of segments, and the bounds checks of long counters, with checks before the
// loop.
void HoistLinearChecks(Graph& graph);
// Replaces the bounds checks of counted loops with checks before the loop.
void EliminateRangeChecks(Graph& graph);
// Drops the polls of brief inner loops, and the one at the entry of code without calls.
void RemovePolls(Graph& graph);
// Makes some of the states deoptimize on some of their visits.
void AddStressExits(Graph& graph);
// Runs simple array loops a vector at a time. Nothing may move or collect after it.
void Vectorize(Graph& graph);
// Joins several turns of each small counted loop.
void UnrollLoops(Graph& graph);
// Folds indices and extensions into the accesses of vectors.
void LowerVectors(Graph& graph);
// Keeps a lock that is released only to be taken again. No Checkpoint may be used after it.
void CoarsenLocks(Graph& graph);
// Drops the fence of a volatile store that the fence of a later access can stand for.
void ShareFences(Graph& graph);
// The last: drops wrappers and checkpoints, makes null checks implicit, folds addresses and loads,
// and notes what the barrier may want to know of each store.
void Lower(Graph& graph);

// In order. The second argument says whether the pass has anything to do.
// clang-format off
#define SIPHON_PASSES(V) \
  V(NumberValues, true) \
  V(RemoveDeadCode, true) \
  V(SimplifyControlFlow, true) \
  V(UnrollConstantLoops, !graph.loops().empty()) \
  V(AnalyzeEscapes, graph.has_allocations && flags.do_escape_analysis && flags.eliminate_allocations) \
  V(NumberValues, graph.has_virtual_objects) \
  V(RemoveDeadCode, graph.has_virtual_objects) \
  V(SimplifyControlFlow, graph.has_virtual_objects) \
  V(TypeVectorPhis, graph.has_vector_boxes) \
  V(NumberValues, graph.has_vector_boxes) \
  V(RemoveDeadCode, graph.has_vector_boxes) \
  V(UnboxVectors, graph.has_vector_boxes) \
  V(RemoveDeadCode, graph.has_vector_boxes) \
  V(ExpandBoxes, graph.has_boxes) \
  V(ThreadJumps, true) \
  V(HoistInvariants, !graph.loops().empty()) \
  V(HoistInvariantBranches, !graph.loops().empty()) \
  V(PeelLoops, !graph.loops().empty()) \
  V(UnswitchLoops, !graph.loops().empty()) \
  V(CarryStoredValues, !graph.loops().empty()) \
  V(SimplifyCounters, !graph.loops().empty()) \
  V(HoistLinearChecks, !graph.loops().empty()) \
  V(EliminateRangeChecks, !graph.loops().empty()) \
  V(RemovePolls, true) \
  V(NumberValues, !graph.loops().empty() || graph.has_boxes) \
  V(AddStressExits, flags.stress_deopt) \
  V(Vectorize, flags.use_super_word && !graph.loops().empty()) \
  V(UnrollLoops, !graph.loops().empty()) \
  V(LowerVectors, graph.has_vectors) \
  V(CoarsenLocks, flags.eliminate_locks) \
  V(ShareFences, true) \
  V(Lower, true)
// clang-format on

}  // namespace siphon::optimizer
