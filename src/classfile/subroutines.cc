// An instruction gets one copy for each context in which it can run, where a context says which
// slots hold which return addresses. Addresses that no `ret` can still use are forgotten, so code
// that leaves a subroutine by a jump or an exception rejoins the caller's copy. In the result a
// null stands in for the address, and every jump is direct.
//
// With a SubroutineSharing there is only the empty context, so each instruction has one copy.
#include "classfile/subroutines.h"

#include <algorithm>
#include <map>

#include "classfile/stack_effect.h"
#include "classfile/subroutine_flow.h"
#include "classfile/subroutine_sharing.h"

namespace siphon {
namespace {

constexpr size_t kMaxSize = 0xffff;

Op Negated(Op branch) {
  const Op base = branch >= Op::kIfnull ? Op::kIfnull : Op::kIfeq;
  return base + ((branch - base) ^ 1);
}

// Where the value of a local may still reach a `ret`, taking each `jsr` to come back.
class ReturnLiveness {
 public:
  ReturnLiveness(const CodeView& code, size_t& work)
      : code_(code), work_(work), predecessors_(code.bytecode.size() + 1) {
    for (size_t bci = 0; bci < code.bytecode.size();) {
      const Instruction instruction(code.bytecode.data(), bci);
      const auto link = [&](int next) { predecessors_[next].push_back(instruction.bci()); };
      starts_.push_back(bci);
      if (instruction.op() == Op::kRet) returns_.emplace(instruction.local(), bci);
      bci = instruction.next_bci();
      ForEachJumpTarget(instruction, link);
      if (IsJsr(instruction.op())) link(instruction.target());
      if (FallsThrough(instruction.op())) link(bci);
    }
    for (const ExceptionHandler& handler : code.handlers)
      handlers_.emplace(handler.handler_pc, handler);
  }

  bool IsLive(int local, int bci) {
    std::vector<bool>& live = by_local_[local];
    if (live.empty()) Solve(local, live);
    return live[bci];
  }

 private:
  void Solve(int local, std::vector<bool>& live) {
    live.resize(predecessors_.size());
    std::vector<int> pending;
    const auto mark = [&](int bci) {
      ++work_;
      if (!live[bci]) pending.push_back(bci);
      live[bci] = true;
    };
    for (auto [ret, end] = returns_.equal_range(local); ret != end; ++ret) mark(ret->second);
    while (!pending.empty() && work_ < kMaxSubroutineWork) {
      const int bci = pending.back();
      pending.pop_back();
      for (const int before : predecessors_[bci]) {
        if (!Overwrites({code_.bytecode.data(), before}, local)) mark(before);
      }
      for (auto [next, end] = handlers_.equal_range(bci); next != end; ++next) {
        const ExceptionHandler& handler = next->second;
        auto at = std::lower_bound(starts_.begin(), starts_.end(), handler.start_pc);
        for (; at != starts_.end() && *at < handler.end_pc; ++at) mark(*at);
      }
    }
  }

  const CodeView& code_;
  size_t& work_;
  std::vector<int> starts_;
  std::vector<std::vector<int>> predecessors_;
  std::multimap<int, int> returns_;                // By local.
  std::multimap<int, ExceptionHandler> handlers_;  // By where they lead.
  std::map<int, std::vector<bool>> by_local_;
};

class Inliner {
 public:
  Inliner(const CodeView& code, const SubroutineSharing* sharing)
      : code_(code), sharing_(sharing), liveness_(code, work_), handlers_(code) {}

  std::optional<InlinedCode> Run() {
    CopyOf({}, 0);
    while (!pending_.empty()) {
      const Copies::iterator next = pending_.back();
      pending_.pop_back();
      if (!Explore(next->first, next->second)) return {};
      if (copies_.size() > kMaxSize || work_ > kMaxSubroutineWork) return {};
    }
    // A pass uses the positions that the one before it found, and jumps only ever grow.
    Emit();
    do {
      if (result_.bytecode.size() > kMaxSize) return {};
      has_positions_ = true;
    } while (Emit());
    if (!EmitHandlers()) return {};
    result_.shares_subroutines = sharing_ != nullptr;
    result_.max_stack =
        code_.max_stack + (sharing_ != nullptr ? SubroutineSharing::kExtraStack : 0);
    result_.max_locals = sharing_ != nullptr ? sharing_->max_locals() : code_.max_locals;
    return std::move(result_);
  }

 private:
  struct Address {
    int slot;  // A local; or on the stack, counted down from -1 at the top.
    int return_bci;
    auto operator<=>(const Address&) const = default;
  };
  using Context = std::vector<Address>;
  struct Place {
    int context;
    int bci;
    auto operator<=>(const Place&) const = default;
  };
  struct Copy {
    Copy* next = nullptr;        // Where it falls through to, calls, or returns to.
    std::vector<Copy*> targets;  // In the order of ForEachJumpTarget.
    std::vector<std::pair<int, Copy*>> handlers;  // With their indices in the table.
    int start = 0;
    int end = 0;  // Without a jump that only links it to `next`.
    bool target_is_far = false;
    bool next_is_far = false;
  };
  using Copies = std::map<Place, Copy>;  // In the order of the result.

  // An address is needed here, or once another that is needed has been returned to.
  Context WithoutDeadAddresses(Context context, int bci) {
    Context kept;
    for (size_t i = 0; i <= kept.size() && work_ < kMaxSubroutineWork; ++i) {
      const int from = i == 0 ? bci : kept[i - 1].return_bci;
      work_ += context.size();
      std::erase_if(context, [&](Address address) {
        const bool is_needed = address.slot < 0 || liveness_.IsLive(address.slot, from);
        if (is_needed) kept.push_back(address);
        return is_needed;
      });
    }
    std::sort(kept.begin(), kept.end());
    return kept;
  }

  Copy* CopyOf(const Context& context, int bci) {
    const auto [known, is_new_context] =
        context_ids_.try_emplace(WithoutDeadAddresses(context, bci), contexts_.size());
    if (is_new_context) contexts_.push_back(&known->first);
    const auto [copy, is_new] = copies_.try_emplace({known->second, bci});
    if (is_new) pending_.push_back(copy);
    work_ += 4;
    return &copy->second;
  }

  Context After(Instruction instruction, const Context& before) const {
    const Op op = instruction.op();
    Context after;
    if (IsShuffle(op)) {
      // Shuffling the slots' own numbers shows where each one goes.
      int origins[6] = {-4, -3, -2, -1};
      const int depth = Shuffle(op, origins + 4) - origins;
      for (const Address address : before) {
        if (address.slot >= 0) after.push_back(address);
        if (address.slot < -4) after.push_back({address.slot + 4 - depth, address.return_bci});
        for (int i = 0; i < depth; ++i) {
          if (origins[i] == address.slot) after.push_back({i - depth, address.return_bci});
        }
      }
      return after;
    }
    const auto [pops, result] = EffectOf(code_, instruction);
    for (const auto [slot, return_bci] : before) {
      if (slot >= 0 && !Overwrites(instruction, slot)) after.push_back({slot, return_bci});
      if (slot == -1 && op == Op::kAstore) after.push_back({instruction.local(), return_bci});
      if (slot < -pops) after.push_back({slot + pops - SlotCount(result), return_bci});
    }
    if (IsJsr(op)) after.push_back({-1, instruction.next_bci()});
    return after;
  }

  bool Explore(Place place, Copy& copy) {
    if (place.bci >= std::ssize(code_.bytecode)) return false;
    const Instruction instruction(code_.bytecode.data(), place.bci);
    const Context& before = *contexts_[place.context];
    Context after = sharing_ != nullptr ? Context() : After(instruction, before);
    if (instruction.op() == Op::kRet && sharing_ != nullptr) {
      for (const int bci : sharing_->ReturnPoints(instruction)) {
        copy.targets.push_back(CopyOf(after, bci));
      }
    } else if (instruction.op() == Op::kRet) {
      const auto used = std::find_if(before.begin(), before.end(),
                                     [&](Address a) { return a.slot == instruction.local(); });
      if (used == before.end()) return false;
      std::erase_if(after, [&](Address a) { return a.return_bci == used->return_bci; });
      copy.next = CopyOf(after, used->return_bci);
    } else if (IsJsr(instruction.op()) || IsGoto(instruction.op())) {
      copy.next = CopyOf(after, instruction.target());
    } else {
      if (FallsThrough(instruction.op())) copy.next = CopyOf(after, instruction.next_bci());
      ForEachJumpTarget(instruction, [&](int bci) { copy.targets.push_back(CopyOf(after, bci)); });
    }
    Context caught = before;
    std::erase_if(caught, [](Address address) { return address.slot < 0; });
    for (const int i : handlers_.Covering(place.bci)) {
      copy.handlers.emplace_back(i, CopyOf(caught, code_.handlers[i].handler_pc));
    }
    return true;
  }

  int position() const { return result_.bytecode.size(); }
  void Put(Op op) { result_.bytecode.push_back(op - Op::kNop); }
  void Put(int value, int bytes) {
    while (bytes-- > 0) result_.bytecode.push_back(value >> 8 * bytes);
  }

  void EmitJump(Op op, const Copy& target, bool& is_far) {
    if (is_far && op != Op::kGoto) {
      Put(Negated(op));
      Put(8, 2);
    }
    const int offset = target.start - position();
    Put(is_far ? Op::kGotoW : op);
    Put(offset, is_far ? 4 : 2);
    // Once something has moved in this pass, the offset is out of date.
    if (!is_far && has_positions_ && !changed_ &&
        (offset > INT16_MAX - margin_ || offset < INT16_MIN + margin_)) {
      to_widen_.push_back(&is_far);
    }
  }

  void EmitSwitch(Instruction instruction, const Copy& copy) {
    const bool is_table = instruction.op() == Op::kTableswitch;
    const int count = instruction.case_count();
    Put(instruction.op());
    Put(0, -position() & 3);
    Put(copy.targets[0]->start - copy.start, 4);
    if (is_table) Put(instruction.case_key(0), 4);
    Put(is_table ? instruction.case_key(count - 1) : count, 4);
    for (int i = 0; i < count; ++i) {
      if (!is_table) Put(instruction.case_key(i), 4);
      Put(copy.targets[1 + i]->start - copy.start, 4);
    }
  }

  // `op` is a load, a store or iinc, in its form with an operand.
  void EmitAccess(Op op, int local, int increment = 0) {
    if (op != Op::kIinc && local < 4) {
      const bool is_load = op <= Op::kAload;
      Put((is_load ? Op::kIload0 + 4 * (op - Op::kIload) : Op::kIstore0 + 4 * (op - Op::kIstore)) +
          local);
      return;
    }
    const int width = local > UINT8_MAX || increment < INT8_MIN || increment > INT8_MAX ? 2 : 1;
    if (width == 2) Put(Op::kWide);
    Put(op);
    Put(local, width);
    if (op == Op::kIinc) Put(increment, width);
  }

  void EmitFirstValues() {
    constexpr Op kZeros[] = {Op::kIconst0, Op::kLconst0, Op::kFconst0, Op::kDconst0,
                             Op::kAconstNull};
    for (const auto [kind, local] : sharing_->variables()) {
      Put(kZeros[kind]);
      EmitAccess(Op::kIstore + kind, local);
    }
    result_.original_bci.resize(position(), 0);
  }

  // False if sharing leaves the instruction as it is.
  bool EmitShared(Instruction instruction, const Copy& copy) {
    const Op op = instruction.op();
    if (IsJsr(op)) {
      Put(Op::kSipush);
      Put(sharing_->CallNumber(instruction), 2);
      return true;
    }
    const std::optional<SubroutineSharing::Variable> variable = sharing_->VariableOf(instruction);
    if (!variable) return false;
    if (op == Op::kIinc) {
      EmitAccess(op, variable->local, instruction.increment());
    } else {
      const bool is_store = IsBetween(op, Op::kIstore, Op::kAstore);
      EmitAccess((is_store ? Op::kIstore : Op::kIload) + variable->kind, variable->local);
    }
    if (op == Op::kRet) {
      const int start = position();
      Put(Op::kTableswitch);
      Put(0, -position() & 3);
      Put(copy.targets[0]->start - start, 4);
      Put(0, 4);
      Put(static_cast<int>(copy.targets.size()) - 1, 4);
      for (const Copy* target : copy.targets) Put(target->start - start, 4);
    }
    return true;
  }

  void EmitInstruction(Instruction instruction, Copy& copy) {
    const Op op = instruction.op();
    if (sharing_ != nullptr && EmitShared(instruction, copy)) return;
    if (IsJsr(op)) {
      Put(Op::kAconstNull);
    } else if (IsSwitch(op)) {
      EmitSwitch(instruction, copy);
    } else if (IsConditionalBranch(op)) {
      EmitJump(op, *copy.targets[0], copy.target_is_far);
    } else if (IsGoto(op) || op == Op::kRet) {
      EmitJump(Op::kGoto, *copy.next, copy.next_is_far);
    } else {
      for (int i = 0; i < instruction.length(); ++i) Put(instruction.u1(i), 1);
    }
  }

  // Returns whether another pass is needed.
  bool Emit() {
    result_ = {};
    changed_ = false;
    if (sharing_ != nullptr) EmitFirstValues();
    for (auto at = copies_.begin(); at != copies_.end() && result_.bytecode.size() <= kMaxSize;) {
      const Instruction instruction(code_.bytecode.data(), at->first.bci);
      const Op op = instruction.op();
      Copy& copy = (at++)->second;
      changed_ |= copy.start != position();
      copy.start = position();
      EmitInstruction(instruction, copy);
      copy.end = position();
      if (FallsThrough(op) && (at == copies_.end() || copy.next != &at->second)) {
        EmitJump(Op::kGoto, *copy.next, copy.next_is_far);
      }
      result_.original_bci.resize(position(), instruction.bci());
    }
    for (bool* is_far : to_widen_) *is_far = true;
    if (!to_widen_.empty()) margin_ = std::min(2 * margin_ + 1, INT16_MAX / 2);
    changed_ |= !to_widen_.empty() || result_.bytecode.size() > kMaxSize;
    to_widen_.clear();
    return changed_;
  }

  // A linking jump stays uncovered: the handler was never verified against the state after a store.
  bool EmitHandlers() {
    std::vector<std::vector<ExceptionHandler>> pieces(code_.handlers.size());
    for (const auto& [place, copy] : copies_) {
      for (const auto& [index, target] : copy.handlers) {
        std::vector<ExceptionHandler>& own = pieces[index];
        if (own.empty() || own.back().end_pc != copy.start ||
            own.back().handler_pc != target->start) {
          own.push_back(code_.handlers[index]);
          own.back().start_pc = copy.start;
          own.back().handler_pc = target->start;
        }
        own.back().end_pc = copy.end;
      }
    }
    for (const auto& own : pieces) {
      result_.handlers.insert(result_.handlers.end(), own.begin(), own.end());
    }
    return result_.handlers.size() <= kMaxSize;
  }

  const CodeView& code_;
  const SubroutineSharing* sharing_;  // Null for copies.
  size_t work_ = 0;
  ReturnLiveness liveness_;
  HandlerIndex handlers_;
  std::map<Context, int> context_ids_;
  std::vector<const Context*> contexts_;
  Copies copies_;
  std::vector<Copies::iterator> pending_;
  InlinedCode result_;
  bool has_positions_ = false;
  bool changed_ = false;
  // Jumps this near to their reach are widened too. It doubles, lest each cause a pass for the
  // next.
  int margin_ = 0;
  std::vector<bool*> to_widen_;
};

}  // namespace

bool HasSubroutines(std::span<const uint8_t> bytecode) {
  for (size_t bci = 0; bci < bytecode.size();) {
    const Instruction instruction(bytecode.data(), bci);
    if (IsJsr(instruction.op()) || instruction.op() == Op::kRet) return true;
    bci = instruction.next_bci();
  }
  return false;
}

std::optional<InlinedCode> InlineSubroutines(const CodeView& code) {
  return Inliner(code, nullptr).Run();
}

std::optional<InlinedCode> ShareSubroutines(const CodeView& code) {
  SubroutineSharing sharing(code);
  if (!sharing.Plan()) return {};
  return Inliner(code, &sharing).Run();
}

}  // namespace siphon
