// The instructions for arithmetic and for tests.
#include <bit>

#include "optimizer/x64/selector.h"

namespace siphon::optimizer {

using enum Opcode;

bool Selector::TakeScaledIndex(Node* term, Sum& sum) {
  constexpr int kLargestShift = 3;
  if (!term->Is(kShl) || !CanCover(term) || !term->input(1)->is_constant() ||
      static_cast<uint64_t>(term->input(1)->value) > kLargestShift) {
    return false;
  }
  Bypass(term);
  sum.index = term->input(0);
  sum.shift = static_cast<int>(term->input(1)->value);
  return true;
}

// False unless a lea does more than the one addition.
bool Selector::SelectSum(Node* add) {
  Sum sum;
  Node* const first = add->input(0);
  if (IsImmediate(add->input(1))) {
    if (!first->Is(kAdd) || !CanCover(first) || first->input(1)->is_constant()) return false;
    sum.displacement = add->input(1)->value;
    Bypass(add = first);
  }
  if (TakeScaledIndex(add->input(1), sum)) {
    sum.base = add->input(0);
  } else if (TakeScaledIndex(add->input(0), sum)) {
    sum.base = add->input(1);
  } else if (add == first) {
    sum.base = add->input(0);
    sum.index = add->input(1);
  } else {
    return false;
  }
  current().form = static_cast<uint8_t>(Form::kLea);
  UseMemory(current().node, sum);
  Define();
  return true;
}

bool Selector::SelectMask(Node* node) {
  Node* value = node->input(0);
  Node* mask = node->input(1);
  if (!mask->IsConstant(UINT8_MAX) && !mask->IsConstant(UINT16_MAX) &&
      !mask->IsConstant(UINT32_MAX))
    return false;
  current().form = static_cast<uint8_t>(Form::kZeroExtend);
  const int bits = std::bit_width(static_cast<uint64_t>(mask->value));
  // A narrower access might miss a fault, or wait for a store.
  CanFold(value) && 8 << SizeShift(MemoryTypeOf(value)) == bits ? Fold(value) : UseAny(value);
  UseImmediate(mask);
  Define();
  return true;
}

void Selector::SelectIntegerBinary(Node* node) {
  Node* left = node->input(0);
  Node* right = node->input(1);
  Begin(Form::kBinary, node);
  if ((node->Is(kAdd) && SelectSum(node)) || (node->Is(kAnd) && SelectMask(node))) return;
  if (node->Is(kMul) && IsImmediate(right)) {
    current().form = static_cast<uint8_t>(Form::kMulByConstant);
    Use(left);
    UseImmediate(right);
    return Define();
  }
  const bool is_extreme = node->Is(kMin) || node->Is(kMax);  // They read the second twice.
  if (node->HasProperty(kCommutative) && !IsImmediate(right) && !CanFold(right) && CanFold(left))
    std::swap(left, right);
  if (node->Is(kSub)) {
    UseAnywhere(left);
  } else {
    UseAny(left);
  }
  if (is_extreme) {
    UseAny(right);
  } else {
    IsImmediate(right) ? UseImmediate(right) : UseAnyOrLoad(right);
  }
  node->Is(kSub) || operands_.back().demand == Operand::kMemory ? DefineAsFirst() : Define();
}

void Selector::SelectShift(Node* node) {
  Node* count = node->input(1);
  Begin(Form::kShift, node);
  UseAny(node->input(0));
  const bool has_three_operands = has_avx_ && count->is_constant() == node->Is(kRotateRight);
  if (count->is_constant()) {
    UseImmediate(count);
  } else {
    has_three_operands ? Use(count) : UseFixed(count, kRcx);
  }
  has_three_operands ? Define() : DefineAsFirst();
}

void Selector::SelectDivision(Node* node) {
  Begin(Form::kDivide, node);
  // A constant goes straight to rax.
  const bool swaps = node->Is(kMulHigh) && node->input(1)->is_constant();
  UseAnywhere(node->input(swaps ? 1 : 0));
  Use(node->input(swaps ? 0 : 1));
  Clobber(SetOf(kRdx));
  Define();
}

void Selector::SelectUnary(Node* node) {
  const bool is_real = IsFloating(node->kind);
  Begin(is_real ? Form::kRealUnary : Form::kUnary, node);
  const bool is_in_place =
      (node->Is(kNeg) || node->Is(kAbs) || node->Is(kReverseBytes)) && !(is_real && has_avx_);
  is_in_place ? UseAny(node->input(0)) : Use(node->input(0));
  is_in_place ? DefineAsFirst() : Define();
}

void Selector::SelectRealBinary(Node* node) {
  Node* left = node->input(0);
  Node* right = node->input(1);
  if (node->Is(kMin) || node->Is(kMax)) {
    Begin(Form::kRealExtreme, node);
    UseAny(left);
    Use(right);
    return DefineAsFirst();
  }
  Begin(Form::kRealBinary, node);
  // The order decides which of two NaNs comes out, which Java leaves open.
  if (node->HasProperty(kCommutative) && !right->is_constant() && !CanFold(right) && CanFold(left))
    std::swap(left, right);
  has_avx_ ? Use(left) : UseAny(left);
  UseAnyOrLoad(right);
  has_avx_ ? Define() : DefineAsFirst();
}

void Selector::SelectConversion(Node* node) {
  Begin(Form::kConvert, node);
  Node* input = node->input(0);
  const bool widens = node->Is(kConvert) && input->kind == Kind::kInt;
  widens ? UseAnyOrLoad(input) : Use(input);
  Define();
}

void Selector::AddIntegerTest(Condition condition, Node* left, Node* right) {
  const auto is_whole_load = [&](const Node* value) {
    return CanFold(value) && SizeShift(MemoryTypeOf(value)) >= 2;
  };
  const auto is_immediate = [](const Node* value) {
    return IsImmediate(value) || value->Is(kObjectConstant);
  };
  if (!is_immediate(right) &&
      (is_immediate(left) || (is_whole_load(left) && !is_whole_load(right)))) {
    std::swap(left, right);
    condition = Commute(condition);
  }
  current().condition = condition;
  if (!is_immediate(right)) {
    Use(left);
    return UseAnyOrLoad(right);
  }
  const bool is_byte = CanFold(left) && SizeShift(MemoryTypeOf(left)) == 0 &&
                       right->value == static_cast<int8_t>(right->value);
  is_byte ? Fold(left) : UseAnyOrLoad(left);
  UseImmediate(right);
}

void Selector::AddTest(Condition condition, Node* left, Node* right) {
  current().condition = condition;
  if (IsFloating(left->kind)) {
    // With the operands exchanged, "above" is false for NaN, as "less" is.
    if (condition > Condition::kNotEqual) std::swap(left, right);
    Use(left);
    UseAnyOrLoad(right);
  } else if (IsTypeTest(condition)) {
    Use(left);
    right->is_constant() ? UseImmediate(right) : Use(right);
  } else {
    AddIntegerTest(condition, left, right);
  }
}

}  // namespace siphon::optimizer
