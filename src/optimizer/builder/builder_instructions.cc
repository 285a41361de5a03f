// The builder's dispatch on bytecodes, with arithmetic, branches, returns and locks.
#include <cmath>

#include "classfile/stack_effect.h"
#include "optimizer/builder/builder.h"
#include "runtime/exceptions/trace_seed.h"

namespace siphon::optimizer {
namespace {

constexpr Kind kKindsOfOps[] = {Kind::kInt, Kind::kLong, Kind::kFloat, Kind::kDouble,
                                Kind::kReference};
// In the order of ifeq to ifle.
constexpr Condition kBranchConditions[] = {Condition::kEqual,   Condition::kNotEqual,
                                           Condition::kLess,    Condition::kGreaterOrEqual,
                                           Condition::kGreater, Condition::kLessOrEqual};
// A branch that ran fewer times says too little about the way that it never went.
constexpr double kLeastRunsToPrune = 30;
constexpr double kLeastProbability = 1e-6;
// So many cost no more than the jump through a table, which processors predict less well.
constexpr double kMostComparisons = 4;

}  // namespace

void Builder::BuildInstruction(Instruction instruction) {
  const Op op = instruction.op();
  if (IsBetween(op, Op::kIload, Op::kAload)) {
    Node* value = frame_.slots[instruction.local() + IsWide(kKindsOfOps[op - Op::kIload])];
    return value != nullptr ? Push(value) : compilation_.Fail("unverifiable local");
  }
  if (IsBetween(op, Op::kIstore, Op::kAstore)) {
    const Kind kind = kKindsOfOps[op - Op::kIstore];
    frame_.slots[instruction.local()] = nullptr;
    frame_.slots[instruction.local() + IsWide(kind)] = Pop(kind);
    return;
  }
  if (IsBetween(op, Op::kIconstM1, Op::kIconst5)) return Push(graph_.Int(op - Op::kIconst0));
  if (IsBetween(op, Op::kIaload, Op::kSaload)) return BuildArrayLoad(op);
  if (IsBetween(op, Op::kIastore, Op::kSastore)) return BuildArrayStore(op);
  if (IsShuffle(op)) {
    frame_.top =
        static_cast<int>(Shuffle(op, frame_.slots.data() + frame_.top) - frame_.slots.data());
    return;
  }
  if (IsBetween(op, Op::kIadd, Op::kI2s) && op != Op::kIinc) return BuildArithmetic(op);
  if (IsBetween(op, Op::kLcmp, Op::kDcmpg)) return BuildComparison(op);
  if (IsBetween(op, Op::kIfeq, Op::kIfAcmpne)) {
    Node* right = op >= Op::kIfIcmpeq ? Pop() : graph_.Int(0);
    return BuildBranch(instruction, {kBranchConditions[(op - Op::kIfeq) % 6], Pop(), right});
  }
  if (IsReturn(op)) return BuildReturn();
  if (IsBetween(op, Op::kGetstatic, Op::kPutfield)) return BuildFieldAccess(instruction);
  if (IsInvoke(op)) return BuildInvoke(instruction);
  switch (op) {
    case Op::kNop:
      return;
    case Op::kAconstNull:
      return Push(graph_.Null());
    case Op::kLconst0:
    case Op::kLconst1:
      return Push(graph_.Long(op - Op::kLconst0));
    case Op::kFconst0:
    case Op::kFconst1:
    case Op::kFconst2:
      return Push(Convert(Kind::kFloat, graph_.Int(op - Op::kFconst0)));
    case Op::kDconst0:
    case Op::kDconst1:
      return Push(Convert(Kind::kDouble, graph_.Int(op - Op::kDconst0)));
    case Op::kBipush:
      return Push(graph_.Int(instruction.s1()));
    case Op::kSipush:
      return Push(graph_.Int(instruction.s2()));
    case Op::kLdc:
    case Op::kLdcW:
    case Op::kLdc2W:
      return BuildConstant(instruction.pool_index());
    case Op::kIinc: {
      Node*& local = frame_.slots[instruction.local()];
      local = Binary(Opcode::kAdd, local, graph_.Int(instruction.increment()));
      return;
    }
    case Op::kIfnull:
    case Op::kIfnonnull:
      return BuildBranch(instruction, {kBranchConditions[op - Op::kIfnull], Pop(), graph_.Null()});
    case Op::kGoto:
    case Op::kGotoW:
      return GoTo(instruction.target());
    case Op::kTableswitch:
    case Op::kLookupswitch:
      return BuildSwitch(instruction);
    case Op::kNew:
    case Op::kNewarray:
    case Op::kAnewarray:
    case Op::kMultianewarray:
      return BuildAllocation(instruction);
    case Op::kArraylength:
      return Push(ArrayLength(NullCheckOrThrow(Pop())));
    case Op::kAthrow:
      return BuildThrow();
    case Op::kCheckcast:
    case Op::kInstanceof:
      return BuildInstanceOf(instruction);
    case Op::kMonitorenter:
      if (frame_.lock_count == map_.max_locks()) return compilation_.Fail("unbalanced locks");
      return Lock(NullCheckOrThrow(Pop()), next_bci_);
    case Op::kMonitorexit:
      if (frame_.lock_count == 0 && caller_ == nullptr && graph_.is_loop_entry()) {
        return LeaveToInterpreter();
      }
      if (frame_.lock_count == 0 || Unwrap(Pop()) != LockAt(frame_.lock_count - 1)) {
        return compilation_.Fail("unbalanced locks");
      }
      return Unlock();
    default:
      return compilation_.Fail("subroutine");
  }
}

void Builder::BuildArithmetic(Op op) {
  const PrimitiveEffect effect = kPrimitiveEffects[op - Op::kNop];
  const Kind kind = KindOf(BasicTypeOf(effect.result));
  Node* right = Pop(KindOf(BasicTypeOf(effect.top)));
  if (op >= Op::kI2b) {
    constexpr BasicType kTypes[] = {BasicType::kByte, BasicType::kChar, BasicType::kShort};
    return Push(Narrow(right, kTypes[op - Op::kI2b]));
  }
  if (op >= Op::kI2l) return Push(Convert(kind, right));
  if (effect.below == 0) return Push(Add(Opcode::kNeg, kind, {right}));
  using enum Opcode;
  constexpr Opcode kArithmetic[] = {kAdd, kSub, kMul, kDiv, kRem};
  constexpr Opcode kBitwise[] = {kShl, kShr, kUshr, kAnd, kOr, kXor};
  const Opcode opcode =
      op < Op::kIshl ? kArithmetic[(op - Op::kIadd) / 4] : kBitwise[(op - Op::kIshl) / 2];
  Node* left = Pop(kind);
  if ((opcode == kDiv || opcode == kRem) && !IsFloating(kind)) {
    const Test is_not_zero{Condition::kNotEqual, right, graph_.Constant(kind, 0)};
    if (HasThrown(TrapReason::kArithmetic)) ThrowUnless(is_not_zero, FailedCheck::kDivisor, {});
    Node* guard = Guard(is_not_zero, TrapReason::kArithmetic);
    if (guard != nullptr) right = Refine(right, {}, guard);
  }
  Push(Binary(opcode, left, right));
}

// Whether the next instruction of this block is ifeq, or one of those up to `last`.
bool Builder::IsBranchNext(Op last) const {
  return next_bci_ < source_->end &&
         IsBetween(Instruction(code_.bytes(), next_bci_).raw_op(), Op::kIfeq, last);
}

// It becomes a part of the present one, whose state it shares.
Instruction Builder::TakeNextInstruction() {
  const Instruction instruction(code_.bytes(), next_bci_);
  next_bci_ = instruction.next_bci();
  return instruction;
}

void Builder::BuildComparison(Op op) {
  const Kind kind = op == Op::kLcmp ? Kind::kLong : op <= Op::kFcmpg ? Kind::kFloat : Kind::kDouble;
  Node* right = Pop(kind);
  Node* left = Pop(kind);
  Node* sign = Add(Opcode::kCompare, Kind::kInt, {left, right},
                   op == Op::kFcmpg || op == Op::kDcmpg ? 1 : -1);
  if (!IsBranchNext(Op::kIfle)) return Push(sign);
  const Instruction branch = TakeNextInstruction();
  BuildBranch(branch, {kBranchConditions[branch.op() - Op::kIfeq], sign, graph_.Int(0)});
}

void Builder::BuildInstanceOf(Instruction instruction) {
  Node* object = Pop();
  const bool is_cast = instruction.op() == Op::kCheckcast;
  Class* klass = premises().ClassAt(method_.version(), instruction.pool_index());
  if (klass == nullptr) {  // Only null has come here, or the class would be resolved.
    Guard({Condition::kEqual, object, graph_.Null()}, TrapReason::kUnresolved);
    return Push(is_cast ? graph_.Null() : graph_.Int(0));
  }
  if (is_cast && HasThrown(TrapReason::kType)) {
    Node* wanted = graph_.ClassConstant(compilation_.Use(klass));
    ThrowUnless({Condition::kCastable, object, wanted}, FailedCheck::kCast, {object, wanted});
  }
  if (is_cast) return Push(CheckCast(object, klass));
  Test test{Condition::kInstanceOf, object, graph_.ClassConstant(compilation_.Use(klass))};
  if (!IsBranchNext(Op::kIfne)) return Push(Select(test, graph_.Int(1), graph_.Int(0)));
  const Instruction branch = TakeNextInstruction();
  if (branch.op() == Op::kIfeq) test.condition = Negate(test.condition);
  BuildBranch(branch, test, LikelySubtype(klass));
}

Node* Builder::WithOutcomes(Node* value, uint32_t falses, uint32_t trues) {
  Test holds{trues != 0 ? Condition::kNotEqual : Condition::kEqual, value, graph_.Int(0)};
  if (SimplifyTest(graph_, holds)) return value;
  if (!shared_.prunes || 1.0 * falses + trues < kLeastRunsToPrune || (falses != 0 && trues != 0)) {
    counted_ = {value, falses, trues};
    return value;
  }
  // The interpreter will count the other outcome, whatever has failed here for other handles.
  if (Node* guard = Guard(holds, TrapReason::kIntrinsic)) guard->flags &= ~Node::kNoRecompile;
  return graph_.Int(trues != 0 ? 1 : 0);
}

void Builder::BuildBranch(Instruction branch, Test test, Class* likely) {
  Node* const operand = test.left;
  if (const std::optional<bool> outcome = SimplifyTest(graph_, test)) {
    return GoTo(*outcome ? branch.target() : next_bci_);
  }
  const Test opposite{Negate(test.condition), test.left, test.right};
  BranchProfile seen = profile_ != nullptr ? profile_->BranchAt(branch.bci()) : BranchProfile{};
  if (operand == counted_.value && branch.op() == Op::kIfeq) {
    seen.taken = counted_.falses;
    seen.not_taken = counted_.trues;
  }
  const double total = 1.0 * seen.taken + seen.not_taken;
  if (shared_.prunes && total >= kLeastRunsToPrune && (seen.taken == 0 || seen.not_taken == 0) &&
      !HasFailed(TrapReason::kUnreached)) {
    const Test& holds = seen.taken != 0 ? test : opposite;
    if (branch.bci() == bci_ && branch.op() <= Op::kIfne) {
      // Where the guard fails a boolean is known, so its state need not keep it.
      const Range range = RangeOf(operand);
      const bool fails_on_zero = (branch.op() == Op::kIfeq) == (seen.taken == 0);
      if (fails_on_zero || (range.low >= 0 && range.high <= 1)) {
        StateBefore()->values[top_before_ - 1] = graph_.Int(fails_on_zero ? 0 : 1);
      }
    }
    RefineByTest(holds, Guard(holds, TrapReason::kUnreached, likely));
    return GoTo(seen.taken != 0 ? branch.target() : next_bci_);
  }
  const double probability =
      std::clamp((seen.taken + 0.25) / (total + 0.5), kLeastProbability, 1 - kLeastProbability);
  const Path not_taken = Branch(test, probability, likely);
  RefineByTest(test, nullptr);
  GoTo(branch.target());
  Resume(not_taken);
  RefineByTest(opposite, nullptr);
  GoTo(next_bci_);
}

void Builder::RefineByTest(Test test, Node* guard) {
  if (test.left->kind != Kind::kReference) return;
  if (test.condition == Condition::kInstanceOf && test.right->is_constant()) {
    Class* klass = FromAddress32<Class>(static_cast<uint32_t>(test.right->value));
    Refine(test.left, {klass, IsLeaf(klass), true}, guard);
  } else if (test.condition == Condition::kNotEqual && test.right->is_null()) {
    Refine(test.left, {.is_non_null = true}, guard);
  }
}

void Builder::BuildSwitch(Instruction instruction) {
  Node* key = Pop();
  const uint32_t* counts = profile_ != nullptr ? profile_->SwitchAt(bci_) : nullptr;
  const auto weight = [&](int i) { return counts != nullptr ? 1.0 * counts[i] : 0; };
  std::vector<Case> cases;
  double total = 0;
  for (int i = 0; i <= instruction.case_count(); ++i) total += weight(i);
  const bool prunes =
      shared_.prunes && total >= 10 * kLeastRunsToPrune && !HasFailed(TrapReason::kUnreached);
  const auto add = [&](int64_t low, int64_t high, int target, double count) {
    if (low > high) return;
    if (prunes && count == 0) target = kPrunedCase;
    count += 1e-3;
    if (!cases.empty() && cases.back().target == target) {
      cases.back().high = static_cast<int32_t>(high);
      cases.back().weight += count;
    } else {
      cases.push_back({static_cast<int32_t>(low), static_cast<int32_t>(high), target, count});
    }
  };
  int gaps = 2;
  for (int i = 1; i < instruction.case_count(); ++i) {
    gaps += instruction.case_key(i) != instruction.case_key(i - 1) + 1;
  }
  int64_t next = INT32_MIN;
  for (int i = 0; i < instruction.case_count(); ++i) {
    const int64_t value = instruction.case_key(i);
    add(next, value - 1, instruction.default_target(), weight(0) / gaps);
    add(value, value, instruction.case_target(i), weight(i + 1));
    next = value + 1;
  }
  add(next, INT32_MAX, instruction.default_target(), weight(0) / gaps);
  if (key->is_constant()) {
    return EnterCase(*std::ranges::lower_bound(cases, key->value, {}, &Case::high));
  }
  DispatchCases(key, cases);
}

void Builder::EnterCase(const Case& taken) {
  taken.target == kPrunedCase ? Deoptimize(TrapReason::kUnreached) : GoTo(taken.target);
}

// The key is in one of the cases, which ascend.
void Builder::DispatchCases(Node* key, std::span<const Case> cases) {
  if (is_dead_) return;
  if (cases.size() == 1) return EnterCase(cases[0]);
  double total = 0;
  for (const Case& each : cases) total += each.weight;
  const Case& hottest = *std::ranges::max_element(cases, {}, &Case::weight);
  if (hottest.weight > total * 0.6 && hottest.low == hottest.high) {
    const Path rest =
        Branch({Condition::kEqual, key, graph_.Int(hottest.low)}, hottest.weight / total);
    EnterCase(hottest);
    Resume(rest);
    std::vector<Case> others;
    for (const Case& each : cases) {
      if (&each == &hottest) continue;
      if (others.empty() || others.back().target != each.target) {
        others.push_back(each);
      } else {
        others.back().high = each.high;
        others.back().weight += each.weight;
      }
    }
    return DispatchCases(key, others);
  }
  const int64_t spread = int64_t{cases.back().low} - cases.front().high;
  // About how many comparisons a search takes.
  double entropy = 0;
  for (const Case& each : cases) entropy -= each.weight / total * std::log2(each.weight / total);
  if (entropy > kMostComparisons && spread <= std::min<int64_t>(1024, 8 * std::ssize(cases))) {
    return BuildTable(key, cases);
  }
  size_t split = 1;
  double below = cases[0].weight;
  while (split + 1 < cases.size() && below + cases[split].weight / 2 < total / 2) {
    below += cases[split++].weight;
  }
  const Path upper = Branch({Condition::kLess, key, graph_.Int(cases[split].low)}, below / total);
  DispatchCases(key, cases.first(split));
  Resume(upper);
  DispatchCases(key, cases.subspan(split));
}

// The first and the last case lie outside the table.
void Builder::BuildTable(Node* key, std::span<const Case> cases) {
  const Case ends[] = {cases.front(), cases.back()};
  const std::span<const Case> inner = cases.subspan(1, cases.size() - 2);
  const int32_t first = inner.front().low;
  const int32_t size = inner.back().high - first + 1;
  double total = 0;
  for (const Case& each : inner) total += each.weight;
  Node* index = Binary(Opcode::kSub, key, graph_.Int(first));
  const Path outside = Branch({Condition::kBelow, index, graph_.Int(size)},
                              total / (total + ends[0].weight + ends[1].weight));
  if (!is_dead_) {
    const std::span<uint16_t> table = graph_.zone().NewArray<uint16_t>(size);
    std::vector<Case> distinct;
    for (const Case& each : inner) {
      const size_t i = std::ranges::find(distinct, each.target, &Case::target) - distinct.begin();
      if (i == distinct.size()) distinct.push_back({0, 0, each.target, 0});
      distinct[i].weight += each.weight;
      std::fill(&table[each.low - first], &table[each.high - first] + 1, i);
    }
    const Path from{block_, frame_};
    Node* node = graph_.NewNode(Opcode::kSwitch, Kind::kVoid, {index});
    node->value = size;
    node->table = table.data();
    End(node);
    for (const Case& each : distinct) {
      Block* block =
          NewBlock(from.block, static_cast<float>(from.block->frequency * each.weight / total));
      graph_.AddEdge(from.block, block);
      Resume({block, from.frame});
      EnterCase(each);
    }
  }
  Resume(outside);
  DispatchCases(key, std::span(ends).first(ends[0].target == ends[1].target ? 1 : 2));
}

void Builder::LeaveToInterpreter() {
  AddCheck(graph_.NewNode(Opcode::kDeoptimize, Kind::kVoid), TrapReason::kStress)->flags |=
      Node::kNoRecompile;
  Resume({});
}

void Builder::BuildReturn() {
  const bool is_synchronized = method_.Is(kAccSynchronized);
  if (caller_ == nullptr && graph_.is_loop_entry() && (is_synchronized || map_.max_locks() > 1)) {
    return LeaveToInterpreter();
  }
  if (frame_.lock_count != (is_synchronized ? 1 : 0)) return compilation_.Fail("unbalanced locks");
  const BasicType type = method_.result_type;
  Node* result = type != BasicType::kVoid ? Narrow(Pop(KindOf(type)), type) : nullptr;
  // Before the unlocking, since its state has the lock.
  if (caller_ == nullptr && type == BasicType::kReference) CheckpointIfAllocating();
  if (is_synchronized) Unlock();
  if (caller_ == nullptr) {
    return End(graph_.NewNode(Opcode::kReturn, Kind::kVoid, NodeSpan(&result, result != nullptr)));
  }
  Frame after = CopyFrame(caller_->frame_);
  if (SlotCount(type) == 2) after.slots[after.top++] = nullptr;
  if (result != nullptr) after.slots[after.top++] = result;
  returns_.Add(graph_.zone(), {block_, after});
  Resume({});
}

void Builder::Lock(Node* object, int resume_bci) {
  LockAt(frame_.lock_count++) = Unwrap(object);
  Node* enter = graph_.NewNode(Opcode::kMonitorEnter, Kind::kVoid, {object});
  enter->state = NewState(frame_, frame_.top, resume_bci, FrameState::Resume::kAtInstruction);
  Add(enter);
}

void Builder::Unlock() { Add(Opcode::kMonitorExit, Kind::kVoid, {LockAt(--frame_.lock_count)}); }

}  // namespace siphon::optimizer
