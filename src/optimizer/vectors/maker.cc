// Constants, and what is done to each lane by itself.
#include "optimizer/vectors/maker.h"

#include "base/check.h"

namespace siphon::optimizer {

using enum VectorOp;

namespace {

bool IsAllOnes(const Node* value) {
  if (!IsVectorOp(value, kConstant)) return false;
  const auto* bytes = reinterpret_cast<const uint8_t*>(value->value);
  return std::count(bytes, bytes + kMostVectorBytes, 0xff) == kMostVectorBytes;
}

int ReverseNibble(int nibble) {
  return (nibble & 1) << 3 | (nibble & 2) << 1 | (nibble & 4) >> 1 | nibble >> 3;
}

}  // namespace

Node* VectorMaker::NewNode(Opcode op, Kind kind, VectorForm form, Inputs inputs, int64_t value) {
  Node* node = graph_.NewNode(op, kind, inputs);
  SetForm(node, form);
  node->value = value;
  graph_.has_vectors = true;
  return node;
}

Node* VectorMaker::Make(VectorForm form, Inputs inputs, int64_t value, Kind kind) {
  DCHECK(MachineHasVector(form));
  return place_(NewNode(Opcode::kVector, kind, form, inputs, value));
}

Node* VectorMaker::Scalar(Opcode op, Kind kind, Inputs inputs) {
  return place_(graph_.NewNode(op, kind, inputs));
}

// It goes on beyond the shape, so that a constant serves in any lanes.
Node* VectorMaker::Constant(Shape shape, FunctionRef<int64_t(int)> bits) {
  uint8_t bytes[kMostVectorBytes];
  const int size = shape.lane_bytes();
  for (int lane = 0; lane < kMostVectorBytes / size; ++lane) {
    const int64_t value = bits(lane % shape.lanes);
    for (int i = 0; i < size; ++i) bytes[lane * size + i] = static_cast<uint8_t>(value >> 8 * i);
  }
  ZoneVector<const uint8_t*>& known = graph_.vector_constants;
  const uint8_t** found = std::ranges::find_if(
      known, [&](const uint8_t* other) { return std::memcmp(other, bytes, sizeof(bytes)) == 0; });
  if (found == known.end()) {
    known.Add(graph_.zone(), graph_.zone().Copy(std::span<uint8_t>(bytes)).data());
    found = &known.back();
  }
  return Make({kConstant, shape.As(BasicType::kByte)}, {}, reinterpret_cast<int64_t>(*found));
}

Node* VectorMaker::Splat(Shape shape, int64_t bits) {
  return Constant(shape, [&](int) { return bits; });
}

Node* VectorMaker::Iota(Shape shape) {
  return Constant(shape, [&](int lane) -> int64_t {
    if (shape.lane == BasicType::kFloat) return std::bit_cast<int32_t>(static_cast<float>(lane));
    return shape.is_real() ? std::bit_cast<int64_t>(static_cast<double>(lane)) : lane;
  });
}

Node* VectorMaker::Broadcast(Shape shape, Node* scalar) {
  if (scalar->is_constant()) return Splat(shape, scalar->value);
  return Make({kBroadcast, shape}, {scalar});
}

Node* VectorMaker::LaneByLane(Shape shape, FunctionRef<Node*(Node*)> scalar) {
  has_used_scalars_ = true;
  Node* result = Broadcast(shape, scalar(graph_.Int(0)));
  for (int lane = 1; lane < shape.lanes; ++lane) {
    result = Insert(shape, result, graph_.Int(lane), scalar(graph_.Int(lane)));
  }
  return result;
}

Node* VectorMaker::IsNegative(Shape shape, Node* a) {
  return Compare(Condition::kLess, shape, a, Splat(shape, 0));
}

// For each byte, the sum of what the two functions give for its halves.
Node* VectorMaker::LookUpNibbles(Shape shape, Node* a, FunctionRef<int64_t(int)> of_low,
                                 FunctionRef<int64_t(int)> of_high) {
  const Shape bytes = shape.As(BasicType::kByte);
  const auto look_up = [&](FunctionRef<int64_t(int)> entry, Node* nibbles) {
    const Shape whole{BasicType::kByte, std::max<uint8_t>(16, bytes.lanes)};
    return Make({kLookUp, bytes}, {Constant(whole, [&](int i) { return entry(i % 16); }), nibbles});
  };
  Node* low = look_up(of_low, Binary(kAnd, bytes, a, Splat(bytes, 15)));
  return Binary(kAdd, bytes, low, look_up(of_high, Shift(kUshr, bytes, a, 4)));
}

Node* VectorMaker::BitCount(Shape shape, Node* a) {
  const auto count = [](int nibble) -> int64_t { return std::popcount(0U + nibble); };
  Node* counts = LookUpNibbles(shape, a, count, count);
  if (shape.lane_bytes() == 1) return counts;
  if (shape.lane_bytes() == 8) return Binary(kByteDistance, shape, counts, Splat(shape, 0));
  for (int bits = 8; bits < shape.lane_bits(); bits *= 2) {
    counts = Binary(kAdd, shape, counts, Shift(kUshr, shape, counts, bits));
  }
  return Binary(kAnd, shape, counts, Splat(shape, 0xff));
}

Node* VectorMaker::Unary(VectorOp op, Shape shape, Node* a) {
  if (MachineHasVector({op, shape})) return Make({op, shape}, {a});
  switch (op) {
    case kNeg:
      return shape.is_real() ? Binary(kXor, shape, a, Sign(shape))
                             : Binary(kSub, shape, Splat(shape, 0), a);
    case kAbs: {
      if (shape.is_real()) return Binary(kAndNot, shape, a, Sign(shape));
      Node* sign = IsNegative(shape, a);
      return Binary(kSub, shape, Binary(kXor, shape, a, sign), sign);
    }
    case kBitCount:
      return BitCount(shape, a);
    case kLeadingZeros:
      for (int bits = 1; bits < shape.lane_bits(); bits *= 2) {
        a = Binary(kOr, shape, a, Shift(kUshr, shape, a, bits));
      }
      return Unary(kBitCount, shape, Not(shape, a));
    case kTrailingZeros:
      return Unary(kBitCount, shape,
                   Binary(kAndNot, shape, Binary(kAdd, shape, a, Splat(shape, -1)), a));
    case kReverse:
      return LookUpNibbles(
          shape, Unary(kReverseBytes, shape, a),
          [](int nibble) -> int64_t { return ReverseNibble(nibble) << 4; },
          [](int nibble) -> int64_t { return ReverseNibble(nibble); });
    default: {
      CHECK(op == kReverseBytes);
      if (shape.lane_bytes() == 1) return a;
      const Shape bytes = shape.As(BasicType::kByte);
      const auto mirrored = [&](int i) -> int64_t { return (i ^ (shape.lane_bytes() - 1)) % 16; };
      return Make({kLookUp, bytes}, {a, Constant(bytes, mirrored)});
    }
  }
}

Node* VectorMaker::Multiply(Shape shape, Node* a, Node* b) {
  if (shape.lane == BasicType::kByte) {
    const Shape pairs = shape.As(BasicType::kShort);
    Node* low_bytes = Splat(pairs, 0xff);
    Node* even = Binary(kAnd, pairs, Binary(kMul, pairs, a, b), low_bytes);
    Node* high_of_a = Shift(kUshr, pairs, a, 8);
    Node* odd = Binary(kMul, pairs, high_of_a, Binary(kAndNot, pairs, b, low_bytes));
    return Binary(kOr, pairs, even, odd);
  }
  Node* first = Binary(kMulLowHalves, shape, Shift(kUshr, shape, a, 32), b);
  Node* second = Binary(kMulLowHalves, shape, Shift(kUshr, shape, b, 32), a);
  Node* crossed = Shift(kShl, shape, Binary(kAdd, shape, first, second), 32);
  return Binary(kAdd, shape, Binary(kMulLowHalves, shape, a, b), crossed);
}

Node* VectorMaker::Extreme(VectorOp op, Shape shape, Node* a, Node* b) {
  const bool is_min = op == kMin || op == kUnsignedMin;
  if (!shape.is_real()) {
    const Condition above = op == kMin || op == kMax ? Condition::kGreater : Condition::kAbove;
    return Blend(shape, is_min ? a : b, is_min ? b : a, Compare(above, shape, a, b));
  }
  // The two orders differ in the sign of a zero. A sum gives the operand that is NaN.
  Node* one = Binary(is_min ? kLesser : kGreater, shape, a, b);
  Node* other = Binary(is_min ? kLesser : kGreater, shape, b, a);
  Node* ordered = Binary(is_min ? kOr : kAnd, shape, one, other);
  Node* sum = Binary(kAdd, shape, a, b);
  return Blend(shape, ordered, sum, Binary(kUnordered, shape, a, b));
}

Node* VectorMaker::Saturate(VectorOp op, Shape shape, Node* a, Node* b) {
  if (op == kSaturatingUnsignedAdd)
    return Binary(kAdd, shape, a, Binary(kUnsignedMin, shape, b, Not(shape, a)));
  if (op == kSaturatingUnsignedSub)
    return Binary(kSub, shape, Binary(kUnsignedMax, shape, a, b), b);
  Node* wrapped = Binary(op == kSaturatingAdd ? kAdd : kSub, shape, a, b);
  Node* turned = Binary(kXor, shape, a, wrapped);
  Node* overflow =
      Binary(op == kSaturatingAdd ? kAndNot : kAnd, shape, turned, Binary(kXor, shape, a, b));
  Node* highest = Splat(shape, INT64_MAX >> (64 - shape.lane_bits()));
  Node* bound = Binary(kXor, shape, IsNegative(shape, a), highest);
  return Blend(shape, wrapped, bound, IsNegative(shape, overflow));
}

Node* VectorMaker::Binary(VectorOp op, Shape shape, Node* a, Node* b) {
  if (op == kAnd && (IsAllOnes(a) || IsAllOnes(b))) return IsAllOnes(a) ? b : a;
  if (op == kAnd && IsVectorOp(b, kXor) && IsAllOnes(b->input(1)))
    return Binary(kAndNot, shape, a, b->input(0));
  if (op == kXor && IsAllOnes(a)) std::swap(a, b);
  if (op >= kAnd && op <= kAndNot) return Make({op, shape.As(BasicType::kByte)}, {a, b});
  if (op >= kShl && op <= kRotateRight) return Shift(op, shape, a, b);
  if (op == kMul) {
    if (!MachineHasVector({op, shape})) return Multiply(shape, a, b);
  } else if (op == kCompressBits || op == kExpandBits) {
    return LaneByLane(shape, [&](Node* lane) {
      Node* bits = Extract(shape, a, lane);
      return Make({op, shape}, {bits, Extract(shape, b, lane)}, 0, bits->kind);
    });
  }
  if (MachineHasVector({op, shape})) return Make({op, shape}, {a, b});
  if (op >= kMin && op <= kUnsignedMax) return Extreme(op, shape, a, b);
  if (op != kDiv) return Saturate(op, shape, a, b);
  // Nothing ties a division to the test of its divisors, so it must be safe without.
  Node* is_zero = Compare(Condition::kEqual, shape, b, Splat(shape, 0));
  Node* divisors = Binary(kSub, shape, b, is_zero);
  return LaneByLane(shape, [&](Node* lane) {
    Node* dividend = Extract(shape, a, lane);
    return Scalar(Opcode::kDiv, dividend->kind, {dividend, Extract(shape, divisors, lane)});
  });
}

Node* VectorMaker::MultiplyAdd(Shape shape, Node* a, Node* b, Node* c) {
  return Make({kMultiplyAdd, shape}, {a, b, c});
}

Node* VectorMaker::Round(Shape shape, Node* a, int64_t mode) {
  return Make({kRound, shape}, {a}, mode);
}

// By each bit of the counts in turn.
Node* VectorMaker::ShiftInSteps(VectorOp op, Shape shape, Node* a, Node* counts) {
  for (int step = 1; step < shape.lane_bits(); step *= 2) {
    Node* bit = Splat(shape, step);
    Node* is_set = Compare(Condition::kEqual, shape, Binary(kAnd, shape, counts, bit), bit);
    a = Blend(shape, a, Shift(op, shape, a, step), is_set);
  }
  return a;
}

Node* VectorMaker::Shift(VectorOp op, Shape shape, Node* a, Node* count) {
  if (count->IsConstant(0)) return a;
  const bool rotates = op == kRotateLeft || op == kRotateRight;
  if (rotates && count->kind == Kind::kInt && !count->is_constant() &&
      MachineHasVector({op, shape}))
    count = Broadcast(shape, count);
  const bool varies = count->kind == Kind::kVector;
  const VectorForm form{op, shape, varies ? shape.lane : BasicType::kVoid};
  if (MachineHasVector(form))
    return count->is_constant() ? Make(form, {a}, count->value) : Make(form, {a, count});
  if (rotates) {
    const int highest = shape.lane_bits() - 1;
    Node* rest = varies ? Binary(kAnd, shape, Unary(kNeg, shape, count), Splat(shape, highest))
                        : Scalar(Opcode::kAnd, Kind::kInt,
                                 {Scalar(Opcode::kNeg, Kind::kInt, {count}), graph_.Int(highest)});
    Node* left = Shift(kShl, shape, a, op == kRotateLeft ? count : rest);
    return Binary(kOr, shape, left, Shift(kUshr, shape, a, op == kRotateLeft ? rest : count));
  }
  if (op == kShr) {
    Node* sign = Shift(kUshr, shape, Sign(shape), count);
    return Binary(kSub, shape, Binary(kXor, shape, Shift(kUshr, shape, a, count), sign), sign);
  }
  if (varies) return ShiftInSteps(op, shape, a, count);
  // Bytes go in pairs, and lose the bits that came from the neighbour.
  Node* kept =
      Scalar(op == kShl ? Opcode::kShl : Opcode::kUshr, Kind::kInt, {graph_.Int(0xff), count});
  Node* pairs = Shift(op, shape.As(BasicType::kShort), a, count);
  return Binary(kAnd, shape, pairs, Broadcast(shape, kept));
}

Node* VectorMaker::Compare(Condition condition, Shape shape, Node* a, Node* b) {
  if (!shape.is_real() && !MachineHasMasks()) {
    if (condition >= Condition::kBelow) {
      constexpr int kToSigned =
          static_cast<int>(Condition::kLess) - static_cast<int>(Condition::kBelow);
      Node* sign = Sign(shape);
      Node* left = Binary(kXor, shape, a, sign);
      return Compare(static_cast<Condition>(static_cast<int>(condition) + kToSigned), shape, left,
                     Binary(kXor, shape, b, sign));
    }
    if (condition == Condition::kLess) return Compare(Condition::kGreater, shape, b, a);
    if (condition != Condition::kEqual && condition != Condition::kGreater)
      return Not(shape, Compare(Negate(condition), shape, a, b));
  }
  Node* node = NewNode(Opcode::kVector, Kind::kVector, {kCompare, shape}, {a, b}, 0);
  node->condition = condition;
  return place_(node);
}

Node* VectorMaker::Blend(Shape shape, Node* if_clear, Node* if_set, Node* mask) {
  if (IsAllOnes(mask)) return if_set;
  if (IsVectorOp(mask, kXor) && IsAllOnes(mask->input(1)))
    return Blend(shape, if_set, if_clear, mask->input(0));
  return Make({kBlend, shape}, {if_clear, if_set, mask});
}

}  // namespace siphon::optimizer
