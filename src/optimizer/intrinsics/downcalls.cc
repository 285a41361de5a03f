// linkToNative on a constant entry point becomes a call of the C function itself.
#include "base/flags.h"
#include "codegen/linker_objects.h"
#include "optimizer/intrinsics/intrinsics.h"

namespace siphon::optimizer {

bool BuildDowncall(Builder& builder, Method& method, NodeSpan arguments) {
  const Node* entry_point = Unwrap(arguments.back());
  if (!entry_point->Is(Opcode::kObjectConstant) || flags.restore_mxcsr_on_jni_calls) return false;
  // No premise could say that another run's entry point describes the same call.
  builder.premises().TieToThisRun();
  const NativeCall& call = *builder.graph().native_calls.emplace_back(
      std::make_shared<NativeCall>(DescribeDowncall(Decode(*entry_point->handle))));
  std::vector<Node*> values;
  for (Node* value : arguments.first(arguments.size() - 1).last(call.arguments.size()))
    values.push_back(value->kind == Kind::kInt ? builder.Convert(Kind::kLong, value) : value);
  Node* result = builder.AddCall({.form = CallInfo::Form::kNative, .native = &call}, 0,
                                 KindOf(method.result_type), values, builder.StateInCall());
  return method.result_type == BasicType::kVoid || Give(builder, result);
}

}  // namespace siphon::optimizer
