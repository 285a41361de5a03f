#include "optimizer/loops/vector_turn.h"

namespace siphon::optimizer {
namespace {

using enum Opcode;

int BytesOf(Kind kind) { return IsWide(kind) ? 8 : 4; }
int BytesOf(BasicType type) { return 1 << SizeShift(type); }

std::optional<VectorOp> CounterpartOf(Opcode op) {
  switch (op) {
#define SIPHON_SAME_NAME(name) \
  case name:                   \
    return VectorOp::name;
    // clang-format off
    SIPHON_SAME_NAME(kAdd) SIPHON_SAME_NAME(kSub) SIPHON_SAME_NAME(kMul) SIPHON_SAME_NAME(kDiv)
    SIPHON_SAME_NAME(kAnd) SIPHON_SAME_NAME(kOr) SIPHON_SAME_NAME(kXor)
    SIPHON_SAME_NAME(kShl) SIPHON_SAME_NAME(kShr) SIPHON_SAME_NAME(kUshr)
    SIPHON_SAME_NAME(kRotateRight) SIPHON_SAME_NAME(kMin) SIPHON_SAME_NAME(kMax)
    SIPHON_SAME_NAME(kNeg) SIPHON_SAME_NAME(kAbs) SIPHON_SAME_NAME(kSqrt)
    SIPHON_SAME_NAME(kReverseBytes) SIPHON_SAME_NAME(kBitCount)
    SIPHON_SAME_NAME(kLeadingZeros) SIPHON_SAME_NAME(kTrailingZeros)
    // clang-format on
#undef SIPHON_SAME_NAME
                                default : return {};
  }
}

Range RangeOfLane(Node* value) {
  const Node* load = Unwrap(value);
  if (!load->Is(kLoadRaw) || BytesOf(load->memory_type) >= 4) return RangeOf(value);
  if (load->memory_type == BasicType::kChar) return {0, UINT16_MAX};
  return BytesOf(load->memory_type) == 1 ? Range{INT8_MIN, INT8_MAX} : Range{INT16_MIN, INT16_MAX};
}

}  // namespace

VectorTurn::VectorTurn(Graph& graph, FunctionRef<Node*(Node*)> place, const VectorBody& body,
                       Setting setting, std::span<Node* const> totals)
    : graph_(graph),
      place_(place),
      make_(graph, place),
      body_(body),
      setting_(setting),
      totals_(totals) {}

VectorTurn::Fit VectorTurn::FitOf(std::initializer_list<Node*> values) {
  Range all{0, 0};
  for (Node* value : values) {
    const Range one = RangeOfLane(value);
    all = {std::min(all.low, one.low), std::max(all.high, one.high)};
  }
  const int whole = BytesOf((*values.begin())->kind);
  for (int bytes = 1; bytes < whole; bytes *= 2) {
    const int64_t half = int64_t{1} << (8 * bytes - 1);
    if (all.low >= -half && all.high < half) return {bytes, false};
    if (all.low >= 0 && all.high < 2 * half) return {bytes, true};
  }
  return {whole, false};
}

Shape VectorTurn::Integers(int bytes) {
  widest_ = std::max(widest_, bytes);
  return {Shape::IntegralLane(bytes), static_cast<uint8_t>(setting_.lanes)};
}

Shape VectorTurn::ShapeOf(Kind kind) {
  const Shape shape = Integers(BytesOf(kind));
  if (!IsFloating(kind)) return shape;
  return shape.With(IsWide(kind) ? BasicType::kDouble : BasicType::kFloat);
}

Node* VectorTurn::Fail() {
  has_failed_ = true;
  return make_.Splat(Integers(1), 0);
}

Node* VectorTurn::Resized(Node* vector, int from, int to, bool is_unsigned) {
  return is_unsigned ? make_.ZeroExtend(Integers(from), Integers(to).lane, vector)
                     : make_.Convert(Integers(from), Integers(to).lane, vector);
}

Node* VectorTurn::Begin() {
  for (; accesses_done_ < body_.accesses.size(); ++accesses_done_) {
    if (IsElementStore(body_.accesses[accesses_done_])) break;
    Access(body_.accesses[accesses_done_], setting_.addresses[accesses_done_]);
  }
  Node* leaving = nullptr;
  for (const Node* exit : body_.exits) {
    const bool stays_if_true = exit->Is(kGuard) || body_.loop.Contains(exit->block->successors[0]);
    const Kind kind = exit->input(0)->kind;
    const int bytes =
        IsFloating(kind) ? BytesOf(kind) : FitOf({exit->input(0), exit->input(1)}).bytes;
    Node* leaves = Holds(stays_if_true ? Negate(exit->condition) : exit->condition, exit, bytes);
    Node* bits =
        make_.MaskToBits(Integers(bytes), Both(Reaches(exit->block, bytes), leaves, bytes));
    leaving = leaving == nullptr ? bits : place_(graph_.NewNode(kOr, Kind::kLong, {leaving, bits}));
  }
  return leaving;
}

std::vector<Node*> VectorTurn::End() {
  for (; accesses_done_ < body_.accesses.size(); ++accesses_done_) {
    Access(body_.accesses[accesses_done_], setting_.addresses[accesses_done_]);
  }
  std::vector<Node*> next;
  for (const VectorBody::Total& total : body_.totals) {
    Node* vector = Whole(total.phi->input(1));
    if (setting_.active != nullptr) {
      const Shape shape = ShapeOf(total.phi->kind);
      vector = make_.Blend(shape, totals_[next.size()], vector,
                           make_.BitsToMask(shape, setting_.active));
    }
    next.push_back(vector);
  }
  return next;
}

void VectorTurn::Access(Node* access, Node* address) {
  const int bytes = BytesOf(access->memory_type);
  const Shape shape = Integers(bytes);
  const VectorAddress place{address, setting_.position, SizeShift(access->memory_type)};
  Node* mask = setting_.active;
  Node* made = nullptr;
  if (IsElementLoad(access)) {
    made = known_[{access, bytes}] = make_.Load(shape, place, mask);
  } else {
    if (Node* reaches = Reaches(access->block, bytes)) {
      has_failed_ |= !VectorMaker::CanMask(shape);
      mask =
          mask == nullptr
              ? reaches
              : place_(graph_.NewNode(kAnd, Kind::kLong, {mask, make_.MaskToBits(shape, reaches)}));
    }
    made = make_.Store(shape, place, Value(access->input(2), bytes), mask);
  }
  made->location = access->location;
  if (!access->Has(Node::kMayFault)) return;
  made->flags |= Node::kMayFault;
  made->reason = TrapReason::kIntrinsic;
  made->state = setting_.state_for_faults;
}

Node* VectorTurn::Whole(Node* value) { return Value(value, BytesOf(value->kind)); }

Node* VectorTurn::Value(Node* value, int bytes) {
  value = Unwrap(value);
  if (value->kind == Kind::kReference || value->kind == Kind::kVector) return Fail();
  const auto found = known_.find({value, bytes});
  if (found != known_.end()) return found->second;
  Node* vector = Compute(value, bytes);
  return known_[{value, bytes}] = vector;
}

Node* VectorTurn::Compute(Node* value, int bytes) {
  if (body_.loop.IsInvariant(value)) return make_.Broadcast(Integers(bytes), value);
  if (value == body_.counted.counter) return Counter(bytes);
  const auto total = std::ranges::find(body_.totals, value, &VectorBody::Total::phi);
  if (total != body_.totals.end())
    return Resized(totals_[total - body_.totals.begin()], BytesOf(value->kind), bytes);
  if (const std::optional<Extreme> extreme = AsExtreme(value)) return Choose(*extreme, bytes);
  switch (value->op) {
    case kLoadElement:
    case kLoadRaw: {
      const int own = BytesOf(value->memory_type);
      return Resized(known_[{value, own}], own, bytes, value->memory_type == BasicType::kChar);
    }
    case kNarrow: {
      const int own = std::min(bytes, BytesOf(value->memory_type));
      return Resized(Value(value->input(0), own), own, bytes,
                     value->memory_type == BasicType::kChar);
    }
    case kReinterpret:
      return Resized(Whole(value->input(0)), BytesOf(value->kind), bytes);
    case kConvert:
      return Conversion(value, bytes);
    case kSelect: {
      if (value->input(0)->kind == Kind::kReference) return Fail();
      Node* if_true = Value(value->input(2), bytes);
      Node* if_false = Value(value->input(3), bytes);
      return make_.Blend(Integers(bytes), if_false, if_true, Holds(value->condition, value, bytes));
    }
    case kPhi: {
      Node* result = Value(value->input(0), bytes);
      for (int i = 1; i < value->input_count(); ++i) {
        Node* other = Value(value->input(i), bytes);
        result = make_.Blend(Integers(bytes), result, other,
                             Reaches(value->block->predecessors[i], bytes));
      }
      return result;
    }
    default:
      return IsFloating(value->kind) ? Real(value) : Integer(value, bytes);
  }
}

Node* VectorTurn::Counter(int bytes) {
  const Kind kind = body_.counted.counter->kind;
  const auto scalar = [&](Opcode op, std::initializer_list<Node*> inputs) {
    return place_(graph_.NewNode(op, kind, inputs));
  };
  Node* distance =
      scalar(kMul, {scalar(kConvert, {setting_.position}), graph_.Constant(kind, body_.stride)});
  const Shape shape = Integers(bytes);
  Node* first = make_.Broadcast(shape, scalar(kAdd, {setting_.lowest_counter, distance}));
  Node* steps = make_.Constant(shape, [&](int lane) { return int64_t{lane} * body_.stride; });
  return make_.Binary(VectorOp::kAdd, shape, first, steps);
}

Node* VectorTurn::Conversion(Node* value, int bytes) {
  Node* operand = value->input(0);
  if (!IsFloating(value->kind) && !IsFloating(operand->kind)) {
    const int own = std::min(bytes, BytesOf(operand->kind));
    return Resized(Value(operand, own), own, bytes);
  }
  const Shape to = ShapeOf(value->kind);
  return Resized(make_.Convert(ShapeOf(operand->kind), to.lane, Whole(operand)), to.lane_bytes(),
                 bytes);
}

Node* VectorTurn::Real(Node* value) {
  const std::optional<VectorOp> op = CounterpartOf(value->op);
  if (!op && !value->Is(kRound) && !value->Is(kMultiplyAdd)) return Fail();
  const Shape shape = ShapeOf(value->kind);
  Node* a = Whole(value->input(0));
  if (value->Is(kRound)) return make_.Round(shape, a, value->value);
  if (value->input_count() == 1) return make_.Unary(*op, shape, a);
  Node* b = Whole(value->input(1));
  return op ? make_.Binary(*op, shape, a, b)
            : make_.MultiplyAdd(shape, a, b, Whole(value->input(2)));
}

Node* VectorTurn::Integer(Node* value, int bytes) {
  const std::optional<VectorOp> op = CounterpartOf(value->op);
  if (!op || value->Is(kDiv)) return Fail();
  Node* left = value->input(0);
  Node* right = value->input_count() == 2 ? value->input(1) : nullptr;
  if (value->Is(kAnd) && IsElementLoad(Unwrap(left))) {
    const int own = BytesOf(Unwrap(left)->memory_type);
    if (own < 4 && right->IsConstant((1 << 8 * own) - 1))
      return Resized(Value(left, own), own, bytes, /*is_unsigned=*/true);
  }
  switch (value->op) {
    // No higher bit has a part in these.
    case kAdd:
    case kSub:
    case kMul:
    case kAnd:
    case kOr:
    case kXor: {
      Node* a = Value(left, bytes);
      return make_.Binary(*op, Integers(bytes), a, Value(right, bytes));
    }
    case kNeg:
      return make_.Unary(*op, Integers(bytes), Value(left, bytes));
    case kShl:
      if (!right->is_constant()) break;
      if (right->value >= 8L * bytes) return make_.Splat(Integers(bytes), 0);
      return make_.Shift(*op, Integers(bytes), Value(left, bytes), right);
    case kShr:
    case kUshr:
      if (!right->is_constant()) break;
      return ShiftRight(value, bytes);
    default:
      break;
  }
  return Resized(WholeInteger(value), BytesOf(left->kind), bytes);
}

Node* VectorTurn::Choose(const Extreme& extreme, int bytes) {
  const Fit fit = FitOf({extreme.left, extreme.right});
  const int own = std::max(bytes, fit.bytes);
  VectorOp op = extreme.op;
  if (fit.is_unsigned && own == fit.bytes)
    op = op == VectorOp::kMin ? VectorOp::kUnsignedMin : VectorOp::kUnsignedMax;
  Node* a = Value(extreme.left, own);
  return Resized(make_.Binary(op, Integers(own), a, Value(extreme.right, own)), own, bytes);
}

Node* VectorTurn::ShiftRight(Node* value, int bytes) {
  Node* operand = value->input(0);
  const bool is_natural = RangeOfLane(operand).low >= 0;
  const int own = is_natural || value->Is(kShr) ? std::max(bytes, FitOf({operand}).bytes)
                                                : BytesOf(value->kind);
  const bool has_sign = value->Is(kShr) && !is_natural;
  const auto count = static_cast<int>(value->input(1)->value);
  if (!has_sign && count >= 8 * own) return make_.Splat(Integers(bytes), 0);
  return Resized(make_.Shift(has_sign ? VectorOp::kShr : VectorOp::kUshr, Integers(own),
                             Value(operand, own), std::min(count, 8 * own - 1)),
                 own, bytes);
}

// In lanes as wide as its first operand.
Node* VectorTurn::WholeInteger(Node* value) {
  const VectorOp op = *CounterpartOf(value->op);
  const Shape shape = ShapeOf(value->input(0)->kind);
  Node* a = Whole(value->input(0));
  if (value->input_count() == 1) return make_.Unary(op, shape, a);
  Node* count = Unwrap(value->input(1));
  const int highest = shape.lane_bits() - 1;
  if (body_.loop.IsInvariant(count)) {
    return make_.Shift(op, shape, a,
                       place_(graph_.NewNode(kAnd, Kind::kInt, {count, graph_.Int(highest)})));
  }
  Node* counts = Resized(Whole(count), 4, shape.lane_bytes());
  return make_.Shift(op, shape, a,
                     make_.Binary(VectorOp::kAnd, shape, counts, make_.Splat(shape, highest)));
}

Node* VectorTurn::Holds(Condition condition, const Node* test, int bytes) {
  Node* left = test->input(0);
  Node* right = test->input(1);
  const bool tests_bits =
      condition == Condition::kNoCommonBits || condition == Condition::kCommonBits;
  if (condition > Condition::kAbove && !tests_bits) return Fail();
  const Fit fit = IsFloating(left->kind) ? Fit{BytesOf(left->kind)} : FitOf({left, right});
  const Shape shape = IsFloating(left->kind) ? ShapeOf(left->kind) : Integers(fit.bytes);
  Node* a = Value(left, fit.bytes);
  Node* b = Value(right, fit.bytes);
  if (tests_bits) {
    a = make_.Binary(VectorOp::kAnd, shape, a, b);
    b = make_.Splat(shape, 0);
    condition = condition == Condition::kNoCommonBits ? Condition::kEqual : Condition::kNotEqual;
  } else if (fit.is_unsigned && condition >= Condition::kLess && condition <= Condition::kGreater) {
    constexpr int kToUnsigned =
        static_cast<int>(Condition::kBelow) - static_cast<int>(Condition::kLess);
    condition = static_cast<Condition>(static_cast<int>(condition) + kToUnsigned);
  }
  return Resized(make_.Compare(condition, shape, a, b), fit.bytes, bytes);
}

Node* VectorTurn::Both(Node* mask_or_null, Node* mask, int bytes) {
  if (mask_or_null == nullptr) return mask;
  return make_.Binary(VectorOp::kAnd, Integers(bytes), mask_or_null, mask);
}

// Lanes that leave the loop count as going on.
Node* VectorTurn::Reaches(const Block* block, int bytes) {
  if (body_.IsInEveryTurn(block)) return nullptr;
  if (const auto found = known_.find({block, bytes}); found != known_.end()) return found->second;
  Node* any = nullptr;
  for (const Block* from : block->predecessors) {
    const Node* end = from->last;
    Node* mask = Reaches(from, bytes);
    if (end->Is(kBranch) && body_.IsInner(end)) {
      const bool is_true = from->successors[0] == block;
      mask =
          Both(mask, Holds(is_true ? end->condition : Negate(end->condition), end, bytes), bytes);
    }
    if (mask == nullptr) return Fail();
    any = any == nullptr ? mask : make_.Binary(VectorOp::kOr, Integers(bytes), any, mask);
  }
  return known_[{block, bytes}] = any;
}

}  // namespace siphon::optimizer
