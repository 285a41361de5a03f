#include "optimizer/loops/linear_values.h"

#include <bit>

#include "optimizer/passes/simplify.h"

namespace siphon::optimizer {
namespace {

using enum Opcode;

constexpr int kMostDepth = 8;
constexpr int kSlopeBits = 24;

bool ConvertsIntegers(const Node* node) {
  return node->Is(kConvert) && !IsFloating(node->kind) && !IsFloating(node->input(0)->kind);
}

// Of a Shl or a Mul by a small constant.
std::optional<int64_t> FactorOf(const Node* node) {
  if ((!node->Is(kShl) && !node->Is(kMul)) || !node->input(1)->is_constant()) return {};
  const int64_t constant = node->input(1)->value;
  if (node->Is(kShl) && constant >= 0 && constant <= kSlopeBits) return int64_t{1} << constant;
  if (node->Is(kMul) && constant >= -(1 << kSlopeBits) && constant <= 1 << kSlopeBits)
    return constant;
  return {};
}

struct Analysis {
  std::optional<int64_t> SlopeOf(Node* value, int depth) {
    if (IsFloating(value->kind)) return {};
    value = Unwrap(value);
    if (loop.IsInvariant(value)) return 0;
    if (value == counted.counter) return 1;
    const std::optional<int64_t> factor = value->Is(kNeg) ? -1 : FactorOf(value);
    const bool is_sum = value->Is(kAdd) || value->Is(kSub);
    if (depth-- == 0 || !(factor || is_sum || ConvertsIntegers(value))) return {};
    const std::optional<int64_t> left = SlopeOf(value->input(0), depth);
    const std::optional<int64_t> right = is_sum ? SlopeOf(value->input(1), depth) : 0;
    if (!left || !right) return {};
    if (value->Is(kConvert) && value->kind == Kind::kLong) widenings.push_back(value);
    const int64_t slope = *left * factor.value_or(1) + (value->Is(kSub) ? -*right : *right);
    if (std::abs(slope) > 1 << kSlopeBits) return {};
    return slope;
  }

  bool IsSteady(Node* value, int bits, int depth) const {
    value = Unwrap(value);
    if (loop.IsInvariant(value)) return true;
    if (value == counted.counter)
      return std::countr_zero(static_cast<uint32_t>(counted.step)) >= bits;
    if (depth-- == 0) return false;
    if (ConvertsIntegers(value)) return IsSteady(value->input(0), bits, depth);
    if (const std::optional<int64_t> factor = FactorOf(value))
      return IsSteady(value->input(0), bits - std::countr_zero(static_cast<uint64_t>(*factor)),
                      depth);
    const bool carries_upwards =
        value->Is(kAdd) || value->Is(kSub) || value->Is(kAnd) || value->Is(kOr) || value->Is(kXor);
    return carries_upwards && IsSteady(value->input(0), bits, depth) &&
           IsSteady(value->input(1), bits, depth);
  }

  const Loop& loop;
  const CountedLoop& counted;
  std::vector<Node*> widenings;
};

}  // namespace

std::optional<LinearValue> AsLinear(const Loop& loop, const CountedLoop& counted, Node* value) {
  Analysis analysis{loop, counted};
  const std::optional<int64_t> slope = analysis.SlopeOf(value, kMostDepth);
  if (!slope) return {};
  return LinearValue{*slope, std::move(analysis.widenings)};
}

bool HasSteadyBits(const Loop& loop, const CountedLoop& counted, Node* value, int bits) {
  return bits <= kSlopeBits && Analysis{loop, counted}.IsSteady(value, bits, kMostDepth);
}

Node* ValueAt(Graph& graph, const Loop& loop, const CountedLoop& counted, Node* value,
              Node* counter, Node* position) {
  value = Unwrap(value);
  if (loop.IsInvariant(value)) return value;
  if (value == counted.counter) return counter;
  Node* copy = graph.NewNode(value->op, value->kind, value->inputs.span());
  for (Node*& input : copy->inputs) input = ValueAt(graph, loop, counted, input, counter, position);
  return InsertSimplified(graph, position, copy);
}

}  // namespace siphon::optimizer
