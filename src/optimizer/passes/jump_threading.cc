#include "optimizer/passes/jump_threading.h"

#include <unordered_map>

#include "optimizer/passes/passes.h"
#include "optimizer/passes/simplify.h"

namespace siphon::optimizer {
namespace {

using enum Opcode;

// Of the code's entries.
constexpr float kLeastFrequency = 0.05;
// A three-way comparison takes two.
constexpr int kMostRounds = 3;

Node* FirstWork(const Block* block) {
  Node* node = block->first;
  while (node->Is(kCheckpoint)) node = node->next;
  return node;
}

bool IsPhiOf(const Node* value, const Block* block) {
  return value->Is(kPhi) && value->block == block;
}

bool TestsItsPhi(const Node* test) {
  const Block* block = test->block;
  return (test->Is(kBranch) || test->Is(kGuard)) && block->predecessors.size() > 1 &&
         !block->is_loop_header() && IsPhiOf(test->input(0), block) &&
         test->input(1)->is_constant();
}

// The successor that one way in leads to.
std::optional<int> OutcomeFor(Graph& graph, const Node* test, int way_in) {
  Test known{test->condition, test->input(0)->input(way_in), test->input(1)};
  const std::optional<bool> holds = SimplifyTest(graph, known);
  if (!holds || (test->Is(kGuard) && !*holds)) return {};
  return *holds ? 0 : 1;
}

// Leaves nothing after the test in its block.
void Isolate(Graph& graph, const Node* test) {
  if (!test->Is(kGuard)) return;
  Block* merge = test->block;
  Block* rest = graph.SplitBefore(test->next);
  graph.Append(merge, graph.NewNode(kGoto, Kind::kVoid));
  graph.AddEdge(merge, rest);
}

// Moves one way into `merge` to `target`, where the way from `merge` arrives as `through`.
void Bypass(Graph& graph, Block* merge, int way_in, Block* target, int through) {
  Block* from = merge->predecessors[way_in];
  for (Node* phi : target->phis) {
    if (phi->replacement != nullptr) continue;
    Node* value = phi->input(through);
    phi->inputs.Add(graph.zone(), IsPhiOf(value, merge) ? value->input(way_in) : value);
  }
  const auto relieve = [&](Block* block) {
    block->frequency = std::max(block->frequency - from->frequency, block->frequency / 100);
  };
  relieve(merge);
  if (target->predecessors[through] != merge) relieve(target->predecessors[through]);
  graph.RemovePredecessor(merge, way_in);
  from->successors.Truncate(0);
  graph.AddEdge(from, target);
}

// A successor of a branch cannot be a merge, so its contents move on.
Block* MakeMergeAfter(Graph& graph, Block* arm) {
  Block* merge = graph.SplitBefore(arm->first);
  std::swap(merge->phis, arm->phis);
  for (Node* phi : merge->phis) phi->block = merge;
  graph.Append(arm, graph.NewNode(kGoto, Kind::kVoid));
  graph.AddEdge(arm, merge);
  return merge;
}

// Beyond the isolated test's block, only the phis of its successors may use its values.
void Thread(Graph& graph, const Node* test) {
  Block* merge = test->block;
  Block* targets[2] = {test->Is(kGuard) ? merge->successors[0] : nullptr};
  for (int i = merge->predecessors.size() - 1; i >= 0; --i) {
    const std::optional<int> outcome = OutcomeFor(graph, test, i);
    if (!outcome) continue;
    Block*& target = targets[*outcome];
    if (target == nullptr) target = MakeMergeAfter(graph, merge->successors[*outcome]);
    Bypass(graph, merge, i, target, 0);
  }
}

// The ways into an empty merge before the test become the test's own, as with nested calls.
void AbsorbEmptyMerges(Graph& graph, const Node* test) {
  Block* merge = test->block;
  for (int i = 0; i < merge->predecessors.size();) {
    Block* earlier = merge->predecessors[i];
    if (!IsPhiOf(test->input(0)->input(i), earlier) || !FirstWork(earlier)->Is(kGoto) ||
        earlier->predecessors.size() < 2 || earlier->is_loop_header()) {
      ++i;
      continue;
    }
    while (!earlier->predecessors.empty()) Bypass(graph, earlier, 0, merge, i);
    graph.RemovePredecessor(merge, i);
  }
}

// Puts phis between the values of the merges that will be bypassed and their later uses. A use
// takes its phi from its *gate*: the highest of its dominators below the merge.
class Closer {
 public:
  Closer(Graph& graph, std::span<Node* const> tests)
      : graph_(graph), is_bypassed_(graph.block_count()), untouched_(graph.NewMark()) {
    for (const Node* test : tests) is_bypassed_[test->block->id] = true;
  }

  void Run() {
    for (Block* block : graph_.blocks()) {
      // More phis may be added meanwhile, and those are closed already.
      for (int i = 0, count = block->phis.size(); i < count; ++i) ClosePhi(block->phis[i]);
      for (Node* node : block->nodes()) Close(node);
    }
  }

 private:
  bool IsBypassed(const Node* value) const {
    return value->block != nullptr && is_bypassed_[value->block->id];
  }

  Node* ValueAt(Block* block, Node* value) {
    while (IsBypassed(value) && value->block != block) {
      Block* gate = block;
      while (gate->dominator != value->block) gate = gate->dominator;
      value = PhiAt(gate, value);
    }
    return value;
  }

  Node* PhiAt(Block* gate, Node* value) {
    const uint64_t key = static_cast<uint64_t>(gate->id) << 32 | value->id;
    if (const auto known = phis_.find(key); known != phis_.end()) return known->second;
    Node* phi = phis_[key] = graph_.NewPhi(gate, value->kind);
    phi->type = value->type;
    for (Block* from : gate->predecessors) phi->inputs.Add(graph_.zone(), ValueAt(from, value));
    return phi;
  }

  void ClosePhi(Node* phi) {
    for (int i = 0; phi->replacement == nullptr && i < phi->input_count(); ++i)
      phi->inputs[i] = ValueAt(phi->block->predecessors[i], phi->input(i));
  }

  FrameState* StateAt(Block* block, FrameState* state) {
    if (state == nullptr || state->mark == untouched_) return state;
    FrameState* caller = StateAt(block, state->caller);
    values_.clear();
    ForEachOwnValue(*state, [&](Node* value) {
      if (IsBypassed(value)) values_.push_back(ValueAt(block, value));
    });
    if (values_.empty() && (caller == nullptr || caller->mark == untouched_)) {
      state->mark = untouched_;
      return state;
    }
    // Neighbours mostly agree, and shared states keep the table of sites small.
    StateCopy& last = copies_[state];
    if (last.state == nullptr || last.state->caller != caller || last.values != values_) {
      last = {graph_.Clone(state, [&](Node* value) { return ValueAt(block, value); }), values_};
      last.state->caller = caller;
    }
    return last.state;
  }

  void Close(Node* node) {
    // No phi can stand for a check, so the Refine stays put from now on.
    if (node->Is(kRefine) && node->input_count() == 2 && node->input(1)->Is(kGuard) &&
        IsBypassed(node->input(1))) {
      node->inputs.Truncate(1);
    }
    for (Node*& input : node->inputs) input = ValueAt(node->block, Resolve(input));
    node->state = StateAt(node->block, node->state);
  }

  struct StateCopy {
    FrameState* state = nullptr;
    std::vector<Node*> values;  // In place of those that are bypassed.
  };

  Graph& graph_;
  std::vector<bool> is_bypassed_;  // By block.
  const uint32_t untouched_;
  std::unordered_map<uint64_t, Node*> phis_;  // By gate and value.
  std::unordered_map<const FrameState*, StateCopy> copies_;
  std::vector<Node*> values_;
};

bool IsDecidedOnHotWay(Graph& graph, const Node* test) {
  const Block* merge = test->block;
  for (int i = 0; i < merge->predecessors.size(); ++i) {
    if (merge->predecessors[i]->frequency >= kLeastFrequency && OutcomeFor(graph, test, i))
      return true;
  }
  return false;
}

bool ThreadOneRound(Graph& graph) {
  std::vector<Node*> tests;
  for (const Block* block : graph.blocks()) {
    Node* test = FirstWork(block);
    if (block->frequency >= kLeastFrequency && TestsItsPhi(test)) tests.push_back(test);
  }
  if (tests.empty()) return false;
  for (const Node* test : tests) AbsorbEmptyMerges(graph, test);
  std::erase_if(tests, [&](const Node* test) { return !IsDecidedOnHotWay(graph, test); });
  for (const Node* test : tests) Isolate(graph, test);
  graph.Analyze();
  if (tests.empty()) return false;
  Closer(graph, tests).Run();
  for (const Node* test : tests) Thread(graph, test);
  graph.Analyze();
  NumberValues(graph);
  RemoveDeadCode(graph);
  JoinBlocks(graph);
  return true;
}

}  // namespace

bool ThreadSimpleJumps(Graph& graph) {
  std::vector<Node*> tests;
  for (const Block* block : graph.blocks()) {
    if (block->phis.size() == 1 && TestsItsPhi(block->first)) tests.push_back(block->first);
  }
  if (tests.empty()) return false;
  const std::vector<int> uses = CountUses(graph);
  std::erase_if(tests, [&](const Node* test) {
    return uses[test->input(0)->id] != 1 || uses[test->id] != 0;
  });
  if (tests.empty()) return false;
  for (const Node* test : tests) {
    Isolate(graph, test);
    Thread(graph, test);
  }
  graph.Analyze();
  RemoveDeadCode(graph);
  return true;
}

void ThreadJumps(Graph& graph) {
  for (int round = 0; round < kMostRounds && ThreadOneRound(graph); ++round) {
  }
}

}  // namespace siphon::optimizer
