// Natives that reflection calls on every use, and the cloning of instances.
#include "optimizer/intrinsics/intrinsics.h"
#include "runtime/linking/access.h"

namespace siphon::optimizer {
namespace {

constexpr uint32_t kLargestInlinedClone = 96;  // Bytes.

}  // namespace

bool BuildCallerClass(Builder& builder, Method& /*method*/, NodeSpan /*arguments*/) {
  if (!builder.method().Has(Method::kCallerSensitive)) return false;
  const Builder* frame = builder.caller();
  while (frame != nullptr && IsGoBetween(frame->method())) frame = frame->caller();
  if (frame == nullptr) return false;
  builder.Push(builder.compilation().MirrorConstant(frame->method().holder));
  return true;
}

bool BuildArrayLength(Builder& builder, Method& /*method*/, NodeSpan arguments) {
  if (builder.HasFailed(TrapReason::kNull) || builder.HasFailed(TrapReason::kIntrinsic)) {
    return false;
  }
  Node* object = builder.NullCheck(arguments[0]);
  Node* kind =
      builder.LoadMetadata(builder.LoadClass(object), BasicType::kByte, offsetof(Class, kind));
  Node* is_array =
      builder.Guard({Condition::kGreaterOrEqual, kind,
                     builder.graph().Int(static_cast<int>(ObjectKind::kPrimitiveArray))},
                    TrapReason::kIntrinsic);
  // A Refine that adds no type would be dropped, so this load is one that stays put.
  builder.CheckpointIfAllocating();
  builder.Push(is_array == nullptr ? builder.ArrayLength(object)
                                   : builder.Add(builder.NewAccess(
                                         Opcode::kLoadRaw, BasicType::kInt, kAnywhere,
                                         {object, builder.graph().Long(Array::kLengthOffset)})));
  return true;
}

// Guesses that the object is of its declared class.
bool CloneInstance(Builder& builder, Node* original) {
  Class* klass = original->type.klass;
  if (klass == nullptr || klass->kind != ObjectKind::kPlain || klass->Is(kAccAbstract) ||
      klass->is_interface() || !klass->Has(Class::kCloneable) || klass->Has(Class::kHasFinalizer) ||
      klass->instance_size > kLargestInlinedClone || builder.HasFailed(TrapReason::kIntrinsic)) {
    return false;
  }
  Node* guard = builder.Guard(
      {Condition::kEqual, builder.LoadClass(original), builder.graph().ClassConstant(klass)},
      TrapReason::kIntrinsic);
  original = builder.Refine(original, {klass, true, true}, guard);
  Node* clone = builder.NewInstance(klass);
  for (const Class* holder = klass; holder != nullptr; holder = holder->super) {
    for (const Field& field : holder->fields) {
      if (!field.is_static())
        builder.StoreField(clone, &field, builder.LoadField(original, &field));
    }
  }
  builder.Push(clone);
  return true;
}

}  // namespace siphon::optimizer
