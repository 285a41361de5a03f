#include "debugging/diversions.h"

#include "classfile/bytecodes.h"
#include "classfile/descriptor.h"
#include "codegen/abandoned_code.h"
#include "codegen/stubs.h"
#include "optimizer/frames.h"
#include "thread/monitors.h"

namespace siphon {

Continuation ReturnAtOnce(Thread& self, Value result) {
  const Frame frame = FrameWalker(self).frame();
  ReleaseFrameLocks(self, frame.fp);
  // The place above its first argument.
  const uintptr_t sp = frame.fp + (2 + size_t{frame.method->argument_slots}) * kSlotSize;
  return {frame.At<uintptr_t>(kSlotSize), frame.At<uintptr_t>(0), sp, result.bits};
}

bool CanRepeatCall(const Activation& caller, const Activation& callee) {
  if (callee.is_called_from_vm || caller.bci == kEntryBci) return false;
  const Instruction instruction(caller.method->code->bytes(), caller.bci);
  if (!IsInvoke(instruction.op())) return false;
  const ConstantPool& pool = caller.method->version()->pool;
  const uint16_t index = instruction.pool_index();
  if (instruction.op() == Op::kInvokedynamic) return true;
  // A static linker has taken its last operand away, the member to call.
  if (pool.resolved_polymorphic_call(index) != nullptr) {
    return instruction.op() != Op::kInvokestatic;
  }
  return pool.member_name(index) == callee.method->name;
}

Continuation RepeatCall(Thread& self, int bci, std::span<const Value> arguments) {
  const Frame frame = FrameWalker(self).frame();
  const Instruction invoke(frame.method->code->bytes(), bci);
  const std::string_view type =
      frame.method->version()->pool.member_descriptor(invoke.pool_index())->view();
  const bool has_receiver = invoke.op() != Op::kInvokestatic && invoke.op() != Op::kInvokedynamic;
  std::vector<uint64_t> words;  // Without an appendix, which the instruction adds.
  for (int slot = ParameterSlots(type) + (has_receiver ? 1 : 0); slot-- > 0;) {
    words.push_back(arguments[slot].bits);
  }
  const size_t result_slots = SlotCount(BasicTypeOf(ResultDescriptor(type)[0]));
  const uintptr_t sp = frame.sp + result_slots * kSlotSize - words.size() * kSlotSize;
  PointFrameAt(frame.fp, *frame.method, bci);
  return ResumeWithWords({stubs.interpreter_resume, frame.fp, sp, 0}, words);
}

}  // namespace siphon
