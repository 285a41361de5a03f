#include "jni/method_stubs.h"

#include "codegen/frame.h"
#include "codegen/x64/assembler.h"
#include "codegen/x64/native_words.h"

namespace siphon {
namespace {

// The frame is that of the common entry, with one more slot.
constexpr int kOuterBaseOffset = kStateOffset - kSlotSize;

class StubGenerator : public Assembler {
 public:
  StubGenerator(const Method& method, JniBinding& binding)
      : Assembler(kKiB + 32 * binding.arguments().size()), method_(method), binding_(binding) {}

  std::vector<uint8_t> Generate() {
    Target common, finish, done;
    Enter(common);
    PassArguments();
    mov(THREAD_FIELD(dword, mode), static_cast<int>(ThreadMode::kNative));
    call(function_);
    TakeNativeResult(*this, method_.result_type);
    mov(ecx, static_cast<int>(ThreadMode::kRunning));
    xchg(THREAD_FIELD(dword, mode), ecx);
    cmp(rbp, THREAD_FIELD(qword, poll_limit));
    JumpIf(Cond::kBelowOrEqual, finish);
    cmp(THREAD_FIELD(dword, pending_exception), 0);
    JumpIf(Cond::kNotEqual, finish);
    cmp(THREAD_FIELD(byte, tracers), 0);
    JumpIf(Cond::kNotEqual, finish);
    JumpUnlessFrameIsPlain(finish);
    if (method_.result_type == BasicType::kReference) {
      test(rax, rax);
      JumpIf(Cond::kEqual, done);
      mov(rcx, reinterpret_cast<uintptr_t>(&barrier::is_watching));
      cmp(byte[rcx], 0);
      JumpIf(Cond::kNotEqual, finish);
      mov(eax, dword[rax]);
    }
    Bind(done);
    CloseLocalFrame();
    leave();
    ret(method_.argument_slots * kSlotSize);

    Bind(finish);
    mov(rdi, r15);
    mov(esi, ebx);
    mov(rdx, rax);
    CallAnywhere(FinishJniCall);
    cmp(THREAD_FIELD(dword, pending_exception), 0);
    JumpIf(Cond::kEqual, done);
    CloseLocalFrame();
    JumpAnywhere(stubs.unwind);

    Bind(common);
    leave();
    JumpAnywhere(stubs.native_entry);
    CodeDraft draft;
    CHECK(Finish(draft));
    return std::move(draft.machine_code);
  }

 private:
  void CallAnywhere(auto* function) {
    mov(rax, reinterpret_cast<uintptr_t>(function));
    call(rax);
  }
  void JumpAnywhere(uintptr_t destination) {
    mov(rax, destination);
    jmp(rax);
  }

  void JumpUnlessFrameIsPlain(Target& target) {
    mov(rcx, qword[locals_ + offsetof(LocalFrame::State, holes)]);
    or_(rcx, qword[locals_ + offsetof(LocalFrame::State, pushed)]);
    JumpIf(Cond::kNotEqual, target);
  }

  // Thread-local data of the initial-exec model lies as far from every thread's pointer.
  void LoadLocals() {
    for (const uint8_t code : {0x64, 0x48, 0x8b, 0x04, 0x25}) db(code);  // mov rax, fs:[0]
    dd(0);
    mov(locals_, reinterpret_cast<const char*>(LocalFrame::CurrentState()) -
                     static_cast<const char*>(__builtin_thread_pointer()));
    add(locals_, rax);
  }

  // Where the outer local frame has no state, the new one can share it.
  void Enter(Target& common) {
    push(rbp);
    mov(rbp, rsp);
    mov(eax, dword[rbx + offsetof(Method, state)]);
    push(rax);
    cmp(rsp, THREAD_FIELD(qword, poll_limit));
    JumpIf(Cond::kBelowOrEqual, common);
    mov(function_, qword[rax + sizeof(MethodState)]);  // See NativeBinding.
    neg(function_);
    mov(function_, qword[function_ + offsetof(JniBinding, function)]);
    test(function_, function_);
    JumpIf(Cond::kEqual, common);
    mov(THREAD_FIELD(qword, anchor.pc), stubs.native_return);
    mov(THREAD_FIELD(qword, anchor.sp), rsp);
    mov(THREAD_FIELD(qword, anchor.fp), rbp);
    push(THREAD_FIELD(qword, jni_frame_base));
    sub(rsp, (binding_.word_count - kFirstStackWord) * kSlotSize);
    and_(rsp, -16);
    LoadLocals();
    JumpUnlessFrameIsPlain(common);
    mov(first_handle_, THREAD_FIELD(qword, handle_top));
    mov(THREAD_FIELD(qword, jni_frame_base), first_handle_);
  }

  void CloseLocalFrame() {
    mov(THREAD_FIELD(qword, handle_top), first_handle_);
    mov(rcx, qword[rbp + kOuterBaseOffset]);
    mov(THREAD_FIELD(qword, jni_frame_base), rcx);
  }

  RegExp Slot(int slot) const { return rbp + SlotOffset(slot, method_.argument_slots); }
  static Reg64 RegisterOf(uint16_t word) {
    return Reg64(kIntegerArgumentRegisters[word - kFirstRegisterWord]);
  }

  void PassArguments() {
    mov(RegisterOf(binding_.env_word), r15);
    const Reg64 receiver = RegisterOf(binding_.receiver_word);
    if (method_.is_static()) {
      mov(eax, dword[rbx + offsetof(Method, holder)]);
      mov(receiver.cvt32(), dword[rax + offsetof(Class, mirror)]);
    } else {
      lea(receiver, ptr[Slot(0)]);
    }
    for (const auto [slot, type, place] : binding_.arguments()) {
      const bool is_stacked = place >= kFirstStackWord;
      if (place >= kFirstVectorWord && !is_stacked) {
        movq(Xmm(place - kFirstVectorWord), qword[Slot(slot)]);
        continue;
      }
      const Reg64 value = is_stacked ? r10 : RegisterOf(place);
      if (type == BasicType::kReference) {
        mov(value.cvt32(), dword[Slot(slot)]);
        lea(rax, ptr[Slot(slot)]);
        test(value, value);
        cmovne(value, rax);
      } else {
        SlotCount(type) == 2 ? mov(value, qword[Slot(slot)]) : movsxd(value, dword[Slot(slot)]);
      }
      if (is_stacked) mov(qword[rsp + (place - kFirstStackWord) * kSlotSize], value);
    }
    mov(eax, kVectorArgumentCount);
  }

  const Method& method_;
  JniBinding& binding_;
  // C keeps these, and rbx with the Method.
  const Reg64 function_ = r12;
  const Reg64 locals_ = r13;
  const Reg64 first_handle_ = r14;
};

}  // namespace

std::vector<uint8_t> GenerateJniMethodStub(const Method& method, JniBinding& binding) {
  return StubGenerator(method, binding).Generate();
}

}  // namespace siphon
