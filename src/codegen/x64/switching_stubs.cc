#include "codegen/x64/switching_stubs.h"

#include "codegen/frame.h"
#include "codegen/method_state.h"
#include "codegen/switching.h"
#include "codegen/x64/assembler.h"

namespace siphon {
namespace {

class SwitchingGenerator : public Assembler {
 public:
  SwitchingGenerator() : Assembler(Permanent{}) {}

  void Generate() {
    EnterSpecial();
    ReturnToFrozen();
    Wait();
    stubs.yield_continuation = Begin();
    mov(r11, reinterpret_cast<uintptr_t>(YieldContinuation));
    JumpFar(stubs.call_runtime);
  }

 private:
  static constexpr int kArgumentSlots = 3;  // Of enterSpecial, and of wait0.

  uintptr_t Begin() {
    align(16);
    return address();
  }
  Address Argument(int slot) const { return qword[rbp + SlotOffset(slot, kArgumentSlots)]; }

  void BeginNativeFrame() {
    push(rbp);
    mov(rbp, rsp);
    mov(eax, dword[rbx + offsetof(Method, state)]);
    push(rax);
  }
  void Return() {
    leave();
    ret(kArgumentSlots * kSlotSize);
  }

  void EnterSpecial() {
    Target resume, announce, done;
    stubs.enter_continuation = Begin();
    BeginNativeFrame();
    sub(rsp, sizeof(ContinuationEntry));
    mov(rsi, rsp);
    mov(r11, reinterpret_cast<uintptr_t>(OpenContinuation));
    CallFar(stubs.call_runtime);
    test(rax, rax);
    JumpIf(Cond::kNotEqual, resume, Reach::kNear);
    test(edx, edx);
    JumpIf(Cond::kEqual, done, Reach::kNear);
    push(Argument(0));
    push(Argument(1));
    mov(ebx, edx);
    CallEntry();
    stubs.continuation_return = address();
    mov(rdi, r15);
    CallLeaf(reinterpret_cast<const void*>(CloseContinuation));
    Bind(done);
    Return();

    stubs.leave_continuation = address();
    mov(rbp, THREAD_FIELD(qword, anchor.fp));
    Return();

    Bind(resume);
    mov(ebx, dword[rsp + offsetof(ContinuationEntry, result)]);
    mov(rsp, rax);
    mov(rdi, r15);
    CallLeaf(reinterpret_cast<const void*>(ResumeContinuation));
    mov(rbp, rdx);
    cmp(ebx, kAnnouncesReentry);
    JumpIf(Cond::kEqual, announce, Reach::kNear);
    xchg(rax, rbx);
    jmp(rbx);

    // As if the frame's call had not returned yet.
    Bind(announce);
    push(rax);
    mov(rdi, r15);
    CallLeaf(reinterpret_cast<const void*>(AnnounceReentry));
    cmp(THREAD_FIELD(dword, pending_exception), 0);
    JumpFarIf(Cond::kNotEqual, stubs.unwind);
    xor_(eax, eax);
    ret();
  }

  // rsp and rbp are already those of the frame that is to come.
  void ReturnToFrozen() {
    stubs.return_to_frozen = Begin();
    mov(rbx, rax);
    mov(rdi, THREAD_FIELD(qword, continuation));
    CallLeaf(reinterpret_cast<const void*>(ThawMore));
    xchg(rax, rbx);
    jmp(rbx);
  }

  void Wait() {
    Target on_carrier;
    stubs.wait_unmounted = Begin();
    cmp(THREAD_FIELD(qword, continuation), 0);
    JumpFarIf(Cond::kEqual, stubs.native_entry);
    BeginNativeFrame();
    mov(rsi, Argument(0));
    mov(rdx, Argument(2));
    mov(r11, reinterpret_cast<uintptr_t>(WaitUnmounted));
    CallFar(stubs.call_runtime);
    test(al, al);
    JumpIf(Cond::kNotEqual, on_carrier, Reach::kNear);
    Return();
    Bind(on_carrier);
    mov(ebx, dword[rbp + kStateOffset]);
    mov(ebx, dword[rbx + offsetof(MethodState, method)]);
    leave();
    JumpFar(stubs.native_entry);
  }
};

}  // namespace

void GenerateSwitchingStubs() { SwitchingGenerator().Generate(); }

}  // namespace siphon
