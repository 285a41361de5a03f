#include "classfile/subroutine_sharing.h"

#include <algorithm>
#include <string_view>

#include "classfile/descriptor.h"
#include "classfile/stack_effect.h"

namespace siphon {
namespace {

constexpr int kIntKind = 0;
constexpr int kReferenceKind = Op::kAload - Op::kIload;

int KindOf(std::string_view descriptor) {
  const size_t kind = std::string_view("IJFDL[").find(descriptor[0]);
  return kind == std::string_view::npos ? kIntKind : std::min<int>(kind, kReferenceKind);
}

int SlotsOf(int kind) { return InfoOf(Op::kIload + kind).pushes; }

}  // namespace

bool SubroutineSharing::Plan() {
  Subroutine& body = subroutines_[kBody];
  // One more, for code that runs off its end.
  body.is_reached.resize(code_.bytecode.size() + 1);
  Reach(body, 0);
  while (!pending_.empty()) {
    const auto [from, bci] = pending_.back();
    pending_.pop_back();
    if (bci == std::ssize(code_.bytecode) || work_ > kMaxSubroutineWork ||
        !Follow(*from, {code_.bytecode.data(), bci})) {
      return false;
    }
  }
  for (auto& [start, subroutine] : subroutines_) std::ranges::sort(subroutine.return_points);

  // The arguments come first, so they stay where they are.
  is_taken_.resize(code_.max_locals);
  int next = 0;
  if (!code_.is_static && !Place({kReferenceKind, next++})) return false;
  for (ParameterReader in(code_.descriptor); !in.done();) {
    const int kind = KindOf(in.Next());
    if (!Place({kind, next})) return false;
    next += SlotsOf(kind);
  }
  variables_.clear();
  for (int bci = 0; bci < std::ssize(code_.bytecode); ++bci) {
    if (!body.is_reached[bci]) continue;
    const Instruction instruction(code_.bytecode.data(), bci);
    if (instruction.op() == Op::kRet && !owner_of_ret_.contains(bci)) return false;
    const std::optional<Variable> original = OriginalVariableOf(instruction);
    if (original && !Place(*original)) return false;
  }
  return max_locals() <= UINT16_MAX && code_.max_stack + kExtraStack <= UINT16_MAX;
}

void SubroutineSharing::Reach(Subroutine& from, int bci) {
  ++work_;
  if (from.is_reached[bci]) return;
  from.is_reached[bci] = true;
  pending_.emplace_back(&from, bci);
}

// The verifier lets only one subroutine's address reach each `ret`.
bool SubroutineSharing::Follow(Subroutine& from, Instruction instruction) {
  const Op op = instruction.op();
  for (const int i : handlers_.Covering(instruction.bci())) {
    Reach(from, code_.handlers[i].handler_pc);
  }
  if (IsJsr(op)) return FollowCall(from, instruction);
  if (op == Op::kRet && instruction.local() == from.address_local) {
    from.returns = true;
    for (const auto& [caller, bci] : std::exchange(from.waiting, {})) Reach(*caller, bci);
    return owner_of_ret_.emplace(instruction.bci(), &from).second;
  }
  if (Overwrites(instruction, from.address_local)) return true;
  if (FallsThrough(op)) Reach(from, instruction.next_bci());
  ForEachJumpTarget(instruction, [&](int bci) { Reach(from, bci); });
  return true;
}

bool SubroutineSharing::FollowCall(Subroutine& from, Instruction jsr) {
  const auto [found, is_new] = subroutines_.try_emplace(jsr.target());
  Subroutine& callee = found->second;
  if (is_new) {
    const Instruction first(code_.bytecode.data(), jsr.target());
    if (first.op() == Op::kAstore) {
      callee.address_local = first.local();
      callee.is_reached.resize(from.is_reached.size());
      work_ += callee.is_reached.size() / 8;
      Reach(callee, first.next_bci());
    } else if (first.op() != Op::kPop) {
      return false;
    }
  }
  if (&from == &subroutines_.at(kBody)) callee.return_points.push_back(jsr.next_bci());
  // The callee may return for its caller too.
  Reach(from, jsr.target());
  if (callee.returns) {
    Reach(from, jsr.next_bci());
  } else {
    callee.waiting.emplace_back(&from, jsr.next_bci());
  }
  return true;
}

std::optional<SubroutineSharing::Variable> SubroutineSharing::OriginalVariableOf(
    Instruction instruction) const {
  const Op op = instruction.op();
  if (op == Op::kIinc || op == Op::kRet ||
      (op == Op::kAstore && subroutines_.contains(instruction.bci()))) {
    return Variable{kIntKind, instruction.local()};
  }
  if (IsBetween(op, Op::kIload, Op::kAload)) return Variable{op - Op::kIload, instruction.local()};
  if (IsBetween(op, Op::kIstore, Op::kAstore))
    return Variable{op - Op::kIstore, instruction.local()};
  return {};
}

// The first kind to use a slot keeps it. False if the method has no such slot.
bool SubroutineSharing::Place(Variable original) {
  const int slots = SlotsOf(original.kind);
  if (original.local + slots > code_.max_locals) return false;
  const auto [found, is_new] =
      new_local_.try_emplace({original.kind, original.local}, original.local);
  if (!is_new) return true;
  int& local = found->second;
  if (is_taken_[local] || is_taken_[local + slots - 1]) {
    local = max_locals();
    is_taken_.resize(local + slots);
  }
  std::fill_n(is_taken_.begin() + local, slots, true);
  variables_.push_back({original.kind, local});
  return true;
}

std::optional<SubroutineSharing::Variable> SubroutineSharing::VariableOf(
    Instruction instruction) const {
  std::optional<Variable> variable = OriginalVariableOf(instruction);
  if (variable) variable->local = new_local_.at({variable->kind, variable->local});
  return variable;
}

int SubroutineSharing::CallNumber(Instruction jsr) const {
  const std::vector<int>& points = subroutines_.at(jsr.target()).return_points;
  return static_cast<int>(std::ranges::lower_bound(points, jsr.next_bci()) - points.begin());
}

const std::vector<int>& SubroutineSharing::ReturnPoints(Instruction ret) const {
  return owner_of_ret_.at(ret.bci())->return_points;
}

}  // namespace siphon
