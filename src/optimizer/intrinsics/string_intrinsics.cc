// The characters of a string that is not Latin-1, which the library reads and writes byte by byte.
#include "optimizer/intrinsics/intrinsics.h"

namespace siphon::optimizer {
namespace {

// The library's callers have checked the index, mostly in a way that makes this check redundant.
bool AccessChar(Builder& builder, Opcode op, NodeSpan arguments) {
  if (builder.HasFailed(TrapReason::kNull) || builder.HasFailed(TrapReason::kRange)) return false;
  Node* bytes = builder.NullCheck(arguments[0]);
  Node* length = builder.Binary(Opcode::kShr, builder.ArrayLength(bytes), builder.graph().Int(1));
  Node* access = builder.NewAccess(op, BasicType::kChar, ElementLocation(BasicType::kByte),
                                   {bytes, builder.BoundsCheck(arguments[1], length)});
  access->value = Array::kDataOffset;
  if (op == Opcode::kLoadElement) return Give(builder, builder.Add(access));
  access->inputs.Add(builder.graph().zone(), arguments[2]);
  builder.Add(access);
  return true;
}

}  // namespace

bool BuildGetChar(Builder& builder, Method& /*method*/, NodeSpan arguments) {
  return AccessChar(builder, Opcode::kLoadElement, arguments);
}

bool BuildPutChar(Builder& builder, Method& /*method*/, NodeSpan arguments) {
  return AccessChar(builder, Opcode::kStoreElement, arguments);
}

}  // namespace siphon::optimizer
