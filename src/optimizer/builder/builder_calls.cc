// The builder's calls: finding the callee, and calling it.

#include "base/flags.h"
#include "base/vm_output.h"
#include "classfile/descriptor.h"
#include "codegen/compile_commands.h"
#include "metaspace/vector_api.h"
#include "optimizer/builder/builder.h"
#include "optimizer/intrinsics/intrinsics.h"
#include "optimizer/reuse/code_store.h"
#include "optimizer/vectors/api_types.h"
#include "runtime/redefinition/versions.h"

namespace siphon::optimizer {
namespace {

// Of a site's receivers, for a class to get a test and a call of its own. An indirect call with
// several targets is often mispredicted, and on some processors always.
constexpr double kLeastShare = 0.3;
constexpr double kLeastShareIfHot = 0.08;

}  // namespace

void Builder::BuildInvoke(Instruction instruction) {
  const CallTarget target = PeekCall(&method_, bci_);
  if (target.method == nullptr) return Deoptimize(TrapReason::kUnresolved);
  Method& callee = *target.method;
  premises().NoteCall(method_, bci_);
  compilation_.Use(callee.holder);
  if (callee.is_static()) EnsureInitialized(callee.holder);
  if (is_dead_) return;
  const int slots = callee.argument_slots - (target.appendix != nullptr);
  frame_.top -= slots;
  ZoneVector<Node*> arguments;
  arguments.Reserve(graph_.zone(), slots + 1);
  for (Node* value : frame_.slots.subspan(frame_.top, slots)) {
    if (value != nullptr) arguments.Add(graph_.zone(), value);
  }
  if (target.appendix != nullptr) {
    arguments.Add(graph_.zone(), compilation_.ObjectConstant(premises().AppendixAt(method_, bci_)));
  }
  if (instruction.op() != Op::kInvokestatic && instruction.op() != Op::kInvokedynamic) {
    arguments[0] = NullCheckOrThrow(arguments[0]);
    if (target.receiver_check != nullptr)
      arguments[0] = CheckCast(arguments[0], target.receiver_check);
    if (IsOfVectorApi(*callee.holder))
      GuessSpecies(*this, callee, arguments.span(), profile_ ? profile_->TypesAt(bci_) : nullptr);
  }
  if (is_dead_ || ContinueConcatenation(callee, arguments.span())) return;
  CallResolved(&callee, target.dispatch, arguments.span(), true);
}

void Builder::CallResolved(Method* method, Dispatch dispatch, std::span<Node*> arguments,
                           bool has_profile) {
  if (dispatch == Dispatch::kDirect) return CallDirect(method, arguments);
  if (Method* only = Devirtualize(method, arguments[0])) {
    const Class* known = arguments[0]->type.klass;
    if (!only->holder->is_interface() && (known == nullptr || !known->IsSubtypeOf(only->holder))) {
      // Where the receiver's own type is what the hierarchy narrows, it is its own proof.
      const bool follows =
          known != nullptr && !known->is_interface() && known->IsSubtypeOf(method->holder);
      arguments[0] =
          Refine(arguments[0], TypeOfInstances(only->holder), follows ? arguments[0] : nullptr);
    }
    return CallDirect(only, arguments);
  }
  if (has_profile && CallByProfile(method, arguments)) return;
  Call(dispatch == Dispatch::kVtable ? CallInfo::Form::kVirtual : CallInfo::Form::kInterface,
       method, arguments);
}

Method* Builder::Devirtualize(Method* resolved, Node* receiver) {
  Class* klass = receiver->type.klass;
  const bool fits = klass != nullptr && klass->IsSubtypeOf(resolved->holder);
  if (receiver->type.is_exact) return fits ? TrySelectMethod(klass, resolved) : nullptr;
  if (resolved->dispatch != Dispatch::kVtable) {
    if (!fits || klass->is_interface() || klass->is_array()) return nullptr;
    resolved = LookUpMethod(klass, resolved->name, resolved->descriptor);
    if (resolved == nullptr || resolved->dispatch != Dispatch::kVtable ||
        !resolved->Is(kAccPublic)) {
      return nullptr;
    }
  }
  if (!fits || klass->is_interface() || klass->is_array()) klass = resolved->holder;
  Method* only = FindOnlyTarget(klass, resolved);
  if (only != nullptr) compilation_.Assume({klass, only});
  return only;
}

bool Builder::CallByProfile(Method* resolved, std::span<Node*> arguments) {
  const TypeProfile* recorded = profile_ != nullptr ? profile_->TypesAt(bci_) : nullptr;
  if (recorded == nullptr || !flags.inline_calls) return false;
  const auto receivers = recorded->Ranked();
  Method* targets[TypeProfile::kWidth] = {};
  const uint32_t other_count = recorded->other_count;
  double rest = other_count;
  for (const TypeProfile::Seen& receiver : receivers) rest += receiver.count;
  const Class* known = arguments[0]->type.klass;
  // A site that has seen three classes is likely to see more.
  bool is_complete = other_count == 0 && receivers[2].count == 0 && rest >= 20 && shared_.prunes &&
                     !HasFailed(TrapReason::kType);
  const double least_count = rest * (Heat() >= kHotShare ? kLeastShareIfHot : kLeastShare);
  int count = 0;
  for (const TypeProfile::Seen& receiver : receivers) {
    if (receiver.count == 0 || (!is_complete && receiver.count < least_count)) break;
    targets[count] = receiver.klass->IsSubtypeOf(resolved->holder)
                         ? TrySelectMethod(compilation_.Use(receiver.klass), resolved)
                         : nullptr;
    // The profile may come from other callers of this method.
    if (targets[count] == nullptr ||
        (known != nullptr && !known->is_interface() && !receiver.klass->IsSubtypeOf(known))) {
      is_complete = false;
      break;
    }
    ++count;
  }
  if (count == 0) return false;

  Node* const object = arguments[0];
  Node* klass = LoadClass(object);
  Paths done;
  for (int i = 0; i < count && !is_dead_; ++i) {
    const TypeProfile::Seen& receiver = receivers[i];
    const Test test{Condition::kEqual, klass, graph_.ClassConstant(receiver.klass)};
    Node* guard = nullptr;
    Path other{};
    if (is_complete && i == count - 1) {
      guard = Guard(test, TrapReason::kType);
    } else {
      other = Branch(test, receiver.count / (rest + 0.5));
      rest -= receiver.count;
    }
    if (!is_dead_) {
      const std::span<Node*> exact = graph_.zone().Copy(arguments);
      exact[0] = Refine(object, {receiver.klass, true, true}, guard);
      CallDirect(targets[i], exact);
    }
    Leave(done);
    Resume(other);
  }
  if (!is_dead_) CallResolved(resolved, resolved->dispatch, arguments, false);
  Leave(done);
  Join(done);
  return true;
}

bool Builder::CallThroughHandle(Method* method, std::span<Node*> arguments) {
  const bool is_basic = method->intrinsic == Intrinsic::kInvokeBasic;
  const Node* constant = Unwrap(is_basic ? arguments.front() : arguments.back());
  if (!constant->Is(Opcode::kObjectConstant)) return false;
  int member = compilation_.NumberOf(constant);
  if (is_basic) {
    const int form = premises().ReferenceAt(member, core.offsets.handle_form, true);
    member = premises().ReferenceAt(form, core.offsets.form_entry, false);
    if (member == Premises::kNone) return false;
  } else {
    arguments = arguments.first(arguments.size() - 1);
  }
  Method* target = premises().TargetOf(member);
  if (target == nullptr) return false;
  compilation_.Use(target->holder);
  if (target->is_static() && !premises().IsInitialized(target->holder)) return false;
  if (!target->is_static()) arguments[0] = NullCheck(arguments[0]);
  if (is_dead_) return true;
  // The handle's own conversions have checked the types, which its erased form does not show.
  if (!is_basic) {
    size_t i = 0;
    const auto refine = [&](Type type) {
      Node*& argument = arguments[i++];
      const Class* known = argument->type.klass;
      if (type.klass != nullptr && (known == nullptr || !known->IsSubtypeOf(type.klass))) {
        argument = Refine(argument, type, nullptr);
      }
    };
    if (!target->is_static()) refine(TypeOfInstances(target->holder));
    for (ParameterReader in(target->descriptor->view()); !in.done();) {
      refine(DeclaredType(in.Next(), target->holder));
    }
  }
  const bool selects = method->intrinsic == Intrinsic::kLinkToVirtual ||
                       method->intrinsic == Intrinsic::kLinkToInterface;
  CallResolved(target, selects ? target->dispatch : Dispatch::kDirect, arguments, false);
  return true;
}

void Builder::CallDirect(Method* method, std::span<Node*> arguments) {
  if (method->Has(Method::kReplaced)) {
    method = &CurrentMethod(*method);
    premises().NoteInlined(*method);  // Even a call of it is out of date with the next version.
  }
  compilation_.Use(method->version());
  if (IsBlackhole(*method)) {
    CheckpointIfAllocating();
    for (Node* argument : arguments) Add(Opcode::kBlackhole, Kind::kVoid, {argument});
    return;
  }
  const auto explain = [&](const char* decision) {
    if (!PrintsInliningInto(*graph_.method())) return;
    int depth = 1;
    for (const Builder* frame = caller_; frame != nullptr; frame = frame->caller_) ++depth;
    PrintVmOutput(fmt::format(
        "{:{}}@{} {} ({} bytes, x{:.3g}): {}\n", "", 2 * depth + 8, bci_, method->FullName(),
        method->code != nullptr ? method->code->length : 0, frequency(), decision));
  };
  if (IsHeldInInterpreter(*method)) {
    premises().TieToThisRun();
  } else if (method->intrinsic != Intrinsic::kNone && !method->Has(Method::kOfVersion) &&
             IntrinsicToUse(*method) != Intrinsic::kNone) {
    if (IsListedWhenReplaced(*method)) premises().NoteInlined(*method);
    graph_.origin_of_new_nodes = {graph_.AddActivation(method, origin()), 0};
    const char* form = BuildIntrinsic(*this, *method, arguments) ? "intrinsic"
                       : CallRoutine(*this, *method, arguments)  ? "routine"
                                                                 : nullptr;
    graph_.origin_of_new_nodes = origin();
    if (form != nullptr) return explain(form);
  } else if (IsOfVectorApi(*method->holder) && BuildVectorCall(*this, *method, arguments)) {
    return explain("intrinsic");
  }
  code_store->recall_profile(*method);
  const char* refusal = WhyNotInline(*method, arguments, compilation_.inlining());
  explain(refusal != nullptr ? refusal : "inline");
  if (refusal == nullptr && Inline(*method, arguments)) return;
  if (refusal != nullptr) CountIfSpared(*method, arguments);
  Call(CallInfo::Form::kDirect, method, arguments);
}

Type Builder::TypeOfResult(const Method& method) {
  return DeclaredType(ResultDescriptor(method.descriptor->view()), method.holder);
}

void Builder::Call(CallInfo::Form form, Method* method, NodeSpan arguments) {
  if (!IsInImage(method)) premises().TieToThisRun();
  Node* result = AddCall({form, method}, 0, KindOf(method->result_type), arguments, StateInCall());
  if (result->kind == Kind::kReference) result->type = TypeOfResult(*method);
  if (result->kind != Kind::kVoid) Push(result);
}

Node* Builder::AddCall(CallInfo info, int64_t target, Kind kind, NodeSpan arguments,
                       FrameState* state) {
  CheckpointIfAllocating();
  const bool has_handler = !is_dead_ && CatchesHere();
  Node* call = has_handler ? graph_.NewNode(Opcode::kInvoke, Kind::kVoid, arguments)
                           : graph_.NewNode(Opcode::kCall, kind, arguments);
  call->call = graph_.zone().New<CallInfo>(info);
  call->value = target;
  call->state = state;
  Add(call);
  if (!has_handler) return call;
  Block* from = block_;
  const Path returned{NewBlock(from, from->frequency), CopyFrame(frame_)};
  block_ = NewBlock(from, from->frequency * kThrowProbability);
  graph_.AddEdge(from, returned.block);
  graph_.AddEdge(from, block_);
  Node* exception = Add(Opcode::kResult, Kind::kReference, {});
  exception->type = {ClassOf(CoreClass::kThrowable), false, true};
  Throw(exception);
  Resume(returned);
  return kind == Kind::kVoid ? call : Add(Opcode::kResult, kind, {});
}

}  // namespace siphon::optimizer
