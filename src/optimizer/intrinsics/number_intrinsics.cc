// Methods of Math, StrictMath and the boxes that are an instruction or two.
#include <bit>

#include "optimizer/intrinsics/intrinsics.h"
#include "optimizer/machine.h"

namespace siphon::optimizer {
namespace {

bool GiveOperation(Builder& builder, const Method& method, NodeSpan arguments, Opcode op,
                   int value = 0) {
  if (!MachineHas(op)) return false;
  Node* node = builder.graph().NewNode(op, KindOf(method.result_type), arguments);
  node->value = value;
  return Give(builder, builder.Add(node));
}

}  // namespace

// One node of the call's arguments.
#define SIPHON_OPERATION(Name, ...)                                        \
  bool Build##Name(Builder& builder, Method& method, NodeSpan arguments) { \
    return GiveOperation(builder, method, arguments, __VA_ARGS__);         \
  }
SIPHON_OPERATION(Min, Opcode::kMin)
SIPHON_OPERATION(Max, Opcode::kMax)
SIPHON_OPERATION(Abs, Opcode::kAbs)
SIPHON_OPERATION(Sqrt, Opcode::kSqrt)
SIPHON_OPERATION(MultiplyAdd, Opcode::kMultiplyAdd)
SIPHON_OPERATION(Rint, Opcode::kRound, 0)
SIPHON_OPERATION(Floor, Opcode::kRound, 1)
SIPHON_OPERATION(Ceil, Opcode::kRound, 2)
SIPHON_OPERATION(MultiplyHigh, Opcode::kMulHigh)
SIPHON_OPERATION(BitCount, Opcode::kBitCount)
SIPHON_OPERATION(LeadingZeros, Opcode::kLeadingZeros)
SIPHON_OPERATION(TrailingZeros, Opcode::kTrailingZeros)
SIPHON_OPERATION(ReverseBytes, Opcode::kReverseBytes)
SIPHON_OPERATION(CompressBits, Opcode::kCompressBits)
SIPHON_OPERATION(ExpandBits, Opcode::kExpandBits)
SIPHON_OPERATION(SameBits, Opcode::kReinterpret)
#undef SIPHON_OPERATION

bool BuildToHalf(Builder& builder, Method& /*method*/, NodeSpan arguments) {
  if (!MachineHas(Opcode::kToHalf)) return false;
  Node* half = builder.Add(Opcode::kToHalf, Kind::kFloat, {arguments[0]});
  Node* bits = builder.Add(Opcode::kReinterpret, Kind::kInt, {half});
  return Give(builder, builder.Narrow(bits, BasicType::kShort));
}

bool BuildFromHalf(Builder& builder, Method& /*method*/, NodeSpan arguments) {
  if (!MachineHas(Opcode::kFromHalf)) return false;
  Node* half = builder.Add(Opcode::kReinterpret, Kind::kFloat, {arguments[0]});
  return Give(builder, builder.Add(Opcode::kFromHalf, Kind::kFloat, {half}));
}

// The library's code for longs divides.
bool BuildMultiplyExact(Builder& builder, Method& /*method*/, NodeSpan arguments) {
  if (builder.HasFailed(TrapReason::kIntrinsic)) return false;
  Node* product = builder.Binary(Opcode::kMul, arguments[0], arguments[1]);
  // Bounds on the other factor are cheaper, and can leave a loop.
  const int constant = arguments[1]->is_constant() ? 1 : 0;
  if (const int64_t factor = arguments[constant]->value;
      arguments[constant]->is_constant() && factor > 0) {
    Node* other = arguments[1 - constant];
    Graph& graph = builder.graph();
    builder.Guard({Condition::kLessOrEqual, other, graph.Long(INT64_MAX / factor)},
                  TrapReason::kIntrinsic);
    builder.Guard({Condition::kGreaterOrEqual, other, graph.Long(INT64_MIN / factor)},
                  TrapReason::kIntrinsic);
    return Give(builder, product);
  }
  Node* high = builder.Binary(Opcode::kMulHigh, arguments[0], arguments[1]);
  builder.Guard(
      {Condition::kEqual, high, builder.Binary(Opcode::kShr, product, builder.graph().Int(63))},
      TrapReason::kIntrinsic);
  return Give(builder, product);
}

// Adding a half before rounding down would round twice. The fraction is exact, or else is of a tiny
// negative number and above a half either way.
bool BuildRoundHalfUp(Builder& builder, Method& method, NodeSpan arguments) {
  if (!MachineHas(Opcode::kRound)) return false;
  Graph& graph = builder.graph();
  const Kind kind = KindOf(method.result_type);
  Node* x = builder.Convert(Kind::kDouble, arguments[0]);
  Node* floor = builder.Add(Opcode::kRound, Kind::kDouble, {x}, 1);
  Node* half = graph.Constant(Kind::kDouble, std::bit_cast<int64_t>(0.5));
  Node* carry =
      builder.Select({Condition::kLessOrEqual, half, builder.Binary(Opcode::kSub, x, floor)},
                     graph.Constant(kind, 1), graph.Constant(kind, 0));
  return Give(builder, builder.Binary(Opcode::kAdd, builder.Convert(kind, floor), carry));
}

bool BuildSquare(Builder& builder, Method& /*method*/, NodeSpan arguments) {
  return arguments[1]->IsConstant(std::bit_cast<int64_t>(2.0)) &&
         Give(builder, builder.Binary(Opcode::kMul, arguments[0], arguments[0]));
}

}  // namespace siphon::optimizer
