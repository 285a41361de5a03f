// The System V convention. The words are six integer registers, eight vector registers, and then
// the stack.
#include "jni/call_native.h"

namespace siphon {

constexpr uint16_t kIntegerRegisters = 6;
constexpr uint16_t kFloatRegisters = 8;

uint16_t NativeArgumentLayout::Next(bool is_floating) {
  if (!is_floating && integers_ < kIntegerRegisters) return integers_++;
  if (is_floating && floats_ < kFloatRegisters) return kIntegerRegisters + floats_++;
  return kIntegerRegisters + kFloatRegisters + stacked_++;
}

size_t NativeArgumentLayout::words() const {
  return kIntegerRegisters + kFloatRegisters + stacked_;
}

asm(R"(
  .pushsection .text
  .globl CallNative
  .hidden CallNative
  .type CallNative, @function
  .p2align 4
CallNative:
  .cfi_startproc
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  mov %rdi, %r11
  mov %rsi, %r10
  sub $14, %rdx
  jz 2f
  test $1, %dl  # The stack must be aligned to 16 at the call.
  jz 1f
  push %rax
1:
  pushq 104(%r10,%rdx,8)
  dec %rdx
  jnz 1b
2:
  mov 0(%r10), %rdi
  mov 8(%r10), %rsi
  mov 16(%r10), %rdx
  mov 24(%r10), %rcx
  mov 32(%r10), %r8
  mov 40(%r10), %r9
  movsd 48(%r10), %xmm0
  movsd 56(%r10), %xmm1
  movsd 64(%r10), %xmm2
  movsd 72(%r10), %xmm3
  movsd 80(%r10), %xmm4
  movsd 88(%r10), %xmm5
  movsd 96(%r10), %xmm6
  movsd 104(%r10), %xmm7
  mov $8, %eax
  call *%r11
  leave
  .cfi_def_cfa %rsp, 8
  ret
  .cfi_endproc
  .size CallNative, .-CallNative
  .popsection
)");

}  // namespace siphon
