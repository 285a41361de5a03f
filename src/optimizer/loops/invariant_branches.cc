// An access to a memory segment branches on what no turn changes: the segment's class, and whether
// its scope has an owner. All segments share the profile of those branches, so they are rarely
// pruned. This moves each, with its arms, to before the loop. A rare way out of the loop, as to the
// throw for a closed scope, becomes a guard there.
#include "optimizer/passes/passes.h"
#include "optimizer/passes/simplify.h"

namespace siphon::optimizer {
namespace {

using enum Opcode;

constexpr int kMostMoves = 48;
// Of the loop's entries.
constexpr float kMostExitShare = 0.3;

// A Refine that names no check may rest on any branch before it. This is for the one just before.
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

// The blocks between a branch that every turn takes and the next block that every turn reaches.
class Arms {
 public:
  Arms(Graph& graph, const Loop& loop, Block* head, Block* merge)
      : graph_(graph), loop_(loop), head_(head), merge_(merge) {}

  bool CanMove(LocationSet kills) {
    if (head_->loop != &loop_ || merge_->loop != &loop_ || !head_->last->Is(kBranch) ||
        !HasInvariantInputs(head_->last)) {
      return false;
    }
    for (Block* block : loop_.blocks) {
      if (block != head_ && head_->Dominates(block) && !merge_->Dominates(block))
        blocks_.push_back(block);
    }
    const auto can_move = [&](const Block* block) {
      for (const Node* node : block->nodes()) {
        if (!CanMove(node, kills)) return false;
      }
      return block->loop == &loop_ && HasInvariantPhis(block);
    };
    return CanMove(head_->last, kills) && std::ranges::all_of(blocks_, can_move) &&
           HasInvariantPhis(merge_);
  }

  void Move(FrameState* state) {
    if (blocks_.empty()) return TurnExitIntoGuard(head_, loop_.preheader()->last, state);
    const float scale = loop_.preheader()->frequency / head_->frequency;
    for (Block* block : blocks_) {
      for (Node* node : block->nodes()) {
        if (node->Is(kCheckpoint)) graph_.Remove(node);
        if (!node->HasProperty(kChecks)) continue;
        node->state = state;
        node->reason = TrapReason::kLoopGuard;
      }
      if (ExitOf(block) >= 0) TurnExitIntoGuard(block, block->last, state);
    }
    for (Block* block : blocks_) block->frequency *= scale;

    Block* before = loop_.SplitPreheader(graph_);
    Block* after = loop_.preheader();
    Node* branch = head_->last;
    graph_.Remove(branch);
    graph_.Append(before, branch);
    std::swap(before->successors, head_->successors);
    for (Block* arm : before->successors) arm->predecessors[0] = before;
    std::swap(after->predecessors, merge_->predecessors);
    for (Block* arm : after->predecessors) arm->successors[0] = after;
    std::swap(after->phis, merge_->phis);
    for (Node* phi : after->phis) phi->block = after;
    graph_.Append(head_, graph_.NewNode(kGoto, Kind::kVoid));
    graph_.AddEdge(head_, merge_);
  }

 private:
  bool HasInvariantInputs(const Node* node) const {
    return std::ranges::all_of(node->inputs, [&](Node*& input) {
      return loop_.IsInvariant(Resolve(input)) ||
             std::ranges::find(blocks_, input->block) != blocks_.end();
    });
  }

  bool HasInvariantPhis(const Block* block) const {
    return std::ranges::all_of(block->phis, [&](const Node* phi) {
      return phi->replacement != nullptr || HasInvariantInputs(phi);
    });
  }

  // The index of the successor that lies outside the loop, or -1.
  int ExitOf(const Block* block) const {
    for (int i = 0; i < block->successors.size(); ++i) {
      if (!loop_.Contains(block->successors[i])) return i;
    }
    return -1;
  }

  bool CanMove(const Node* node, LocationSet kills) const {
    if (node->Is(kGoto) || node->Is(kCheckpoint)) return true;
    if (!HasInvariantInputs(node)) return false;
    if (node->Is(kBranch)) {
      const int exit = ExitOf(node->block);
      return exit < 0 || node->block->successors[exit]->frequency <
                             kMostExitShare * loop_.preheader()->frequency;
    }
    if (node->Is(kRefine))
      return (node->input_count() == 2 && !node->input(1)->is_constant()) ||
             FollowsFromBranch(node);
    if (node->Is(kGuard) || node->Is(kNullCheck)) return !node->Has(Node::kNoRecompile);
    return node->HasProperty(kPure) ||
           (node->HasProperty(kReads) && node->kills() == 0 && (kills >> node->location & 1) == 0);
  }

  void TurnExitIntoGuard(Block* block, Node* position, FrameState* state) {
    const int exit = ExitOf(block);
    Node* guard = graph_.InsertBefore(position, graph_.Clone(block->last));
    guard->op = kGuard;
    if (exit == 0) guard->condition = Negate(guard->condition);
    guard->reason = TrapReason::kLoopGuard;
    guard->state = state;
    // What the branch has proved, the guard now does.
    Node* first = block->successors[1 - exit]->first;
    if (first->Is(kRefine) && first->input_count() == 1 && FollowsFromBranch(first))
      first->inputs.Add(graph_.zone(), guard);
    graph_.KeepOnlySuccessor(block, 1 - exit);
  }

  Graph& graph_;
  const Loop& loop_;
  Block* const head_;
  Block* const merge_;
  std::vector<Block*> blocks_;
};

bool MoveOneBranch(Graph& graph) {
  for (const Loop* loop : graph.loops()) {
    FrameState* state = loop->HasRawAccess() ? loop->GuessState() : nullptr;
    if (state == nullptr) continue;
    const LocationSet kills = loop->Kills();
    for (Block* merge = loop->latch(); merge != loop->header; merge = merge->dominator) {
      Arms arms(graph, *loop, merge->dominator, merge);
      if (!arms.CanMove(kills)) continue;
      arms.Move(state);
      graph.Analyze();
      return true;
    }
  }
  return false;
}

}  // namespace

void HoistInvariantBranches(Graph& graph) {
  int moves = 0;
  for (int earlier = -1; moves != earlier;) {
    earlier = moves;
    while (moves < kMostMoves && MoveOneBranch(graph)) ++moves;
    if (moves != earlier) HoistInvariants(graph);
  }
  if (moves != 0) SimplifyControlFlow(graph);
}

}  // namespace siphon::optimizer
