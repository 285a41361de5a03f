// Templates for branches, switches, calls and returns.
#include "interpreter/x64/generator.h"

namespace siphon {

void InterpreterGenerator::TakeBranch() {
  Target backward;
  add(r13d, edx);
  test(edx, edx);
  JumpIf(Cond::kLessOrEqual, backward, Reach::kNear);
  Dispatch(Top::kInMemory, 0);
  Bind(backward);
  dec(STATE_FIELD(interpreter_countdown));
  JumpIf(Cond::kSign, back_edge_);
  cmp(rsp, THREAD_FIELD(qword, poll_limit));
  JumpIf(Cond::kBelowOrEqual, back_edge_);
  Dispatch(Top::kInMemory, 0);
}

void InterpreterGenerator::Branches() {
  for (Op op = Op::kIfeq; op <= Op::kIfnonnull; op = op + 1) {
    if (!IsConditionalBranch(op)) continue;
    Target taken;
    Begin(op, Top::kCached);
    if (InfoOf(op).pops == 1) {
      test(eax, eax);
    } else {
      pop(rdx);
      cmp(edx, eax);
    }
    JumpIf(ConditionOf(op), taken, Reach::kNear);
    Dispatch(Top::kInMemory, 3);
    Bind(taken);
    movsx(edx, Operand16());
    TakeBranch();
  }
  Begin(Op::kGoto, Top::kInMemory);
  movsx(edx, Operand16());
  TakeBranch();
  Begin(Op::kGotoW, Top::kInMemory);
  mov(edx, dword[r13 + 1]);
  TakeBranch();
}

void InterpreterGenerator::Switches() {
  const auto load_word = [&](Reg32 result, const RegExp& source) {
    mov(result, dword[source]);
    bswap(result);
  };
  // Leaves rsi at the switch's words. The copy of the bytecode is itself aligned.
  const auto begin_switch = [&](Op op) {
    Begin(op, Top::kCached);
    lea(esi, ptr[r13 + 4]);
    and_(esi, -4);
  };
  Target chosen;  // rsi is at the distance.

  begin_switch(Op::kTableswitch);
  load_word(ecx, rsi + 4);
  load_word(edx, rsi + 8);
  sub(eax, ecx);
  sub(edx, ecx);
  cmp(eax, edx);
  lea(ecx, ptr[rsi + rax * 4 + 12]);
  cmovbe(esi, ecx);
  Bind(chosen);
  load_word(edx, rsi);
  TakeBranch();

  Target search, found;
  begin_switch(Op::kLookupswitch);
  xor_(edi, edi);
  load_word(r8d, rsi + 4);
  Bind(search);  // Among the pairs from edi up to r8d.
  cmp(edi, r8d);
  JumpIf(Cond::kGreaterOrEqual, chosen);
  lea(ecx, ptr[rdi + r8]);
  shr(ecx, 1);
  load_word(edx, rsi + rcx * 8 + 8);
  cmp(eax, edx);
  JumpIf(Cond::kEqual, found, Reach::kNear);
  lea(edx, ptr[rcx + 1]);
  cmovl(r8d, ecx);
  cmovg(edi, edx);
  Jump(search);
  Bind(found);
  lea(esi, ptr[rsi + rcx * 8 + 12]);
  Jump(chosen);

  Begin(Op::kAthrow, Top::kCached);
  mov(esi, eax);
  CallVm(RuntimeCall::kThrow);
}

// Moves the return address over the first argument, so that `ret` pops them all.
void InterpreterGenerator::PopFrame() {
  mov(rcx, qword[rbp + 8]);
  mov(rbp, qword[rbp]);
  mov(qword[r14], rcx);
  mov(rsp, r14);
  ret();
}

void InterpreterGenerator::Returns() {
  Begin(Op::kReturn,
        Top::kCached);  // With an empty stack this pops a local or the state: harmless.
  for (Op op = Op::kIreturn; op <= Op::kAreturn; op = op + 1) Share(op);
  PopFrame();

  Begin(Quick::kReturnBoolean, Top::kCached);
  and_(eax, 1);
  PopFrame();

  Target has_finalizer;
  Begin(Quick::kReturnFromObjectInit, Top::kInMemory);
  mov(esi, dword[r14]);
  mov(eax, dword[InObject(rsi, 0)]);
  test(byte[rax + offsetof(Class, flags)], Class::kHasFinalizer);
  JumpIf(Cond::kNotEqual, has_finalizer, Reach::kNear);
  PopFrame();
  Bind(has_finalizer);
  CallVm(RuntimeCall::kRegisterFinalizer);
  PopFrame();

  Target is_synchronized, by_runtime, unlocked;
  Begin(Quick::kReturnChecked, Top::kInMemory);
  mov(ebx, STATE_FIELD(method));
  test(byte[rbx + offsetof(Method, access_flags)], kAccSynchronized);
  JumpIf(Cond::kNotEqual, is_synchronized);
  mov(rcx, THREAD_FIELD(qword, lock_top));
  TestLockOfFrame(rcx, 0);
  JumpIf(Cond::kEqual, by_runtime);
  Bind(unlocked);
  for (const BasicType type :
       {BasicType::kBoolean, BasicType::kByte, BasicType::kChar, BasicType::kShort}) {
    Target other;
    cmp(byte[rbx + offsetof(Method, result_type)], static_cast<int>(type));
    JumpIf(Cond::kNotEqual, other, Reach::kNear);
    Load(type, rax, rsp);
    if (type == BasicType::kBoolean) and_(eax, 1);
    PopFrame();
    Bind(other);
  }
  pop(rax);
  PopFrame();
  Bind(is_synchronized);
  TryUnlockMethod(by_runtime);
  Jump(unlocked);
  Bind(by_runtime);
  test(byte[rbx + offsetof(Method, access_flags)], kAccSynchronized);
  setne(al);
  movzx(esi, al);
  CallVm(RuntimeCall::kExitMethodLocks);
  Jump(unlocked);
}

// Of the Method in ebx. Faults if the receiver is null.
void InterpreterGenerator::LoadReceiverClass() {
  movzx(eax, word[rbx + offsetof(Method, argument_slots)]);
  mov(eax, dword[rsp + rax * 8 - kSlotSize]);
  mov(eax, dword[InObject(rax, 0)]);
}

// Calls the Method in ebx.
void InterpreterGenerator::CallAndContinue(int length, int result_slots) {
  mov(dword[rbp + kBytecodePointerOffset], r13d);
  CallEntry();
  stubs.interpreter_return[length == 5 ? 1 : 0][result_slots] = address();
  RestoreRegisters();
  if (result_slots == 2) push(rax);
  Dispatch(result_slots == 0 ? Top::kInMemory : Top::kCached, length);
}

// The same, with the result type in edi.
void InterpreterGenerator::CallAndContinue(int length) {
  Target is_void, is_pair;
  cmp(edi, static_cast<int>(BasicType::kVoid));
  JumpIf(Cond::kEqual, is_void, Reach::kNear);
  and_(edi, 3);  // As SizeShift().
  cmp(edi, 3);
  JumpIf(Cond::kEqual, is_pair, Reach::kNear);
  CallAndContinue(length, 1);
  Bind(is_void);
  CallAndContinue(length, 0);
  Bind(is_pair);
  CallAndContinue(length, 2);
}

void InterpreterGenerator::Calls() {
  const auto select_in_itable = [&] {
    Target miss, selected;
    LoadResolved(rbx);
    LoadReceiverClass();
    movzx(edi, byte[rbx + offsetof(Method, result_type)]);
    ProbeItable(miss);
    Jump(selected, Reach::kNear);
    Bind(miss);
    push(rdi);
    CallFar(stubs.search_itable);
    pop(rdi);
    Bind(selected);
  };
  for (int result_slots = 0; result_slots <= 2; ++result_slots) {
    Begin(Quick::kCallStatic + result_slots, Top::kInMemory);
    LoadResolved(rbx);
    CallAndContinue(3, result_slots);

    Begin(Quick::kCallDirect + result_slots, Top::kInMemory);
    LoadResolved(rbx);
    LoadReceiverClass();
    CallAndContinue(3, result_slots);

    Begin(Quick::kCallVtable + result_slots, Top::kInMemory);
    LoadResolved(rbx);
    LoadReceiverClass();
    mov(ebx, dword[rbx + offsetof(Method, dispatch_key)]);
    mov(ebx, dword[rax + rbx * 4 + sizeof(Class)]);
    CallAndContinue(3, result_slots);

    Begin(Quick::kCallItable + result_slots, Top::kInMemory);
    select_in_itable();
    CallAndContinue(5, result_slots);
  }

  Target call_short_plain;
  Begin(Quick::kCallItableShort, Top::kInMemory);
  select_in_itable();
  Jump(call_short_plain);

  for (const int length : {3, 5}) {
    Target has_method;
    Begin(length == 3 ? Quick::kCallSelected : Quick::kCallSelectedLong, Top::kInMemory);
    xor_(esi, esi);
    CallVm(RuntimeCall::kSelectCallee);
    mov(ebx, eax);
    Jump(has_method, Reach::kNear);

    Begin(length == 3 ? Quick::kCallPolymorphic : Quick::kCallDynamic, Top::kInMemory);
    if (length == 3) {
      LoadResolved(rax);
      sub(eax, ConstantPool::kLinkedCallBit);
    } else {
      mov(eax, dword[r13 + 1]);
    }
    mov(ebx, dword[rax + offsetof(LinkedCall, target)]);
    mov(edx, dword[rax + offsetof(LinkedCall, appendix)]);
    if (length == 3) {  // The handle is an argument of a static adapter, which does not check it.
      Target no_adapter;
      test(edx, edx);
      JumpIf(Cond::kEqual, no_adapter, Reach::kNear);
      movzx(eax, word[rbx + offsetof(Method, argument_slots)]);
      mov(eax, dword[rsp + rax * 8 - 2 * kSlotSize]);
      mov(eax, dword[InObject(rax, 0)]);
      Bind(no_adapter);
    }
    Bind(has_method);
    Target no_appendix;
    movzx(edi, byte[rbx + offsetof(Method, result_type)]);
    test(edx, edx);
    JumpIf(Cond::kEqual, no_appendix, Reach::kNear);
    mov(edx, dword[rdx]);
    push(rdx);
    Bind(no_appendix);
    if (length == 3) Bind(call_short_plain);
    CallAndContinue(length);
  }
}

}  // namespace siphon
