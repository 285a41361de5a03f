// Whether the turns of a counted loop can be done side by side, and what they then consist of.
#pragma once

#include <vector>

#include "optimizer/graph/vector.h"
#include "optimizer/loops/counted_loop.h"
#include "optimizer/passes/simplify.h"

namespace siphon::optimizer {

inline bool IsElementLoad(const Node* node) {
  return node->Is(Opcode::kLoadElement) || node->Is(Opcode::kLoadRaw);
}
inline bool IsElementStore(const Node* node) {
  return node->Is(Opcode::kStoreElement) || node->Is(Opcode::kStoreRaw);
}
bool MayConflict(const Node* access, const Node* other);

// The minimum or the maximum of two integers, also in the form of `a < b ? a : b`.
struct Extreme {
  VectorOp op;
  Node* left;
  Node* right;
};
std::optional<Extreme> AsExtreme(const Node* value);

struct VectorBody {
  // A phi of the header, to which each turn applies `op`, and which nothing else depends on.
  struct Total {
    Node* phi;
    VectorOp op;
  };

  const Loop& loop;
  const CountedLoop counted;
  const uint32_t stride;  // Of the counter, whichever way it goes.

  // In order. Each moves by one element a turn, in the counter's direction.
  std::vector<Node*> accesses;
  // The BoundsChecks that are left, and the accesses that some turns may not get to. Vectors are
  // used only if all of these are in bounds on every turn.
  std::vector<Node*> unproven;
  // The arrays whose NullChecks are left. Vectors are used only if none is null.
  std::vector<Node*> nullable;
  // Guards, and Branches that leave the loop, other than its own test. They come before any store.
  std::vector<Node*> exits;
  // Of a value that follows the counter, such as a buffer's position. Only the last one shows.
  std::vector<Node*> field_stores;
  std::vector<Total> totals;
  Node* poll = nullptr;
  int size = 0;

  bool descends() const { return counted.step < 0; }
  bool has_store() const { return std::ranges::any_of(accesses, IsElementStore); }
  // The turn that gets there has taken no branch that others could have avoided.
  bool IsInEveryTurn(const Block* block) const { return block->Dominates(loop.latch()); }
  // Whether both its successors are in the loop.
  bool IsInner(const Node* branch) const;
};

std::optional<VectorBody> AnalyzeVectorBody(Graph& graph, const Loop& loop,
                                            const CountedLoop& counted);

}  // namespace siphon::optimizer
