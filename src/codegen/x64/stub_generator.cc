#include "codegen/stub_generator.h"

#include <cmath>
#include <cstring>

#include "codegen/frame.h"
#include "codegen/method_state.h"
#include "codegen/profile.h"
#include "codegen/routines.h"
#include "codegen/runtime_calls.h"
#include "codegen/tiers.h"
#include "codegen/unwind.h"
#include "codegen/x64/assembler.h"
#include "codegen/x64/barrier_emitter.h"
#include "codegen/x64/intrinsic_stubs.h"
#include "codegen/x64/register_arguments.h"
#include "codegen/x64/short_moves.h"
#include "codegen/x64/switching_stubs.h"
#include "runtime/linking/resolution.h"
#include "runtime/objects/array_copy.h"
#include "runtime/redefinition/versions.h"
#include "thread/continuation.h"

namespace siphon {

Stubs stubs;

namespace {

template <typename Function>
const void* Leaf(Function* function) {
  return reinterpret_cast<const void*>(function);
}

constexpr size_t kAdapterSize = 64;

// The last is for any more slots too.
uintptr_t AdapterOfSlots(int slots) {
  return AlignUp(FirstRegisterEntry(), kAdapterSize) + slots * kAdapterSize;
}

double Remainder(double dividend, double divisor) { return std::fmod(dividend, divisor); }

// It may have copied some when it fails. Those are copied again, before the exception is thrown.
uint32_t TryCopyReferences(NarrowRef source_ref, int32_t source_index, NarrowRef target_ref,
                           int32_t target_index, int32_t length) {
  Ref<Array> source = Decode<Array>(source_ref);
  Ref<Array> target = Decode<Array>(target_ref);
  if (source == nullptr || target == nullptr ||
      source->klass->kind != ObjectKind::kReferenceArray ||
      target->klass->kind != ObjectKind::kReferenceArray ||
      (source_index | target_index | length) < 0 || length > source->length - source_index ||
      length > target->length - target_index) {
    return 0;
  }
  return CopyReferences(source, source_index, target, target_index, length) ? 1 : 0;
}

class StubGenerator : public Assembler {
 public:
  StubGenerator() : Assembler(Permanent{}) {}

  void Generate() {
    FirstCall();
    Adapters();
    UnwindStub();
    RuntimeCalls();
    CallFromVm();
    NativeAndAbstractEntries();
    ReplacedEntry();
    SecondarySubtype();
    ItableSearch();
    RecordType();
    LateResolution();
    BarrierEmitter(*this).GenerateStubs();
    stubs.baseline_is_hot = Begin();
    mov(r11, reinterpret_cast<uintptr_t>(tiers->baseline_code_is_hot));
    JumpFar(stubs.call_runtime);
    ArrayCopy();
    stubs.remainder = Begin();
    CallLeaf(Leaf(Remainder));
    ret();
  }

 private:
  uintptr_t Begin() {
    align(16);
    return address();
  }

  // A short copy between like arrays of primitives does not leave machine code.
  void ArrayCopy() {
    Target general;
    stubs.try_array_copy = Begin();
    for (const Reg32& argument : {edi, esi, edx, ecx, r8d}) mov(argument, argument);
    for (const Reg32& array : {edi, edx}) {
      test(array, array);
      JumpIf(Cond::kEqual, general);
    }
    mov(r9d, dword[InObject(rdi, 0)]);
    cmp(r9d, dword[InObject(rdx, 0)]);
    JumpIf(Cond::kNotEqual, general);
    cmp(byte[r9 + offsetof(Class, kind)], static_cast<int>(ObjectKind::kPrimitiveArray));
    JumpIf(Cond::kNotEqual, general);
    for (const auto& [array, index] : {std::pair(rdi, rsi), std::pair(rdx, rcx)}) {
      lea(rax, ptr[index + r8]);
      mov(r10d, dword[InObject(array, Array::kLengthOffset)]);
      cmp(rax, r10);
      JumpIf(Cond::kAbove, general);
    }
    Target is_long;
    mov(rax, rcx);
    movzx(ecx, byte[r9 + offsetof(Class, element_shift)]);
    for (const Reg64& count : {rsi, rax, r8}) shl(count, cl);
    lea(rsi, ptr[rsi + InObject(rdi, Array::kDataOffset)]);
    lea(rdi, ptr[rax + InObject(rdx, Array::kDataOffset)]);
    mov(rdx, r8);
    const auto succeed = [&] {
      mov(eax, 1);
      ret();
    };
    cmp(rdx, kMostShortMoveBytes);
    JumpIf(Cond::kAbove, is_long);
    EmitShortMove(*this, ShortMove::kCopy, succeed);
    Bind(is_long);
    CallLeaf(Leaf(std::memmove));
    succeed();
    Bind(general);
    CallLeaf(Leaf(TryCopyReferences));
    ret();
  }

  void FirstCall() {
    CHECK(address() == FirstCallEntry());
    mov(edi, ebx);
    CallLeaf(Leaf(SetFirstEntry));
    JumpThroughEntry();
  }

  void PadTo(uintptr_t start) {
    CHECK(address() <= start);
    while (address() < start) int3();
  }

  // Each has a jump of its own, to be predicted apart.
  void Adapters() {
    const auto slots = word[rbx + offsetof(Method, argument_slots)];
    PadTo(FirstRegisterEntry());
    movzx(eax, slots);
    cmp(eax, kRegisterArgumentSlots);
    JumpFarIf(Cond::kAbove, AdapterOfSlots(kRegisterArgumentSlots));
    imul(eax, eax, kAdapterSize);
    add(eax, AdapterOfSlots(0));
    jmp(rax);
    for (int count = 0; count <= kRegisterArgumentSlots; ++count) {
      PadTo(AdapterOfSlots(count));
      const bool is_last = count == kRegisterArgumentSlots;
      if (is_last) movzx(eax, slots);
      const RegExp first = is_last ? rsp + rax * kSlotSize : rsp + count * kSlotSize;
      for (int slot = 0; slot < count; ++slot)
        mov(qword[first - slot * kSlotSize], Reg64(kArgumentRegisters[slot]));
      JumpThroughEntry();
    }
  }

  void ReplacedEntry() {
    stubs.replaced_entry = Begin();
    mov(eax, dword[rbx + offsetof(Method, holder)]);
    mov(eax, dword[rax + offsetof(Class, details)]);
    mov(eax, dword[rax + offsetof(ClassDetails, history)]);
    add(ebx, dword[rax + offsetof(ClassHistory, method_distance)]);
    JumpToEntry();
  }

  // The return address is on top of the stack. Clobbers rax.
  void SetAnchor() {
    mov(rax, qword[rsp]);
    mov(THREAD_FIELD(qword, anchor.pc), rax);
    lea(rax, ptr[rsp + 8]);
    mov(THREAD_FIELD(qword, anchor.sp), rax);
    mov(THREAD_FIELD(qword, anchor.fp), rbp);
  }

  void UnwindStub() {
    stubs.unwind_from_call = Begin();
    SetAnchor();
    stubs.unwind = address();
    sub(rsp, sizeof(Continuation));
    mov(rdi, r15);
    mov(rsi, rsp);
    CallLeaf(Leaf(Unwind));
    mov(rcx, qword[rsp + offsetof(Continuation, pc)]);
    mov(rbp, qword[rsp + offsetof(Continuation, fp)]);
    mov(rax, qword[rsp + offsetof(Continuation, result)]);
    mov(rsp, qword[rsp + offsetof(Continuation, sp)]);
    jmp(rcx);
  }

  void RuntimeCalls() {
    stubs.call_runtime = Begin();
    SetAnchor();
    mov(rdi, r15);
    push(rbp);
    mov(rbp, rsp);
    and_(rsp, -16);
    call(r11);
    leave();
    cmp(THREAD_FIELD(dword, pending_exception), 0);
    JumpFarIf(Cond::kNotEqual, stubs.unwind);
    ret();
    for (int i = 0; i < static_cast<int>(RuntimeCall::kCount); ++i) {
      stubs.runtime_calls[i] = Begin();
      mov(r11, reinterpret_cast<uintptr_t>(RuntimeFunction(static_cast<RuntimeCall>(i))));
      JumpFar(stubs.call_runtime);
    }
  }

  // Frames of C and C++ cannot be moved, so they pin the continuation. Clobbers rcx.
  void CountNativeCall(int change) {
    Target done;
    mov(rcx, THREAD_FIELD(qword, continuation));
    test(rcx, rcx);
    JumpIf(Cond::kEqual, done, Reach::kNear);
    add(dword[rcx + offsetof(ContinuationEntry, native_calls)], change);
    Bind(done);
  }

  // uint64_t (Thread*, Method*, const uint64_t* first_slot, const uint64_t* end)
  void CallFromVm() {
    stubs.call_from_vm = Begin();
    push(rbp);
    mov(rbp, rsp);
    for (const Reg64& saved : {rbx, r12, r13, r14, r15}) push(saved);
    mov(r15, rdi);
    push(THREAD_FIELD(qword, anchor.pc));
    push(THREAD_FIELD(qword, anchor.sp));
    push(THREAD_FIELD(qword, anchor.fp));
    static_assert(kSavedAnchorOffset == -8 * kSlotSize);
    mov(ebx, esi);
    Target next;
    Target check;
    Jump(check, Reach::kNear);
    Bind(next);
    push(qword[rdx]);
    add(rdx, kSlotSize);
    Bind(check);
    cmp(rdx, rcx);
    JumpIf(Cond::kNotEqual, next);
    CountNativeCall(1);
    CallEntry();
    stubs.call_from_vm_return = address();
    CountNativeCall(-1);
    pop(THREAD_FIELD(qword, anchor.fp));
    pop(THREAD_FIELD(qword, anchor.sp));
    pop(THREAD_FIELD(qword, anchor.pc));
    for (const Reg64& saved : {r15, r14, r13, r12, rbx}) pop(saved);
    pop(rbp);
    ret();
  }

  // A native method has a frame like the interpreter's, with its arguments as its only slots.
  void NativeAndAbstractEntries() {
    stubs.native_entry = Begin();
    push(rbp);
    mov(rbp, rsp);
    mov(eax, dword[rbx + offsetof(Method, state)]);
    push(rax);
    mov(r14d, dword[rax + offsetof(MethodState, locals_offset)]);
    add(r14, rbp);
    mov(esi, ebx);
    mov(rdx, r14);
    mov(r11, reinterpret_cast<uintptr_t>(tiers->run_native_method));
    CallFar(stubs.call_runtime);
    stubs.native_return = address();
    mov(rcx, qword[rbp + 8]);
    mov(rbp, qword[rbp]);
    mov(qword[r14], rcx);
    mov(rsp, r14);
    ret();

    stubs.abstract_entry = Begin();
    mov(esi, ebx);
    movzx(edx, word[rbx + offsetof(Method, argument_slots)]);
    lea(rdx, ptr[rsp + rdx * 8]);
    mov(r11, reinterpret_cast<uintptr_t>(RunAbstractMethod));
    JumpFar(stubs.call_runtime);
  }

  void SecondarySubtype() {
    stubs.is_secondary_subtype = Begin();
    Target next;
    Target done;
    Target no;
    push(rdx);
    push(rsi);
    movzx(edx, byte[rcx + offsetof(Class, filter_bit)]);
    mov(rsi, qword[rax + offsetof(Class, secondary_filter)]);
    bt(rsi, rdx);
    JumpIf(Cond::kAboveOrEqual, no, Reach::kNear);
    mov(esi, dword[rax + offsetof(Class, secondary_supers)]);
    Bind(next);
    mov(edx, dword[rsi]);
    add(esi, sizeof(uint32_t));
    cmp(edx, ecx);
    JumpIf(Cond::kEqual, done, Reach::kNear);
    test(edx, edx);
    JumpIf(Cond::kNotEqual, next);
    Bind(no);
    test(ecx, ecx);
    Bind(done);
    pop(rsi);
    pop(rdx);
    ret();
  }

  void ItableSearch() {
    // Stands where a Method would: its entries reach the throw with the site's return address. An
    // optimized caller has the operands in r10 and r11.
    const uintptr_t register_throw_entry = Begin();
    mov(esi, r10d);
    mov(edx, r11d);
    const uintptr_t throw_entry = address();
    JumpFar(stubs[RuntimeCall::kThrowSelectionError]);
    const uintptr_t thrower = Begin();
    dd(throw_entry);
    dd(register_throw_entry);
    static_assert(offsetof(Method, register_entry) == sizeof(uint32_t));

    stubs.search_itable = Begin();
    Target next;
    Target found;
    Target failed;
    mov(edx, dword[rax + offsetof(Class, itable)]);
    mov(ecx, dword[rbx + offsetof(Method, dispatch_key)]);
    Bind(next);
    and_(ecx, dword[rdx + offsetof(Itable, mask)]);
    mov(rsi, qword[rdx + rcx + sizeof(Itable)]);
    add(ecx, sizeof(Itable::Entry));
    cmp(esi, ebx);
    JumpIf(Cond::kEqual, found, Reach::kNear);
    test(esi, esi);
    JumpIf(Cond::kNotEqual, next);
    push(rax);
    mov(edi, eax);
    mov(esi, ebx);
    CallLeaf(Leaf(TrySelectMethod));
    pop(rsi);
    test(eax, eax);
    JumpIf(Cond::kEqual, failed, Reach::kNear);
    mov(ebx, eax);
    ret();
    Bind(found);
    shr(rsi, 32);
    mov(ebx, esi);
    ret();
    Bind(failed);
    mov(edx, ebx);
    mov(ebx, thrower);
    ret();

    stubs.itable_miss = Begin();
    CallFar(stubs.search_itable);
    JumpToEntry();
  }

  uintptr_t BeginLate(RuntimeCall call) {
    const uintptr_t start = Begin();
    mov(eax, dword[rsi]);
    test(eax, eax);
    JumpFarIf(Cond::kEqual, stubs[call]);
    return start;
  }

  void LateResolution() {
    stubs.resolve_class_late = BeginLate(RuntimeCall::kResolveClass);
    ret();
    stubs.resolve_field_late = BeginLate(RuntimeCall::kResolveField);
    ret();

    Target selected, by_itable, next;
    const uintptr_t by_runtime = stubs[RuntimeCall::kSelectCallee];
    stubs.select_callee_late = BeginLate(RuntimeCall::kSelectCallee);
    movzx(ecx, word[rsi + offsetof(LateCall, receiver_slot)]);
    test(ecx, ecx);
    JumpIf(Cond::kEqual, selected, Reach::kNear);
    mov(ecx, dword[rsp + rcx * 8]);
    test(ecx, ecx);
    JumpFarIf(Cond::kEqual, by_runtime);
    cmp(byte[rsi + offsetof(LateCall, dispatch)], static_cast<int>(Dispatch::kVtable));
    JumpIf(Cond::kBelow, selected, Reach::kNear);
    mov(edx, dword[InObject(rcx, 0)]);
    mov(ecx, dword[rax + offsetof(Method, dispatch_key)]);
    JumpIf(Cond::kAbove, by_itable, Reach::kNear);
    mov(eax, dword[rdx + rcx * 4 + sizeof(Class)]);
    Bind(selected);
    mov(edx, dword[rsi + offsetof(LateCall, appendix)]);
    ret();
    Bind(by_itable);
    mov(edx, dword[rdx + offsetof(Class, itable)]);
    Bind(next);
    and_(ecx, dword[rdx + offsetof(Itable, mask)]);
    mov(rdi, qword[rdx + rcx + sizeof(Itable)]);
    add(ecx, sizeof(Itable::Entry));
    test(edi, edi);
    JumpFarIf(Cond::kEqual, by_runtime);
    cmp(edi, eax);
    JumpIf(Cond::kNotEqual, next);
    mov(rax, rdi);
    shr(rax, 32);
    Jump(selected);
  }

  void RecordType() {
    stubs.record_type = Begin();
    for (int i = 0; i < TypeProfile::kWidth; ++i) {
      const auto place = dword[rcx + offsetof(TypeProfile, classes) + i * sizeof(uint32_t)];
      Target found;
      Target next;
      cmp(eax, place);
      JumpIf(Cond::kEqual, found, Reach::kNear);
      cmp(place, 0);
      JumpIf(Cond::kNotEqual, next, Reach::kNear);
      mov(place, eax);
      Bind(found);
      if (i > 0) inc(dword[rcx + offsetof(TypeProfile, counts) + i * sizeof(uint32_t)]);
      ret();
      Bind(next);
    }
    inc(dword[rcx + offsetof(TypeProfile, other_count)]);
    ret();
  }
};

}  // namespace

uintptr_t AdapterFor(const Method& method) {
  return AdapterOfSlots(std::min<int>(method.argument_slots, kRegisterArgumentSlots));
}

void GenerateStubs() {
  StubGenerator().Generate();
  GenerateSwitchingStubs();
  GenerateIntrinsicStubs();
  GenerateRoutineStubs();
}

}  // namespace siphon
