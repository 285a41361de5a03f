// Throwing: checks that fail, the throwables that they make, and the way to a handler.
#include "codegen/exception_watch.h"
#include "codegen/tool_needs.h"
#include "optimizer/builder/builder.h"
#include "optimizer/escape/throwables.h"
#include "optimizer/intrinsics/intrinsics.h"
#include "runtime/exceptions/trace_seed.h"

namespace siphon::optimizer {
namespace {

// By FailedCheck, from kNull on.
constexpr RuntimeCall kThrowers[] = {
    RuntimeCall::kThrowNullPointer,      RuntimeCall::kThrowDivisionByZero,
    RuntimeCall::kThrowIndexOutOfBounds, RuntimeCall::kThrowClassCast,
    RuntimeCall::kThrowArrayStore,       RuntimeCall::kThrowNegativeLength};

bool Covers(const ExceptionHandler& handler, int bci) {
  return handler.start_pc <= bci && bci < handler.end_pc;
}

bool IsFillInStackTrace(const Method& method) { return method.name->view() == "fillInStackTrace"; }

// A debugger rebuilds the objects of other threads' frames, where no seed could be grown.
bool MayDeferTraces() { return !tool_needs.reads_locals; }

// Whether the code may have the effect of the class's constructors without running them.
bool MaySkipConstructors(Premises& premises, const Class* klass) {
  for (; klass->super != nullptr; klass = klass->super) {
    for (Method& method : klass->methods) {
      if (!method.Has(Method::kConstructor) && !IsFillInStackTrace(method)) continue;
      if (method.Has(Method::kReplaced) || IsHeldInInterpreter(method)) return false;
      const std::string_view descriptor = method.descriptor->view();
      if (descriptor == "()V" || descriptor == "(Ljava/lang/String;)V")
        premises.NoteInlined(method);
    }
  }
  return true;
}

}  // namespace

bool BuildFillInStackTrace(Builder& builder, Method& /*method*/, NodeSpan arguments) {
  if (!Unwrap(arguments[0])->Is(Opcode::kNew) || !MayDeferTraces()) return false;
  builder.SeedTrace(arguments[0], FailedCheck::kNone, {}, nullptr);
  return Give(builder, arguments[0]);
}

void Builder::SeedTrace(Node* throwable, FailedCheck check, NodeSpan operands, Node* mirror) {
  const auto is_constructing = [&](const Builder* frame) {
    return frame != nullptr && frame->method_.Has(Method::kConstructor) &&
           throwable->type.klass->IsSubtypeOf(frame->method_.holder);
  };
  // A trace leaves out the frames that make its throwable. The last of them says enough.
  const Builder* first = this;
  while (first->caller_ != nullptr && IsFillInStackTrace(first->method_) &&
         throwable->type.klass->IsSubtypeOf(first->method_.holder)) {
    first = first->caller_;
  }
  while (is_constructing(first) && is_constructing(first->caller_)) first = first->caller_;

  std::vector<Node*> words(TraceSeed::kFrames, graph_.Long(0));
  words[TraceSeed::kCheck] = graph_.Long(static_cast<int>(check));
  for (size_t i = 0; i < operands.size(); ++i) {
    words[TraceSeed::kOperands + i] = Convert(Kind::kLong, operands[i]);
  }
  for (const Builder* frame = first; frame != nullptr; frame = frame->caller_) {
    words.push_back(graph_.Long(TraceSeed::Frame(frame->method_, frame->bci_)));
  }
  const auto array_of = [&](BasicType type, NodeSpan elements) {
    Node* array = NewArray(BasicArrayClass(type), graph_.Int(static_cast<int>(elements.size())));
    for (int i = 0; Node * element : elements) StoreElement(array, graph_.Int(i++), type, element);
    return array;
  };
  Node* seed = array_of(BasicType::kLong, words);
  if (mirror != nullptr) seed = array_of(BasicType::kReference, std::array{seed, mirror});
  CheckpointIfAllocating();
  Add(NewBacktraceCall(graph_, throwable, seed, StateBefore()));
}

// As its constructor would leave it.
Node* Builder::NewThrowable(Class* klass) {
  const Class* throwable = ClassOf(CoreClass::kThrowable);
  Node* object = NewInstance(klass);
  const auto set = [&](std::string_view name, Node* value) {
    StoreField(object, throwable->FindDeclaredField(name), value);
  };
  const auto constant = [&](std::string_view name) {
    return LoadField(compilation_.MirrorConstant(throwable), throwable->FindDeclaredField(name));
  };
  set("cause", object);
  set("stackTrace", constant("UNASSIGNED_STACK"));
  set("suppressedExceptions", constant("SUPPRESSED_SENTINEL"));
  // A NullPointerException notes that its trace is the one from which its message follows.
  if (const Field* state = klass->FindDeclaredField("extendedMessageState")) {
    StoreField(object, state, graph_.Int(1));
  }
  return object;
}

void Builder::ThrowFor(FailedCheck check, std::span<Node*> operands) {
  Class* klass = ClassOf(ExceptionFor(check));
  const bool is_ready = klass != nullptr && premises().IsInitialized(klass);
  // The profile is from an earlier run.
  if (!is_ready && !HasFailed(TrapReason::kUnresolved)) return Deoptimize(TrapReason::kUnresolved);
  const bool names_class = check == FailedCheck::kCast || check == FailedCheck::kStore;
  if (names_class) operands[0] = LoadClass(Refine(operands[0], {.is_non_null = true}, nullptr));
  if (!is_ready || !MayDeferTraces() || !MayJumpToHandler() ||
      !MaySkipConstructors(premises(), klass)) {
    AddCall({CallInfo::Form::kRuntime}, static_cast<int>(kThrowers[static_cast<int>(check) - 1]),
            Kind::kVoid, operands, StateBefore());
    return End(graph_.NewNode(Opcode::kUnreachable, Kind::kVoid));
  }
  Node* mirror = names_class ? MirrorOfClass(*this, operands[0]) : nullptr;
  Node* throwable = NewThrowable(klass);
  SeedTrace(throwable, check, operands, mirror);
  Throw(throwable);
}

// The other tiers do not say which check has failed, nor whether it was the callee that threw.
bool Builder::HasThrown(TrapReason reason) const {
  const Op op = Instruction(code_.bytes(), bci_).op();
  return HasFailed(reason) ||
         (HasFailed(TrapReason::kException) && !IsInvoke(op) && op != Op::kAthrow);
}

// The ordinary check must follow: it is what keeps the access below the test.
void Builder::ThrowUnless(Test test, FailedCheck check, std::initializer_list<Node*> operands) {
  const Path fails = Branch(test, 1 - kThrowProbability);
  if (fails.block == nullptr) return;
  const Path holds{is_dead_ ? nullptr : block_, frame_};
  Resume(fails);
  std::vector<Node*> values(operands);
  ThrowFor(check, values);
  Resume(holds);
  frame_ = holds.frame;
}

Node* Builder::NullCheckOrThrow(Node* object) {
  if (!object->type.is_non_null && HasThrown(TrapReason::kNull)) {
    ThrowUnless({Condition::kNotEqual, object, graph_.Null()}, FailedCheck::kNull, {});
  }
  return NullCheck(object);
}

Node* Builder::BoundsCheckOrThrow(Node* index, Node* array) {
  Node* length = ArrayLength(array);
  if (HasThrown(TrapReason::kRange)) {
    ThrowUnless({Condition::kBelow, index, length}, FailedCheck::kIndex, {index, length});
  }
  return BoundsCheck(index, length);
}

// A jump hides the exception from the unwinder, which is where tools and the log hear of it.
bool Builder::MayJumpToHandler() const { return !WatchesExceptions() && premises().MayHideThrow(); }

void Builder::BuildThrow() {
  Node* exception[] = {NullCheckOrThrow(Pop())};
  if (is_dead_ || !CatchesHere() || MayJumpToHandler()) return Throw(exception[0]);
  AddCall({CallInfo::Form::kRuntime}, static_cast<int>(RuntimeCall::kThrow), Kind::kVoid, exception,
          StateBefore());
  End(graph_.NewNode(Opcode::kUnreachable, Kind::kVoid));
}

bool Builder::HasCompiledHandler() const {
  return std::ranges::any_of(code_.handlers(), [&](const ExceptionHandler& handler) {
    return Covers(handler, bci_) && source_->SuccessorAt(handler.handler_pc) != nullptr;
  });
}

// Whether an exception has come this way to a handler of this or an enclosing activation.
bool Builder::CatchesHere() const {
  return (HasCompiledHandler() && HasFailed(TrapReason::kException)) ||
         (caller_ != nullptr && caller_->CatchesHere());
}

// A constructor that is inlined leaves a seed for a trace, which may then never be needed.
bool Builder::GainsByConstructing(NodeSpan arguments) const {
  if (arguments.empty() || !Unwrap(arguments[0])->Is(Opcode::kNew)) return false;
  for (const Builder* frame = this; frame != nullptr; frame = frame->caller_) {
    if (frame->HasCompiledHandler()) return true;
  }
  return false;
}

// Goes to the handlers that are compiled, and leaves any other to the unwinder.
void Builder::Throw(Node* exception) {
  if (is_dead_) return;
  const auto unwind = [&] {
    if (is_dead_) return;
    frame_.top = code_.max_locals;
    if (graph_.has_allocations && Instruction(code_.bytes(), bci_).raw_op() == Op::kAthrow) {
      AddCheckpoint(block_, StateBefore());
    }
    Node* node = graph_.NewNode(Opcode::kThrow, Kind::kVoid, {exception});
    node->state = StateInCall();
    End(node);
  };
  StateBefore();
  if (!CatchesHere()) return unwind();
  for (const ExceptionHandler& handler : code_.handlers()) {
    if (!Covers(handler, bci_)) continue;
    Path other{};
    Node* caught = exception;
    if (handler.catch_type != 0) {
      Class* klass = premises().ClassAt(method_.version(), handler.catch_type);
      if (klass == nullptr) return unwind();
      other = Branch(
          {Condition::kInstanceOf, exception, graph_.ClassConstant(compilation_.Use(klass))}, 0.5);
      caught = Refine(exception, {klass}, nullptr);
    }
    if (source_->SuccessorAt(handler.handler_pc) != nullptr) {
      frame_.top = code_.max_locals;
      Push(caught);
      GoTo(handler.handler_pc);
    }
    unwind();
    Resume(other);
    if (is_dead_) return;
  }
  const bool is_synchronized = method_.Is(kAccSynchronized);
  if (caller_ == nullptr || frame_.lock_count != (is_synchronized ? 1 : 0) ||
      !caller_->CatchesHere()) {
    return unwind();
  }
  if (is_synchronized) Unlock();
  // The caller goes on from its own frame, which must be as it was when its call returns.
  caller_->StateBefore();
  const Path suspended{caller_->block_, caller_->frame_};
  caller_->Resume({block_, CopyFrame(suspended.frame)});
  caller_->Throw(exception);
  caller_->Resume(suspended);
  Resume({});
}

}  // namespace siphon::optimizer
