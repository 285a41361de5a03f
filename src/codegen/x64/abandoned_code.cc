#include "codegen/abandoned_code.h"

#include <ucontext.h>

#include <algorithm>
#include <cstring>

#include "classfile/bytecodes.h"
#include "classfile/descriptor.h"
#include "codegen/code_cache.h"
#include "codegen/method_state.h"
#include "codegen/stubs.h"

namespace siphon {
namespace {

// Both fault in user mode. The trap at a call's return tells what the call has done.
constexpr uint8_t kInstructionIsDone = 0xf4;    // hlt
constexpr uint8_t kInstructionIsToCome = 0xfa;  // cli

// Whether the call before `end` leaves its instruction's operands in place, and may be repeated.
bool EndsPreparingCall(const uint8_t* end) {
  constexpr uint8_t kCall = 0xe8;
  int32_t distance;
  std::memcpy(&distance, end - sizeof distance, sizeof distance);
  if (end[-5] != kCall) return false;
  using enum RuntimeCall;
  const uintptr_t preparing[] = {stubs[kPoll],
                                 stubs[kPollAtEntry],
                                 stubs[kSelectCallee],
                                 stubs[kNewMultiArray],
                                 stubs.baseline_is_hot,
                                 stubs.resolve_class_late,
                                 stubs.resolve_field_late,
                                 stubs.select_callee_late};
  return std::ranges::count(preparing, reinterpret_cast<uintptr_t>(end) + distance) != 0;
}

int ResultSlots(const Method& method, Instruction instruction) {
  if (!IsInvoke(instruction.op())) return InfoOf(instruction.op()).pushes;
  const Symbol* type = method.version()->pool.member_descriptor(instruction.pool_index());
  return SlotCount(BasicTypeOf(ResultDescriptor(type->view())[0]));
}

}  // namespace

void AbandonBaselineCode(CompiledCode& code) {
  if (code.is_abandoned) return;
  RetireCode(code);
  code.is_abandoned = true;
  // Backwards, so that each call is read before it is overwritten.
  auto* const first = reinterpret_cast<uint8_t*>(code.start());
  for (uint8_t* at = first + code.code_size; at-- != first;) {
    *at = EndsPreparingCall(at) ? kInstructionIsToCome : kInstructionIsDone;
  }
}

void LeaveAbandonedCode(const CompiledCode& code, void* context) {
  greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  const auto pc = static_cast<uintptr_t>(registers[REG_RIP]);
  const auto fp = static_cast<uintptr_t>(registers[REG_RBP]);
  const auto* linkage = reinterpret_cast<const greg_t*>(fp);
  const bool is_done = *reinterpret_cast<const uint8_t*>(pc) == kInstructionIsDone;
  Method& method = *code.method;
  int bci = BaselineBci(code, pc);
  if (bci == kEntryBci && !is_done) {
    registers[REG_RBP] = linkage[0];
    registers[REG_RSP] = reinterpret_cast<greg_t>(linkage + 1);
    registers[REG_RBX] = Address32(&method);
    registers[REG_RIP] = static_cast<greg_t>(InterpretedEntry(method));
    return;
  }
  if (bci == kEntryBci) {
    bci = 0;  // It has taken the method's lock.
  } else if (is_done) {
    const Instruction instruction(method.code->bytes(), bci);
    if (IsReturn(instruction.op())) {  // Object's constructor has registered a finalizer.
      registers[REG_RBP] = linkage[0];
      registers[REG_RIP] = linkage[1];
      registers[REG_RSP] = reinterpret_cast<greg_t>(linkage + 2 + method.argument_slots);
      return;
    }
    for (int slots = ResultSlots(method, instruction); slots > 0; --slots) {
      registers[REG_RSP] -= kSlotSize;
      *reinterpret_cast<greg_t*>(registers[REG_RSP]) = registers[REG_RAX];
    }
    bci = instruction.next_bci();
  }
  PointFrameAt(fp, method, bci);
  registers[REG_RIP] = static_cast<greg_t>(stubs.interpreter_resume);
}

void PointFrameAt(uintptr_t fp, Method& method, int bci) {
  const Frame frame{.fp = fp};
  frame.At<Ptr32<MethodState>>(kStateOffset) = method.state;
  frame.At<Ptr32<uint8_t>>(kBytecodePointerOffset) = method.state->quick_code() + bci;
}

}  // namespace siphon
