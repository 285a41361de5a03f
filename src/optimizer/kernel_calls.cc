// Calls of the library's methods that have kernels. Their bytecode is never inlined: Math must give
// the same result in every tier.
#include "optimizer/builder.h"

namespace siphon::optimizer {

void CallKernel(Builder& builder, Method& method, const KernelCode& kernel, NodeSpan arguments) {
  if (kernel.leaf == 0 || builder.HasFailed(TrapReason::kIntrinsic)) {
    return builder.Call(CallInfo::Form::kDirect, &method, arguments);
  }
  Graph& graph = builder.graph();
  builder.CheckpointIfAllocating();
  Node* call = graph.NewNode(Opcode::kCallLeaf, Kind::kLong, arguments);
  call->value = static_cast<int64_t>(kernel.leaf);
  // A leaf call must name some location, even if it writes none.
  const BasicType written = kernel.writes == BasicType::kVoid ? BasicType::kByte : kernel.writes;
  call->location = written == BasicType::kReference ? kAnywhere : ElementLocation(written);
  Node* result = builder.Add(call);
  if (kernel.may_decline) {
    builder.Guard({Condition::kNotEqual, result, graph.Long(static_cast<int64_t>(kKernelDeclined))},
                  TrapReason::kIntrinsic);
  }
  const Kind kind = KindOf(method.result_type);
  if (kind == Kind::kVoid) return;
  if (!IsWide(kind)) result = builder.Add(Opcode::kConvert, Kind::kInt, {result});
  builder.Push(IsFloating(kind) ? builder.Add(Opcode::kReinterpret, kind, {result}) : result);
}

}  // namespace siphon::optimizer
