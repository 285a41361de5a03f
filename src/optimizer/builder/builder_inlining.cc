// Whether to inline a callee, and doing so.
#include "base/flags.h"
#include "codegen/compile_commands.h"
#include "metaspace/intrinsics.h"
#include "metaspace/vector_api.h"
#include "optimizer/builder/builder.h"
#include "optimizer/vectors/api_types.h"

namespace siphon::optimizer {
namespace {

// Sizes are in bytes of bytecode.
constexpr int kTrivialSize = 8;
constexpr int kSmallSize = 35;
constexpr int kHotSize = 325;
constexpr uint32_t kSmallMachineCode = 700;
constexpr int kExceptionMethodSize = 80;
constexpr int kMostForcedDepth = 60;
constexpr int kForcedNodeBudget = 15'000;
constexpr int kVectorNodeBudget = 100'000;
// Of the code's entries, for a call to be worth counting.
constexpr float kLeastCountedFrequency = 0.1;
// Times OptimizerThreshold. So many calls cost about as much as compiling thoroughly does.
constexpr int64_t kSparedCalls = 1000;

struct Budget {
  int depth;
  int nodes;
  uint32_t callee_machine_code;
  int nodes_for_recursion;
};
constexpr Budget kQuickBudget{12, 2500, 1800, 250};
constexpr Budget kThoroughBudget{20, 6000, 6000, 2000};

bool IsForced(const Method& method) {
  return method.Has(Method::kForceInline) || method.Has(Method::kCompiledLambdaForm);
}

// Each level that is inlined saves a share of the calls, and may multiply the code.
int MostRecursions(int size, bool is_hot, bool has_few_nodes) {
  if (!is_hot || size > 4 * kSmallSize) return 0;
  if (has_few_nodes) return size <= 2 * kSmallSize ? 3 : 1;
  return size <= 2 * kSmallSize ? 1 : 0;
}

}  // namespace

float Builder::Heat() const {
  return frequency() * shared_.entries / static_cast<float>(flags.optimizer_threshold);
}

const char* Builder::WhyNotInline(const Method& callee, NodeSpan arguments,
                                  Inlining inlining) const {
  const Budget& budget = inlining == Inlining::kThorough ? kThoroughBudget : kQuickBudget;
  if (callee.code == nullptr) return "no bytecode";
  if (IsHeldInInterpreter(callee)) return "held by a tool";
  if (callee.Has(Method::kSharesSubroutines)) return "shares subroutines";
  if (!MayBeInlined(callee)) return "disallowed by CompileCommand";
  if (!flags.inline_calls || callee.Has(Method::kDontInline) ||
      callee.intrinsic == Intrinsic::kObjectInit) {
    return "not allowed";
  }
  if (LoadAcquire(callee.holder->state) == ClassState::kLoaded) return "not linked";
  const MethodState* state = LoadAcquire(callee.state);
  if (state != nullptr && state->is_not_optimizable) return "not optimizable";
  int depth = 0;
  int full_depth = 0;
  int recursions = 0;
  int slots = InterpreterSlots(callee);
  for (const Builder* frame = this; frame != nullptr; frame = frame->caller_) {
    ++full_depth;
    slots += InterpreterSlots(frame->method_);
    depth += !IsForced(frame->method_) && !frame->method_.Has(Method::kHidden);
    recursions += &frame->method_ == &callee;
  }
  if (full_depth > kMostForcedDepth || CountedNodes() > kForcedNodeBudget ||
      graph_.node_count() > kVectorNodeBudget)
    return "too much";
  if (slots > kMostInterpreterSlots) return "frames too large";
  const int size = callee.code->length;
  const float share = Heat();
  if (recursions <= 1 && IsInlinedForVectors(method_, callee, arguments, share >= kWarmShare))
    return nullptr;
  if (IsForced(callee) && (share >= kWarmShare || IsForced(method_))) return nullptr;
  if (recursions == 0 && IsCommanded(CompileCommand::kInline, callee)) return nullptr;
  if (state == nullptr) return "never called";
  if (recursions >
      MostRecursions(size, share >= kHotShare, graph_.node_count() < budget.nodes_for_recursion))
    return "recursive";
  if (size <= kTrivialSize) return nullptr;
  if (depth > (size <= kSmallSize && share >= kHotShare ? 2 : 1) * budget.depth) return "too deep";
  if (share < kWarmShare) return "cold";
  const Class* throwable = ClassOf(CoreClass::kThrowable);
  if (throwable != nullptr && callee.holder->IsSubtypeOf(throwable)) {
    if (GainsByConstructing(arguments) && size <= kExceptionMethodSize) return nullptr;
    if (!graph_.method()->holder->IsSubtypeOf(throwable)) return "of an exception";
  }
  // An object that is passed to a call cannot be kept in registers.
  const bool takes_new = std::ranges::any_of(
      arguments, [](Node* argument) { return Unwrap(argument)->Is(Opcode::kNew); });
  if (CountedNodes() > (size <= kSmallSize || takes_new ? 2 : 1) * budget.nodes)
    return "over budget";
  if (size > kSmallSize && ProfileOf(callee) == nullptr) return "no profile";
  const CompiledCode* compiled = LoadAcquire(state->optimized);
  // Most of a long method may never have run.
  const bool is_mostly_unused = compiled != nullptr && compiled->code_size <= kSmallMachineCode;
  const int most_size = share < kHotShare ? kSmallSize : is_mostly_unused ? 4 * kHotSize : kHotSize;
  if (size > most_size) return "too large";
  if (compiled != nullptr &&
      compiled->code_size > budget.callee_machine_code * (takes_new ? 2 : 1)) {
    return "compiled into much code";
  }
  return nullptr;
}

void Builder::CountIfSpared(const Method& callee, NodeSpan arguments) {
  if (compilation_.inlining() != Inlining::kQuick || frequency() < kLeastCountedFrequency ||
      WhyNotInline(callee, arguments, Inlining::kThorough) != nullptr) {
    return;
  }
  const auto access = [&](Opcode op, size_t offset, std::initializer_list<Node*> inputs) {
    Node* node = NewAccess(op, BasicType::kInt, kAnywhere, inputs);
    node->value = static_cast<int64_t>(offset);
    return Add(node);
  };
  // A run that reuses this code has the state elsewhere, so this load must not be folded.
  Node* const null = graph_.Null();
  Node* state = Convert(Kind::kLong, access(Opcode::kLoadRaw, offsetof(Method, state),
                                            {null, graph_.Long(Address32(graph_.method()))}));
  constexpr size_t kCount = offsetof(MethodState, spared_calls);
  Node* count =
      Binary(Opcode::kAdd, access(Opcode::kLoadRaw, kCount, {null, state}), graph_.Int(1));
  access(Opcode::kStoreRaw, kCount, {null, state, count});
  const int64_t limit =
      std::clamp<int64_t>(flags.optimizer_threshold, 1, INT32_MAX / kSparedCalls) * kSparedCalls;
  Guard({Condition::kLess, count, graph_.Int(static_cast<int32_t>(limit))}, TrapReason::kStayedHot);
}

bool Builder::Inline(Method& callee, NodeSpan arguments) {
  const BlockMap map(graph_.zone(), callee, CompiledCode::kNormalEntry);
  if (!map.is_reducible()) return false;
  premises().NoteInlined(callee);
  Builder inner(compilation_, shared_, callee, map, this);
  int slot = 0;
  for (Node* argument : arguments) {
    slot += IsWide(argument->kind);
    inner.frame_.slots[slot++] = argument;
  }
  const float entry_frequency = frequency();
  inner.LockMethod();
  const int counted_nodes = CountedNodes();
  inner.BuildBlocks();
  graph_.origin_of_new_nodes = origin();
  if (IsOfVectorApi(*callee.holder)) shared_.vector_api_nodes = graph_.node_count() - counted_nodes;
  if (compilation_.failure() != nullptr) inner.returns_ = {};
  Join(inner.returns_);
  if (!is_dead_) block_->frequency = entry_frequency;
  return true;
}

}  // namespace siphon::optimizer
