// The optimizer's column of the table of intrinsics.
//
// A row's NODES(Name) declares BuildName here. That builds the call's effect and pushes its result,
// or does nothing and gives false.
#pragma once

#include "metaspace/intrinsics.h"
#include "optimizer/builder/builder.h"

namespace siphon::optimizer {

#define SIPHON_DECLARE_CALL
#define SIPHON_DECLARE_NODES(Name) bool Build##Name(Builder&, Method&, NodeSpan arguments);
#define SIPHON_DECLARE(id, name, descriptor, versions, entry, optimizer) SIPHON_DECLARE_##optimizer
SIPHON_INTRINSICS(SIPHON_ANY_CLASS, SIPHON_DECLARE)
#undef SIPHON_DECLARE
#undef SIPHON_DECLARE_NODES
#undef SIPHON_DECLARE_CALL

// False if the row has no nodes, or none for this call.
bool BuildIntrinsic(Builder& builder, Method& method, NodeSpan arguments);
// False if the method has no routine that this processor can run.
bool CallRoutine(Builder& builder, Method& method, NodeSpan arguments);

// For a method of the Vector API, whose table is releases/vector_calls.cc.
bool BuildVectorCall(Builder& builder, Method& method, NodeSpan arguments);

Node* MirrorOfClass(Builder& builder, Node* klass);

// The two halves of BuildClone.
bool CloneInstance(Builder& builder, Node* original);
bool CloneArray(Builder& builder, Node* original);

inline bool Give(Builder& builder, Node* result) {
  builder.Push(result);
  return true;
}

}  // namespace siphon::optimizer
