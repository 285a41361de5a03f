// new StringBuilder().append(a).append(b).toString(), which is also what `+` compiles to for Java
// 8, makes its string in one piece. Meanwhile the builder only lists the parts: see pending_text.h.
#include "base/flags.h"
#include "classfile/stack_effect.h"
#include "codegen/routines.h"
#include "metaspace/intrinsics.h"
#include "optimizer/builder/builder.h"
#include "optimizer/machine.h"
#include "optimizer/speculation/pending_text.h"
#include "runtime/objects/array_copy.h"

namespace siphon::optimizer {
namespace {

using enum Opcode;
using enum Condition;

constexpr float kLeastHeat = 0.005;
// Lengths have no profile. Most parts are a few characters.
constexpr double kShortShare = 0.8;

enum class Step : uint8_t { kOther, kBegin, kString, kNumber, kCharacter, kEnd };

Step StepOf(const Method& method) {
  const std::string_view name = method.name->view(), descriptor = method.descriptor->view();
  if (name == "toString") return Step::kEnd;
  if (name == "<init>" && descriptor == "()V") return Step::kBegin;
  if (name != "append" && name != "<init>") return Step::kOther;
  if (descriptor.starts_with("(Ljava/lang/String;)")) return Step::kString;
  if (name != "append") return Step::kOther;
  if (descriptor.starts_with("(I)") || descriptor.starts_with("(J)")) return Step::kNumber;
  return descriptor.starts_with("(C)") ? Step::kCharacter : Step::kOther;
}

// Of the chain that follows a `new` at once and ends before `end`. Nothing if the object is put to
// any other use, or if a guess about a part has failed.
std::optional<int> CountParts(Method& method, int bci, int end) {
  const MethodView view(method);
  if (bci == end || Instruction(method.code->bytes(), bci).op() != Op::kDup) return {};
  int copies = 2;  // Of the object, until its constructor is called.
  int above = 0;   // Slots.
  int parts = 0;
  for (++bci; bci < end; bci = Instruction(method.code->bytes(), bci).next_bci()) {
    const Instruction instruction(method.code->bytes(), bci);
    const Op op = instruction.op();
    int pops = InfoOf(op).pops, pushes = InfoOf(op).pushes;
    if (!IsShuffle(op)) {
      const StackEffect effect = EffectOf(view, instruction);
      pops = effect.pops;
      pushes = SlotCount(effect.result);
    }
    if (pops <= above) {
      above += pushes - pops;
      continue;
    }
    if (pops != above + 1 || op != (copies == 2 ? Op::kInvokespecial : Op::kInvokevirtual)) break;
    const Method* callee = PeekCall(&method, bci).method;
    if (callee == nullptr || !IsTextBuilder(*callee->holder) || StepOf(*callee) == Step::kOther ||
        callee->Has(Method::kReplaced) || IsHeldInInterpreter(*callee) ||
        HasTrapped(method, bci, TrapReason::kIntrinsic)) {
      break;
    }
    if (StepOf(*callee) == Step::kEnd) return parts;
    parts += StepOf(*callee) != Step::kBegin ? 1 : 0;
    copies = 1;
    above = 0;
  }
  return {};
}

const Field* FieldOfString(std::string_view name) {
  return ClassOf(CoreClass::kString)->FindDeclaredField(name);
}

Node* CallLeaf(Builder& builder, uintptr_t code, std::initializer_list<Node*> arguments) {
  builder.CheckpointIfAllocating();
  Node* call = builder.graph().NewNode(kCallLeaf, Kind::kInt, arguments);
  call->value = static_cast<int64_t>(code);
  call->location = ElementLocation(BasicType::kByte);
  return builder.Add(call);
}

}  // namespace

void Builder::BeginConcatenation(Node* object) {
  if (!IsTextBuilder(*object->klass) || Heat() < kLeastHeat || !flags.compact_strings ||
      !flags.do_escape_analysis || !flags.eliminate_allocations || !flags.inline_calls) {
    return;
  }
  const int count = CountParts(method_, next_bci_, source_->end).value_or(0);
  if (count == 0 || count > PendingText::kMostParts) return;
  Node* strings = NewArray(BasicArrayClass(BasicType::kReference), graph_.Int(count + 1));
  Node* numbers = NewArray(BasicArrayClass(BasicType::kLong), graph_.Int(count));
  StoreElement(strings, graph_.Int(count), BasicType::kReference, numbers);
  StoreField(object, object->klass->super->FindDeclaredField("value"), strings);
  concatenations_.push_back({object, strings, numbers});
}

bool Builder::ContinueConcatenation(Method& callee, NodeSpan arguments) {
  if (concatenations_.empty() || arguments.empty() ||
      Unwrap(arguments[0]) != concatenations_.back().object) {
    return false;
  }
  premises().NoteInlined(callee);
  Concatenation& chain = concatenations_.back();
  const Step step = StepOf(callee);
  if (step == Step::kEnd) {
    Node* string = JoinParts(chain);
    concatenations_.pop_back();
    Push(string);
    return true;
  }
  if (step == Step::kBegin) return true;
  const int index = static_cast<int>(chain.parts.size());
  Node* part = arguments[1];
  if (step == Step::kString) {
    part = Refine(part, {ClassOf(CoreClass::kString), true, true},
                  Guard({kNotEqual, part, graph_.Null()}, TrapReason::kIntrinsic));
    if (is_dead_) return true;
    Guard({kEqual, LoadField(part, FieldOfString("coder")), graph_.Int(String::kLatin1)},
          TrapReason::kIntrinsic);
    StoreElement(chain.strings, graph_.Int(index), BasicType::kReference, part);
  } else {
    if (step == Step::kCharacter) {
      Guard({kBelowOrEqual, part, graph_.Int(UINT8_MAX)}, TrapReason::kIntrinsic);
      chain.characters |= 1 << index;
    }
    Node* number = Convert(Kind::kLong, part);
    StoreElement(chain.numbers, graph_.Int(index), BasicType::kLong, number);
    if (step == Step::kNumber) part = number;
  }
  chain.parts.push_back(part);
  StoreField(chain.object, callee.holder->super->FindDeclaredField("count"),
             graph_.Int(PendingText::Count(index + 1, chain.characters)));
  if (!callee.Has(Method::kConstructor)) Push(chain.object);
  return true;
}

// A part is a string, a number as a long, or a character as an int.
Node* Builder::JoinParts(const Concatenation& chain) {
  // Until the string is complete, every state is the one before toString.
  const int top = std::exchange(frame_.top, top_before_);
  struct Piece {
    Node* value;
    Node* length;
  };
  std::vector<Piece> pieces;
  Node* total = graph_.Long(0);
  for (Node* part : chain.parts) {
    Node* length = graph_.Int(1);
    if (part->kind == Kind::kReference) {
      part = LoadField(part, FieldOfString("value"));
      length = ArrayLength(part);
    } else if (part->kind == Kind::kLong) {
      length = CallLeaf(*this, FindRoutine(Intrinsic::kCountDigits)->leaf, {part});
    }
    pieces.push_back({part, length});
    total = Binary(kAdd, total, Convert(Kind::kLong, length));
  }
  // The library may give the one empty string, and it copies a huge one in pieces.
  Guard({kBelow, Binary(kSub, total, graph_.Long(1)), graph_.Long(kMostCopiedWithoutPoll)},
        TrapReason::kIntrinsic);
  Node* bytes = NewArray(BasicArrayClass(BasicType::kByte), Convert(Kind::kInt, total));
  Node* start = graph_.Int(0);
  for (const auto& [value, length] : pieces) {
    Node* end = Binary(kAdd, start, length);
    if (value->kind == Kind::kReference) {
      CopyText(value, length, bytes, start);
    } else if (value->kind == Kind::kLong) {
      CallLeaf(*this, FindRoutine(Intrinsic::kWriteDigits)->leaf, {value, end, bytes});
    } else {
      StoreElement(bytes, start, BasicType::kByte, value);
    }
    start = end;
  }
  Node* string = NewInstance(ClassOf(CoreClass::kString));
  StoreField(string, FieldOfString("value"), bytes);
  StoreField(string, FieldOfString("coder"), graph_.Int(String::kLatin1));
  frame_.top = top;
  return string;
}

void Builder::CopyText(Node* source, Node* length, Node* target, Node* start) {
  CheckpointIfAllocating();
  Paths done;
  const Path is_long =
      Branch({kBelowOrEqual, length, graph_.Int(MachineShortCopyBytes())}, kShortShare);
  Node* copy =
      graph_.NewNode(kCopyShort, Kind::kVoid, {source, graph_.Int(0), target, start, length});
  copy->memory_type = BasicType::kByte;
  copy->location = ElementLocation(BasicType::kByte);
  Add(copy);
  Leave(done);
  Resume(is_long);
  CallLeaf(*this, stubs.try_array_copy, {source, graph_.Int(0), target, start, length});
  Leave(done);
  Merge(done, bci_);
}

}  // namespace siphon::optimizer
