// Comparisons, type tests and selections.
#include "optimizer/passes/simplify.h"
#include "optimizer/x64/code_generator.h"

namespace siphon::optimizer {
namespace {

Cond CondOf(Condition condition) {
  using enum Cond;
  constexpr Cond kFirstOfPairs[] = {kEqual, kLess,  kLessOrEqual, kBelow, kBelowOrEqual,
                                    kEqual, kEqual, kEqual,       kEqual};
  const Cond first = kFirstOfPairs[static_cast<int>(condition) / 2];
  return static_cast<int>(condition) % 2 == 0 ? first : siphon::Negate(first);
}

}  // namespace

Cond CodeGenerator::CompareIntegers(Condition condition, Node* left, Node* right) {
  if (right->Has(Node::kFolded) || (left->is_constant() && !right->is_constant())) {
    std::swap(left, right);
    condition = Commute(condition);
  }
  const Kind kind = left->kind;
  const bool tests_bits =
      condition == Condition::kNoCommonBits || condition == Condition::kCommonBits;
  const bool is_immediate = IsImmediate(right) || right->Is(Opcode::kObjectConstant);
  const auto against = [&](const Xbyak::Operand& operand, Reg64 other) {
    if (!is_immediate)
      return tests_bits ? test(operand, Sized(kind, other)) : cmp(operand, Sized(kind, other));
    if (right->Is(Opcode::kObjectConstant)) {
      cmp(operand, INT32_MAX);
      return NoteReference(right);
    }
    if (tests_bits) return test(operand, right->value);
    operand.isREG() && right->value == 0 ? test(operand, operand.getReg())
                                         : cmp(operand, right->value);
  };
  if (left->Has(Node::kFolded)) {
    const Reg64 other = is_immediate ? rax : Use(right);
    const RegExp address = AddressOf(left);
    NoteAccess(left);
    against((IsWide(kind) ? qword : dword)[address], other);
  } else if (is_immediate || tests_bits) {
    const Reg64 other = is_immediate ? rax : Use(right);
    against(UseAny(left), other);
  } else {
    const Reg64 first = Use(left);
    cmp(Sized(kind, first), UseAny(right));
  }
  return CondOf(condition);
}

Cond CodeGenerator::CompareReals(Condition condition, Node* left, Node* right) {
  const bool is_equality = condition <= Condition::kNotEqual;
  // With the operands exchanged, "above" is false for NaN, as "less" is.
  const Xmm first = UseXmm(is_equality ? left : right);
  const AnyOperand second = UseAny(is_equality ? right : left);
  if (left->kind == Kind::kDouble) {
    has_avx_ ? vucomisd(first, second) : ucomisd(first, second);
  } else {
    has_avx_ ? vucomiss(first, second) : ucomiss(first, second);
  }
  if (is_equality) {
    Target is_ordered;
    JumpIf(Cond::kNoParity, is_ordered, Reach::kNear);
    test(rsp, rsp);
    Bind(is_ordered);
    return CondOf(condition);
  }
  const Cond cond = condition <= Condition::kGreaterOrEqual ? Cond::kAbove : Cond::kAboveOrEqual;
  return static_cast<int>(condition) % 2 == 0 ? cond : siphon::Negate(cond);
}

void CodeGenerator::TestClassInEax(const Class* wanted, const Class* likely, bool is_cast) {
  if (wanted->depth < Class::kDisplaySize || IsLeaf(wanted)) {
    return IsLeaf(wanted) ? cmp(eax, Address32(wanted)) : TestSubtype(wanted);
  }
  Target done;
  if (likely != nullptr) {
    cmp(eax, Address32(likely));
    JumpIf(Cond::kEqual, done, Reach::kNear);
  }
  if (is_cast) {
    // It all but always finds the class, so the stub's filter would be of no use.
    Target next;
    mov(eax, dword[rax + offsetof(Class, secondary_supers)]);
    Bind(next);
    cmp(dword[rax], Address32(wanted));
    JumpIf(Cond::kEqual, done, Reach::kNear);
    add(eax, sizeof(uint32_t));
    cmp(dword[rax - sizeof(uint32_t)], 0);
    JumpIf(Cond::kNotEqual, next);
    test(eax, eax);
  } else {
    push(rcx);
    mov(ecx, Address32(wanted));
    CallFar(stubs.is_secondary_subtype);
    pop(rcx);
  }
  Bind(done);
}

// Sets ZF if the first condition of the pair holds.
void CodeGenerator::TestType(const Node* node) {
  const Reg64 operand = Use(node->input(0));
  Node* wanted = node->input(1);
  const Reg64 dynamic = wanted->is_constant() ? rax : Use(wanted);
  Target done;
  if (node->condition >= Condition::kCastable) {
    test(operand.cvt32(), operand.cvt32());
    JumpIf(Cond::kEqual, done, Reach::kNear);
  } else if (node->condition >= Condition::kInstanceOf) {
    cmp(operand.cvt32(), 1);
    JumpIf(Cond::kBelow, done, Reach::kNear);
  }
  node->condition >= Condition::kInstanceOf ? mov(eax, dword[InObject(operand, 0)])
                                            : mov(eax, operand.cvt32());
  if (wanted->is_constant()) {
    TestClassInEax(FromAddress32<Class>(static_cast<uint32_t>(wanted->value)), node->klass,
                   node->Is(Opcode::kGuard) && static_cast<int>(node->condition) % 2 == 0);
  } else {
    cmp(eax, dynamic.cvt32());
    JumpIf(Cond::kEqual, done, Reach::kNear);
    push(rcx);
    push(rdx);
    mov(ecx, dynamic.cvt32());
    TestSubtypeOfEcx();
    pop(rdx);
    pop(rcx);
  }
  Bind(done);
}

Cond CodeGenerator::EmitTest(const Node* node) {
  const Condition condition = node->condition;
  if (IsFloating(node->input(0)->kind))
    return CompareReals(condition, node->input(0), node->input(1));
  if (condition < Condition::kSubtype || condition == Condition::kNoCommonBits ||
      condition == Condition::kCommonBits) {
    return CompareIntegers(condition, node->input(0), node->input(1));
  }
  TestType(node);
  return CondOf(condition);
}

void CodeGenerator::EmitSelect(Node* node) {
  Cond condition = EmitTest(node);
  Node* if_true = node->input(2);
  Node* if_false = node->input(3);
  if (if_true->IsConstant(0) ||
      (!if_true->is_constant() && EndsHere(if_true) && IsInRegister(if_true))) {
    std::swap(if_true, if_false);
    condition = siphon::Negate(condition);
  }
  const auto code = static_cast<uint8_t>(condition);
  if (!IsFloating(node->kind) && if_true->IsConstant(1) && if_false->IsConstant(0)) {
    const Reg64 result = Define(node);
    db(0x0f), db(0x90 | code), db(0xc0);  // setcc al
    return movzx(result.cvt32(), al);
  }
  const int source =
      IsFloating(node->kind) ? kFirstXmm + UseXmm(if_true).getIdx() : Use(if_true).getIdx();
  const int result = DefineAsCopy(node, if_false);
  if (IsFloating(node->kind)) {
    Target done;
    JumpIf(siphon::Negate(condition), done, Reach::kNear);
    MoveRegister(node->kind, result, source);
    return Bind(done);
  }
  cmovo(Sized(node->kind, result), Sized(node->kind, source));
  rewrite(getSize() - 2, 0x40 | code, 1);
}

void CodeGenerator::EmitThreeWayCompare(Node* node) {
  Node* left = node->input(0);
  if (left->kind == Kind::kLong) {
    const Reg64 first = Use(left);
    cmp(first, UseAny(node->input(1)));
    return SignOfComparison(Op::kLcmp, Define(node), rax);
  }
  CompareReals(Condition::kLess, node->input(1), left);
  SignOfComparison(node->value > 0 ? Op::kDcmpg : Op::kDcmpl, Define(node), rax);
}

}  // namespace siphon::optimizer
