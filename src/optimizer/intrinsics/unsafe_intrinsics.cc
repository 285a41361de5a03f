// Unsafe's accessors. One that is known to reach a field becomes an access of that field.
#include "metaspace/intrinsics.h"
#include "optimizer/builder/builder.h"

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

// `arguments` are the Unsafe, the base, the offset and then the operands.
bool Access(Builder& builder, Opcode op, BasicType type, int flags, NodeSpan arguments) {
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
  Node* node = builder.NewAccess(op, type, kAnywhere, {base, offset});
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

bool BuildUnsafeIntrinsic(Builder& builder, Method& method, NodeSpan arguments) {
  const std::string_view descriptor = method.descriptor->view();
  constexpr std::string_view kPrefix = "(Ljava/lang/Object;J";
  if (!descriptor.starts_with(kPrefix)) return false;
  const BasicType result = method.result_type;
  const BasicType operand = BasicTypeOf(descriptor[kPrefix.size()]);
  const auto access = [&](Opcode op, BasicType type, int flags = 0) {
    return Access(builder, op, type, flags, arguments);
  };
  switch (method.intrinsic) {
    case Intrinsic::kUnsafeGet:
      return access(Opcode::kLoadRaw, result);
    case Intrinsic::kUnsafeGetVolatile:
      return access(Opcode::kLoadRaw, result, Node::kVolatile);
    case Intrinsic::kUnsafePut:
      return access(Opcode::kStoreRaw, operand);
    case Intrinsic::kUnsafePutVolatile:
      return access(Opcode::kStoreRaw, operand, Node::kVolatile);
    case Intrinsic::kUnsafeCompareAndSet:
      return access(Opcode::kCompareAndSet, operand);
    case Intrinsic::kUnsafeCompareAndExchange:
      return access(Opcode::kCompareAndExchange, operand);
    default:
      break;
  }
  const std::string_view name = method.name->view();
  if (name.starts_with("put") && arguments.size() == 4) {
    if (name.ends_with("Unaligned")) return access(Opcode::kStoreRaw, operand);
    if (name.ends_with("Release") || name.ends_with("Opaque")) {
      return access(Opcode::kStoreRaw, operand, Node::kOrdered);
    }
  }
  if (name.ends_with("Unaligned") && arguments.size() == 3) return access(Opcode::kLoadRaw, result);
  if (name == "getAndAddInt" || name == "getAndAddLong") return access(Opcode::kGetAndAdd, operand);
  if (name == "getAndSetInt" || name == "getAndSetLong" || name == "getAndSetReference") {
    return access(Opcode::kGetAndSet, operand);
  }
  return false;
}

}  // namespace siphon::optimizer
