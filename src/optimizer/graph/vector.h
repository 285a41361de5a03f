// Vectors in the graph.
//
// A value of Kind::kVector is only its bytes: each node says for itself what lanes it sees in them.
// A mask is a vector whose lanes have all their bits set or none. Nothing is known of what a
// register holds beyond a vector's last lane.
#pragma once

#include <bit>

#include "optimizer/graph/node.h"

namespace siphon::optimizer {

inline constexpr int kMostVectorBytes = 64;

struct Shape {
  BasicType lane = BasicType::kVoid;  // Not boolean or char.
  uint8_t lanes = 0;                  // A power of two.

  int lane_bytes() const { return 1 << SizeShift(lane); }
  int lane_bits() const { return 8 * lane_bytes(); }
  int bytes() const { return lanes * lane_bytes(); }
  bool is_real() const { return IsFloating(KindOf(lane)); }
  // As many lanes of another type.
  Shape With(BasicType other) const { return {other, lanes}; }
  // The same bytes in other lanes.
  Shape As(BasicType other) const {
    return {other, static_cast<uint8_t>(std::max(1, bytes() >> SizeShift(other)))};
  }
  Shape integral() const { return With(IntegralLane(lane_bytes())); }
  Shape halved() const { return {lane, static_cast<uint8_t>(lanes / 2)}; }
  // A bit for each.
  int64_t all_lanes() const { return static_cast<int64_t>(UINT64_MAX >> (64 - lanes)); }
  bool operator==(const Shape&) const = default;

  static BasicType IntegralLane(int bytes) {
    using enum BasicType;
    return bytes == 1 ? kByte : bytes == 2 ? kShort : bytes == 4 ? kInt : kLong;
  }
};

// Each comment gives the inputs. Without one they are one or two vectors, and the operation is
// Java's on each lane. MachineHasVector says which of these a node may have; VectorMaker makes the
// others of those.
// clang-format off
#define SIPHON_VECTOR_OPS(V) \
  V(Constant)       /* `value` points to the bytes. */ \
  V(Broadcast)      /* (scalar): its low bits in every lane. */ \
  V(First)          /* (vector): the scalar in lane 0. */ \
  V(Slide)          /* (vector): from byte `value` on. Below 16, only of the first 16 bytes. */ \
  V(Join)           /* (lower half, upper half), each of 16 bytes or more. */ \
  V(Resize)         /* (vector): its first `value` bytes, and then zeros. */ \
  V(Add) V(Sub) V(Mul) V(Div) V(Min) V(Max) V(UnsignedMin) V(UnsignedMax) \
  V(SaturatingAdd) V(SaturatingSub) V(SaturatingUnsignedAdd) V(SaturatingUnsignedSub) \
  V(And) V(Or) V(Xor) \
  V(AndNot)         /* (a, b): a & ~b */ \
  V(Lesser) V(Greater) /* (a, b) in floating point: a if it is that, else b. */ \
  V(MulLowHalves)   /* Of longs: the product of their low halves, without sign. */ \
  V(ByteDistance)   /* Of longs: the sum of the distances between their bytes, without sign. */ \
  V(CompressBits) V(ExpandBits) /* As nodes: of two scalars. */ \
  /* (vector[, an int or a vector of counts]), or else by `value`. Counts are below a lane's bits. */ \
  V(Shl) V(Shr) V(Ushr) V(RotateLeft) V(RotateRight) \
  V(Neg) V(Abs) V(Sqrt) V(BitCount) V(LeadingZeros) V(TrailingZeros) V(Reverse) V(ReverseBytes) \
  V(Round)          /* `value` is as for the scalar node. */ \
  V(MultiplyAdd)    /* (a, b, c) */ \
  V(Compare)        /* (a, b): the mask of where `condition` holds. */ \
  V(CompareToBits)  /* The same as a long, with a bit for each lane. */ \
  V(Unordered)      /* (a, b): the mask of where either is NaN. */ \
  V(Blend)          /* (if clear, if set, mask) */ \
  V(MaskToBits)     /* (mask): a long. */ \
  V(BitsToMask)     /* (long) */ \
  V(Permute)        /* (vector, for each lane the number of one of its lanes) */ \
  V(LookUp)         /* The same for bytes, within each 16 of them. A negative number gives 0. */ \
  V(Compress) V(Expand) /* (vector, a long with a bit for each lane) */ \
  /* These take lanes of the type `source`. A real that does not fit becomes the lowest integer. */ \
  V(Convert) V(ZeroExtend)
// clang-format on

enum class VectorOp : uint8_t {
#define SIPHON_VECTOR_OP(name) k##name,
  SIPHON_VECTOR_OPS(SIPHON_VECTOR_OP)
#undef SIPHON_VECTOR_OP
};

// The operand of Vector, VectorLoad, VectorStore and VectorPayload.
//
// An access is at its base, plus its scaled index, plus `value`. The index is a long, an int that
// is not negative, or a vector of such ints. Its mask is a long with a bit for each lane if the
// machine has masks, and else a vector. A load clears the lanes that it leaves out.
struct VectorForm {
  VectorOp op = VectorOp::kConstant;  // A load may Broadcast, or Convert or ZeroExtend integers.
  Shape shape;
  BasicType source = BasicType::kVoid;
  uint8_t index_shift = 0;
  uint8_t unused[3] = {};
};

inline VectorForm FormOf(const Node* node) { return std::bit_cast<VectorForm>(node->operand); }
inline void SetForm(Node* node, VectorForm form) {
  node->operand = std::bit_cast<const void*>(form);
}
inline bool IsVectorOp(const Node* node, VectorOp op) {
  return node->Is(Opcode::kVector) && FormOf(node).op == op;
}

// The width of a value of Kind::kVector in a register or a slot: 8, 16, 32 or 64.
inline int VectorBytesOf(const Node* value) {
  while (value->Is(Opcode::kPhi)) value = value->input(0);
  return std::max(8, FormOf(value).shape.bytes());
}

}  // namespace siphon::optimizer
