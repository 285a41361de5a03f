// The current thread, its carrier and its scoped values.
#include "optimizer/intrinsics/intrinsics.h"

namespace siphon::optimizer {
namespace {

bool GiveRoot(Builder& builder, size_t offset, Type type) {
  Node* load = builder.NewAccess(Opcode::kLoadThreadRoot, BasicType::kReference, kThreadRoots, {});
  load->value = static_cast<int64_t>(offset);
  load->type = type;
  return Give(builder, builder.Add(load));
}

bool SetRoot(Builder& builder, size_t offset, Node* value) {
  builder.CheckpointIfAllocating();
  Node* store = builder.graph().NewNode(Opcode::kStoreThreadRoot, Kind::kVoid, {value});
  store->value = static_cast<int64_t>(offset);
  store->location = kThreadRoots;
  builder.Add(store);
  return true;
}

Type AnyThread() { return {.klass = ClassOf(CoreClass::kThread), .is_non_null = true}; }

}  // namespace

bool BuildCurrentThread(Builder& builder, Method& /*method*/, NodeSpan /*arguments*/) {
  return GiveRoot(builder, offsetof(Thread, current_thread), AnyThread());
}

bool BuildCarrierThread(Builder& builder, Method& /*method*/, NodeSpan /*arguments*/) {
  return GiveRoot(builder, offsetof(Thread, java_thread), AnyThread());
}

bool BuildSetCurrentThread(Builder& builder, Method& /*method*/, NodeSpan arguments) {
  return SetRoot(builder, offsetof(Thread, current_thread), arguments[1]);
}

// The library's caches are all made as Object[].
bool BuildScopedValueCache(Builder& builder, Method& /*method*/, NodeSpan /*arguments*/) {
  return GiveRoot(builder, offsetof(Thread, scoped_value_cache),
                  {.klass = BasicArrayClass(BasicType::kReference), .is_exact = true});
}

bool BuildSetScopedValueCache(Builder& builder, Method& /*method*/, NodeSpan arguments) {
  return SetRoot(builder, offsetof(Thread, scoped_value_cache), arguments[0]);
}

// A search of the stack for bindings must find a real object.
bool BuildMaterialize(Builder& builder, Method& /*method*/, NodeSpan arguments) {
  builder.CheckpointIfAllocating();
  builder.Add(Opcode::kBlackhole, Kind::kVoid, {arguments[0]});
  return true;
}

bool BuildNothing(Builder& /*builder*/, Method& /*method*/, NodeSpan /*arguments*/) { return true; }

}  // namespace siphon::optimizer
