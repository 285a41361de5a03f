// The tests that are known to have held on the way to a block.
#pragma once

#include "optimizer/passes/simplify.h"

namespace siphon::optimizer {

class Facts {
 public:
  explicit Facts(Graph& graph) : graph_(graph), newest_(graph.node_count()) {}

  // It holds from now on in `block` and in what that dominates. `check` is null for a branch.
  void Add(Test test, Block* block, Node* check);

  struct Verdict {
    bool holds;
    Node* check;  // The one that decides it alone, if any.
  };
  std::optional<Verdict> Decide(Test test, const Block* block) const;

 private:
  struct Fact {
    Condition condition;
    Node* right;
    Block* block;
    Node* check;
    Fact* older;
  };
  void AddFor(Node* left, Fact fact);
  template <typename Visit>
  void ForEachFact(const Node* left, const Block* block, Visit visit) const;
  std::optional<Verdict> DecideType(Test test, const Block* block) const;

  Graph& graph_;
  std::vector<Fact*> newest_;  // By the id of the left operand.
};

}  // namespace siphon::optimizer
