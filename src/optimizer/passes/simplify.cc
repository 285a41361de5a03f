// Folding and algebra of values. Tests, ranges and types are in known_values.cc.
#include "optimizer/passes/simplify.h"

#include <bit>
#include <cmath>

namespace siphon::optimizer {
namespace {

using enum Opcode;

double RealOf(const Node* constant) {
  return constant->kind == Kind::kFloat
             ? std::bit_cast<float>(static_cast<int32_t>(constant->value))
             : std::bit_cast<double>(constant->value);
}

// Then it is all that keeps an access below the test that decided the check, whatever the index.
bool WasBoundsCheck(const Node* refine) {
  return refine->kind == Kind::kInt && refine->reason != TrapReason::kUnreached;
}

class Simplifier {
 public:
  Simplifier(Graph& graph, Node* node)
      : graph_(graph), node_(node), bits_(node->kind == Kind::kLong ? 64 : 32) {}

  Node* Run();

 private:
  Node* Constant(int64_t value) { return graph_.Constant(node_->kind, value); }
  Node* Real(double value) {
    return Constant(node_->kind == Kind::kFloat ? std::bit_cast<int32_t>(static_cast<float>(value))
                                                : std::bit_cast<int64_t>(value));
  }
  Node* Make(Opcode op, Kind kind, std::initializer_list<Node*> inputs) {
    return InsertSimplified(graph_, node_, graph_.NewNode(op, kind, inputs));
  }
  Node* Make(Opcode op, Node* left, Node* right) { return Make(op, left->kind, {left, right}); }
  Node* Make(Opcode op, Node* left, int64_t right) {
    const bool is_shift = op >= kShl && op <= kRotateRight;
    return Make(op, left, graph_.Constant(is_shift ? Kind::kInt : left->kind, right));
  }

  Node* FoldIntegers(int64_t a, int64_t b);
  Node* Integers(Node* left, Node* right);
  Node* WithConstant(Node* left, int64_t right);
  Node* Rotation(Node* left, Node* right);
  Node* DivideByConstant(Node* dividend, int64_t divisor);
  Node* Reals(Node* left, Node* right);
  Node* Unary(Node* operand);
  Node* Conversion(Node* operand);
  Node* Selection();
  Node* Metadata(const Node* address);

  Graph& graph_;
  Node* const node_;
  const int bits_;
};

Node* Simplifier::FoldIntegers(int64_t a, int64_t b) {
  const uint64_t x = a;
  const uint64_t y = b;
  const uint64_t unsigned_a = bits_ == 32 ? static_cast<uint32_t>(a) : x;
  const int count = static_cast<int>(b & (bits_ - 1));
  const auto give = [&](uint64_t value) { return Constant(static_cast<int64_t>(value)); };
  switch (node_->op) {
    case kAdd:
      return give(x + y);
    case kSub:
      return give(x - y);
    case kMul:
      return give(x * y);
    case kDiv:
      return b == 0 ? node_ : b == -1 ? give(-x) : Constant(a / b);
    case kRem:
      return b == 0 ? node_ : Constant(b == -1 ? 0 : a % b);
    case kAnd:
      return give(x & y);
    case kOr:
      return give(x | y);
    case kXor:
      return give(x ^ y);
    case kShl:
      return give(x << count);
    case kShr:
      return Constant(a >> count);
    case kUshr:
      return give(unsigned_a >> count);
    case kRotateRight:
      return give(unsigned_a >> count | x << (-count & (bits_ - 1)));
    case kMin:
      return Constant(std::min(a, b));
    case kMax:
      return Constant(std::max(a, b));
    default:
      return Constant(static_cast<int64_t>(__int128{a} * b >> 64));
  }
}

// By multiplying with the reciprocal, rounded up and scaled. The divisor is at least 2.
Node* Simplifier::DivideByConstant(Node* dividend, int64_t divisor) {
  const bool is_natural = RangeOf(dividend).low >= 0;
  const int log = std::bit_width(static_cast<uint64_t>(divisor - 1));
  if (std::has_single_bit(static_cast<uint64_t>(divisor))) {
    if (is_natural) return Make(kShr, dividend, log);
    Node* bias = Make(kUshr, Make(kShr, dividend, bits_ - 1), bits_ - log);
    return Make(kShr, Make(kAdd, dividend, bias), log);
  }
  const auto reciprocal =
      static_cast<int64_t>((static_cast<unsigned __int128>(1) << (bits_ - 1 + log)) / divisor + 1);
  Node* floor;
  if (bits_ == 32) {
    Node* product = Make(kMul, Make(kConvert, Kind::kLong, {dividend}), reciprocal);
    floor = Make(kConvert, Kind::kInt, {Make(kShr, product, 31 + log)});
  } else {  // The reciprocal has its top bit set, so the signed product lacks one dividend.
    floor = Make(kShr, Make(kAdd, Make(kMulHigh, dividend, reciprocal), dividend), log - 1);
  }
  return is_natural ? floor : Make(kSub, floor, Make(kShr, dividend, bits_ - 1));
}

Node* Simplifier::WithConstant(Node* left, int64_t right) {
  const Opcode op = node_->op;
  const Node* inner = left->Is(op) && left->input(1)->is_constant() ? left->input(1) : nullptr;
  if (inner != nullptr && (op == kAdd || op == kAnd || op == kOr || op == kXor || op == kMul)) {
    return Make(op, left->input(0), FoldIntegers(inner->value, right));
  }
  const bool is_power = right > 0 && std::has_single_bit(static_cast<uint64_t>(right));
  switch (op) {
    case kAdd:
    case kXor:
      return right == 0 ? left : node_;
    case kSub:
      return Make(kAdd, left, static_cast<int64_t>(-static_cast<uint64_t>(right)));
    case kMul:
      if (right == 0) return Constant(0);
      if (right == -1) return Make(kNeg, node_->kind, {left});
      return is_power ? Make(kShl, left, std::countr_zero(static_cast<uint64_t>(right))) : node_;
    case kDiv:
      return right == 1 ? left : right > 1 ? DivideByConstant(left, right) : node_;
    case kRem:
      if (right <= 0) return node_;
      if (is_power && RangeOf(left).low >= 0) return Make(kAnd, left, right - 1);
      return Make(kSub, left, Make(kMul, Make(kDiv, left, right), right));
    case kAnd: {
      if (right == 0) return Constant(0);
      const Range range = RangeOf(left);
      const bool is_mask = right > 0 && std::has_single_bit(static_cast<uint64_t>(right) + 1);
      if (right == -1 || (is_mask && range.low >= 0 && range.high <= right)) return left;
      return node_;
    }
    case kOr:
      return right == 0 ? left : right == -1 ? Constant(-1) : node_;
    case kShl:
    case kShr:
    case kUshr:
    case kRotateRight:
      node_->inputs[1] = graph_.Int(static_cast<int32_t>(right & (bits_ - 1)));
      return (right & (bits_ - 1)) == 0 ? left : node_;
    default:
      return node_;
  }
}

Node* Simplifier::Rotation(Node* left, Node* right) {
  if (left->Is(kShl)) std::swap(left, right);
  if (!left->Is(kUshr) || !right->Is(kShl) || left->input(0) != right->input(0)) return node_;
  Node* down = left->input(1);
  Node* up = right->input(1);
  const auto negates = [](const Node* a, const Node* b) { return a->Is(kNeg) && a->input(0) == b; };
  const bool complement = down->is_constant() && up->is_constant()
                              ? down->value + up->value == bits_
                              : node_->Is(kOr) && (negates(down, up) || negates(up, down));
  return complement ? Make(kRotateRight, left->input(0), down) : node_;
}

Node* Simplifier::Integers(Node* left, Node* right) {
  const Opcode op = node_->op;
  if (left->is_constant() && right->is_constant()) return FoldIntegers(left->value, right->value);
  if (op == kMin || op == kMax) {
    const Range a = RangeOf(left);
    const Range b = RangeOf(right);
    if (a.high <= b.low || left == right) return op == kMin ? left : right;
    if (b.high <= a.low) return op == kMin ? right : left;
  }
  if (right->is_constant()) return WithConstant(left, right->value);
  if (left == right && (op == kSub || op == kXor)) return Constant(0);
  if (left == right && (op == kAnd || op == kOr)) return left;
  if (op == kSub && left->IsConstant(0)) return Make(kNeg, node_->kind, {right});
  if (op == kSub && left->Is(kAdd) && left->input(0) == right) return left->input(1);
  if (op == kSub && left->Is(kAdd) && left->input(1) == right) return left->input(0);
  return op == kOr || op == kXor || op == kAdd ? Rotation(left, right) : node_;
}

Node* Simplifier::Reals(Node* left, Node* right) {
  if (!right->is_constant()) return node_;
  const double b = RealOf(right);
  if (!left->is_constant()) {
    if (node_->Is(kMul) && b == 2) return Make(kAdd, left, left);
    int exponent = 0;
    const bool has_reciprocal = std::frexp(b, &exponent) == 0.5 && std::abs(exponent) < 100;
    return node_->Is(kDiv) && has_reciprocal ? Make(kMul, left, Real(1 / b)) : node_;
  }
  // For floats, rounding the double's result again gives the same as rounding once.
  const double a = RealOf(left);
  switch (node_->op) {
    case kAdd:
      return Real(a + b);
    case kSub:
      return Real(a - b);
    case kMul:
      return Real(a * b);
    case kDiv:
      return Real(a / b);
    default:
      return node_;
  }
}

Node* Simplifier::Conversion(Node* operand) {
  const Kind kind = node_->kind;
  if (operand->kind == kind) return operand;
  if (kind == Kind::kInt && operand->kind == Kind::kLong && operand->Is(kConvert) &&
      operand->input(0)->kind == Kind::kInt) {
    return operand->input(0);
  }
  if (!operand->is_constant()) return node_;
  if (IsFloating(operand->kind)) {
    const double real = RealOf(operand);
    if (std::isnan(real)) return node_;
    if (IsFloating(kind)) return Real(real);
    return std::abs(real) < 2e9 ? Constant(static_cast<int64_t>(real)) : node_;
  }
  if (kind == Kind::kFloat) return Real(static_cast<float>(operand->value));
  return kind == Kind::kDouble ? Real(static_cast<double>(operand->value))
                               : Constant(operand->value);
}

Node* Simplifier::Unary(Node* operand) {
  const int64_t value = operand->value;
  if (node_->Is(kNarrow)) {
    const BasicType type = node_->memory_type;
    const auto narrow = [&](int64_t wide) -> int64_t {
      if (type == BasicType::kByte) return static_cast<int8_t>(wide);
      return type == BasicType::kChar ? static_cast<uint16_t>(wide) : static_cast<int16_t>(wide);
    };
    if (operand->is_constant()) return Constant(narrow(value));
    const Range range = RangeOf(operand);
    return narrow(range.low) == range.low && narrow(range.high) == range.high ? operand : node_;
  }
  if (node_->Is(kReinterpret)) {
    if (operand->Is(kReinterpret)) return operand->input(0);
    return operand->is_constant() ? Constant(value) : node_;
  }
  if (IsFloating(operand->kind)) {
    return node_->Is(kNeg) && operand->is_constant() ? Real(-RealOf(operand)) : node_;
  }
  if (node_->Is(kAbs) && RangeOf(operand).low >= 0) return operand;
  if (!operand->is_constant()) return node_;
  const int width = operand->kind == Kind::kLong ? 64 : 32;
  const uint64_t pattern =
      width == 32 ? static_cast<uint32_t>(value) : static_cast<uint64_t>(value);
  switch (node_->op) {
    case kNeg:
    case kAbs:
      return Constant(static_cast<int64_t>(-pattern));
    case kBitCount:
      return Constant(std::popcount(pattern));
    case kLeadingZeros:
      return Constant(width - static_cast<int>(std::bit_width(pattern)));
    case kTrailingZeros:
      return Constant(std::min(width, std::countr_zero(pattern)));
    default:
      return node_;
  }
}

Node* Simplifier::Selection() {
  Node* if_true = node_->input(2);
  Node* if_false = node_->input(3);
  if (if_true == if_false) return if_true;
  Test test{node_->condition, node_->input(0), node_->input(1)};
  if (const std::optional<bool> outcome = SimplifyTest(graph_, test))
    return *outcome ? if_true : if_false;
  node_->condition = test.condition;
  node_->inputs[0] = test.left;
  node_->inputs[1] = test.right;
  if (test.condition <= Condition::kNotEqual && test.left->kind == Kind::kInt &&
      node_->kind == Kind::kInt && test.right->IsConstant(0)) {
    if (test.condition == Condition::kEqual) std::swap(if_true, if_false);
    const Range range = RangeOf(test.left);
    if (if_true->IsConstant(1) && if_false->IsConstant(0) && range.low >= 0 && range.high <= 1) {
      return test.left;
    }
  }
  return node_;
}

Node* Simplifier::Metadata(const Node* address) {
  if (!address->is_constant()) return node_;
  const auto* place =
      FromAddress32<const char>(static_cast<uint32_t>(address->value + node_->value));
  switch (node_->memory_type) {
    case BasicType::kByte:
      return Constant(*reinterpret_cast<const int8_t*>(place));
    case BasicType::kChar:
      return Constant(*reinterpret_cast<const uint16_t*>(place));
    case BasicType::kInt:
      return Constant(*reinterpret_cast<const int32_t*>(place));
    default:
      return node_;
  }
}

Node* Simplifier::Run() {
  if (node_->input_count() == 0) return node_;
  Node* first = node_->input(0);
  if (node_->op >= kAdd && node_->op <= kMulHigh) {
    if (node_->kind == Kind::kVector) return node_;
    if (node_->HasProperty(kCommutative) && first->is_constant()) {
      std::swap(node_->inputs[0], node_->inputs[1]);
    }
    return IsFloating(node_->kind) ? Reals(node_->input(0), node_->input(1))
                                   : Integers(node_->input(0), node_->input(1));
  }
  switch (node_->op) {
    case kNeg:
    case kAbs:
    case kBitCount:
    case kLeadingZeros:
    case kTrailingZeros:
    case kNarrow:
    case kReinterpret:
      return node_->kind == Kind::kVector ? node_ : Unary(first);
    case kConvert:
      return Conversion(first);
    case kSelect:
      return Selection();
    case kCompare: {
      const Node* second = node_->input(1);
      if (first->kind != Kind::kLong || !first->is_constant() || !second->is_constant())
        return node_;
      return Constant((first->value > second->value) - (first->value < second->value));
    }
    case kArrayLength: {
      const Node* array = Unwrap(first);
      if (array->Is(kObjectConstant) && array->value >= 0) return Constant(array->value);
      return array->Is(kNewArray) ? array->input(0) : node_;
    }
    case kLoadClass:
      for (const Node* object : {first, Unwrap(first)}) {
        if (object->type.is_exact) return graph_.ClassConstant(object->type.klass);
      }
      return node_;
    case kLoadField:
      return Unwrap(first)->Is(kBox) && node_->field != nullptr &&
                     node_->field->holder == Unwrap(first)->klass
                 ? Unwrap(first)->input(0)
                 : node_;
    case kLoadMetadata:
      return Metadata(first);
    case kRefine:
      if (first->is_constant()) return WasBoundsCheck(node_) ? node_ : first;
      node_->type = Intersection(first->type, node_->type);
      return node_->kind == Kind::kReference && node_->type == first->type ? first : node_;
    case kNullCheck:
      node_->type = Intersection(first->type, node_->type);
      return first->type.is_non_null ? first : node_;
    case kBoundsCheck: {
      const Range index = RangeOf(first);
      return index.low >= 0 && index.high < RangeOf(node_->input(1)).low ? first : node_;
    }
    case kStoreField:
    case kStoreElement: {
      Node*& value = node_->inputs.back();
      if (Resolve(value)->Is(kNarrow) &&
          SizeShift(value->memory_type) >= SizeShift(node_->memory_type)) {
        value = value->input(0);
      }
      return node_;
    }
    default:
      return node_;
  }
}

}  // namespace

Node* Simplify(Graph& graph, Node* node) { return Simplifier(graph, node).Run(); }

Node* InsertSimplified(Graph& graph, Node* position, Node* node) {
  Node* simpler = Simplify(graph, graph.InsertBefore(position, node));
  if (simpler != node) graph.Remove(node);
  return simpler;
}

Node* NarrowForMemory(Graph& graph, Node* position, Node* value, BasicType type) {
  if (SizeShift(type) >= 2) return value;
  Node* node = graph.NewNode(kNarrow, Kind::kInt, {value});
  node->memory_type = type == BasicType::kBoolean ? BasicType::kByte : type;
  return InsertSimplified(graph, position, node);
}

}  // namespace siphon::optimizer
