#include "interpreter/tracing.h"

#include <algorithm>
#include <utility>

#include "codegen/method_state.h"
#include "codegen/runtime_calls.h"
#include "interpreter/x64/generator.h"
#include "thread/vm_events.h"

namespace siphon {
namespace {

constexpr int kOpcodes = 256;

// The arrays are indexed by whether the top slot is cached.
struct Tracing {
  uintptr_t* tables[2];
  uintptr_t stubs[2];
  uintptr_t entry_stub;
  // The table that leads to the templates themselves: the real one, or its saved copy.
  const uintptr_t* templates;
  bool is_on;
};
constinit Tracing tracing{};
constinit uintptr_t saved_tables[2][kOpcodes] = {};

constinit thread_local bool has_just_called = false;
constinit thread_local Continuation diversion{};

// Gives the opcode to run, or else where to go.
RegisterPair Observe(Thread& self, MethodState& state, const uint8_t* position) {
  const auto bci = static_cast<int>(position - state.quick_code());
  InstructionEvent event{.is_first_of_call = std::exchange(has_just_called, false) && bci == 0,
                         .is_marked = *position == static_cast<uint8_t>(Quick::kMarked),
                         .is_return = IsReturn(static_cast<Op>(state.method->code->bytes()[bci]))};
  vm_events.instruction.Post(self, event);
  if (!event.diversion) return {OpcodeAt(state, bci), 0};
  diversion = *event.diversion;
  return {0, reinterpret_cast<uint64_t>(&diversion)};
}

uintptr_t EntryOnTracedThread(Method& method) {
  // A call that selects no method is given a piece of a stub in its place.
  if (!IsInMetaspace(Address32(&method))) return method.entry;
  has_just_called = method.code != nullptr;
  // The stub of a hot JNI method tells nobody of its calls.
  if (method.Is(kAccNative) && static_cast<intptr_t>(NativeBinding(method)) < 0) {
    return stubs.native_entry;
  }
  return InterpretedEntry(method);
}

}  // namespace

void InterpreterGenerator::JumpToTemplate() {
  mov(rcx, reinterpret_cast<uintptr_t>(&tracing.templates));
  mov(rcx, qword[rcx]);
  jmp(qword[rcx + rax * 8]);
}

void InterpreterGenerator::TracingStubs() {
  Target observe[2], diverted, is_traced;
  std::copy_n(tables_, 2, tracing.tables);
  tracing.templates = tables_[0];
  Begin(Quick::kMarked, Top::kInMemory);
  Bind(observe[0]);
  mov(esi, r12d);
  mov(edx, r13d);
  CallVm(reinterpret_cast<const void*>(Observe));
  test(rdx, rdx);
  JumpIf(Cond::kNotEqual, diverted, Reach::kNear);
  JumpToTemplate();
  Bind(diverted);
  mov(rbp, qword[rdx + offsetof(Continuation, fp)]);
  mov(rsp, qword[rdx + offsetof(Continuation, sp)]);
  mov(rax, qword[rdx + offsetof(Continuation, result)]);
  jmp(qword[rdx + offsetof(Continuation, pc)]);
  Bind(observe[1]);
  push(rax);
  Jump(observe[0]);

  for (int top = 0; top < 2; ++top) {  // The opcode is in ecx.
    tracing.stubs[top] = address();
    cmp(THREAD_FIELD(byte, tracers), 0);
    JumpIf(Cond::kNotEqual, observe[top]);
    mov(rdx, reinterpret_cast<uintptr_t>(saved_tables[top]));
    jmp(qword[rdx + rcx * 8]);
  }

  tracing.entry_stub = address();
  cmp(THREAD_FIELD(byte, tracers), 0);
  JumpIf(Cond::kNotEqual, is_traced, Reach::kNear);
  JumpThroughEntry();
  Bind(is_traced);
  push(rsi);  // With rdx, the operands of ThrowSelectionError.
  push(rdx);
  mov(edi, ebx);
  CallLeaf(reinterpret_cast<const void*>(EntryOnTracedThread));
  pop(rdx);
  pop(rsi);
  jmp(rax);
}

void SwitchTracing(bool is_on) {
  if (is_on == tracing.is_on) return;
  for (int top = 0; top < 2; ++top) {
    uintptr_t* table = tracing.tables[top];
    if (is_on) {
      std::copy_n(table, kOpcodes, saved_tables[top]);
      std::fill_n(table, kOpcodes, tracing.stubs[top]);
    } else {
      std::copy_n(saved_tables[top], kOpcodes, table);
    }
  }
  DivertEntrySites(is_on ? tracing.entry_stub : 0);
  tracing.templates = saved_tables[0];
  tracing.is_on = is_on;
}

}  // namespace siphon
