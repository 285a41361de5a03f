#include "interpreter/tracing.h"

#include <algorithm>
#include <cstring>

#include "classfile/descriptor.h"
#include "codegen/frame.h"
#include "codegen/method_state.h"
#include "interpreter/x64/generator.h"
#include "thread/vm_events.h"

namespace siphon {
namespace {

constexpr int kOpcodes = 256;

// Both arrays are indexed by whether the top slot is cached.
struct Tracing {
  uintptr_t* tables[2];
  uintptr_t stubs[2];
  // The table that leads to the templates themselves: the real one, or its saved copy.
  const uintptr_t* templates;
  bool is_on;
};
constinit Tracing tracing{};
constinit uintptr_t saved_tables[2][kOpcodes] = {};

void Observe(Thread& self) { vm_events.instruction.Post(self); }

bool IsAfterPoll(uintptr_t pc) {
  constexpr uint8_t kCall = 0xe8;
  const auto* end = reinterpret_cast<const uint8_t*>(pc);
  int32_t distance;
  std::memcpy(&distance, end - sizeof distance, sizeof distance);
  return end[-5] == kCall && pc + distance == stubs[RuntimeCall::kPoll];
}

void FillLinkage(const Frame& frame) {
  MethodState* state = frame.method->state;
  frame.At<Ptr32<MethodState>>(kStateOffset) = state;
  frame.At<Ptr32<uint8_t>>(kBytecodePointerOffset) = state->quick_code() + frame.bci;
}

}  // namespace

void InterpreterGenerator::JumpToTemplate() {
  mov(rcx, reinterpret_cast<uintptr_t>(&tracing.templates));
  mov(rcx, qword[rcx]);
  jmp(qword[rcx + rax * 8]);
}

void InterpreterGenerator::TracingStubs() {
  std::copy_n(tables_, 2, tracing.tables);
  tracing.templates = tables_[0];
  tracing.stubs[1] = address();
  push(rax);
  tracing.stubs[0] = address();
  CallVm(reinterpret_cast<const void*>(Observe));
  movzx(eax, byte[r13]);
  JumpToTemplate();
}

void UpdateInstructionEvents() {
  const bool is_wanted = vm_events.instruction.has_listeners();
  for (int top = 0; top < 2; ++top) {
    uintptr_t* table = tracing.tables[top];
    if (!tracing.is_on) std::copy_n(table, kOpcodes, saved_tables[top]);
    if (is_wanted) {
      std::fill_n(table, kOpcodes, tracing.stubs[top]);
    } else {
      std::copy_n(saved_tables[top], kOpcodes, table);
    }
  }
  tracing.templates = saved_tables[0];
  tracing.is_on = is_wanted;
}

void ReturnToInterpreter(Thread& thread, FunctionRef<bool(const Method&)> is_chosen) {
  uintptr_t* return_address = nullptr;  // Of the Java frame that this one called.
  for (FrameWalker walker(thread); !walker.done(); walker.Next()) {
    const Frame& frame = walker.frame();
    if (frame.tier == Tier::kBaseline && frame.bci != kEntryBci && is_chosen(*frame.method)) {
      const Instruction instruction(frame.method->code->bytes(), frame.bci);
      if (return_address != nullptr && IsInvoke(instruction.op())) {
        const Symbol* type = frame.method->holder->pool.member_descriptor(instruction.pool_index());
        const int slots = SlotCount(BasicTypeOf(ResultDescriptor(type->view())[0]));
        FillLinkage(frame);
        *return_address = stubs.interpreter_return[instruction.length() == 5 ? 1 : 0][slots];
      } else if (frame.fp == thread.anchor.fp && IsAfterPoll(frame.pc)) {
        FillLinkage(frame);
        thread.anchor.pc = reinterpret_cast<uintptr_t*>(frame.sp)[-1] = stubs.interpreter_resume;
      }
    }
    return_address = walker.is_called_from_vm() ? nullptr : &frame.At<uintptr_t>(kSlotSize);
  }
}

}  // namespace siphon
