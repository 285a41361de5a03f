#include "interpreter/x64/generator.h"

#include "codegen/tiers.h"
#include "interpreter/interpreter.h"

namespace siphon {

constexpr int kOpcodes = 256;

void GenerateInterpreter() { InterpreterGenerator().Generate(); }

void InterpreterGenerator::Generate() {
  for (uintptr_t*& table : tables_) {
    table = reinterpret_cast<uintptr_t*>(address());
    setSize(getSize() + kOpcodes * sizeof(uintptr_t));
  }
  stubs.interpreter_start = address();
  SharedPaths();
  MethodEntry(false);
  MethodEntry(true);
  Constants();
  PoolConstants();
  Locals();
  Branches();
  QuickFields();
  Calls();
  Returns();
  StackShuffles();
  ArrayAccesses();
  IntegerArithmetic();
  TypeChecks();
  Allocations();
  AnyFields();
  Switches();
  Conversions();
  Comparisons();
  FloatArithmetic();
  Monitors();
  FarLocals();

  Begin(Op::kNew, Top::kInMemory);
  for (Op op = Op::kGetstatic; op <= Op::kInvokedynamic; op = op + 1) Share(op);
  mov(esi, r12d);
  mov(edx, r13d);
  CallVm(reinterpret_cast<const void*>(Quicken));
  JumpToTemplate();
  TracingStubs();
  stubs.interpreter_end = address();
}

void InterpreterGenerator::Begin(int opcode, Top wanted) {
  const int index = static_cast<int>(wanted);
  align(16);
  tables_[1 - index][opcode] = address();
  wanted == Top::kCached ? pop(rax) : push(rax);
  tables_[index][opcode] = address();
  last_opcode_ = opcode;
}

void InterpreterGenerator::Share(Op op) {
  for (uintptr_t* table : tables_) table[static_cast<int>(op)] = table[last_opcode_];
}

void InterpreterGenerator::Dispatch(Top top, int length) {
  movzx(ecx, byte[r13 + length]);
  if (length != 0) add(r13d, length);
  jmp(qword[Absolute(tables_[static_cast<int>(top)]) + rcx * 8]);
}

void InterpreterGenerator::CallVm(RuntimeCall call) {
  mov(dword[rbp + kBytecodePointerOffset], r13d);
  CallRuntime(call);
}

void InterpreterGenerator::CallVm(const void* function) {
  mov(dword[rbp + kBytecodePointerOffset], r13d);
  mov(r11, reinterpret_cast<uintptr_t>(function));
  CallFar(stubs.call_runtime);
}

void InterpreterGenerator::RestoreRegisters() {
  mov(r12d, dword[rbp + kStateOffset]);
  mov(r13d, dword[rbp + kBytecodePointerOffset]);
  mov(r14d, STATE_FIELD(locals_offset));
  add(r14, rbp);
}

void InterpreterGenerator::LoadResolved(Reg64 result) {
  movzx(ecx, Operand16());
  mov(result.cvt32(), STATE_FIELD(resolved));
  mov(result.cvt32(), dword[result + rcx * 4]);
}

void InterpreterGenerator::SharedPaths() {
  stubs.interpreter_catch = address();
  push(rax);
  stubs.interpreter_resume = address();
  RestoreRegisters();
  Dispatch(Top::kInMemory, 0);

  stubs.interpreter_null_fault = address();
  CallVm(RuntimeCall::kThrowNullPointer);

  Bind(out_of_bounds_);
  mov(esi, ecx);
  mov(edx, dword[InObject(rdx, Array::kLengthOffset)]);
  CallVm(RuntimeCall::kThrowIndexOutOfBounds);

  Bind(division_by_zero_);
  CallVm(RuntimeCall::kThrowDivisionByZero);

  // A back edge that must poll or has run the countdown out. The bytecode pointer is at its target.
  Target go_on;
  Bind(back_edge_);
  CallVm(RuntimeCall::kPoll);
  cmp(STATE_FIELD(interpreter_countdown), 0);
  JumpIf(Cond::kGreaterOrEqual, go_on, Reach::kNear);
  mov(esi, STATE_FIELD(method));
  lea(edx, ptr[r13 - sizeof(MethodState)]);
  sub(edx, r12d);
  CallVm(reinterpret_cast<const void*>(tiers->interpreted_code_is_hot));
  test(rax, rax);
  JumpIf(Cond::kEqual, go_on, Reach::kNear);
  jmp(rax);
  Bind(go_on);
  Dispatch(Top::kInMemory, 0);
}

void InterpreterGenerator::MethodEntry(bool is_synchronized) {
  Target poll, polled, hot, counted, contended, locked;
  align(16);
  (is_synchronized ? stubs.interpreter_synchronized_entry : stubs.interpreter_entry) = address();
  mov(r12d, dword[rbx + offsetof(Method, state)]);
  push(rbp);
  mov(rbp, rsp);
  push(r12);
  lea(r13d, ptr[r12 + sizeof(MethodState) + kEntryBci]);
  mov(r14d, STATE_FIELD(locals_offset));
  add(r14, rbp);
  mov(esi, STATE_FIELD(frame_bytes));
  mov(rax, rsp);
  sub(rax, rsi);
  cmp(rax, THREAD_FIELD(qword, poll_limit));
  JumpIf(Cond::kBelowOrEqual, poll);
  Bind(polled);
  dec(STATE_FIELD(interpreter_countdown));
  JumpIf(Cond::kSign, hot);
  Bind(counted);
  if (is_synchronized) {
    Target is_static, has_object;
    test(byte[rbx + offsetof(Method, access_flags)], kAccStatic);
    JumpIf(Cond::kNotEqual, is_static, Reach::kNear);
    mov(esi, dword[r14]);
    Jump(has_object, Reach::kNear);
    Bind(is_static);
    mov(esi, dword[rbx + offsetof(Method, holder)]);
    mov(esi, dword[rsi + offsetof(Class, mirror)]);
    mov(esi, dword[rsi]);
    Bind(has_object);
    TryLock(rsi, rcx, rdx, contended);
    Bind(locked);
  }
  mov(eax, STATE_FIELD(locals_bytes));
  sub(rsp, rax);
  Dispatch(Top::kInMemory, -kEntryBci);

  Bind(poll);
  CallVm(RuntimeCall::kPollAtEntry);
  Jump(polled);

  Bind(hot);
  mov(esi, ebx);
  mov(edx, kEntryBci);
  CallVm(reinterpret_cast<const void*>(tiers->interpreted_code_is_hot));
  test(rax, rax);
  JumpIf(Cond::kEqual, counted);
  leave();
  jmp(rax);

  if (is_synchronized) {
    Bind(contended);
    CallVm(RuntimeCall::kMonitorEnter);
    RestoreRegisters();  // A virtual thread may go on elsewhere.
    Jump(locked);
  }
}

}  // namespace siphon
