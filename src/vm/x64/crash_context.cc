#include "vm/crash_context.h"

#include <iterator>

#include "vm/crash_output.h"

namespace siphon {

uintptr_t ProgramCounterOf(const ucontext_t& context) { return context.uc_mcontext.gregs[REG_RIP]; }
uintptr_t StackPointerOf(const ucontext_t& context) { return context.uc_mcontext.gregs[REG_RSP]; }

void SayRegisters(const ucontext_t& context) {
  // In the order of gregs.
  static constexpr char kNames[][4] = {"R8",  "R9",  "R10", "R11", "R12", "R13", "R14", "R15",
                                       "RDI", "RSI", "RBP", "RBX", "RDX", "RAX", "RCX", "RSP"};
  const greg_t* values = context.uc_mcontext.gregs;
  for (size_t i = 0; i < std::size(kNames); i += 4) {
    Say(CrashPart::kStacks, "%-3s=0x%016llx, %-3s=0x%016llx, %-3s=0x%016llx, %-3s=0x%016llx",
        kNames[i], values[i], kNames[i + 1], values[i + 1], kNames[i + 2], values[i + 2],
        kNames[i + 3], values[i + 3]);
  }
}

asm(R"(
  .pushsection .text
  .globl CallOnStack
  .hidden CallOnStack
  .type CallOnStack, @function
CallOnStack:
  .cfi_startproc
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  mov %rsi, %rsp
  call *%rdi
  leave
  .cfi_def_cfa %rsp, 8
  ret
  .cfi_endproc
  .size CallOnStack, .-CallOnStack
  .popsection
)");

}  // namespace siphon
