#include "debugging/diversions.h"

#include "classfile/bytecodes.h"
#include "classfile/descriptor.h"
#include "codegen/abandoned_code.h"
#include "codegen/stubs.h"
#include "optimizer/frames.h"
#include "thread/monitors.h"

namespace siphon {
namespace {

// The form of a direct method handle has that handle as its first argument. Null for any other.
Ref<> MemberCalledBy(const JavaStack& stack, const Activation& form) {
  Value first;
  if (!form.method->Has(Method::kCompiledLambdaForm) ||
      ReadLocal(nullptr, {stack, form, 0, BasicType::kReference}, first) != LocalAccess::kDone ||
      first.as_object() == nullptr) {
    return nullptr;
  }
  Ref<> handle = first.as_object();
  for (const Class* klass = handle->klass; klass != nullptr; klass = klass->super) {
    if (!klass->name->view().starts_with("java/lang/invoke/DirectMethodHandle")) continue;
    for (const char* name : {"initMethod", "member"}) {
      if (const Field* field = klass->FindDeclaredField(name)) {
        return handle->GetReference(field->offset);
      }
    }
  }
  return nullptr;
}

}  // namespace

Continuation ReturnAtOnce(Thread& self, Value result) {
  const Frame frame = FrameWalker(self).frame();
  ReleaseFrameLocks(self, frame.fp);
  // The place above its first argument.
  const uintptr_t sp = frame.fp + (2 + size_t{frame.method->argument_slots}) * kSlotSize;
  return {frame.At<uintptr_t>(kSlotSize), frame.At<uintptr_t>(0), sp, result.bits};
}

bool CanRepeatCall(const JavaStack& stack, const Activation& caller, const Activation& callee,
                   Ref<>& last_operand) {
  if (callee.is_called_from_vm || caller.bci == kEntryBci) return false;
  const Instruction instruction(caller.method->code->bytes(), caller.bci);
  if (!IsInvoke(instruction.op())) return false;
  const ConstantPool& pool = caller.method->version()->pool;
  const uint16_t index = instruction.pool_index();
  if (instruction.op() == Op::kInvokedynamic) return true;
  if (pool.resolved_polymorphic_call(index) == nullptr) {
    return pool.member_name(index) == callee.method->name;
  }
  if (instruction.op() != Op::kInvokestatic) return true;
  // A static linker has taken its last operand away, the member to call.
  last_operand = MemberCalledBy(stack, caller);
  return last_operand != nullptr;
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
