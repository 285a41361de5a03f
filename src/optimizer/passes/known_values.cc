// What is known of values without running them: their ranges, their types, the outcomes of tests.
#include <bit>

#include "metaspace/core_classes.h"
#include "optimizer/passes/simplify.h"

namespace siphon::optimizer {
namespace {

using enum Opcode;
using enum Condition;

Range RangeOfType(BasicType type, Range whole) {
  switch (type) {
    case BasicType::kBoolean:
      return {0, 1};
    case BasicType::kByte:
      return {INT8_MIN, INT8_MAX};
    case BasicType::kChar:
      return {0, UINT16_MAX};
    case BasicType::kShort:
      return {INT16_MIN, INT16_MAX};
    default:
      return whole;
  }
}

Range RangeOfBinary(Node* node, Range whole, int depth) {
  const Range a = RangeOf(node->input(0), depth);
  const Range b = RangeOf(node->input(1), depth);
  const auto fit = [&](__int128 low, __int128 high) {
    return low >= whole.low && high <= whole.high
               ? Range{static_cast<int64_t>(low), static_cast<int64_t>(high)}
               : whole;
  };
  const int bits = node->kind == Kind::kLong ? 64 : 32;
  const int count = b.low == b.high ? static_cast<int>(b.low & (bits - 1)) : -1;
  switch (node->op) {
    case kAdd:
      return fit(__int128{a.low} + b.low, __int128{a.high} + b.high);
    case kSub:
      return fit(__int128{a.low} - b.high, __int128{a.high} - b.low);
    case kMul:
      return a.low >= 0 && b.low >= 0 ? fit(__int128{a.low} * b.low, __int128{a.high} * b.high)
                                      : whole;
    case kAnd:
      if (a.low < 0 && b.low < 0) return whole;
      return {0, std::min(a.low < 0 ? whole.high : a.high, b.low < 0 ? whole.high : b.high)};
    case kOr:
    case kXor:
      if (a.low < 0 || b.low < 0) return whole;
      return fit(0, (__int128{1} << std::bit_width(static_cast<uint64_t>(a.high | b.high))) - 1);
    case kShl:
      return count >= 0 && a.low >= 0 ? fit(__int128{a.low} << count, __int128{a.high} << count)
                                      : whole;
    case kUshr:
      if (a.low < 0) return count > 0 ? Range{0, whole.high >> (count - 1)} : whole;
      [[fallthrough]];
    case kShr:
      if (count >= 0) return {a.low >> count, a.high >> count};
      return {std::min<int64_t>(a.low, 0), std::max<int64_t>(a.high, 0)};
    case kMin:
      return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case kMax:
      return {std::max(a.low, b.low), std::max(a.high, b.high)};
    default:
      return whole;
  }
}

const Class* ClassOfConstant(const Node* constant) {
  return FromAddress32<const Class>(static_cast<uint32_t>(constant->value));
}

bool AreDisjoint(Type type, const Class* other) {
  const Class* klass = type.klass;
  if (klass == nullptr || klass->IsSubtypeOf(other)) return false;
  if (type.is_exact) return true;
  if (klass->is_interface() || other->is_interface() || (klass->is_array() && other->is_array())) {
    return false;
  }
  return !other->IsSubtypeOf(klass);
}

// These give the outcome for the first condition of the pair.
std::optional<bool> DecideTypeTest(Test& test, Condition condition) {
  const Node* left = test.left;
  if (condition == kSubtype) {
    if (left == test.right) return true;
    if (!left->is_constant() || !test.right->is_constant()) return {};
    return ClassOfConstant(left)->IsSubtypeOf(ClassOfConstant(test.right));
  }
  if (left->is_null()) return condition == kCastable;
  if (!test.right->is_constant()) return {};
  const Class* wanted = ClassOfConstant(test.right);
  const Type type = left->type;
  if (wanted == ClassOf(CoreClass::kObject) ||
      (type.klass != nullptr && type.klass->IsSubtypeOf(wanted))) {
    if (condition == kCastable || type.is_non_null) return true;
  } else if (AreDisjoint(type, wanted) && (condition == kInstanceOf || type.is_non_null)) {
    return false;
  }
  return {};
}

std::optional<bool> DecideSameObject(const Test& test) {
  const Node* a = Unwrap(test.left);
  const Node* b = Unwrap(test.right);
  if (a == b) return true;
  if (b->is_null() && (test.left->type.is_non_null || a->type.is_non_null)) return false;
  const auto is_distinct = [](const Node* node) {
    return node->is_constant() || node->Is(kNew) || node->Is(kNewArray);
  };
  if (is_distinct(a) && is_distinct(b)) return false;
  return {};
}

std::optional<bool> DecideIntegers(const Test& test, Condition condition) {
  if (condition == kNoCommonBits) {
    if (!test.left->is_constant() || !test.right->is_constant()) return {};
    return (test.left->value & test.right->value) == 0;
  }
  if (Unwrap(test.left) == Unwrap(test.right)) return condition != kLess && condition != kBelow;
  const Range a = RangeOf(test.left);
  const Range b = RangeOf(test.right);
  if (condition == kEqual) {
    if (a.high < b.low || b.high < a.low) return false;
    if (a.low == a.high && b.low == b.high) return true;
    return {};
  }
  if (condition >= kBelow && (a.low < 0 || b.low < 0)) {
    if (a.high < 0 && b.low >= 0) return false;
    return {};
  }
  const bool is_strict = condition == kLess || condition == kBelow;
  if (is_strict ? a.high < b.low : a.high <= b.low) return true;
  if (is_strict ? a.low >= b.high : a.low > b.high) return false;
  return {};
}

// Of `sign` against zero.
Test TestOfComparison(const Node* sign, Condition condition) {
  Node* a = sign->input(0);
  Node* b = sign->input(1);
  if (!IsFloating(a->kind) || condition <= kNotEqual || sign->value > 0) return {condition, a, b};
  return {Commute(condition), b, a};
}

// One step towards the simplest form.
bool Rewrite(Graph& graph, Test& test) {
  Node* left = test.left;
  Node* right = test.right;
  const bool is_equality = test.condition <= kNotEqual;
  if (test.condition >= kSubtype || IsFloating(left->kind)) return false;
  if (left->is_constant() && (!right->is_constant() || (left->is_null() && !right->is_null()))) {
    test = {Commute(test.condition), right, left};
    return true;
  }
  if (left->Is(kLoadMirror) && right->Is(kLoadMirror)) {
    test = {test.condition, left->input(0), right->input(0)};
    return true;
  }
  if (!right->Is(kConstant) || left->kind == Kind::kReference) return false;
  if (left->Is(kCompare) && right->value == 0 && test.condition < kBelow) {
    test = TestOfComparison(left, test.condition);
    return true;
  }
  if (left->Is(kSelect) && left->input(2)->is_constant() && left->input(3)->is_constant()) {
    Test if_true{test.condition, left->input(2), right};
    Test if_false{test.condition, left->input(3), right};
    const std::optional<bool> keeps = SimplifyTest(graph, if_true);
    if (keeps && SimplifyTest(graph, if_false) == !*keeps) {
      test = {*keeps ? left->condition : Negate(left->condition), left->input(0), left->input(1)};
      return true;
    }
  }
  if (is_equality && left->Is(kAnd) && right->value == 0) {
    test = {test.condition == kEqual ? kNoCommonBits : kCommonBits, left->input(0), left->input(1)};
    return true;
  }
  if (is_equality && left->Is(kXor) && left->input(1)->is_constant()) {
    test = {test.condition, left->input(0),
            graph.Constant(left->kind, left->input(1)->value ^ right->value)};
    return true;
  }
  return false;
}

}  // namespace

Range RangeOf(Node* node, int depth) {
  Resolve(node);
  if (node->Is(kConstant)) return {node->value, node->value};
  Range whole =
      node->kind == Kind::kLong ? Range{INT64_MIN, INT64_MAX} : Range{INT32_MIN, INT32_MAX};
  if (node->Has(Node::kNonNegative)) return {0, whole.high};
  switch (node->op) {
    case kArrayLength:
      return {0, INT32_MAX - 2};
    case kNarrow:
    case kLoadField:
    case kLoadElement:
      return RangeOfType(node->memory_type, whole);
    case kBitCount:
    case kLeadingZeros:
    case kTrailingZeros:
      return {0, 64};
    case kCompare:
      return {-1, 1};
    case kCompareAndSet:
      return {0, 1};
    case kCall:
      return node->call->method != nullptr && node->call->method->code != nullptr
                 ? RangeOfType(node->call->method->result_type, whole)
                 : whole;
    default:
      break;
  }
  if (depth-- == 0) return whole;
  const auto either = [&](int first) {
    Range all{whole.high, whole.low};
    for (int i = first; i < node->input_count(); ++i) {
      const Range one = RangeOf(node->input(i), depth);
      all = {std::min(all.low, one.low), std::max(all.high, one.high)};
    }
    return all;
  };
  switch (node->op) {
    // What a check proves is left out, since a fact that is used up here would no longer be tied
    // to that check.
    case kRefine:
    case kBoundsCheck:
      return RangeOf(node->input(0), depth + 1);
    case kConvert: {
      if (IsFloating(node->input(0)->kind)) return whole;
      const Range range = RangeOf(node->input(0), depth);
      return range.low >= whole.low && range.high <= whole.high ? range : whole;
    }
    case kSelect:
      return either(2);
    case kPhi:  // A loop's has only one input while the loop is being built.
      return node->input_count() >= 2 && node->input_count() <= 4 ? either(0) : whole;
    default:
      return node->op >= kAdd && node->op <= kMax ? RangeOfBinary(node, whole, depth) : whole;
  }
}

std::optional<bool> SimplifyTest(Graph& graph, Test& test) {
  while (Rewrite(graph, test)) {
  }
  if (IsFloating(test.left->kind)) return {};
  const bool is_negated = (static_cast<int>(test.condition) & 1) != 0;
  const Condition condition = is_negated ? Negate(test.condition) : test.condition;
  std::optional<bool> outcome;
  if (condition == kSubtype || condition >= kInstanceOf) {
    outcome = DecideTypeTest(test, condition);
  } else if (test.left->kind == Kind::kReference) {
    outcome = DecideSameObject(test);
  } else {
    outcome = DecideIntegers(test, condition);
  }
  if (outcome) return *outcome != is_negated;
  return {};
}

bool IsLeaf(const Class* klass) {
  while (klass->kind == ObjectKind::kReferenceArray) klass = klass->component;
  return klass->kind == ObjectKind::kPrimitiveArray || klass->Is(kAccFinal);
}

Type Intersection(Type known, Type learned) {
  const Class* klass = learned.klass;
  // A class that does not follow from what is known always wins, even if only null can be both. A
  // Refine that added nothing would be dropped, and loads would move above their cast.
  const auto is_better = [&] {
    if (klass == nullptr || known.klass == nullptr) return klass != nullptr;
    if (known.klass->IsSubtypeOf(klass)) return learned.is_exact && !known.is_exact;
    if (!klass->is_interface()) return true;
    return !known.is_exact && (klass->IsSubtypeOf(known.klass) || known.klass->is_interface());
  };
  Type both = is_better() ? learned : known;
  both.is_non_null = known.is_non_null || learned.is_non_null;
  return both;
}

Node* RefineAsElement(Graph& graph, Node* value, const Node* load) {
  if (!load->Is(kLoadElement) || load->kind != Kind::kReference || value->is_constant())
    return nullptr;
  Type type = load->type;
  // A merge of two sorts of array has no type, but may since have given way to one of them.
  const Class* array = load->input(0)->type.klass;
  if (array != nullptr && array->kind == ObjectKind::kReferenceArray)
    type = Intersection(type, {array->component});
  if (type.klass == nullptr || type.klass == ClassOf(CoreClass::kObject)) return nullptr;
  Node* refined = graph.NewNode(kRefine, Kind::kReference, {value});
  refined->type = type;
  return refined;
}

Node* OnlyValueOf(const Node* phi) {
  Node* only = nullptr;
  for (int i = 0; i < phi->input_count(); ++i) {
    Node* input = phi->input(i);
    if (input == only || Unwrap(input) == phi) continue;
    if (only != nullptr) return nullptr;
    only = input;
  }
  return only;
}

Type TypeOfPhi(const Node* phi) {
  Type type{nullptr, false, true};
  bool is_first = true;
  for (int i = 0; i < phi->input_count(); ++i) {
    const Node* input = phi->input(i);
    if (input == phi) continue;
    type.is_non_null &= input->type.is_non_null;
    if (input->is_null()) continue;
    const Class* other = input->type.klass;
    if (is_first) {
      type.klass = input->type.klass;
      type.is_exact = input->type.is_exact;
      is_first = false;
      continue;
    }
    type.is_exact &= input->type.is_exact && other == type.klass;
    if (other == nullptr) type.klass = nullptr;
    while (type.klass != nullptr && !other->IsSubtypeOf(type.klass)) type.klass = type.klass->super;
  }
  return type;
}

}  // namespace siphon::optimizer
