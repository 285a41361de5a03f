// Makes any operation on vectors out of those that the machine has. Since the parts are ordinary
// nodes, their constants are shared and leave loops, and no instruction needs temporaries.
//
// Every shape must fit in the machine's vectors.
#pragma once

#include "optimizer/graph/graph.h"
#include "optimizer/vectors/machine.h"

namespace siphon::optimizer {

// A base and an index as VectorForm describes them.
struct VectorAddress {
  Node* base;
  Node* index;
  int index_shift = 0;
  int64_t displacement = 0;
};

class VectorMaker {
 public:
  // `place` puts a new node in a block, and gives it or a simpler one. It must outlive this.
  VectorMaker(Graph& graph, FunctionRef<Node*(Node*)> place) : graph_(graph), place_(place) {}

  // Whether something had to be done a lane at a time.
  bool has_used_scalars() const { return has_used_scalars_; }

  // maker.cc
  Node* Constant(Shape shape, FunctionRef<int64_t(int lane)> bits);
  Node* Splat(Shape shape, int64_t bits);
  Node* Iota(Shape shape);
  Node* Broadcast(Shape shape, Node* scalar);
  Node* Not(Shape shape, Node* a) { return Binary(VectorOp::kXor, shape, a, Splat(shape, -1)); }
  Node* Unary(VectorOp op, Shape shape, Node* a);
  Node* Binary(VectorOp op, Shape shape, Node* a, Node* b);
  Node* MultiplyAdd(Shape shape, Node* a, Node* b, Node* c);
  Node* Round(Shape shape, Node* a, int64_t mode);
  // Or a rotation. The count is an int or a vector, and below a lane's bits.
  Node* Shift(VectorOp op, Shape shape, Node* a, Node* count);
  Node* Shift(VectorOp op, Shape shape, Node* a, int count) {
    return Shift(op, shape, a, graph_.Int(count));
  }
  Node* Compare(Condition condition, Shape shape, Node* a, Node* b);
  Node* Blend(Shape shape, Node* if_clear, Node* if_set, Node* mask);

  // maker_lanes.cc
  Node* Extract(Shape shape, Node* a, Node* lane);
  Node* Insert(Shape shape, Node* a, Node* lane, Node* scalar);
  // A sum or a product of reals is taken in the order of the lanes, as the library's code takes it.
  Node* Reduce(VectorOp op, Shape shape, Node* a);
  // What leaves a lane as it is under a reduction.
  Node* Identity(VectorOp op, Shape shape);
  // Cuts it short, or fills it up with zeros.
  Node* Resize(Shape from, Shape to, Node* a);
  // For a shape of 32 bytes or more.
  Node* UpperHalf(Shape shape, Node* a);
  Node* Join(Shape shape, Node* lower, Node* upper);
  // As Java casts.
  Node* Convert(Shape from, BasicType lane, Node* a);
  Node* ZeroExtend(Shape from, BasicType lane, Node* a);
  Node* MaskToBits(Shape shape, Node* mask);
  Node* BitsToMask(Shape shape, Node* bits);
  // A byte for each lane, as in an array of booleans.
  Node* TruthsToMask(Shape shape, Node* truths);
  Node* MaskToTruths(Shape shape, Node* mask);
  // The indices have lanes as wide as those of `a`, and are in range.
  Node* Permute(Shape shape, Node* a, Node* indices);
  // Or Expand. Null if the machine cannot.
  Node* Compress(VectorOp op, Shape shape, Node* a, Node* mask);

  // A mask is null, a vector, or bits if the machine has masks. The node has the location
  // kPrimitiveMemory.
  static bool CanMask(Shape shape) { return MachineHasMasks() || shape.lane_bytes() >= 4; }
  Node* Load(Shape shape, VectorAddress address, Node* mask = nullptr);
  Node* Store(Shape shape, VectorAddress address, Node* a, Node* mask = nullptr);
  Node* Payload(Shape shape, Node* array);

 private:
  using Inputs = std::initializer_list<Node*>;

  // maker.cc
  Node* NewNode(Opcode op, Kind kind, VectorForm form, Inputs inputs, int64_t value);
  Node* Make(VectorForm form, Inputs inputs, int64_t value = 0, Kind kind = Kind::kVector);
  Node* Scalar(Opcode op, Kind kind, Inputs inputs);
  Node* LaneByLane(Shape shape, FunctionRef<Node*(Node* lane)> scalar);
  Node* Sign(Shape shape) { return Splat(shape, INT64_MIN >> (64 - shape.lane_bits())); }
  Node* IsNegative(Shape shape, Node* a);
  Node* LookUpNibbles(Shape shape, Node* a, FunctionRef<int64_t(int)> of_low,
                      FunctionRef<int64_t(int)> of_high);
  Node* BitCount(Shape shape, Node* a);
  Node* Multiply(Shape shape, Node* a, Node* b);
  Node* Extreme(VectorOp op, Shape shape, Node* a, Node* b);
  Node* Saturate(VectorOp op, Shape shape, Node* a, Node* b);
  Node* ShiftInSteps(VectorOp op, Shape shape, Node* a, Node* counts);

  // maker_lanes.cc
  Node* Slide(Shape shape, Node* a, int bytes);
  Node* Truncate(Shape from, BasicType lane, Node* a);
  Node* RealToInteger(Shape from, BasicType lane, Node* a);
  Node* PermuteBytes(Shape shape, Node* a, Node* indices);
  Node* Access(Node* access, Shape shape, VectorAddress address, Node* mask);

  Graph& graph_;
  const FunctionRef<Node*(Node*)> place_;
  bool has_used_scalars_ = false;
};

}  // namespace siphon::optimizer
