// Branches, switches, calls and returns.
#include <algorithm>

#include "baseline/x64/compiler.h"
#include "classfile/descriptor.h"
#include "codegen/compile_commands.h"
#include "codegen/runtime_calls.h"
#include "metaspace/intrinsics.h"
#include "metaspace/vector_api.h"
#include "runtime/linking/resolution.h"

namespace siphon {

void BaselineCompiler::Branch(const Instruction& instruction) {
  const Op op = instruction.op();
  const StackValue right = InfoOf(op).pops == 2 ? stack_.Pop() : StackValue{StackValue::kConstant};
  const StackValue left = stack_.Pop();
  Target& target = Edge(instruction.target());
  const Profile::Site* site = Site();
  if (site != nullptr && site->counts_arrivals) inc(ProfileWord(site->first));
  if (left.kind == StackValue::kLocal && right.is_immediate()) {
    cmp(stack_.LocalOf(left), static_cast<uint32_t>(right.number));
  } else {
    const Reg32 value = stack_.InRegister(left).cvt32();
    if (right.kind == StackValue::kConstant && right.number == 0) {
      test(value, value);
    } else {
      WithOperand(right, [&](const auto& operand) { cmp(value, operand); });
    }
  }
  JumpIf(ConditionOf(op), target);
  if (site != nullptr) inc(ProfileWord(site->second));
}

// These two have the key in eax.
void BaselineCompiler::TableSwitch(const Instruction& instruction) {
  Target otherwise;
  Target table;
  const Profile::Site* site = Site();
  sub(eax, instruction.case_key(0));
  cmp(eax, instruction.case_count());
  JumpIf(Cond::kAboveOrEqual, otherwise);
  if (site != nullptr) inc(dword[Absolute(&profile_->words[site->first + 1]) + rax * 4]);
  LoadAddress(rcx, table);
  lea(rcx, ptr[rcx + rax * 4 + 4]);
  movsxd(rax, dword[rcx - 4]);
  add(rax, rcx);
  jmp(rax);
  Bind(table);
  for (int i = 0; i < instruction.case_count(); ++i) Displacement(Edge(instruction.case_target(i)));
  Bind(otherwise);
}

void BaselineCompiler::SearchCases(const Instruction& instruction, int first, int end,
                                   Target& otherwise) {
  constexpr int kLinearCases = 4;
  if (end - first > kLinearCases) {
    const int middle = (first + end) / 2;
    Target upper;
    cmp(eax, instruction.case_key(middle));
    JumpIf(Cond::kGreaterOrEqual, upper);
    SearchCases(instruction, first, middle, otherwise);
    Bind(upper);
    return SearchCases(instruction, middle, end, otherwise);
  }
  const Profile::Site* site = Site();
  for (int i = first; i < end; ++i) {
    Target next;
    cmp(eax, instruction.case_key(i));
    JumpIf(Cond::kNotEqual, next, Reach::kNear);
    if (site != nullptr) inc(ProfileWord(site->first + 1 + i));
    Jump(Edge(instruction.case_target(i)));
    Bind(next);
  }
  Jump(otherwise);
}

void BaselineCompiler::Switch(const Instruction& instruction) {
  stack_.MoveTo(rax, stack_.Pop());
  stack_.Spill();
  if (instruction.op() == Op::kTableswitch) {
    TableSwitch(instruction);
  } else {
    Target otherwise;
    SearchCases(instruction, 0, instruction.case_count(), otherwise);
    Bind(otherwise);
  }
  if (const Profile::Site* site = Site()) inc(ProfileWord(site->first));
  Jump(Edge(instruction.default_target()));
}

void BaselineCompiler::Return() {
  const BasicType type = method_.result_type;
  if (type != BasicType::kVoid) {
    const StackValue value = stack_.Pop(SlotCount(type));
    stack_.MoveTo(rax, value);
    const bool is_bit = value.kind == StackValue::kConstant && (value.number & ~1) == 0;
    if (type == BasicType::kBoolean && !is_bit) and_(eax, 1);
    if (type == BasicType::kByte) movsx(eax, al);
    if (type == BasicType::kChar) movzx(eax, ax);
    if (type == BasicType::kShort) movsx(eax, ax);
  }
  if (method_.intrinsic == Intrinsic::kObjectInit) {
    mov(esi, stack_.LocalOf(Local(0, 1)));
    RegisterFinalizer();
  }
  if (method_.Is(kAccSynchronized) || outline_.enters_monitors) {
    SlowPath& by_runtime = Defer(SlowPath::kMethodLocks);
    if (method_.Is(kAccSynchronized)) {
      TryUnlockMethod(by_runtime.entry);
    } else {
      mov(rcx, THREAD_FIELD(qword, lock_top));
      TestLockOfFrame(rcx, 0);
      JumpIf(Cond::kEqual, by_runtime.entry);
    }
    Bind(by_runtime.resume);
  }
  leave();
  ret(method_.argument_slots * kSlotSize);
}

// What Object.<init> does, for the object in esi.
void BaselineCompiler::RegisterFinalizer() {
  SlowPath& has_finalizer = Defer(SlowPath::kCall, RuntimeCall::kRegisterFinalizer);
  mov(eax, dword[InObject(rsi, 0)]);
  test(byte[rax + offsetof(Class, flags)], Class::kHasFinalizer);
  JumpIf(Cond::kNotEqual, has_finalizer.entry);
  Bind(has_finalizer.resume);
}

bool BaselineCompiler::IsThis(const StackValue* value) const {
  return value != nullptr && value->kind == StackValue::kLocal && !method_.is_static() &&
         !outline_.overwrites_local_zero && value->number == Local(0, 1).number;
}

void BaselineCompiler::LoadReceiverClass(int slots) {
  const StackValue* remembered = stack_.Remembered(slots - 1);
  const StackValue receiver = remembered != nullptr ? *remembered : StackValue{};
  stack_.Spill();
  if (receiver.kind == StackValue::kRegister) return mov(eax, dword[InObject(receiver.reg(), 0)]);
  remembered != nullptr ? stack_.MoveTo(rax, receiver)
                        : mov(eax, dword[rsp + (slots - 1) * kSlotSize]);
  mov(eax, dword[InObject(rax, 0)]);
}

// A getter, or a method that the interpreter would spend longer entering than running.
bool BaselineCompiler::InlineTrivial(Method& callee) {
  if (IsHeldInInterpreter(callee) || callee.Has(Method::kReplaced)) return false;
  const auto note_inlined = [&] {
    if (std::ranges::count(draft_.inlined, Ptr32(&callee)) == 0) draft_.inlined.push_back(&callee);
  };
  if (callee.intrinsic == Intrinsic::kObjectInit) {
    note_inlined();
    const StackValue object = stack_.Pop();
    stack_.Spill();
    stack_.MoveTo(rsi, object);
    RegisterFinalizer();
    return true;
  }
  const Code* code = callee.code;
  if (code == nullptr || code->length != 5 || callee.argument_slots != 1 || callee.is_static() ||
      callee.Is(kAccSynchronized) || !MayBeInlined(callee)) {
    return false;
  }
  const Instruction access(code->bytes(), 1);
  if (Instruction(code->bytes(), 0).raw_op() != Op::kAload0 || access.raw_op() != Op::kGetfield ||
      !IsReturn(Instruction(code->bytes(), 4).raw_op())) {
    return false;
  }
  const Field* field = PeekField(&callee, access.pool_index(), Op::kGetfield);
  if (field == nullptr || field->type != callee.result_type) return false;
  note_inlined();
  GetField(*field, stack_.InRegister(stack_.Pop()));
  return true;
}

void BaselineCompiler::Invoke(const Instruction& instruction) {
  const Op op = instruction.op();
  const CallTarget target = PeekCall(&method_, bci_);
  Method* callee = target.method;
  const bool has_receiver = op != Op::kInvokestatic && op != Op::kInvokedynamic;
  if (callee == nullptr || (op == Op::kInvokestatic && !callee->holder->is_initialized())) {
    return InvokeLate(instruction);
  }
  const int slots = callee->argument_slots - (target.appendix != nullptr ? 1 : 0);
  if (target.receiver_check != nullptr) {
    SlowPath& misfit = Defer(SlowPath::kCall, RuntimeCall::kSelectCallee);
    LoadReceiverClass(slots);
    xor_(esi, esi);
    TestSubtype(target.receiver_check);
    JumpIf(Cond::kNotEqual, misfit.entry);
  }
  if (target.dispatch == Dispatch::kDirect) {
    if (target.appendix == nullptr && InlineTrivial(*callee)) return;
    if (has_receiver && !callee->Has(Method::kConstructor) &&
        !IsThis(stack_.Remembered(slots - 1))) {
      LoadReceiverClass(slots);
      // The final methods of a vector's superclass serve all species.
      if (IsOfVectorApi(*callee->holder)) ProfileType();
    }
    stack_.Spill();
    if (target.appendix != nullptr) {
      mov(eax, dword[Absolute(target.appendix)]);
      push(rax);
    }
    CallMethod(callee);
  } else {
    LoadReceiverClass(slots);
    ProfileType();
    target.dispatch == Dispatch::kVtable ? CallVirtual(callee) : CallInterface(callee);
  }
  stack_.Forget(slots);
  PushResult(SlotCount(callee->result_type));
}

void BaselineCompiler::InvokeLate(const Instruction& instruction) {
  const Op op = instruction.op();
  const uint16_t index = instruction.pool_index();
  const std::string_view descriptor = pool_.member_descriptor(index)->view();
  const bool has_receiver = op != Op::kInvokestatic && op != Op::kInvokedynamic;
  const int slots = ParameterSlots(descriptor) + (has_receiver ? 1 : 0);
  ResolveLate(stubs.select_callee_late, sizeof(LateCall));
  mov(ebx, eax);
  if (Site() != nullptr) {
    LoadReceiverClass(slots);
    ProfileType();
  }
  if (op == Op::kInvokevirtual || op == Op::kInvokedynamic) {
    Target no_appendix;
    test(edx, edx);
    JumpIf(Cond::kEqual, no_appendix, Reach::kNear);
    mov(eax, dword[rdx]);
    push(rax);
    Bind(no_appendix);
  }
  CallThroughEntry();
  stack_.Forget(slots);
  PushResult(SlotCount(BasicTypeOf(ResultDescriptor(descriptor)[0])));
}

}  // namespace siphon
