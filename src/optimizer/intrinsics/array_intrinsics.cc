// System.arraycopy, Arrays.copyOf and the clone of an array, without a Java call.
#include "optimizer/intrinsics/intrinsics.h"
#include "optimizer/machine.h"
#include "runtime/objects/array_copy.h"

namespace siphon::optimizer {
namespace {

using enum Opcode;
using enum Condition;

// Lengths have no profile. Most copies are of a few characters or elements.
constexpr double kShortShare = 0.8;
// Of the code's entries. A rarer copy is not worth more than the call.
constexpr float kLeastFrequency = 0.05;
// Escape analysis sees through such a copy, as of the values of a small enum.
constexpr int kMostCopiedOneByOne = 8;

struct Copy {
  Node* source;
  Node* source_index;
  Node* target;
  Node* target_index;
  Node* length;
};

Class* ArrayClassOf(const Node* value) {
  Class* klass = value->type.klass;
  return klass != nullptr && klass->is_array() ? klass : nullptr;
}

// The interpreter makes a huge copy in pieces. That takes far longer than getting there, so the
// code stays for the copies of other callers.
void GuardAgainstHugeCopy(Builder& builder, Node* length, const Class* klass) {
  const int shift = klass != nullptr ? klass->element_shift : SizeShift(BasicType::kInt);
  Node* guard =
      builder.Guard({kLessOrEqual, length, builder.graph().Int(kMostCopiedWithoutPoll >> shift)},
                    TrapReason::kIntrinsic);
  if (guard != nullptr) guard->flags |= Node::kNoRecompile;
}

// The stub checks everything, and does nothing unless the copy is sure to succeed.
void CallStub(Builder& builder, const Copy& copy, const Class* klass) {
  Graph& graph = builder.graph();
  GuardAgainstHugeCopy(builder, copy.length, klass);
  Node* call =
      graph.NewNode(kCallLeaf, Kind::kInt,
                    {copy.source, copy.source_index, copy.target, copy.target_index, copy.length});
  call->value = static_cast<int64_t>(stubs.try_array_copy);
  if (klass != nullptr) call->location = ElementLocation(klass->element_type);
  builder.Guard({kNotEqual, builder.Add(call), graph.Int(0)}, TrapReason::kIntrinsic);
}

// The arrays are not null, and the length is small and not negative.
void GuardBounds(Builder& builder, const Copy& copy) {
  builder.Guard({kGreaterOrEqual, builder.Binary(kOr, copy.source_index, copy.target_index),
                 builder.graph().Int(0)},
                TrapReason::kIntrinsic);
  for (const auto& [array, index] :
       {std::pair(copy.source, copy.source_index), std::pair(copy.target, copy.target_index)}) {
    builder.Guard(
        {kBelowOrEqual, builder.Binary(kAdd, index, copy.length), builder.ArrayLength(array)},
        TrapReason::kIntrinsic);
  }
}

// Both arrays are instances of `klass`. `result`, if any, is pushed. If `is_checked`, the copy is
// known to be within bounds and of elements that fit.
void CopyByLength(Builder& builder, const Copy& copy, const Class* klass, bool is_checked,
                  Node* result) {
  Graph& graph = builder.graph();
  Builder::Paths done, others;
  const auto finish = [&] {
    if (result != nullptr) builder.Push(result);
    builder.Leave(done);
  };
  const auto go_on_if = [&](Test test, double probability) {
    const Builder::Path other = builder.Branch(test, probability);
    if (other.block != nullptr) others.Add(graph.zone(), other);
  };
  builder.CheckpointIfAllocating();
  if (builder.frequency() < kLeastFrequency) {
    CallStub(builder, copy, klass);
    if (result != nullptr) builder.Push(result);
    return;
  }
  go_on_if({kBelowOrEqual, copy.length, graph.Int(MachineShortCopyBytes() >> klass->element_shift)},
           kShortShare);
  if (!is_checked && klass->kind == ObjectKind::kReferenceArray)
    go_on_if({kEqual, builder.LoadClass(copy.source), builder.LoadClass(copy.target)}, 0.95);
  if (!is_checked) GuardBounds(builder, copy);
  Node* node =
      graph.NewNode(kCopyShort, Kind::kVoid,
                    {copy.source, copy.source_index, copy.target, copy.target_index, copy.length});
  node->memory_type = klass->element_type;
  node->location = ElementLocation(klass->element_type);
  builder.Add(node);
  finish();
  for (const Builder::Path& other : others) {
    builder.Resume(other);
    CallStub(builder, copy, klass);
    finish();
  }
  builder.Join(done);
}

// Guesses that the array is of its declared class.
bool Duplicate(Builder& builder, Node* array, Node* length) {
  Class* klass = ArrayClassOf(array);
  if (klass == nullptr || builder.HasFailed(TrapReason::kNull) ||
      builder.HasFailed(TrapReason::kRange) || builder.HasFailed(TrapReason::kIntrinsic)) {
    return false;
  }
  // Object[] is often a stand-in for another array type, unless it is a field's own.
  if (klass->component == ClassOf(CoreClass::kObject) && !array->type.is_exact &&
      !Unwrap(array)->Is(kLoadField)) {
    return false;
  }
  Graph& graph = builder.graph();
  array = builder.NullCheck(array);
  builder.Guard({kEqual, builder.LoadClass(array), graph.ClassConstant(klass)},
                TrapReason::kIntrinsic);
  Node* count = builder.ArrayLength(array);
  if (length == nullptr) length = count;
  count = builder.Binary(kMin, count, length);
  GuardAgainstHugeCopy(builder, count, klass);  // Else it would be allocated twice.
  Node* duplicate = builder.NewArray(klass, length);
  if (count->is_constant() && builder.ArrayLength(array)->is_constant() &&
      count->value <= kMostCopiedOneByOne) {
    const BasicType type =
        klass->element_type == BasicType::kBoolean ? BasicType::kByte : klass->element_type;
    for (int i = 0; i < count->value; ++i) {
      builder.StoreElement(duplicate, graph.Int(i), type,
                           builder.LoadElement(array, graph.Int(i), type));
    }
    return Give(builder, duplicate);
  }
  CopyByLength(builder, {array, graph.Int(0), duplicate, graph.Int(0), count}, klass, true,
               duplicate);
  return true;
}

}  // namespace

bool BuildArrayCopy(Builder& builder, Method& /*method*/, NodeSpan arguments) {
  if (builder.HasFailed(TrapReason::kIntrinsic)) return false;
  Copy copy{arguments[0], arguments[1], arguments[2], arguments[3], arguments[4]};
  const Class* source = ArrayClassOf(copy.source);
  const Class* target = ArrayClassOf(copy.target);
  if (source == nullptr || target == nullptr || source->element_type != target->element_type ||
      builder.HasFailed(TrapReason::kNull)) {
    builder.CheckpointIfAllocating();
    CallStub(builder, copy, target != nullptr ? target : source);
    return true;
  }
  copy.source = builder.NullCheck(copy.source);
  copy.target = builder.NullCheck(copy.target);
  CopyByLength(builder, copy, target, false, nullptr);
  return true;
}

bool BuildCopyOf(Builder& builder, Method& /*method*/, NodeSpan arguments) {
  return Duplicate(builder, arguments[0], arguments[1]);
}

bool CloneArray(Builder& builder, Node* original) { return Duplicate(builder, original, nullptr); }

}  // namespace siphon::optimizer
