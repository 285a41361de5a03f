// Unsafe's accessors. One that is known to reach a field becomes an access of that field.
#include "classfile/descriptor.h"
#include "optimizer/intrinsics/intrinsics.h"

namespace siphon::optimizer {
namespace {

const Field* FieldAt(Node* base, Node* offset, BasicType type) {
  if (!offset->is_constant() || !base->type.is_non_null) return nullptr;
  const auto find = [&](const Class* klass, bool is_static) -> const Field* {
    for (const Field& field : klass->fields) {
      if (field.offset == offset->value && field.is_static() == is_static && field.type == type) {
        return &field;
      }
    }
    return nullptr;
  };
  if (base->Is(Opcode::kObjectConstant) && base->type.klass == ClassOf(CoreClass::kClass)) {
    if (const Field* field = find(Decode<Mirror>(*base->handle)->described, true)) return field;
  }
  for (const Class* klass = base->type.klass; klass != nullptr; klass = klass->super) {
    if (const Field* field = find(klass, false)) return field;
  }
  return nullptr;
}

// That of the first operand, or else of the result.
BasicType AccessedType(const Method& method) {
  ParameterReader in(method.descriptor->view());
  in.Next();
  in.Next();
  return in.done() ? method.result_type : in.NextType();
}

// A memory segment or a buffer lies outside the heap or in an array of primitives.
bool ReachesNoField(const Builder& builder, const Node* base) {
  if (base->is_null()) return true;
  if (base->type.klass != nullptr && base->type.klass->kind == ObjectKind::kPrimitiveArray)
    return true;
  for (const Builder* frame = &builder; frame != nullptr; frame = frame->caller()) {
    if (frame->method().Has(Method::kScoped)) return true;
  }
  return false;
}

// `arguments` are the Unsafe, the base, the offset and then the operands.
bool Access(Builder& builder, const Method& method, NodeSpan arguments, Opcode op, int flags = 0) {
  const BasicType type = AccessedType(method);
  Node* base = arguments[1];
  Node* offset = arguments[2];
  if (const Field* field = FieldAt(base, offset, type)) {
    if (op == Opcode::kLoadRaw && field->holder != ClassOf(CoreClass::kReference)) {
      builder.Push(builder.LoadField(base, field, flags));
      return true;
    }
    if (op == Opcode::kStoreRaw) {
      builder.StoreField(base, field, builder.AsValueOf(field, arguments[3]), flags);
      return true;
    }
  }
  // Memory outside the heap may be a file that has shrunk.
  const bool may_fault = !base->type.is_non_null && type != BasicType::kReference;
  if (may_fault && builder.HasFailed(TrapReason::kIntrinsic)) return false;
  builder.CheckpointIfAllocating();
  const bool is_plain = (op == Opcode::kLoadRaw || op == Opcode::kStoreRaw) && flags == 0 &&
                        type != BasicType::kReference && ReachesNoField(builder, base);
  Node* node = builder.NewAccess(op, type, is_plain ? kPrimitiveMemory : kAnywhere, {base, offset});
  for (Node* operand : arguments.subspan(3)) node->inputs.Add(builder.graph().zone(), operand);
  if (op == Opcode::kCompareAndSet) node->kind = Kind::kInt;
  node->flags = flags;
  if (may_fault) {
    node->flags |= Node::kMayFault;
    node->reason = TrapReason::kIntrinsic;
    node->state = builder.StateBefore();
  }
  builder.Add(node);
  if (op == Opcode::kLoadRaw && type == BasicType::kBoolean) {
    Graph& graph = builder.graph();
    node = builder.Select({Condition::kNotEqual, node, graph.Int(0)}, graph.Int(1), graph.Int(0));
  }
  if (node->kind != Kind::kVoid) builder.Push(node);
  return true;
}

}  // namespace

bool BuildUnsafeGet(Builder& builder, Method& method, NodeSpan arguments) {
  return Access(builder, method, arguments, Opcode::kLoadRaw);
}

bool BuildUnsafeGetVolatile(Builder& builder, Method& method, NodeSpan arguments) {
  return Access(builder, method, arguments, Opcode::kLoadRaw, Node::kVolatile);
}

bool BuildUnsafePut(Builder& builder, Method& method, NodeSpan arguments) {
  return Access(builder, method, arguments, Opcode::kStoreRaw);
}

bool BuildUnsafePutVolatile(Builder& builder, Method& method, NodeSpan arguments) {
  return Access(builder, method, arguments, Opcode::kStoreRaw, Node::kVolatile);
}

bool BuildUnsafePutOrdered(Builder& builder, Method& method, NodeSpan arguments) {
  return Access(builder, method, arguments, Opcode::kStoreRaw, Node::kOrdered);
}

bool BuildUnsafeCompareAndSet(Builder& builder, Method& method, NodeSpan arguments) {
  return Access(builder, method, arguments, Opcode::kCompareAndSet);
}

bool BuildUnsafeCompareAndExchange(Builder& builder, Method& method, NodeSpan arguments) {
  return Access(builder, method, arguments, Opcode::kCompareAndExchange);
}

bool BuildUnsafeGetAndAdd(Builder& builder, Method& method, NodeSpan arguments) {
  return Access(builder, method, arguments, Opcode::kGetAndAdd);
}

bool BuildUnsafeGetAndSet(Builder& builder, Method& method, NodeSpan arguments) {
  return Access(builder, method, arguments, Opcode::kGetAndSet);
}

}  // namespace siphon::optimizer
