#include "optimizer/passes/facts.h"

namespace siphon::optimizer {
namespace {

using enum Condition;

// How two integers can relate, as signed and as unsigned numbers.
enum Order { kSame = 1, kLessBelow = 2, kLessAbove = 4, kGreaterBelow = 8, kGreaterAbove = 16 };
constexpr int kAnyOrder = 31;

int OrdersOf(Condition condition) {
  constexpr int kOrders[] = {kSame, kLessBelow | kLessAbove, kSame | kLessBelow | kLessAbove,
                             kLessBelow | kGreaterBelow, kSame | kLessBelow | kGreaterBelow};
  const int index = static_cast<int>(condition);
  return index % 2 == 0 ? kOrders[index / 2] : kAnyOrder & ~kOrders[index / 2];
}

int OrdersOf(Range a, Range b) {
  int orders = kAnyOrder;
  if (a.high < b.low || b.high < a.low) orders &= ~kSame;
  if (a.low >= b.high) orders &= ~(kLessBelow | kLessAbove);
  if (a.high <= b.low) orders &= ~(kGreaterBelow | kGreaterAbove);
  if (a.low >= 0) orders &= ~kLessAbove;
  if (b.low >= 0) orders &= ~kGreaterBelow;
  return orders;
}

Range Restrict(Range range, Condition condition, Range other) {
  if ((condition == kBelow || condition == kBelowOrEqual) && other.low >= 0) {
    range.low = std::max<int64_t>(range.low, 0);
    condition = condition == kBelow ? kLess : kLessOrEqual;
  }
  if (condition == kEqual || condition == kLess || condition == kLessOrEqual) {
    range.high = std::min(range.high, other.high - (condition == kLess && other.high > INT64_MIN));
  }
  if (condition == kEqual || condition == kGreater || condition == kGreaterOrEqual) {
    range.low = std::max(range.low, other.low + (condition == kGreater && other.low < INT64_MAX));
  }
  return range;
}

const Class* ClassOfConstant(const Node* constant) {
  return FromAddress32<const Class>(static_cast<uint32_t>(constant->value));
}

}  // namespace

void Facts::AddFor(Node* left, Fact fact) {
  if (left->is_constant()) return;
  if (left->id >= std::ssize(newest_)) newest_.resize(graph_.node_count());
  fact.older = newest_[left->id];
  newest_[left->id] = graph_.zone().New<Fact>(fact);
}

void Facts::Add(Test test, Block* block, Node* check) {
  if (IsFloating(test.left->kind)) return;
  Node* left = Unwrap(test.left);
  Node* right = Unwrap(test.right);
  AddFor(left, {test.condition, right, block, check, nullptr});
  if (test.condition < kSubtype)
    AddFor(right, {Commute(test.condition), left, block, check, nullptr});
  if (test.condition == kEqual && left->Is(Opcode::kLoadClass) && right->is_constant()) {
    AddFor(Unwrap(left->input(0)), {kInstanceOf, right, block, check, nullptr});
  }
}

template <typename Visit>
void Facts::ForEachFact(const Node* left, const Block* block, Visit visit) const {
  constexpr int kMostFacts = 12;
  const Fact* fact = left->id < std::ssize(newest_) ? newest_[left->id] : nullptr;
  for (int i = 0; fact != nullptr && i < kMostFacts; ++i, fact = fact->older) {
    if (fact->block->Dominates(block) && !visit(*fact)) return;
  }
}

std::optional<Facts::Verdict> Facts::DecideType(Test test, const Block* block) const {
  std::optional<Verdict> verdict;
  const bool is_negated = static_cast<int>(test.condition) % 2 != 0;
  const Condition asked = is_negated ? Negate(test.condition) : test.condition;
  ForEachFact(test.left, block, [&](const Fact& fact) {
    if (fact.right == test.right && (fact.condition == asked || fact.condition == Negate(asked))) {
      verdict = {fact.condition == test.condition, fact.check};
    } else if (fact.condition == kInstanceOf ||
               (fact.condition == kCastable && asked == kCastable)) {
      const bool follows = asked >= kInstanceOf && fact.right->is_constant() &&
                           test.right->is_constant() &&
                           ClassOfConstant(fact.right)->IsSubtypeOf(ClassOfConstant(test.right));
      if (follows) verdict = {!is_negated, fact.check};
      if (asked == kEqual && test.right->is_null()) verdict = {is_negated, fact.check};
    }
    return !verdict;
  });
  return verdict;
}

std::optional<Facts::Verdict> Facts::Decide(Test test, const Block* block) const {
  test = {test.condition, Unwrap(test.left), Unwrap(test.right)};
  if (IsFloating(test.left->kind)) return {};
  if (test.condition >= kSubtype || test.left->kind == Kind::kReference)
    return DecideType(test, block);
  if (test.left->is_constant()) test = {Commute(test.condition), test.right, test.left};
  if (test.left->id >= std::ssize(newest_) || newest_[test.left->id] == nullptr) return {};
  std::optional<Verdict> verdict;
  const int wanted = OrdersOf(test.condition);
  const Range right = RangeOf(test.right);
  Range left = RangeOf(test.left);
  int orders = OrdersOf(left, right);
  int used = 0;
  ForEachFact(test.left, block, [&](const Fact& fact) {
    if (fact.condition >= kSubtype) return true;
    ++used;
    left = Restrict(left, fact.condition, RangeOf(fact.right, 1));
    orders &= OrdersOf(left, right);
    if (fact.right == test.right) orders &= OrdersOf(fact.condition);
    if ((orders & wanted) != 0 && (orders & ~wanted) != 0) return true;
    verdict = {(orders & ~wanted) == 0, used == 1 ? fact.check : nullptr};
    return false;
  });
  return verdict;
}

}  // namespace siphon::optimizer
