// The System V convention.
#include "codegen/native_call.h"

#include <algorithm>
#include <cstring>
#include <span>

#include "base/check.h"
#include "codegen/x64/assembler.h"
#include "codegen/x64/native_words.h"

namespace siphon {
namespace {

// The linker's types of storage.
enum StorageType { kInteger = 0, kVector = 1, kStack = 3, kPlaceholder = 4 };

uint16_t WordOfRegister(LinkerStorage storage, std::span<const int> integers) {
  if (storage.type == kVector && storage.index < kVectorArgumentCount)
    return kFirstVectorWord + storage.index;
  const auto found = std::ranges::find(integers, storage.index);
  CHECK(storage.type == kInteger && found != integers.end());
  return kFirstRegisterWord + (found - integers.begin());
}

}  // namespace

uint16_t NativeWordLayout::Next(bool is_floating) {
  if (!is_floating && integers_ < std::size(kIntegerArgumentRegisters))
    return kFirstRegisterWord + integers_++;
  if (is_floating && floats_ < kVectorArgumentCount) return kFirstVectorWord + floats_++;
  return kFirstStackWord + stacked_++;
}

uint16_t NativeWordLayout::word_count() const { return kFirstStackWord + stacked_; }

uint16_t NativeStackWord(int slot) { return kFirstStackWord + slot; }

uint16_t WordOfArgument(LinkerStorage storage) {
  if (storage.type == kStack) return kFirstStackWord + storage.index / sizeof(uint64_t);
  if (storage.type == kPlaceholder) {
    CHECK(storage.index < kUnusedWord);
    return storage.index;
  }
  // rax bounds the vector registers of a variadic call, and every call sets it by itself.
  if (storage.type == kInteger && storage.index == 0) return kUnusedWord;
  return WordOfRegister(storage, kIntegerArgumentRegisters);
}

uint16_t WordOfResult(LinkerStorage storage) {
  return WordOfRegister(storage, kIntegerResultRegisters);
}

int BufferBytesOf(LinkerStorage storage) { return storage.type == kVector ? 16 : 8; }

void TakeNativeResult(Assembler& out, BasicType type) {
  using namespace Xbyak::util;
  switch (type) {
    case BasicType::kBoolean:
      out.test(al, al);
      out.setne(al);
      return out.movzx(eax, al);
    case BasicType::kByte:
      return out.movsx(eax, al);
    case BasicType::kChar:
      return out.movzx(eax, ax);
    case BasicType::kShort:
      return out.movsx(eax, ax);
    case BasicType::kInt:
      return out.mov(eax, eax);
    case BasicType::kFloat:
      return out.movd(eax, xmm0);
    case BasicType::kDouble:
      return out.movq(rax, xmm0);
    default:
      return;
  }
}

extern "C" [[gnu::visibility("hidden")]] void EnterUpcall();

void WriteUpcallStub(UpcallStub& stub) {
  static_assert(offsetof(UpcallStub, entry) == 13 + 3 && offsetof(UpcallStub, target) == 7 + 17);
  constexpr uint8_t kCode[] = {0x4c, 0x8b, 0x15, 17, 0, 0, 0,  // mov r10, [target]
                               0xff, 0x25, 3,    0,  0, 0,     // jmp [entry]
                               0xcc, 0xcc, 0xcc};
  std::memcpy(stub.code, kCode, sizeof kCode);
  stub.entry = reinterpret_cast<const void*>(EnterUpcall);
}

// The offsets below.
static_assert(kFunctionWord == 0 && kFirstRegisterWord == 4 && kFirstStackWord == 20);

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
  push %rdi
  mov %rdi, %r10
  test $1, %sil  # The stack must be aligned to 16 at the call.
  jnz 1f
  push %rax
1:
  sub $20, %rsi
  jz 3f
2:
  pushq 152(%r10,%rsi,8)
  dec %rsi
  jnz 2b
3:
  mov 32(%r10), %rdi
  mov 40(%r10), %rsi
  mov 48(%r10), %rdx
  mov 56(%r10), %rcx
  mov 64(%r10), %r8
  mov 72(%r10), %r9
  movsd 80(%r10), %xmm0
  movsd 88(%r10), %xmm1
  movsd 96(%r10), %xmm2
  movsd 104(%r10), %xmm3
  movsd 112(%r10), %xmm4
  movsd 120(%r10), %xmm5
  movsd 128(%r10), %xmm6
  movsd 136(%r10), %xmm7
  mov $8, %eax
  call *(%r10)
  mov -8(%rbp), %r10
  mov %rax, 32(%r10)
  mov %rdx, 40(%r10)
  movsd %xmm0, 80(%r10)
  movsd %xmm1, 88(%r10)
  leave
  .cfi_def_cfa %rsp, 8
  ret
  .cfi_endproc
  .size CallNative, .-CallNative

  # Jumped to with the UpcallTarget in r10. The stub is not returned to, so it may be freed
  # meanwhile. The first result's word is the first argument's, so a function that returns a
  # structure in memory gives its address back, as it must.
  .globl EnterUpcall
  .hidden EnterUpcall
  .type EnterUpcall, @function
  .p2align 4
EnterUpcall:
  .cfi_startproc
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  sub $144, %rsp
  mov %rdi, 32(%rsp)
  mov %rsi, 40(%rsp)
  mov %rdx, 48(%rsp)
  mov %rcx, 56(%rsp)
  mov %r8, 64(%rsp)
  mov %r9, 72(%rsp)
  movsd %xmm0, 80(%rsp)
  movsd %xmm1, 88(%rsp)
  movsd %xmm2, 96(%rsp)
  movsd %xmm3, 104(%rsp)
  movsd %xmm4, 112(%rsp)
  movsd %xmm5, 120(%rsp)
  movsd %xmm6, 128(%rsp)
  movsd %xmm7, 136(%rsp)
  mov %r10, %rdi
  mov %rsp, %rsi
  call *(%r10)
  mov 32(%rsp), %rax
  mov 40(%rsp), %rdx
  movsd 80(%rsp), %xmm0
  movsd 88(%rsp), %xmm1
  leave
  .cfi_def_cfa %rsp, 8
  ret
  .cfi_endproc
  .size EnterUpcall, .-EnterUpcall
  .popsection
)");

}  // namespace siphon
