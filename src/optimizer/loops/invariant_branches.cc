// An access to a memory segment branches on what no turn changes: the segment's class, and whether
// its scope has an owner. All segments share the profile of those branches, so they are rarely
// pruned. This moves each, with its arms, to before the loop. A rare way, as to the throw for
// a closed scope, becomes a guard there. If the accesses are in the arms, each gets its own loop.
#include "optimizer/loops/hot_loops.h"
#include "optimizer/loops/unswitching.h"
#include "optimizer/passes/passes.h"
#include "optimizer/passes/simplify.h"

namespace siphon::optimizer {
namespace {

using enum Opcode;

constexpr int kMostMoves = 48;
constexpr int kMostUnswitches = 3;
// A rare way has less than so much of the loop's entries; inside the loop, also of its branch.
constexpr float kRareOfEntries = 0.3;
constexpr float kRareOfBranch = 0.001;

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
    if (RareWayOf(head_) >= 0) return CanMove(head_->last, kills);
    for (Block* block : loop_.blocks) {
      if (block != head_ && head_->Dominates(block) && !merge_->Dominates(block) &&
          IsReached(block))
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
    if (RareWayOf(head_) >= 0) return TurnIntoGuard(head_, loop_.preheader()->last, state);
    const float scale = loop_.preheader()->frequency / head_->frequency;
    for (Block* block : blocks_) {
      for (Node* node : block->nodes()) {
        if (node->Is(kCheckpoint)) graph_.Remove(node);
        if (!node->HasProperty(kChecks)) continue;
        node->state = state;
        node->reason = TrapReason::kLoopGuard;
      }
    }
    // Last first, since each changes the frequency of its successor.
    for (auto block = blocks_.rbegin(); block != blocks_.rend(); ++block) {
      if (RareWayOf(*block) >= 0) TurnIntoGuard(*block, (*block)->last, state);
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
  bool Moves(const Block* block) const {
    return std::ranges::find(blocks_, block) != blocks_.end();
  }
  bool IsInvariant(const Node* node) const { return loop_.IsInvariant(node) || Moves(node->block); }
  bool HasInvariantInputs(const Node* node) const {
    return std::ranges::all_of(node->inputs,
                               [&](Node*& input) { return IsInvariant(Resolve(input)); });
  }

  // Once the rare ways are gone.
  bool IsReached(const Block* block) const {
    return std::ranges::any_of(block->predecessors, [&](const Block* from) {
      const int rare = RareWayOf(from);
      return (from == head_ || Moves(from)) && (rare < 0 || from->successors[rare] != block);
    });
  }

  bool HasInvariantPhis(const Block* block) const {
    return std::ranges::all_of(block->phis, [&](const Node* phi) {
      for (int i = 0; phi->replacement == nullptr && i < phi->input_count(); ++i) {
        if (Moves(block->predecessors[i]) && !IsInvariant(phi->input(i))) return false;
      }
      return true;
    });
  }

  // The index of that successor, or -1.
  int RareWayOf(const Block* block) const {
    if (!block->last->Is(kBranch)) return -1;
    // A branch that has no profile yet gives both ways the same frequency.
    for (const int i : {0, 1}) {
      const Node* end = block->successors[i]->last;
      if (end->Is(kDeoptimize) || end->Is(kThrow)) return i;
    }
    const int rarer = block->successors[0]->frequency < block->successors[1]->frequency ? 0 : 1;
    const Block* way = block->successors[rarer];
    const bool is_rare =
        way->frequency < kRareOfEntries * loop_.preheader()->frequency &&
        (!loop_.Contains(way) || way->frequency < kRareOfBranch * block->frequency);
    return is_rare ? rarer : -1;
  }

  bool CanMove(const Node* node, LocationSet kills) const {
    if (node->Is(kGoto) || node->Is(kCheckpoint)) return true;
    if (!HasInvariantInputs(node)) return false;
    if (node->Is(kBranch)) {
      const ZoneVector<Block*>& ways = node->block->successors;
      const int rare = RareWayOf(node->block);
      return (rare == 0 || loop_.Contains(ways[0])) && (rare == 1 || loop_.Contains(ways[1]));
    }
    if (node->Is(kRefine))
      return (node->input_count() == 2 && !node->input(1)->is_constant()) ||
             FollowsFromBranch(node);
    if (node->Is(kGuard) || node->Is(kNullCheck)) return !node->Has(Node::kNoRecompile);
    return node->HasProperty(kPure) ||
           (node->HasProperty(kReads) && node->kills() == 0 && (kills >> node->location & 1) == 0);
  }

  void TurnIntoGuard(Block* block, Node* position, FrameState* state) {
    const int rare = RareWayOf(block);
    Node* guard = graph_.InsertBefore(position, graph_.Clone(block->last));
    guard->op = kGuard;
    if (rare == 0) guard->condition = Negate(guard->condition);
    guard->reason = TrapReason::kLoopGuard;
    guard->state = state;
    // What the branch has proved, the guard now does.
    Node* first = block->successors[1 - rare]->first;
    if (first->Is(kRefine) && first->input_count() == 1 && FollowsFromBranch(first))
      first->inputs.Add(graph_.zone(), guard);
    graph_.KeepOnlySuccessor(block, 1 - rare);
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

bool HasAccessInArms(const Loop& loop, const Block* head, const Block* merge) {
  for (const Block* block : loop.blocks) {
    if (block == head || !head->Dominates(block) || merge->Dominates(block)) continue;
    for (const Node* node : block->nodes()) {
      if (node->is_raw_access() && node->location == kPrimitiveMemory) return true;
    }
  }
  return false;
}

bool UnswitchOneLoop(Graph& graph) {
  for (const Loop* loop : graph.loops()) {
    if (!loop->HasRawAccess() || !CanUnswitch(*loop)) continue;
    for (Block* merge = loop->latch(); merge != loop->header; merge = merge->dominator) {
      Node* branch = merge->dominator->last;
      if (!branch->Is(kBranch) || !loop->IsInvariant(branch->input(0)) ||
          !loop->IsInvariant(branch->input(1)) || !HasAccessInArms(*loop, branch->block, merge)) {
        continue;
      }
      Unswitch(graph, *loop, branch);
      return true;
    }
  }
  return false;
}

}  // namespace

void HoistInvariantBranches(Graph& graph) {
  int moves = 0;
  for (int unswitches = 0;;) {
    const int earlier = moves;
    while (moves < kMostMoves && MoveOneBranch(graph)) ++moves;
    if (moves == earlier && (++unswitches > kMostUnswitches || !UnswitchOneLoop(graph))) return;
    // What is now decided before the loop may decide other branches inside it.
    TidyCopies(graph);
    HoistInvariants(graph);
  }
}

}  // namespace siphon::optimizer
