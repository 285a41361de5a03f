#include "snapshot/code/initializer_analysis.h"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "classfile/descriptor.h"
#include "classfile/stack_effect.h"
#include "runtime/linking/resolution.h"
#include "runtime/loading/class_details.h"
#include "runtime/reflection/exposed_statics.h"

namespace siphon {
namespace {

// Of calls, and of the initialisers of other classes whose fields are read.
constexpr int kDeepestNesting = 6;
constexpr int kLongestCallee = 400;
constexpr int kMostCallees = 2000;

// What an agent's code has computed may be a secret.
bool IsAsOnDisk(const Class* klass) { return LoadAcquire(klass->details->history) == nullptr; }

using Slots = std::vector<Storable>;

struct Findings {
  Mutex<LockRank::kInitializerAnalysis> lock;
  std::unordered_set<const Class*> begun GUARDED_BY(lock);
  std::unordered_map<const Field*, Storable> fields GUARDED_BY(lock);
};

struct Analysis {
  Findings& findings;
  Storable (*of_native)(const Method&, bool);
  int callees_left = kMostCallees;

  Storable OfField(const Field& field, int depth);
};

// One pass in the order of the bytecode. A local is the least of all that was stored in it so far,
// which holds on every path because only a loop leads backwards.
class Walk {
 public:
  Walk(Analysis& analysis, Method& method, Slots arguments, int depth)
      : analysis_(analysis), method_(method), code_(method), depth_(depth) {
    locals_ = std::move(arguments);
    locals_.resize(code_.max_locals + 1, Storable::kContents);
  }

  // Gives what the method returns.
  Storable Run() {
    FindLoops();
    for (const ExceptionHandler& handler : code_.handlers) {
      stacks_at_[handler.handler_pc] = {Storable::kIdentity};
    }
    ForEachInstruction([&](Instruction instruction) {
      const int bci = instruction.bci();
      if (const auto found = stacks_at_.find(bci); found != stacks_at_.end()) {
        stack_ = falls_through_ ? Meet(stack_, found->second) : found->second;
      }
      if (is_loop_head_[bci]) stack_.clear();
      Step(instruction);
      ForEachJumpTarget(instruction, [&](int target) {
        const auto [place, is_new] = stacks_at_.emplace(target, stack_);
        if (!is_new) place->second = Meet(place->second, stack_);
      });
      falls_through_ = FallsThrough(instruction.op());
      if (!falls_through_) stack_.clear();
    });
    return result_;
  }

 private:
  template <typename Visit>
  void ForEachInstruction(Visit visit) const {
    for (int bci = 0; bci < std::ssize(code_.bytecode);) {
      const Instruction instruction(code_.bytecode.data(), bci);
      visit(instruction);
      bci = instruction.next_bci();
    }
  }

  void FindLoops() {
    is_loop_head_.resize(code_.bytecode.size());
    open_loops_.resize(code_.bytecode.size() + 1);
    const auto add_edge = [&](int from, int to) {
      if (to > from) return;
      is_loop_head_[to] = true;
      ++open_loops_[to];
      --open_loops_[from + 1];
    };
    for (const ExceptionHandler& handler : code_.handlers) {
      add_edge(handler.end_pc - 1, handler.handler_pc);
    }
    ForEachInstruction([&](Instruction instruction) {
      ForEachJumpTarget(instruction, [&](int target) { add_edge(instruction.bci(), target); });
    });
    for (size_t bci = 1; bci < open_loops_.size(); ++bci) open_loops_[bci] += open_loops_[bci - 1];
    ForEachInstruction([&](Instruction instruction) {
      if (open_loops_[instruction.bci()] == 0) return;
      const Op op = instruction.op();
      if (op == Op::kIinc || IsBetween(op, Op::kIstore, Op::kAstore)) {
        locals_[instruction.local()] = Storable::kIdentity;
      } else if (op == Op::kPutstatic) {
        StoreStatic(instruction, Storable::kIdentity);
      }
    });
  }

  // A stack holds only its known top: all below that is kIdentity.
  static Slots Meet(const Slots& first, const Slots& second) {
    Slots met(std::min(first.size(), second.size()));
    std::transform(first.end() - std::ssize(met), first.end(), second.end() - std::ssize(met),
                   met.begin(), [](Storable a, Storable b) { return std::min(a, b); });
    return met;
  }

  Slots Pop(int count) {
    const int known = std::min<int>(count, static_cast<int>(stack_.size()));
    Slots popped(count - known, Storable::kIdentity);
    popped.insert(popped.end(), stack_.end() - known, stack_.end());
    stack_.resize(stack_.size() - known);
    return popped;
  }

  void Step(Instruction instruction) {
    const Op op = instruction.op();
    if (IsShuffle(op)) {
      const OpInfo& info = InfoOf(op);
      Slots slots = Pop(info.pops);
      slots.resize(std::max(info.pops, info.pushes));
      stack_.insert(stack_.end(), slots.data(), Shuffle(op, slots.data() + info.pops));
      return;
    }
    const StackEffect effect = EffectOf(code_, instruction);
    const Storable result = Evaluate(instruction, Pop(effect.pops));
    stack_.insert(stack_.end(), SlotCount(effect.result), result);
  }

  Storable Evaluate(Instruction instruction, const Slots& operands) {
    const Op op = instruction.op();
    const Storable least = operands.empty() ? Storable::kContents : std::ranges::min(operands);
    if (kPrimitiveEffects[op - Op::kNop].applies || op == Op::kNewarray || op == Op::kAnewarray ||
        op == Op::kMultianewarray || op == Op::kArraylength) {
      return std::min(least, Storable::kValue);
    }
    if (IsBetween(op, Op::kLdc, Op::kLdc2W)) {
      const ConstantTag tag = code_.TagAt(instruction.pool_index());
      if (tag == ConstantTag::kString) return Storable::kContents;
      return tag == ConstantTag::kDynamic ? Storable::kIdentity : Storable::kValue;
    }
    if (IsBetween(op, Op::kIload, Op::kAload)) return locals_[instruction.local()];
    if (op == Op::kCheckcast) return least;
    if (IsInvoke(op)) return Call(instruction, operands);
    if (op == Op::kGetstatic) {
      const Field* field = PeekField(&method_, instruction.pool_index(), op);
      return field != nullptr ? analysis_.OfField(*field, depth_ + 1) : Storable::kIdentity;
    }
    if (op == Op::kPutstatic) StoreStatic(instruction, least);
    if (IsReturn(op)) result_ = std::min(result_, least);
    if (IsBetween(op, Op::kIstore, Op::kAstore)) {
      locals_[instruction.local()] = std::min(locals_[instruction.local()], least);
    }
    return Storable::kIdentity;
  }

  void StoreStatic(Instruction instruction, Storable value) {
    const Field* field = PeekField(&method_, instruction.pool_index(), Op::kPutstatic);
    if (field == nullptr || field->holder != method_.holder) return;
    if (method_.name->view() != "<clinit>" || !IsInImage(field)) return;
    analysis_.findings.lock.AssertHeld();
    Storable& known = analysis_.findings.fields.emplace(field, value).first->second;
    known = std::min(known, value);
  }

  Storable Call(Instruction instruction, const Slots& arguments) {
    const std::string_view descriptor = code_.MemberAt(instruction.pool_index()).descriptor;
    const char result = ResultDescriptor(descriptor)[0];
    if (result == 'V' || result == 'L' || instruction.op() == Op::kInvokedynamic) {
      return Storable::kIdentity;
    }
    const CallTarget target = PeekCall(&method_, instruction.bci());
    Method* callee = target.method;
    if (callee == nullptr || !IsAsOnDisk(callee->holder) || target.dispatch != Dispatch::kDirect ||
        target.appendix != nullptr) {
      return Storable::kIdentity;
    }
    bool has_storable_arguments = true;
    size_t slot = instruction.op() == Op::kInvokestatic ? 0 : 1;
    for (ParameterReader in(descriptor); !in.done();) {
      const BasicType type = in.NextType();
      has_storable_arguments &=
          type == BasicType::kReference || arguments[slot] != Storable::kIdentity;
      slot += SlotCount(type);
    }
    if (callee->code == nullptr) return analysis_.of_native(*callee, has_storable_arguments);
    if (!has_storable_arguments || depth_ >= kDeepestNesting ||
        callee->code->length > kLongestCallee || !callee->holder->is_initialized() ||
        --analysis_.callees_left < 0) {
      return Storable::kIdentity;
    }
    return Walk(analysis_, *callee, arguments, depth_ + 1).Run();
  }

  Analysis& analysis_;
  Method& method_;
  const MethodView code_;
  const int depth_;
  Slots locals_;
  Slots stack_;
  bool falls_through_ = true;
  std::map<int, Slots> stacks_at_;
  std::vector<bool> is_loop_head_;
  std::vector<int> open_loops_;  // By bci.
  Storable result_ = Storable::kContents;
};

Storable Analysis::OfField(const Field& field, int depth) {
  findings.lock.AssertHeld();
  if (!field.Is(kAccFinal) || !field.holder->is_initialized() || !IsInImage(&field) ||
      IsExposedStatic(field) || !IsAsOnDisk(field.holder)) {
    return Storable::kIdentity;
  }
  if (depth <= kDeepestNesting && findings.begun.insert(field.holder).second) {
    if (Method* initializer = field.holder->FindDeclaredMethod("<clinit>", "()V");
        initializer != nullptr && initializer->code != nullptr) {
      Walk(*this, *initializer, {}, depth).Run();
    }
  }
  const auto found = findings.fields.find(&field);
  return found != findings.fields.end() ? found->second : Storable::kIdentity;
}

}  // namespace

Storable AnalyzeInitializer(const Field& field, Storable (*of_native)(const Method&, bool)) {
  static auto* findings = new Findings();
  const MutexLock lock(findings->lock);
  return Analysis{*findings, of_native}.OfField(field, 0);
}

}  // namespace siphon
