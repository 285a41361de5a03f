#include "optimizer/loops/vector_body.h"

#include "heap/object.h"
#include "optimizer/loops/linear_values.h"

namespace siphon::optimizer {
namespace {

using enum Opcode;

constexpr int kMostNodes = 64;
constexpr size_t kMostTotals = 4;

bool TestsNumbers(const Node* test) {
  return test->input(0)->kind != Kind::kReference &&
         (test->condition <= Condition::kAbove || test->condition == Condition::kNoCommonBits ||
          test->condition == Condition::kCommonBits);
}

std::optional<VectorOp> AccumulationOf(const Node* node) {
  if (node->Is(kMin) || node->Is(kMax)) return node->Is(kMin) ? VectorOp::kMin : VectorOp::kMax;
  // The order of a sum or a product of reals shows in its result.
  if (IsFloating(node->kind)) return {};
  if (node->Is(kAdd) || node->Is(kSub)) return VectorOp::kAdd;
  if (node->Is(kAnd) || node->Is(kOr)) return node->Is(kAnd) ? VectorOp::kAnd : VectorOp::kOr;
  if (node->Is(kXor) || node->Is(kMul)) return node->Is(kXor) ? VectorOp::kXor : VectorOp::kMul;
  return {};
}

class Analysis {
 public:
  Analysis(Graph& graph, VectorBody& body)
      : body_(body), loop_(body.loop), counted_(body.counted), carried_(graph.NewMark()) {}

  bool Run() {
    for (Node* phi : loop_.header->phis) {
      if (phi == counted_.counter || phi->replacement != nullptr) continue;
      if (phi->kind == Kind::kReference || phi->kind == Kind::kVector) return false;
      phi->mark = carried_;
      body_.totals.push_back({phi});
    }
    for (const Block* block : loop_.blocks) {
      if (block != loop_.header) MarkEntry(block);
      for (Node* node : block->nodes()) {
        if (std::ranges::any_of(node->inputs, [&](Node* input) { return IsCarried(input); }))
          node->mark = carried_;
        if (!Admit(node) || body_.size > kMostNodes) return false;
      }
    }
    if (body_.totals.size() > kMostTotals) return false;
    if (!body_.exits.empty() && !body_.field_stores.empty()) return false;
    const bool searches = !body_.exits.empty() && !body_.accesses.empty();
    if (!body_.has_store() && body_.totals.empty() && !searches) return false;
    return std::ranges::all_of(body_.accesses, [&](Node* access) { return AdmitAccess(access); }) &&
           std::ranges::all_of(body_.totals, [&](auto& total) { return FindOperation(total); });
  }

 private:
  // Whether it depends on a total.
  bool IsCarried(Node* value) const { return Resolve(value)->mark == carried_; }
  // Whether a total has a part in getting there.
  bool IsCarried(const Block* block) const {
    return std::ranges::find(carried_blocks_, block) != carried_blocks_.end();
  }

  // The block itself and its phis.
  void MarkEntry(const Block* block) {
    const auto carries = [&](const Block* from) {
      return IsCarried(from->last) || IsCarried(from);
    };
    if (!body_.IsInEveryTurn(block) && std::ranges::any_of(block->predecessors, carries))
      carried_blocks_.push_back(block);
    for (Node* phi : block->phis) {
      for (int i = 0; phi->replacement == nullptr && i < phi->input_count(); ++i) {
        if (IsCarried(phi->input(i)) || IsCarried(block->predecessors[i])) phi->mark = carried_;
      }
    }
  }

  bool Admit(Node* node) {
    if (node == counted_.test || node->Is(kGoto) || node->Is(kCheckpoint) || node->Is(kRefine))
      return true;
    if (node->Is(kKeepAlive)) return loop_.IsInvariant(Unwrap(node->input(0)));
    if (node->Is(kPoll)) {
      body_.poll = node;
      return node->block == loop_.latch();
    }
    ++body_.size;
    if (node->HasProperty(kPure)) return true;
    if (node->Is(kBranch) && body_.IsInner(node)) return TestsNumbers(node);
    if (IsCarried(node) || IsCarried(node->block)) return false;
    if (node->Is(kBranch) || node->Is(kGuard)) {
      body_.exits.push_back(node);
      return TestsNumbers(node) && !body_.has_store();
    }
    if (node->Is(kNullCheck)) {
      if (std::ranges::count(body_.nullable, Unwrap(node)) == 0)
        body_.nullable.push_back(Unwrap(node));
      return loop_.IsInvariant(Unwrap(node));
    }
    if (node->Is(kBoundsCheck)) {
      body_.unproven.push_back(node);
      Node* length = Unwrap(node->input(1));
      return node->input(0)->kind == Kind::kInt && MovesBy(node->input(0), 1) &&
             loop_.IsInvariant(length->Is(kArrayLength) ? Unwrap(length->input(0)) : length);
    }
    if (node->Is(kStoreField)) {
      body_.field_stores.push_back(node);
      return KindOf(node->memory_type) == Kind::kInt &&
             !node->Has(Node::kVolatile | Node::kOrdered) && body_.IsInEveryTurn(node->block) &&
             loop_.IsInvariant(Unwrap(node->input(0))) && AsLinear(loop_, counted_, node->input(1));
    }
    body_.accesses.push_back(node);
    return IsElementLoad(node) || IsElementStore(node);
  }

  bool MovesBy(Node* place, int64_t distance) const {
    const std::optional<LinearValue> linear = AsLinear(loop_, counted_, place);
    return linear && linear->slope * body_.stride == distance;
  }

  bool FollowsCounter(const Node* access) const {
    if (!access->is_raw_access()) return MovesBy(access->input(1), 1);
    // An int that has passed a check on each turn has not wrapped around.
    const auto is_exact = [&](const Node* widening) {
      return widening->input(0)->is_wrapper() || widening->input(0) == counted_.counter;
    };
    return MovesBy(access->input(1), 1 << SizeShift(access->memory_type)) &&
           std::ranges::all_of(AsLinear(loop_, counted_, access->input(1))->widenings, is_exact);
  }

  bool AdmitAccess(Node* access) {
    if (!body_.exits.empty() || !body_.IsInEveryTurn(access->block)) {
      // Only for its own elements does an array's length tell how far they go.
      if (access->is_raw_access() || access->value != Array::kDataOffset ||
          access->location != ElementLocation(access->memory_type)) {
        return false;
      }
      body_.unproven.push_back(access);
    }
    // The test for an overlap is for accesses that keep their distance.
    const auto drifts = [&](const Node* other) {
      return MayConflict(access, other) &&
             SizeShift(other->memory_type) != SizeShift(access->memory_type);
    };
    return access->memory_type != BasicType::kReference && access->location != kAnywhere &&
           !access->Has(Node::kVolatile | Node::kOrdered) &&
           loop_.IsInvariant(Unwrap(access->input(0))) && FollowsCounter(access) &&
           std::ranges::none_of(body_.accesses, drifts);
  }

  bool FindOperation(VectorBody::Total& total) {
    op_.reset();
    steps_left_ = kMostNodes;
    if (!Accumulates(total.phi->input(1), total.phi) || !op_) return false;
    total.op = *op_;
    return true;
  }

  bool Combines(std::optional<VectorOp> op, Node* left, Node* right, const Node* phi) {
    if (!op || op_.value_or(*op) != *op || IsCarried(left) == IsCarried(right)) return false;
    op_ = op;
    return Accumulates(IsCarried(left) ? left : right, phi);
  }

  // Whether on every path it is the phi, combined by one operation with values that no total
  // affects.
  bool Accumulates(Node* value, const Node* phi) {
    value = Unwrap(value);
    if (value == phi) return true;
    if (!IsCarried(value) || steps_left_-- <= 0 ||
        (value->Is(kPhi) && value->block == loop_.header))
      return false;
    if (const std::optional<Extreme> extreme = AsExtreme(value))
      return Combines(extreme->op, extreme->left, extreme->right, phi);
    if (value->Is(kSelect)) {
      return !IsCarried(value->input(0)) && !IsCarried(value->input(1)) &&
             Accumulates(value->input(2), phi) && Accumulates(value->input(3), phi);
    }
    if (value->Is(kPhi)) {
      for (int i = 0; i < value->input_count(); ++i) {
        if (IsCarried(value->block->predecessors[i]) || !Accumulates(value->input(i), phi))
          return false;
      }
      return true;
    }
    const std::optional<VectorOp> op = AccumulationOf(value);
    return op && !(value->Is(kSub) && IsCarried(value->input(1))) &&
           Combines(op, value->input(0), value->input(1), phi);
  }

  VectorBody& body_;
  const Loop& loop_;
  const CountedLoop& counted_;
  const uint32_t carried_;
  std::vector<const Block*> carried_blocks_;
  std::optional<VectorOp> op_;
  int steps_left_ = 0;
};

}  // namespace

bool MayConflict(const Node* access, const Node* other) {
  if (IsElementLoad(access) && IsElementLoad(other)) return false;
  if (access->location == other->location) return true;
  if (other->is_raw_access()) std::swap(access, other);
  return access->is_raw_access() && !access->input(0)->is_null();
}

std::optional<Extreme> AsExtreme(const Node* value) {
  if (IsFloating(value->kind)) return {};
  if (value->Is(kMin) || value->Is(kMax))
    return {{value->Is(kMin) ? VectorOp::kMin : VectorOp::kMax, value->input(0), value->input(1)}};
  const Node* test = value;
  int if_true = 2, if_false = 3;
  if (value->Is(kPhi) && value->input_count() == 2 && value->block->dominator->last->Is(kBranch)) {
    test = value->block->dominator->last;
    if_true = value->block->predecessors.IndexOf(test->block->successors[0]);
    if_false = value->block->predecessors.IndexOf(test->block->successors[1]);
    if (if_true < 0 || if_false < 0) return {};
  } else if (!value->Is(kSelect)) {
    return {};
  }
  if (test->condition < Condition::kLess || test->condition > Condition::kGreater) return {};
  Node* left = Unwrap(test->input(0));
  Node* right = Unwrap(test->input(1));
  bool is_less = test->condition == Condition::kLess || test->condition == Condition::kLessOrEqual;
  if (Unwrap(value->input(if_true)) != left) {
    std::swap(left, right);
    is_less = !is_less;
  }
  if (Unwrap(value->input(if_true)) != left || Unwrap(value->input(if_false)) != right) return {};
  return {{is_less ? VectorOp::kMin : VectorOp::kMax, left, right}};
}

bool VectorBody::IsInner(const Node* branch) const {
  return std::ranges::all_of(branch->block->successors,
                             [&](const Block* next) { return loop.Contains(next); });
}

std::optional<VectorBody> AnalyzeVectorBody(Graph& graph, const Loop& loop,
                                            const CountedLoop& counted) {
  VectorBody body{loop, counted, static_cast<uint32_t>(std::abs(counted.step))};
  // With any other bias the first test might wrap around.
  const bool has_plain_test =
      counted.bias == 0 || (counted.bias == counted.step && counted.counter->kind == Kind::kInt);
  if (!std::has_single_bit(body.stride) || !has_plain_test || !Analysis(graph, body).Run())
    return {};
  return body;
}

}  // namespace siphon::optimizer
