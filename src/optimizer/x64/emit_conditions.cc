// Comparisons, type tests and selections.
#include "optimizer/passes/simplify.h"
#include "optimizer/x64/emitter.h"

namespace siphon::optimizer {
namespace {

bool IsFirstOfPair(Condition condition) { return static_cast<int>(condition) % 2 == 0; }

Cond CondOf(Condition condition) {
  using enum Cond;
  constexpr Cond kFirstOfPairs[] = {kEqual, kLess,  kLessOrEqual, kBelow, kBelowOrEqual,
                                    kEqual, kEqual, kEqual,       kEqual};
  const Cond first = kFirstOfPairs[static_cast<int>(condition) / 2];
  return IsFirstOfPair(condition) ? first : siphon::Negate(first);
}

}  // namespace

void Emitter::CompareIntegers() {
  const Condition condition = instruction_->condition;
  const bool tests_bits =
      condition == Condition::kNoCommonBits || condition == Condition::kCommonBits;
  const Node* right = operand(1).value;
  if (!IsImmediateAt(1)) {
    const Xbyak::Reg32e first = Sized(right->kind, Register(0));
    return tests_bits ? test(Any(1), first) : cmp(first, Any(1));
  }
  const AnyOperand any = Any(0);
  const Xbyak::Operand& left = any;
  if (right->Is(Opcode::kObjectConstant)) {
    cmp(left, INT32_MAX);
    return NoteReference(right);
  }
  if (tests_bits)
    return test(left, left.isBit(8) ? static_cast<uint8_t>(right->value) : right->value);
  left.isREG() && right->value == 0 ? test(left, left.getReg()) : cmp(left, right->value);
}

void Emitter::CompareReals(Kind kind, const Xmm& first, const Xbyak::Operand& second) {
  if (kind == Kind::kDouble) return has_avx_ ? vucomisd(first, second) : ucomisd(first, second);
  has_avx_ ? vucomiss(first, second) : ucomiss(first, second);
}

Reg64 Emitter::TestedClass() const {
  return instruction_->condition >= Condition::kInstanceOf ? rax : Register(0);
}

// A cast all but always finds the class, so the stub's filter would be of no use.
void Emitter::SearchSupers(Target& found) {
  Target next;
  mov(eax, dword[TestedClass() + offsetof(Class, secondary_supers)]);
  Bind(next);
  cmp(dword[rax], static_cast<uint32_t>(operand(1).value->value));
  JumpIf(Cond::kEqual, found, Reach::kNear);
  add(eax, sizeof(uint32_t));
  cmp(dword[rax - sizeof(uint32_t)], 0);
  JumpIf(Cond::kNotEqual, next);
  test(eax, eax);
}

void Emitter::TestClass(const Class* wanted, const Class* likely, bool is_cast) {
  const Reg64 klass = TestedClass();
  if (IsLeaf(wanted)) return cmp(klass.cvt32(), Address32(wanted));
  if (wanted->depth < Class::kDisplaySize) {
    return cmp(dword[klass + offsetof(Class, display) + wanted->depth * sizeof(uint32_t)],
               Address32(wanted));
  }
  Target done;
  if (likely != nullptr) {
    cmp(klass.cvt32(), Address32(likely));
    if (is_cast) {
      SlowPath& unlikely = Defer();
      unlikely.is_for_cast = true;
      JumpIf(Cond::kNotEqual, unlikely.entry);
      return Bind(unlikely.resume);
    }
    JumpIf(Cond::kEqual, done, Reach::kNear);
  }
  if (is_cast) {
    SearchSupers(done);
  } else {
    MoveRegister(Kind::kInt, kRax, klass.getIdx());
    push(rcx);
    mov(ecx, Address32(wanted));
    CallFar(stubs.is_secondary_subtype);
    pop(rcx);
  }
  Bind(done);
}

// Sets ZF if the first condition of the pair holds.
void Emitter::TestType() {
  const Condition condition = instruction_->condition;
  const Reg64 tested = Register(0);
  Target done;
  if (condition >= Condition::kCastable) {
    test(tested.cvt32(), tested.cvt32());
    JumpIf(Cond::kEqual, done, Reach::kNear);
  } else if (condition >= Condition::kInstanceOf) {
    cmp(tested.cvt32(), 1);
    JumpIf(Cond::kBelow, done, Reach::kNear);
  }
  const Reg64 klass = TestedClass();
  if (condition >= Condition::kInstanceOf) mov(eax, dword[InObject(tested, 0)]);
  if (IsImmediateAt(1)) {
    TestClass(FromAddress32<Class>(static_cast<uint32_t>(operand(1).value->value)), node_->klass,
              node_->Is(Opcode::kGuard) && IsFirstOfPair(condition));
  } else {
    cmp(klass.cvt32(), Register(1).cvt32());
    JumpIf(Cond::kEqual, done, Reach::kNear);
    MoveRegister(Kind::kInt, kRax, klass.getIdx());
    push(rcx);
    push(rdx);
    mov(ecx, Register(1).cvt32());
    TestSubtypeOfEcx();
    pop(rdx);
    pop(rcx);
  }
  Bind(done);
}

Cond Emitter::EmitTest() {
  const Condition condition = instruction_->condition;
  const Kind kind = operand(0).value->kind;
  if (!IsFloating(kind)) {
    IsTypeTest(condition) ? TestType() : CompareIntegers();
    return CondOf(condition);
  }
  CompareReals(kind, XmmRegister(0), Any(1));
  if (TestsRealEquality()) return CondOf(condition);
  const Cond cond = condition <= Condition::kGreaterOrEqual ? Cond::kAbove : Cond::kAboveOrEqual;
  return IsFirstOfPair(condition) ? cond : siphon::Negate(cond);
}

// Then the flags say "equal" for NaN too, unless the parity is looked at.
bool Emitter::TestsRealEquality() const {
  return IsFloating(operand(0).value->kind) && instruction_->condition <= Condition::kNotEqual;
}

void Emitter::JumpOnTest(Cond condition, Target& target) {
  Target unequal;
  if (TestsRealEquality()) {
    condition == Cond::kEqual ? JumpIf(Cond::kParity, unequal, Reach::kNear)
                              : JumpIf(Cond::kParity, target);
  }
  JumpIf(condition, target);
  Bind(unequal);
}

void Emitter::EmitSelect() {
  Cond condition = EmitTest();
  if (TestsRealEquality()) {
    Target is_ordered;
    JumpIf(Cond::kNoParity, is_ordered, Reach::kNear);
    test(rsp, rsp);
    Bind(is_ordered);
  }
  const Kind kind = node_->kind;
  int chosen = 2;
  int otherwise = 3;
  const bool is_truth = !IsFloating(kind) && IsImmediate(operand(2).value) &&
                        (operand(2).value->value | 1) == 1 &&
                        operand(3).value->IsConstant(operand(2).value->value ^ 1);
  if (is_truth ? operand(chosen).value->value == 0
               : IsInResult(chosen) || (IsImmediateAt(chosen) && !IsInResult(otherwise))) {
    std::swap(chosen, otherwise);
    condition = siphon::Negate(condition);
  }
  const auto code = static_cast<uint8_t>(condition);
  if (is_truth) {
    db(0x0f), db(0x90 | code), db(0xc0);  // setcc al
    return movzx(Result().cvt32(), al);
  }
  CopyTo(result_number(), operand(otherwise));
  if (ClassOf(kind) == kVectorClass) {
    Target done;
    JumpIf(siphon::Negate(condition), done, Reach::kNear);
    CopyTo(result_number(), operand(chosen));
    return Bind(done);
  }
  const bool is_in_register = operand(chosen).storage.is_register();
  if (!is_in_register) CopyTo(kRax, operand(chosen));
  cmovo(Sized(kind, Result()), Sized(kind, is_in_register ? Register(chosen) : rax));
  rewrite(getSize() - 2, 0x40 | code, 1);
}

void Emitter::EmitCompare() {
  const Kind kind = operand(0).value->kind;
  if (kind == Kind::kLong) {
    cmp(Register(0), Any(1));
    return SignOfComparison(Op::kLcmp, Result(), rax);
  }
  CompareReals(kind, XmmRegister(0), Any(1));
  SignOfComparison(node_->value > 0 ? Op::kDcmpg : Op::kDcmpl, Result(), rax);
}

}  // namespace siphon::optimizer
