// Calls of the library's methods that have routines. Their bytecode is never inlined: Math must
// give the same result in every tier.
#include <bit>

#include "codegen/routines.h"
#include "optimizer/intrinsics/intrinsics.h"

namespace siphon::optimizer {
namespace {

using enum Opcode;

constexpr int kLongestInlined = 16;
// Of the code's entries. A rarer comparison is not worth more than the call.
constexpr float kLeastFrequency = 0.05;
constexpr float kLeastFrequencyOfAnyLength = 0.15;

// Zero if the arrays, which both have `length` bytes, are equal. It reads a piece at each end.
Node* Difference(Builder& builder, Node* a, Node* b, int length) {
  constexpr BasicType kPieces[] = {BasicType::kByte, BasicType::kChar, BasicType::kInt,
                                   BasicType::kLong};
  Graph& graph = builder.graph();
  if (length == 0) return graph.Int(0);
  const int shift = std::min<int>(std::bit_width(static_cast<unsigned>(length)) - 1, 3);
  const auto at = [&](int index) {
    const auto load = [&](Node* array) {
      return builder.Add(builder.NewAccess(kLoadRaw, kPieces[shift], kAnywhere,
                                           {array, graph.Long(Array::kDataOffset + index)}));
    };
    Node* first = load(a);
    return builder.Binary(kXor, first, load(b));
  };
  Node* front = at(0);
  return length == 1 << shift ? front : builder.Binary(kOr, front, at(length - (1 << shift)));
}

// The same for any length up to 16. Before the bytes lie the length and four that are zero.
Node* Difference(Builder& builder, Node* a, Node* b, Node* length) {
  Graph& graph = builder.graph();
  const auto at = [&](Node* offset) {
    const auto load = [&](Node* array) {
      return builder.Add(builder.NewAccess(kLoadRaw, BasicType::kLong, kAnywhere, {array, offset}));
    };
    Node* first = load(a);
    return builder.Binary(kXor, first, load(b));
  };
  Node* last =
      builder.Binary(kAdd, builder.Convert(Kind::kLong, length), graph.Long(Array::kLengthOffset));
  Node* back = at(last);
  return builder.Binary(kOr, back, at(builder.Binary(kMin, last, graph.Long(Array::kDataOffset))));
}

Node* AddLeafCall(Builder& builder, const RoutineCode& routine, Kind kind, NodeSpan arguments) {
  builder.CheckpointIfAllocating();
  Node* call = builder.graph().NewNode(Opcode::kCallLeaf, kind, arguments);
  call->value = static_cast<int64_t>(routine.leaf);
  // A leaf call must name some location, even if it writes none.
  const BasicType written = routine.writes == BasicType::kVoid ? BasicType::kByte : routine.writes;
  call->location = written == BasicType::kReference ? kAnywhere : ElementLocation(written);
  return builder.Add(call);
}

// One that allocates declines whenever the thread's buffer is used up, so that is no failed guess.
void CallForReference(Builder& builder, Method& method, const RoutineCode& routine,
                      NodeSpan arguments) {
  Node* result = AddLeafCall(builder, routine, Kind::kReference, arguments);
  Builder::Paths done;
  const Builder::Path declined =
      builder.Branch({Condition::kNotEqual, result, builder.graph().Null()}, 0.999);
  Type type = builder.TypeOfResult(method);
  type.is_non_null = true;
  builder.Push(builder.Refine(result, type, nullptr));
  builder.Leave(done);
  builder.Resume(declined);
  builder.Call(CallInfo::Form::kDirect, &method, arguments);
  builder.Leave(done);
  builder.Join(done);
}

void CallAlways(Builder& builder, Method& method, const RoutineCode& routine, NodeSpan arguments) {
  if (routine.leaf != 0 && method.result_type == BasicType::kReference) {
    return CallForReference(builder, method, routine, arguments);
  }
  if (routine.leaf == 0 || builder.HasFailed(TrapReason::kIntrinsic)) {
    return builder.Call(CallInfo::Form::kDirect, &method, arguments);
  }
  Graph& graph = builder.graph();
  Node* result = AddLeafCall(builder, routine, Kind::kLong, arguments);
  if (routine.may_decline) {
    builder.Guard(
        {Condition::kNotEqual, result, graph.Long(static_cast<int64_t>(kRoutineDeclined))},
        TrapReason::kIntrinsic);
  }
  const Kind kind = KindOf(method.result_type);
  if (kind == Kind::kVoid) return;
  if (!IsWide(kind)) result = builder.Add(Opcode::kConvert, Kind::kInt, {result});
  builder.Push(IsFloating(kind) ? builder.Add(Opcode::kReinterpret, kind, {result}) : result);
}

}  // namespace

bool CallRoutine(Builder& builder, Method& method, NodeSpan arguments) {
  const std::optional<RoutineCode> routine = FindRoutine(method.intrinsic);
  if (routine) CallAlways(builder, method, *routine, arguments);
  return routine.has_value();
}

// Most strings that are compared differ in length, or are short.
bool BuildStringEquals(Builder& builder, Method& method, NodeSpan arguments) {
  const std::optional<RoutineCode> routine = FindRoutine(method.intrinsic);
  if (!routine || builder.HasFailed(TrapReason::kNull) ||
      builder.HasFailed(TrapReason::kIntrinsic) || builder.frequency() < kLeastFrequency) {
    return false;
  }
  Graph& graph = builder.graph();
  Node* const arrays[] = {builder.NullCheck(arguments[0]), builder.NullCheck(arguments[1])};
  Node* length = builder.ArrayLength(arrays[0]);
  Node* other_length = builder.ArrayLength(arrays[1]);
  if (other_length->is_constant()) std::swap(length, other_length);
  Builder::Paths done;
  const Builder::Path differ = builder.Branch({Condition::kEqual, other_length, length}, 0.6);
  const auto push_whether_none = [&](Node* difference) {
    builder.Push(
        builder.Select({Condition::kEqual, difference, graph.Constant(difference->kind, 0)},
                       graph.Int(1), graph.Int(0)));
  };
  builder.CheckpointIfAllocating();
  if (length->is_constant() && length->value <= kLongestInlined) {
    push_whether_none(Difference(builder, arrays[0], arrays[1], static_cast<int>(length->value)));
  } else {
    if (!length->is_constant() && builder.frequency() >= kLeastFrequencyOfAnyLength) {
      const Builder::Path is_long =
          builder.Branch({Condition::kLessOrEqual, length, graph.Int(kLongestInlined)}, 0.7);
      push_whether_none(Difference(builder, arrays[0], arrays[1], length));
      builder.Leave(done);
      builder.Resume(is_long);
    }
    CallAlways(builder, method, *routine, arrays);
  }
  builder.Leave(done);
  builder.Resume(differ);
  builder.Push(graph.Int(0));
  builder.Leave(done);
  builder.Join(done);
  return true;
}

}  // namespace siphon::optimizer
