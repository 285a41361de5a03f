// The messages follow JEP 358. One forward sweep over the code notes which instruction pushed each
// stack slot, and the expression that was null is then read backwards from those notes.
#include "classfile/null_message.h"

#include <fmt/core.h>

#include <optional>
#include <vector>

#include "classfile/descriptor.h"
#include "classfile/stack_effect.h"

namespace siphon {
namespace {

constexpr int kUnknownSource = -1;
constexpr int kMaxSteps = 5;    // Of a chain such as a.b[0].c; what comes before them is left out.
constexpr int kMaxParts = 200;  // Of a whole expression, which bounds the recursion.
constexpr size_t kMaxWork = 4'000'000;

std::string ShortClassName(std::string_view name) {
  if (name == "java/lang/Object" || name == "java/lang/String") return std::string(name.substr(10));
  return DottedName(name);
}

std::string MethodText(const MemberText& method) {
  std::string text = fmt::format("{}.{}(", ShortClassName(method.class_name), method.name);
  for (ParameterReader in(method.descriptor); !in.done();) {
    // By prefix, as in HotSpot, so that StringBuilder is shortened too.
    const std::string type = SourceTypeName(in.Next());
    const bool is_common =
        type.starts_with("java.lang.Object") || type.starts_with("java.lang.String");
    text.append(type, is_common ? 10 : 0).append(in.done() ? "" : ", ");
  }
  return text + ")";
}

// Empty if the instruction dereferences nothing.
std::string DescribeAction(const PoolView& pool, Instruction instruction) {
  static constexpr const char* kArrays[] = {"int",    "long",         "float", "double",
                                            "object", "byte/boolean", "char",  "short"};
  const Op op = instruction.op();
  switch (op) {
    case Op::kIaload... Op::kSaload:
      return fmt::format("Cannot load from {} array", kArrays[op - Op::kIaload]);
    case Op::kIastore... Op::kSastore:
      return fmt::format("Cannot store to {} array", kArrays[op - Op::kIastore]);
    case Op::kArraylength:
      return "Cannot read the array length";
    case Op::kAthrow:
      return "Cannot throw exception";
    case Op::kMonitorenter:
      return "Cannot enter synchronized block";
    case Op::kMonitorexit:
      return "Cannot exit synchronized block";
    case Op::kGetfield:
    case Op::kPutfield:
      return fmt::format("Cannot {} field \"{}\"", op == Op::kGetfield ? "read" : "assign",
                         pool.MemberAt(instruction.pool_index()).name);
    case Op::kInvokevirtual:
    case Op::kInvokespecial:
    case Op::kInvokeinterface: {
      // At a constructor's call the exception is the one being made.
      const MemberText method = pool.MemberAt(instruction.pool_index());
      return method.name == "<init>" ? "" : fmt::format("Cannot invoke \"{}\"", MethodText(method));
    }
    default:
      return {};
  }
}

class Origins {
 public:
  Origins(const CodeView& code, std::span<const uint8_t> local_variables, int goal)
      : code_(code), local_variables_(local_variables), states_(code.bytecode.size() + 1) {
    states_[0].emplace();
    for (const ExceptionHandler& handler : code.handlers) {
      if (!states_[handler.handler_pc]) states_[handler.handler_pc] = State{{kUnknownSource}};
    }
    while (Sweep(goal)) {
    }
  }

  // Of the slot `depth` below the top of the stack before `bci`.
  int SourceOf(int bci, int depth) const {
    if (!states_[bci] || depth >= std::ssize(states_[bci]->sources)) return kUnknownSource;
    return states_[bci]->sources.rbegin()[depth];
  }

  // The expression that gave that slot its value, or empty.
  std::string Describe(int bci, int depth, int steps) {
    const int source = SourceOf(bci, depth);
    if (steps == 0 || source == kUnknownSource || ++parts_ > kMaxParts) return {};
    const Instruction instruction(code_.bytecode.data(), source);
    const auto member = [&] { return code_.pool->MemberAt(instruction.pool_index()); };
    switch (const Op op = instruction.op()) {
      case Op::kIload:
      case Op::kAload:
        return DescribeLocal(instruction.local(), source, *states_[bci]);
      case Op::kAconstNull:
        return "null";
      case Op::kIconstM1... Op::kIconst5:
        return std::to_string(op - Op::kIconst0);
      case Op::kBipush:
        return std::to_string(instruction.s1());
      case Op::kSipush:
        return std::to_string(instruction.s2());
      case Op::kIaload:
      case Op::kAaload: {
        const std::string array = Describe(source, 1, steps - 1);
        const std::string index = Describe(source, 0, steps);
        return (array.empty() ? "<array>" : array) + "[" + (index.empty() ? "..." : index) + "]";
      }
      case Op::kGetstatic:
        return ShortClassName(member().class_name).append(".").append(member().name);
      case Op::kGetfield: {
        std::string holder = Describe(source, 0, steps - 1);
        return holder.append(holder.empty() ? "" : ".").append(member().name);
      }
      case Op::kInvokevirtual... Op::kInvokeinterface:
        return MethodText(member());
      default:
        return {};
    }
  }

 private:
  struct State {
    std::vector<int> sources;    // For each stack slot, the bci that pushed it.
    uint64_t stored_locals = 0;  // Later locals all count as stored to.
  };

  // Stops at the goal, so a store that only a loop brings round is not seen. Returns whether to go
  // on with another sweep.
  bool Sweep(int goal) {
    bool reached_more = false;
    for (int bci = 0; bci < std::ssize(code_.bytecode);) {
      const Instruction instruction(code_.bytecode.data(), bci);
      const std::optional<State>& before = states_[bci];
      if (++work_ > kMaxWork || (before && bci == goal)) return false;
      bci = instruction.next_bci();
      if (!before) continue;
      const State after = After(instruction, *before);
      const auto flow = [&](int target) { reached_more |= FlowTo(target, after); };
      ForEachJumpTarget(instruction, flow);
      if (FallsThrough(instruction.op())) flow(bci);
    }
    return reached_more;
  }

  State After(Instruction instruction, State state) const {
    const Op op = instruction.op();
    std::vector<int>& sources = state.sources;
    const int depth = sources.size();
    // The handler of code that never runs was not verified.
    if (IsShuffle(op) && depth >= InfoOf(op).pops) {
      sources.resize(depth + 2);
      sources.resize(Shuffle(op, sources.data() + depth) - sources.data());
    } else if (!IsShuffle(op) && op != Op::kCheckcast) {
      const auto [pops, result] = EffectOf(code_, instruction);
      sources.resize(std::max(depth - pops, 0));
      sources.insert(sources.end(), SlotCount(result), instruction.bci());
      if (IsBetween(op, Op::kIstore, Op::kAstore) && instruction.local() < 64) {
        state.stored_locals |= uint64_t{pops == 2 ? 3u : 1u} << instruction.local();
      }
    }
    return state;
  }

  // Returns whether `bci` had not been reached before.
  bool FlowTo(int bci, const State& state) {
    work_ += state.sources.size();
    std::optional<State>& known = states_[bci];
    if (work_ > kMaxWork) return false;
    if (!known) {
      known = state;
      return true;
    }
    known->stored_locals |= state.stored_locals;
    for (size_t i = 0; i < std::min(known->sources.size(), state.sources.size()); ++i) {
      if (known->sources[i] != state.sources[i]) known->sources[i] = kUnknownSource;
    }
    return false;
  }

  std::string DescribeLocal(int local, int load_bci, const State& at_use) const {
    for (size_t at = 2; at < local_variables_.size(); at += 10) {
      const uint8_t* entry = &local_variables_[at];
      const int start = ReadU2(entry);
      if (ReadU2(entry + 8) == local && start <= load_bci &&
          load_bci <= start + ReadU2(entry + 2)) {
        return std::string(code_.pool->Utf8At(ReadU2(entry + 4)));
      }
    }
    if (local < 64 && (at_use.stored_locals >> local & 1) == 0) {
      int end = code_.is_static ? 0 : 1;
      if (local < end) return "this";
      ParameterReader in(code_.descriptor);
      for (int number = 1; !in.done(); ++number) {
        end += SlotCount(in.NextType());
        if (local < end) return fmt::format("<parameter{}>", number);
      }
    }
    return fmt::format("<local{}>", local);
  }

  const CodeView& code_;
  std::span<const uint8_t> local_variables_;
  std::vector<std::optional<State>> states_;  // By bci.
  size_t work_ = 0;
  int parts_ = 0;
};

}  // namespace

std::string DescribeNullAccess(const CodeView& code, std::span<const uint8_t> local_variables,
                               int bci) {
  const Instruction instruction(code.bytecode.data(), bci);
  const std::string action = DescribeAction(*code.pool, instruction);
  if (action.empty()) return {};
  // The reference is always the deepest operand.
  const int depth = EffectOf(code, instruction).pops - 1;
  Origins origins(code, local_variables, bci);
  const std::string subject = origins.Describe(bci, depth, kMaxSteps);
  if (subject.empty()) return action;
  const Instruction source(code.bytecode.data(), origins.SourceOf(bci, depth));
  return fmt::format("{} because {}\"{}\" is null", action,
                     IsInvoke(source.op()) ? "the return value of " : "", subject);
}

}  // namespace siphon
