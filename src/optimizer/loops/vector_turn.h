// The nodes that do several turns of a loop at once, one in each lane.
//
// All vectors have as many lanes, but each value has lanes only as wide as it needs: where just the
// low bits of a sum are stored, just those are added. Both arms of a branch are computed, and masks
// say which lanes take which.
#pragma once

#include <map>

#include "optimizer/loops/vector_body.h"
#include "optimizer/vectors/maker.h"

namespace siphon::optimizer {

class VectorTurn {
 public:
  struct Setting {
    int lanes;
    std::span<Node* const> addresses;  // Of the lowest element of each access.
    Node* lowest_counter;
    Node* position;          // A long: how many elements from the lowest lane 0 is.
    Node* active = nullptr;  // The bits of the lanes that count, unless all do.
    FrameState* state_for_faults = nullptr;
  };

  // `totals` has a vector for each of the body's.
  VectorTurn(Graph& graph, FunctionRef<Node*(Node*)> place, const VectorBody& body, Setting setting,
             std::span<Node* const> totals);

  // Up to the first store. Gives the bits of the lanes that leave the loop, if it has exits.
  Node* Begin();
  // The rest. Gives the new totals.
  std::vector<Node*> End();

  // If not, the nodes are of no use.
  bool has_succeeded() const { return !has_failed_ && !make_.has_used_scalars(); }
  int widest_lane() const { return widest_; }

 private:
  // The narrowest lanes that tell all the values of some integers apart.
  struct Fit {
    int bytes;
    bool is_unsigned;
  };
  static Fit FitOf(std::initializer_list<Node*> values);

  Shape Integers(int bytes);
  Shape ShapeOf(Kind kind);
  Node* Fail();
  Node* Resized(Node* vector, int from, int to, bool is_unsigned = false);

  void Access(Node* access, Node* address);
  // The low `bytes` of it, which are no more than its kind has.
  Node* Value(Node* value, int bytes);
  Node* Whole(Node* value);
  Node* Compute(Node* value, int bytes);
  Node* Counter(int bytes);
  Node* Conversion(Node* value, int bytes);
  Node* Real(Node* value);
  Node* Integer(Node* value, int bytes);
  Node* Choose(const Extreme& extreme, int bytes);
  Node* ShiftRight(Node* value, int bytes);
  Node* WholeInteger(Node* value);
  Node* Holds(Condition condition, const Node* test, int bytes);
  // Null if all lanes get there.
  Node* Reaches(const Block* block, int bytes);
  Node* Both(Node* mask_or_null, Node* mask, int bytes);

  Graph& graph_;
  const FunctionRef<Node*(Node*)> place_;
  VectorMaker make_;
  const VectorBody& body_;
  const Setting setting_;
  const std::span<Node* const> totals_;
  size_t accesses_done_ = 0;
  std::map<std::pair<const void*, int>, Node*> known_;  // By a node, a block or a test, and bytes.
  int widest_ = 1;
  bool has_failed_ = false;
};

}  // namespace siphon::optimizer
