// What moves lanes, changes their width, or takes them to and from memory and scalars.
#include "heap/object.h"
#include "optimizer/vectors/maker.h"

namespace siphon::optimizer {

using enum VectorOp;

namespace {

constexpr int kBlockBytes = 16;  // Of LookUp and of a short Slide.
constexpr int64_t kNoByte = -1;  // For LookUp.

int64_t BitsOfReal(Shape shape, double value) {
  return shape.lane == BasicType::kFloat ? std::bit_cast<int32_t>(static_cast<float>(value))
                                         : std::bit_cast<int64_t>(value);
}

}  // namespace

// The upper half, or within a block anything. `shape` is that of the result.
Node* VectorMaker::Slide(Shape shape, Node* a, int bytes) {
  return Make({kSlide, shape.As(BasicType::kByte)}, {a}, bytes);
}

Node* VectorMaker::UpperHalf(Shape shape, Node* a) {
  return Slide(shape.halved(), a, shape.bytes() / 2);
}

Node* VectorMaker::Join(Shape shape, Node* lower, Node* upper) {
  return Make({kJoin, shape}, {lower, upper});
}

Node* VectorMaker::Extract(Shape shape, Node* a, Node* lane) {
  if (lane->is_constant()) {
    int offset = static_cast<int>(lane->value & (shape.lanes - 1)) * shape.lane_bytes();
    while (shape.bytes() > kBlockBytes) {
      shape = shape.halved();
      if (offset >= shape.bytes()) a = Slide(shape, a, shape.bytes());
      offset %= shape.bytes();
    }
    if (offset != 0) a = Slide(shape, a, offset);
  } else {
    a = Permute(shape, a, Broadcast(shape.integral(), lane));
  }
  return Make({kFirst, shape}, {a}, 0, KindOf(shape.lane));
}

Node* VectorMaker::Insert(Shape shape, Node* a, Node* lane, Node* scalar) {
  const Shape numbers = shape.integral();
  Node* here = lane->is_constant()
                   ? Constant(numbers, [&](int i) -> int64_t { return i == lane->value ? -1 : 0; })
                   : Compare(Condition::kEqual, numbers, Iota(numbers), Broadcast(numbers, lane));
  return Blend(shape, a, Broadcast(shape, scalar), here);
}

Node* VectorMaker::Identity(VectorOp op, Shape shape) {
  if (shape.is_real()) {
    constexpr double kInfinity = __builtin_inf();
    const double extreme = op == kMin ? kInfinity : -kInfinity;
    return Splat(shape, BitsOfReal(shape, op == kAdd ? -0.0 : op == kMul ? 1 : extreme));
  }
  const int64_t highest = INT64_MAX >> (64 - shape.lane_bits());
  if (op == kMin || op == kMax) return Splat(shape, op == kMin ? highest : ~highest);
  return Splat(shape, op == kMul ? 1 : op == kAnd ? -1 : 0);
}

Node* VectorMaker::Reduce(VectorOp op, Shape shape, Node* a) {
  const Kind kind = KindOf(shape.lane);
  if (shape.is_real() && (op == kAdd || op == kMul)) {
    Node* total = graph_.Constant(kind, BitsOfReal(shape, op == kAdd ? 0 : 1));
    for (int lane = 0; lane < shape.lanes; ++lane) {
      total = Scalar(op == kAdd ? Opcode::kAdd : Opcode::kMul, kind,
                     {total, Extract(shape, a, graph_.Int(lane))});
    }
    return total;
  }
  while (shape.lanes > 1) {
    shape = shape.halved();
    a = Binary(op, shape, a, Slide(shape, a, shape.bytes()));
  }
  return Make({kFirst, shape}, {a}, 0, kind);
}

Node* VectorMaker::Resize(Shape from, Shape to, Node* a) {
  if (from.bytes() == to.bytes()) return a;
  const int kept = std::min(from.bytes(), to.bytes());
  const Shape bytes = to.As(BasicType::kByte);
  a = Make({kResize, bytes}, {a}, std::max(8, kept));
  if (kept >= 8 || kept == to.bytes()) return a;
  return Binary(kAnd, to, a, Constant(bytes, [&](int i) -> int64_t { return i < kept ? -1 : 0; }));
}

// Each of two blocks puts its bytes where they belong in the first.
Node* VectorMaker::Truncate(Shape from, BasicType lane, Node* a) {
  const Shape to = from.With(lane);
  const Shape bytes = from.As(BasicType::kByte);
  Node* places = Constant(bytes, [&](int i) -> int64_t {
    const int wanted = i % kBlockBytes;
    const int source = wanted / to.lane_bytes() * from.lane_bytes() + wanted % to.lane_bytes();
    return source / kBlockBytes == i / kBlockBytes ? source % kBlockBytes : kNoByte;
  });
  if (from.bytes() <= kBlockBytes) return Make({kLookUp, to.As(BasicType::kByte)}, {a, places});
  Node* parts = Make({kLookUp, bytes}, {a, places});
  return Binary(kOr, to, parts, Slide(bytes.halved(), parts, kBlockBytes));
}

// The machine gives the lowest integer for whatever does not fit. Java gives the highest for what
// is too large, and 0 for NaN.
Node* VectorMaker::RealToInteger(Shape from, BasicType lane, Node* a) {
  const Shape to = from.With(lane);
  Node* numbers = Binary(kAndNot, from, a, Binary(kUnordered, from, a, a));
  Node* bound = Splat(from, BitsOfReal(from, lane == BasicType::kInt ? 0x1p31 : 0x1p63));
  Node* too_large =
      Convert(from.integral(), lane, Compare(Condition::kLessOrEqual, from, bound, a));
  return Binary(kXor, to, Make({kConvert, to, from.lane}, {numbers}), too_large);
}

Node* VectorMaker::Convert(Shape from, BasicType lane, Node* a) {
  const Shape to = from.With(lane);
  if (from == to) return a;
  if (from.is_real() != to.is_real() && std::min(from.lane_bytes(), to.lane_bytes()) < 4) {
    return Convert(from.With(BasicType::kInt), lane, Convert(from, BasicType::kInt, a));
  }
  // What was extended only to be cut again, or to be extended further.
  if ((IsVectorOp(a, kConvert) || IsVectorOp(a, kZeroExtend)) && FormOf(a).shape == from) {
    const Shape first = from.With(FormOf(a).source);
    if (!first.is_real() && !from.is_real() && !to.is_real() &&
        first.lane_bytes() < from.lane_bytes()) {
      return IsVectorOp(a, kZeroExtend) ? ZeroExtend(first, lane, a->input(0))
                                        : Convert(first, lane, a->input(0));
    }
  }
  if (MachineHasVector({kConvert, to, from.lane})) {
    return from.is_real() && !to.is_real() ? RealToInteger(from, lane, a)
                                           : Make({kConvert, to, from.lane}, {a});
  }
  if (!from.is_real() && !to.is_real()) return Truncate(from, lane, a);
  return LaneByLane(to, [&](Node* number) {
    return Scalar(Opcode::kConvert, KindOf(lane), {Extract(from, a, number)});
  });
}

Node* VectorMaker::ZeroExtend(Shape from, BasicType lane, Node* a) {
  if (SizeShift(lane) <= SizeShift(from.lane)) return Convert(from, lane, a);
  return Make({kZeroExtend, from.With(lane), from.lane}, {a});
}

Node* VectorMaker::MaskToBits(Shape shape, Node* mask) {
  shape = shape.integral();
  if (mask->Is(Opcode::kVector) && FormOf(mask).shape.integral() == shape) {
    if (IsVectorOp(mask, kBitsToMask)) {
      return Scalar(Opcode::kAnd, Kind::kLong, {mask->input(0), graph_.Long(shape.all_lanes())});
    }
    const VectorForm fused{kCompareToBits, FormOf(mask).shape};
    if (IsVectorOp(mask, kCompare) && MachineHasVector(fused)) {
      Node* node =
          NewNode(Opcode::kVector, Kind::kLong, fused, {mask->input(0), mask->input(1)}, 0);
      node->condition = mask->condition;
      return place_(node);
    }
  }
  if (MachineHasVector({kMaskToBits, shape}))
    return Make({kMaskToBits, shape}, {mask}, 0, Kind::kLong);
  return MaskToBits(shape.With(BasicType::kByte), Convert(shape, BasicType::kByte, mask));
}

Node* VectorMaker::BitsToMask(Shape shape, Node* bits) {
  shape = shape.integral();
  if (bits->is_constant())
    return Constant(shape, [&](int lane) { return -(bits->value >> lane & 1); });
  if (MachineHasVector({kBitsToMask, shape})) return Make({kBitsToMask, shape}, {bits});
  Node* spread = Broadcast(shape.lane_bytes() == 1 ? shape.As(BasicType::kInt) : shape, bits);
  if (shape.lane_bytes() == 1) {
    spread = Make({kLookUp, shape}, {spread, Constant(shape, [](int i) { return i / 8L; })});
  }
  Node* own = Constant(shape, [&](int lane) { return int64_t{1} << lane % shape.lane_bits(); });
  return Compare(Condition::kEqual, shape, Binary(kAnd, shape, spread, own), own);
}

Node* VectorMaker::TruthsToMask(Shape shape, Node* truths) {
  const Shape bytes = shape.With(BasicType::kByte);
  Node* mask = Compare(Condition::kNotEqual, bytes, truths, Splat(bytes, 0));
  return Convert(bytes, shape.integral().lane, mask);
}

Node* VectorMaker::MaskToTruths(Shape shape, Node* mask) {
  const Shape bytes = shape.With(BasicType::kByte);
  return Unary(kAbs, bytes, Convert(shape.integral(), bytes.lane, mask));
}

// A copy of each block in turn fills the whole vector, and gives the bytes that come from it.
Node* VectorMaker::PermuteBytes(Shape shape, Node* a, Node* indices) {
  const Shape ints = shape.As(BasicType::kInt);
  Node* result = nullptr;
  for (int start = 0; start < shape.bytes(); start += kBlockBytes) {
    Node* block =
        Permute(ints, a, Constant(ints, [&](int i) -> int64_t { return start / 4 + i % 4; }));
    Node* found = Make({kLookUp, shape}, {block, indices});
    result = start == 0
                 ? found
                 : Blend(shape, result, found,
                         Compare(Condition::kGreater, shape, indices, Splat(shape, start - 1)));
  }
  return result;
}

Node* VectorMaker::Permute(Shape shape, Node* a, Node* indices) {
  shape = shape.integral();
  if (shape.lanes == 1) return a;
  if (shape.lane == BasicType::kByte && shape.bytes() <= kBlockBytes)
    return Make({kLookUp, shape}, {a, indices});
  if (MachineHasVector({kPermute, shape})) return Make({kPermute, shape}, {a, indices});
  if (shape.lane == BasicType::kByte) return PermuteBytes(shape, a, indices);
  const int half_bits = shape.lane_bits() / 2;
  Node* low = Binary(kAdd, shape, indices, indices);
  Node* both = Binary(kOr, shape, low, Shift(kShl, shape, low, half_bits));
  return Permute(shape.As(Shape::IntegralLane(shape.lane_bytes() / 2)), a,
                 Binary(kOr, shape, both, Splat(shape, int64_t{1} << half_bits)));
}

Node* VectorMaker::Compress(VectorOp op, Shape shape, Node* a, Node* mask) {
  shape = shape.integral();
  if (MachineHasVector({op, shape})) return Make({op, shape}, {a, MaskToBits(shape, mask)});
  if (shape.lanes > 8) return nullptr;
  // The same is done to the numbers of the lanes, as the bytes of a long.
  const Shape one_long{BasicType::kLong, 1};
  const Shape bytes = shape.With(BasicType::kByte);
  const auto move_bits = [&](VectorOp how, Node* bits, Node* places) {
    return Make({how, one_long}, {bits, places}, 0, Kind::kLong);
  };
  Node* bits = MaskToBits(shape, mask);
  Node* ones = move_bits(kExpandBits, bits, graph_.Long(0x0101'0101'0101'0101));
  Node* numbers =
      move_bits(op == kCompress ? kCompressBits : kExpandBits, graph_.Long(0x0706'0504'0302'0100),
                Scalar(Opcode::kMul, Kind::kLong, {ones, graph_.Long(0xff)}));
  Node* moved = Permute(shape, a, ZeroExtend(bytes, shape.lane, Broadcast(one_long, numbers)));
  if (op == kCompress) {
    Node* count = Broadcast(shape, Scalar(Opcode::kBitCount, Kind::kInt, {bits}));
    mask = Compare(Condition::kGreater, shape, count, Iota(shape));
  }
  return Binary(kAnd, shape, moved, mask);
}

Node* VectorMaker::Access(Node* access, Shape shape, VectorAddress address, Node* mask) {
  SetForm(access, {.shape = shape, .index_shift = static_cast<uint8_t>(address.index_shift)});
  access->memory_type = shape.lane;
  access->location = kPrimitiveMemory;
  access->value = address.displacement;
  if (mask == nullptr && address.index->kind == Kind::kVector)
    mask = MachineHasMasks() ? graph_.Long(shape.all_lanes()) : Splat(shape, -1);
  if (mask != nullptr && mask->kind == Kind::kVector) {
    const Shape whole{BasicType::kByte, static_cast<uint8_t>(std::max(kBlockBytes, shape.bytes()))};
    mask = MachineHasMasks() ? MaskToBits(shape, mask) : Resize(shape, whole, mask);
  }
  if (mask != nullptr) access->inputs.Add(graph_.zone(), mask);
  return place_(access);
}

Node* VectorMaker::Load(Shape shape, VectorAddress address, Node* mask) {
  return Access(NewNode(Opcode::kVectorLoad, Kind::kVector, {}, {address.base, address.index}, 0),
                shape, address, mask);
}

Node* VectorMaker::Store(Shape shape, VectorAddress address, Node* a, Node* mask) {
  return Access(NewNode(Opcode::kVectorStore, Kind::kVoid, {}, {address.base, address.index, a}, 0),
                shape, address, mask);
}

Node* VectorMaker::Payload(Shape shape, Node* array) {
  return place_(NewNode(Opcode::kVectorPayload, Kind::kVector, {.shape = shape}, {array},
                        Array::kDataOffset));
}

}  // namespace siphon::optimizer
