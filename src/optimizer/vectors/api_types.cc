#include "optimizer/vectors/api_types.h"

#include "classfile/descriptor.h"
#include "metaspace/vector_api.h"
#include "optimizer/vectors/machine.h"
#include "optimizer/vectors/vector_class.h"

namespace siphon::optimizer {
namespace {

// In bytes of bytecode.
constexpr int kMostHelperSize = 40;
constexpr int kMostFoldedHelperSize = 200;  // With constants for all its arguments.
constexpr int kMostKernelSize = 1500;

constexpr std::string_view kPackage = "Ljdk/incubator/vector/";

std::optional<VectorClass::Role> RoleOf(std::string_view type) {
  if (!type.starts_with(kPackage)) return {};
  if (type.ends_with("Vector;")) return VectorClass::kVector;
  if (type.ends_with("/VectorMask;")) return VectorClass::kMask;
  if (type.ends_with("/VectorShuffle;")) return VectorClass::kShuffle;
  return {};
}

Class* GuessReceiver(const Method& callee, NodeSpan arguments, const TypeProfile* receivers) {
  for (const Node* argument : arguments) {
    if (IsExactVector(argument->type) && argument->type.klass->IsSubtypeOf(callee.holder))
      return argument->type.klass;
  }
  if (receivers == nullptr || receivers->other_count != 0) return nullptr;
  const auto seen = receivers->Ranked();
  const bool is_alone = seen[0].count != 0 && seen[1].count == 0;
  return is_alone && seen[0].klass->IsSubtypeOf(callee.holder) ? seen[0].klass : nullptr;
}

bool PassesVectors(const Method& method) {
  const std::string_view descriptor = method.descriptor->view();
  if (descriptor.find(kPackage) == std::string_view::npos) return false;
  ParameterReader in(descriptor);
  while (!in.done()) {
    if (RoleOf(in.Next())) return true;
  }
  return RoleOf(in.result()).has_value();
}

}  // namespace

bool IsExactVector(Type type) {
  return type.is_exact && type.is_non_null && FindPayload(type.klass) != nullptr;
}

Node* RequireClass(Builder& builder, Node* object, Class* klass) {
  object = builder.NullCheck(object);
  if (object->type.is_exact && object->type.klass == klass) return object;
  Node* wanted = builder.graph().ClassConstant(builder.compilation().Use(klass));
  Node* guard =
      builder.Guard({Condition::kEqual, builder.LoadClass(object), wanted}, TrapReason::kType);
  return builder.Refine(object, {klass, true, true}, guard);
}

void GuessSpecies(Builder& builder, const Method& callee, std::span<Node*> arguments,
                  const TypeProfile* receivers) {
  if (FindPayload(callee.holder) == nullptr || IsOfVectorApi(*builder.method().holder) ||
      builder.HasFailed(TrapReason::kType) || builder.HasFailed(TrapReason::kNull)) {
    return;
  }
  Class* own = GuessReceiver(callee, arguments, receivers);
  if (own == nullptr) return;
  arguments[0] = RequireClass(builder, arguments[0], own);
  auto argument = arguments.begin() + 1;
  for (ParameterReader in(callee.descriptor->view()); !in.done(); ++argument) {
    const std::optional<VectorClass::Role> role = RoleOf(in.Next());
    if (!role || IsExactVector((*argument)->type)) continue;
    if (Class* kin = FindKin(builder.premises(), own, *role))
      *argument = RequireClass(builder, *argument, kin);
  }
}

// A vector that is passed to a call, or comes back from one, needs its box.
bool IsInlinedForVectors(const Method& caller, const Method& callee, NodeSpan arguments,
                         bool is_warm) {
  const int size = callee.code->length;
  if (!IsOfVectorApi(*callee.holder)) {
    if (IsOfVectorApi(*caller.holder)) return callee.Has(Method::kForceInline);
    return is_warm && size <= kMostKernelSize && PassesVectors(callee) && MachineVectorBytes() != 0;
  }
  if (callee.Has(Method::kForceInline)) return true;
  const bool folds = std::ranges::all_of(arguments, &Node::is_constant);
  return IsOfVectorApi(*caller.holder) && size <= (folds ? kMostFoldedHelperSize : kMostHelperSize);
}

}  // namespace siphon::optimizer
