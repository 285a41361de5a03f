// The loop itself is kept for the branch's first successor, and a copy is made for the second.
#include "optimizer/loops/unswitching.h"

#include "optimizer/loops/hot_loops.h"
#include "optimizer/loops/loop_exits.h"
#include "optimizer/passes/passes.h"

namespace siphon::optimizer {
namespace {

using enum Opcode;

constexpr int kMostNodes = 300;
constexpr int kMostNodesOfOrdinaryLoop = 100;
constexpr int kBudget = 400;  // Of nodes, for a graph.
constexpr float kFewestTurns = 8;

// Leaves the copy `own` of the block with the branch only that successor. What the branch has
// proved of an invariant is now known in the preheader.
void Specialize(Graph& graph, const Loop& loop, Block* own, int taken, Block* preheader) {
  for (Node* node : own->successors[taken]->nodes()) {
    if (!node->Is(kRefine) || !FollowsFromBranch(node)) continue;
    const Block* source = node->input(0)->block;
    if (source != nullptr && (source->order < 0 || loop.Contains(source))) continue;  // Or a copy.
    graph.Remove(node);
    graph.InsertBefore(preheader->first, node)->inputs.Truncate(1);
  }
  graph.KeepOnlySuccessor(own, taken);
}

// Of the turns of the version for `arm`, what share reaches a block as the loop's turns did.
float ScaleOf(const Block* block, const Block* arm, float share) {
  return arm->Dominates(block) ? 1 : share;
}

Node* FindInvariantBranch(const Loop& loop) {
  for (const Block* block : loop.blocks) {
    Node* end = block->last;
    if (end->Is(kBranch) && loop.IsInvariant(end->input(0)) && loop.IsInvariant(end->input(1)) &&
        block->frequency > loop.header->frequency * 0.3F) {
      return end;
    }
  }
  return nullptr;
}

// Gives the size of the loop, or 0 if there is none to unswitch.
int UnswitchBusiestLoop(Graph& graph, int budget) {
  for (const Block* header : HotLoopHeaders(graph)) {
    const Loop& loop = *header->loop;
    Node* branch = TurnsOf(loop) >= kFewestTurns ? FindInvariantBranch(loop) : nullptr;
    if (branch == nullptr || IsBusyCalling(loop) || !CanUnswitch(loop)) continue;
    const int size = SizeOf(loop);
    if (size > std::min(budget, kMostNodesOfOrdinaryLoop)) continue;
    Unswitch(graph, loop, branch);
    return size;
  }
  return 0;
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
  return LoopExits::CanCopy(loop) && loop.PredicateState() != nullptr && SizeOf(loop) <= kMostNodes;
}

void Unswitch(Graph& graph, const Loop& loop, Node* branch) {
  Block* const head = branch->block;
  const Block* const arms[] = {head->successors[0], head->successors[1]};
  const float share = std::clamp(arms[0]->frequency / head->frequency, 0.01F, 0.99F);
  LoopExits exits(graph, loop);
  Block* before = loop.SplitPreheader(graph);
  Block* first = loop.preheader();
  Block* second = graph.NewBlock(before->frequency * (1 - share));
  first->frequency = before->frequency * share;
  graph.Append(before, graph.Clone(branch));
  for (const Node* node : first->nodes()) graph.Append(second, graph.Clone(node));
  graph.AddEdge(before, first);
  graph.AddEdge(before, second);

  LoopCopier copier(graph, loop);
  Block* header = graph.NewBlock(loop.header->frequency);
  const std::vector<Node*> phis = PhisOf(loop);
  for (const Node* phi : phis) copier.SetCopy(phi, copier.CopyPhi(phi, header));
  Block* latch = copier.CopyTurn(header, 1, [](Node*, Block*) { return true; });
  graph.Append(latch, graph.NewNode(kGoto, Kind::kVoid));
  exits.Connect(copier, 1 - share);
  for (Block* from : {second, latch}) graph.AddEdge(from, header);
  for (Node* phi : phis) {
    for (Node* input : {phi->input(0), copier.CopyOf(phi->input(1))})
      copier.CopyOf(phi)->inputs.Add(graph.zone(), input);
  }
  for (Block* block : loop.blocks) {
    copier.CopyOf(block)->frequency *= ScaleOf(block, arms[1], 1 - share);
    block->frequency *= ScaleOf(block, arms[0], share);
  }
  Specialize(graph, loop, copier.CopyOf(head), 1, second);
  Specialize(graph, loop, head, 0, first);
  graph.Analyze();
}

void UnswitchLoops(Graph& graph) {
  constexpr int kLeastCost = kBudget / 6;  // Each round also walks the graph.
  for (int budget = kBudget; budget > 0;) {
    const int size = UnswitchBusiestLoop(graph, budget);
    if (size == 0) return;
    budget -= std::max(size, kLeastCost);
    TidyCopies(graph);
    HoistInvariants(graph);
  }
}

}  // namespace siphon::optimizer
