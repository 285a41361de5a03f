// Both loops are copies. They end in the original's header, which repeats the test that has failed
// and leaves, so all that follows still sees only the original's values.
#include "optimizer/loops/unswitching.h"

#include "optimizer/loops/loop_copier.h"

namespace siphon::optimizer {
namespace {

using enum Opcode;

constexpr int kMostNodes = 300;

Block* NewBlockWithGoto(Graph& graph, float frequency) {
  Block* block = graph.NewBlock(frequency);
  graph.Append(block, graph.NewNode(kGoto, Kind::kVoid));
  return block;
}

int ExitOfHeader(const Loop& loop) { return loop.Contains(loop.header->successors[0]) ? 1 : 0; }

struct Version {
  Block* exit;
  std::vector<Node*> values;  // Of the phis.
};

// The loop for one successor of the branch, entered from `before`.
Version AddVersion(Graph& graph, const Loop& loop, std::span<Node* const> phis, Block* before,
                   const Node* branch, int taken) {
  const Block* arm = branch->block->successors[taken];
  const float share = std::clamp(arm->frequency / branch->block->frequency, 0.01F, 0.99F);
  Block* preheader = NewBlockWithGoto(graph, before->frequency * share);
  Block* header = graph.NewBlock(loop.header->frequency * share);
  graph.AddEdge(before, preheader);
  graph.AddEdge(preheader, header);
  LoopCopier copier(graph, loop);
  Version version{NewBlockWithGoto(graph, preheader->frequency)};
  for (const Node* phi : phis) {
    version.values.push_back(copier.CopyPhi(phi, header));
    copier.SetCopy(phi, version.values.back());
  }
  Block* latch = copier.CopyTurn(header, share, [&](Node* node, Block* /*block*/) {
    if (node->block != arm || !node->Is(kRefine) || !loop.IsInvariant(node->input(0)) ||
        !FollowsFromBranch(node)) {
      return true;
    }
    Node* early = graph.InsertBefore(preheader->last, graph.Clone(node));
    early->inputs.Truncate(1);
    copier.SetCopy(node, early);
    return false;
  });
  graph.InsertBefore(preheader->last, graph.Clone(loop.preheader()->first));  // The Checkpoint.
  graph.Append(latch, graph.NewNode(kGoto, Kind::kVoid));
  graph.AddEdge(latch, header);
  for (size_t i = 0; i < phis.size(); ++i) {
    for (Node* input : {phis[i]->input(0), copier.CopyOf(phis[i]->input(1))})
      version.values[i]->inputs.Add(graph.zone(), input);
  }
  graph.AddEdge(header, version.exit);
  if (ExitOfHeader(loop) == 0) std::swap(header->successors[0], header->successors[1]);
  graph.KeepOnlySuccessor(copier.CopyOf(branch->block), taken);
  // What was behind the branch now has every turn.
  for (const Block* block : loop.blocks) {
    if (block != arm && arm->Dominates(block)) copier.CopyOf(block)->frequency /= share;
  }
  return version;
}

}  // namespace

bool FollowsFromBranch(const Node* refine) {
  const Block* block = refine->block;
  if (block->predecessors.size() != 1 || !block->predecessors[0]->last->Is(kBranch)) return false;
  const Node* branch = block->predecessors[0]->last;
  const Condition holds =
      branch->block->successors[0] == block ? branch->condition : Negate(branch->condition);
  const Node* object = Unwrap(refine->input(0));
  Node* left = branch->input(0);
  const Node* right = branch->input(1);
  if (holds == Condition::kNotEqual && right->is_null())
    return Unwrap(left) == object && refine->type.klass == refine->input(0)->type.klass;
  if (!right->IsConstant(Address32(refine->type.klass.get()))) return false;
  if (holds == Condition::kEqual && left->Is(kLoadClass)) return Unwrap(left->input(0)) == object;
  return holds == Condition::kInstanceOf && Unwrap(left) == object;
}

bool CanUnswitch(const Loop& loop) {
  if (!loop.is_innermost || loop.PredicateState() == nullptr || !loop.header->last->Is(kBranch) ||
      loop.Contains(loop.header->successors[ExitOfHeader(loop)])) {
    return false;
  }
  int size = 0;
  for (const Block* block : loop.blocks) {
    const auto stays = [&](const Block* successor) { return loop.Contains(successor); };
    if (block != loop.header && !std::ranges::all_of(block->successors, stays)) return false;
    for (const Node* node : block->nodes()) {
      ++size;
      // A second reading might give the test another outcome.
      const bool can_repeat = node->HasProperty(kPure) || node->Is(kRefine) ||
                              node->Is(kCheckpoint) || node == block->last;
      if (block == loop.header && !can_repeat) return false;
    }
  }
  return size <= kMostNodes;
}

void Unswitch(Graph& graph, const Loop& loop, Node* branch) {
  std::vector<Node*> phis;
  for (Node* phi : loop.header->phis) {
    if (phi->replacement == nullptr) phis.push_back(phi);
  }
  Block* before = loop.SplitPreheader(graph);
  graph.Append(before, graph.Clone(branch));
  const Version versions[] = {AddVersion(graph, loop, phis, before, branch, 0),
                              AddVersion(graph, loop, phis, before, branch, 1)};
  const int exit = ExitOfHeader(loop);
  loop.header->frequency = before->frequency;
  for (int i = 0; i < 2; ++i) {
    versions[i].exit->successors.Add(graph.zone(), loop.header);
    loop.header->predecessors[i] = versions[i].exit;
    for (size_t j = 0; j < phis.size(); ++j) phis[j]->inputs[i] = versions[i].values[j];
  }
  graph.KeepOnlySuccessor(loop.header, exit);
}

}  // namespace siphon::optimizer
