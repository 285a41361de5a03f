// A throwable's trace is put off for as long as the throwable is virtual (trace_seed.h).
//
// The call that sets its backtrace then only stores the seed in that slot. The call is made where
// the throwable is materialized, which reading any of the fields that the call sets brings about.
#pragma once

#include "codegen/stubs.h"
#include "optimizer/graph/graph.h"

namespace siphon::optimizer {

inline Node* NewBacktraceCall(Graph& graph, Node* throwable, Node* seed, FrameState* state) {
  Node* call = graph.NewNode(Opcode::kCall, Kind::kVoid, {throwable, seed});
  call->call = graph.zone().New<CallInfo>(CallInfo::Form::kRuntime);
  call->value = static_cast<int>(RuntimeCall::kSetBacktrace);
  call->state = state;
  return call;
}

inline bool IsBacktraceCall(const Node& node) {
  return node.Is(Opcode::kCall) && node.call->form == CallInfo::Form::kRuntime &&
         node.value == static_cast<int>(RuntimeCall::kSetBacktrace);
}

}  // namespace siphon::optimizer
