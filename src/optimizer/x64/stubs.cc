#include "optimizer/x64/stubs.h"

#include <ucontext.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "base/flags.h"
#include "codegen/runtime_calls.h"
#include "codegen/switching.h"
#include "codegen/x64/assembler.h"
#include "codegen/x64/register_arguments.h"
#include "optimizer/compilation.h"
#include "optimizer/frames.h"
#include "optimizer/machine.h"
#include "optimizer/speculation/deoptimization.h"
#include "runtime/objects/allocation.h"
#include "thread/monitors.h"

#include "codegen/x64/cpu.h"

namespace siphon::optimizer {
namespace {

constexpr uint8_t kHalt = 0xf4;
constexpr int kRegistersOfAClass = 16;
constexpr int kSaveArea = kRegistersOfAClass * kSlotSize;

uint64_t AllocateInstance(Thread& self, uint32_t klass) {
  return BitsOf(Encode(NewInstance(self, FromAddress32<Class>(klass)).value()));
}

uint64_t AllocateArray(Thread& self, uint64_t operands) {
  return BitsOf(
      Encode(NewArray(self, FromAddress32<Class>(operands), static_cast<int32_t>(operands >> 32))
                 .value()));
}

void Lock(Thread& self, NarrowRef object) {
  EnterOrUnmount(self, Decode(object),
                 {kSaveArea, static_cast<uint32_t>(GetOptimizerStubs().restore)});
}

// Compiled locks are balanced, so only native code can have released this one.
void Unlock(Thread& self, NarrowRef object) {
  static_cast<void>(TryMonitorExit(self, Decode(object)));
}

void PollAfterNativeCall(Thread& self) { self.Poll(); }

class StubGenerator : public Assembler {
 public:
  StubGenerator() : Assembler(Permanent{}) {}

  OptimizerStubs Generate() {
    OptimizerStubs made;
    Target call;
    const auto saving = [&](const void* function) {
      const uintptr_t start = address();
      mov(qword[rsp + Saved(r11.getIdx())], r11);
      mov(r11, reinterpret_cast<uintptr_t>(function));
      Jump(call);
      return start;
    };
    made.new_instance = saving(reinterpret_cast<const void*>(AllocateInstance));
    made.new_array = saving(reinterpret_cast<const void*>(AllocateArray));
    made.poll = saving(RuntimeFunction(RuntimeCall::kPoll));
    made.poll_at_entry = saving(RuntimeFunction(RuntimeCall::kPollAtEntry));
    made.monitor_enter = saving(reinterpret_cast<const void*>(Lock));
    made.monitor_exit = saving(reinterpret_cast<const void*>(Unlock));
    Bind(call);
    SaveAndCall(/*with_xmm=*/false);
    cmp(THREAD_FIELD(dword, pending_exception), 0);
    JumpFarIf(Cond::kNotEqual, stubs.unwind);
    made.restore = address();
    Restore();
    ret();

    made.deoptimize_on_return = address();
    push(THREAD_FIELD(qword, anchor.pc));
    made.deoptimize = address();
    mov(qword[rsp + Saved(r11.getIdx())], r11);
    mov(r11, reinterpret_cast<uintptr_t>(DeoptimizeNewestFrame));
    SaveAndCall(/*with_xmm=*/true);
    made.resume = address();
    Resume();
    align(16);
    made.copy_short = address();
    CopyShort();
    align(16);
    made.search_itable = address();
    SearchItable();
    made.save_errno = address();
    SaveErrno();
    made.return_from_native = address();
    ReturnFromNative();
    return made;
  }

 private:
  // From rsp at the stub's entry. The integer registers lie within the red zone.
  static int Saved(int r) { return kSlotSize + SavedRegisterOffset(r); }
  static bool IsSaved(int r) { return r != 4 && r != 5 && r != 15; }

  void SaveAndCall(bool with_xmm) {
    const int area = with_xmm ? 2 * kSaveArea : kSaveArea;
    sub(rsp, area);
    for (int r = 0; r < kRegistersOfAClass; ++r) {
      if (IsSaved(r) && r != r11.getIdx()) mov(qword[rsp + area + Saved(r)], Reg64(r));
      if (with_xmm) movsd(qword[rsp + area + Saved(kRegistersOfAClass + r)], Xmm(r));
    }
    mov(rsi, rax);
    mov(rax, qword[rsp + area]);
    mov(THREAD_FIELD(qword, anchor.pc), rax);
    lea(rax, ptr[rsp + area + kSlotSize]);
    mov(THREAD_FIELD(qword, anchor.sp), rax);
    mov(THREAD_FIELD(qword, anchor.fp), rbp);
    mov(rdi, r15);
    push(rbp);
    mov(rbp, rsp);
    and_(rsp, -16);
    call(r11);
    leave();
  }

  void Restore() {
    for (int r = 1; r < kRegistersOfAClass; ++r) {
      if (IsSaved(r)) mov(Reg64(r), qword[rsp + kSaveArea + Saved(r)]);
    }
    add(rsp, kSaveArea);
  }

  // A piece from each end, both read before either is written.
  void CopyShort() {
    Target below_16, below_8, below_4, below_2, done;
    cmp(eax, 8);
    JumpIf(Cond::kBelow, below_8, Reach::kNear);
    cmp(eax, 16);
    JumpIf(Cond::kBelowOrEqual, below_16, Reach::kNear);
    movups(xmm15, ptr[rsi]);
    push(qword[rsi + rax - 16]);
    mov(rsi, qword[rsi + rax - 8]);
    movups(ptr[rdi], xmm15);
    pop(qword[rdi + rax - 16]);
    mov(qword[rdi + rax - 8], rsi);
    ret();
    Bind(below_16);
    movq(xmm15, qword[rsi]);
    mov(rsi, qword[rsi + rax - 8]);
    movq(qword[rdi], xmm15);
    mov(qword[rdi + rax - 8], rsi);
    ret();
    Bind(below_8);
    cmp(eax, 4);
    JumpIf(Cond::kBelow, below_4, Reach::kNear);
    movd(xmm15, dword[rsi]);
    mov(esi, dword[rsi + rax - 4]);
    movd(dword[rdi], xmm15);
    mov(dword[rdi + rax - 4], esi);
    ret();
    Bind(below_4);
    cmp(eax, 1);
    JumpIf(Cond::kBelowOrEqual, below_2, Reach::kNear);
    push(rcx);
    movzx(ecx, word[rsi]);
    movzx(esi, word[rsi + rax - 2]);
    mov(word[rdi], cx);
    mov(word[rdi + rax - 2], si);
    pop(rcx);
    ret();
    Bind(below_2);
    JumpIf(Cond::kBelow, done, Reach::kNear);
    movzx(esi, byte[rsi]);
    mov(byte[rdi], sil);
    Bind(done);
    ret();
  }

  void SearchItable() {
    const auto entry = [&](size_t field) { return dword[r10 + r11 + sizeof(Itable) + field]; };
    Target next, missing;
    Bind(next);
    cmp(entry(offsetof(Itable::Entry, resolved)), 0);
    JumpIf(Cond::kEqual, missing, Reach::kNear);
    add(r11d, sizeof(Itable::Entry));
    and_(r11d, dword[r10 + offsetof(Itable, mask)]);
    cmp(ebx, entry(offsetof(Itable::Entry, resolved)));
    JumpIf(Cond::kNotEqual, next);
    mov(ebx, entry(offsetof(Itable::Entry, selected)));
    ret();

    Bind(missing);
    const auto general = [&](int slot) { return qword[rsp + 2 * slot * kSlotSize]; };
    const auto real = [&](int slot) { return qword[rsp + (2 * slot + 1) * kSlotSize]; };
    sub(rsp, 2 * kRegisterArgumentSlots * kSlotSize);
    for (int slot = 0; slot < kRegisterArgumentSlots; ++slot) {
      mov(general(slot), Reg64(kArgumentRegisters[slot]));
      movsd(real(slot), Xmm(slot));
    }
    CallFar(stubs.search_itable);
    mov(r10d, esi);
    mov(r11d, edx);
    for (int slot = 0; slot < kRegisterArgumentSlots; ++slot) {
      mov(Reg64(kArgumentRegisters[slot]), general(slot));
      movsd(Xmm(slot), real(slot));
    }
    add(rsp, 2 * kRegisterArgumentSlots * kSlotSize);
    ret();
  }

  // The C library is loaded with the program, so errno lies as far from every thread's pointer.
  void SaveErrno() {
    const ptrdiff_t distance =
        reinterpret_cast<char*>(&errno) - static_cast<char*>(__builtin_thread_pointer());
    CHECK(distance == static_cast<int32_t>(distance));
    for (const uint8_t code : {0x64, 0x8b, 0x0c, 0x25}) db(code);  // mov ecx, fs:[distance]
    dd(static_cast<uint32_t>(distance));
    mov(dword[r13], ecx);
    ret();
  }

  void ReturnFromNative() {
    mov(rbx, rax);
    mov(rdi, r15);
    CallLeaf(reinterpret_cast<const void*>(PollAfterNativeCall));
    cmp(THREAD_FIELD(dword, pending_exception), 0);
    JumpFarIf(Cond::kNotEqual, stubs.unwind);
    mov(rax, rbx);
    ret();
  }

  void Resume() {
    const auto next = [&](size_t offset) {
      return qword[rax + offsetof(Resumption, next) + offset];
    };
    mov(rsp, next(offsetof(Continuation, sp)));
    mov(rbp, next(offsetof(Continuation, fp)));
    mov(r12, next(offsetof(Continuation, pc)));
    mov(r13, next(offsetof(Continuation, result)));
    mov(rbx, qword[rax + offsetof(Resumption, method)]);
    mov(rcx, qword[rax + offsetof(Resumption, word_count)]);
    lea(rsi, ptr[rax + sizeof(Resumption)]);
    mov(rdi, rsp);
    rep();
    movsq();
    mov(rdi, rax);
    CallLeaf(reinterpret_cast<const void*>(std::free));
    mov(rax, r13);
    jmp(r12);
  }
};

}  // namespace

const OptimizerStubs& GetOptimizerStubs() {
  static const OptimizerStubs made = StubGenerator().Generate();
  return made;
}

uintptr_t OwnStubsAddress() { return GetOptimizerStubs().new_instance; }
uintptr_t ResumptionStub() { return GetOptimizerStubs().resume; }

void PlantTrap(uintptr_t pc) { *reinterpret_cast<uint8_t*>(pc) = kHalt; }

bool MachineHas(Opcode op) {
  using enum Opcode;
  const bool is_recent = op == kRound || op == kMultiplyAdd || op == kBitCount ||
                         op == kLeadingZeros || op == kTrailingZeros || op == kCompressBits ||
                         op == kExpandBits || op == kToHalf || op == kFromHalf;
  return !is_recent || CpuHas(CpuFeature::kAvx2);
}

}  // namespace siphon::optimizer

void siphon::DeoptimizeUnlessInCall(const Frame& frame) {
  constexpr uint8_t kCall = 0xe8;
  int32_t distance = 0;
  std::memcpy(&distance, reinterpret_cast<const char*>(frame.pc) - sizeof distance,
              sizeof distance);
  const uintptr_t callee = frame.pc + distance;
  const optimizer::OptimizerStubs& own = optimizer::GetOptimizerStubs();
  if (*reinterpret_cast<const uint8_t*>(frame.pc - sizeof distance - 1) == kCall &&
      (callee == own.poll || callee == own.new_instance || callee == own.new_array)) {
    *reinterpret_cast<uintptr_t*>(frame.sp - kSlotSize) = own.deoptimize_on_return;
  }
}

bool siphon::HandleOptimizedFault(Thread& /*self*/, CompiledCode& code, int /*signal*/,
                                  void* context) {
  using namespace optimizer;
  greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  auto pc = static_cast<uintptr_t>(registers[REG_RIP]);
  const bool is_trap = *reinterpret_cast<const uint8_t*>(pc) == kHalt;
  if (!is_trap) ++pc;
  const std::optional<Site> site = Site::At(code, pc);
  if (!site || site->kind != (is_trap ? SiteKind::kAfterCall : SiteKind::kFault)) return false;
  // As if the site had called the stub.
  registers[REG_RSP] -= kSlotSize;
  *reinterpret_cast<uintptr_t*>(registers[REG_RSP]) = pc;
  registers[REG_RIP] = static_cast<greg_t>(GetOptimizerStubs().deoptimize);
  return true;
}
