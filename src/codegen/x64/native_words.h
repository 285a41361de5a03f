// The numbers of the System V convention's words: six integer registers, eight vector registers and
// the stack. Two words lie before the stack's, where an upcall finds its frame pointer and its
// return address, so that its caller's stack is the rest of the array.
#pragma once

#include "codegen/native_call.h"

namespace siphon {

// By their encodings: rdi, rsi, rdx, rcx, r8 and r9; and for results rax and rdx.
inline constexpr int kIntegerArgumentRegisters[] = {7, 6, 2, 1, 8, 9};
inline constexpr int kIntegerResultRegisters[] = {0, 2};
inline constexpr uint16_t kFirstVectorWord = kFirstRegisterWord + 6;
inline constexpr uint16_t kVectorArgumentCount = 8;
inline constexpr uint16_t kFirstStackWord = kFirstVectorWord + kVectorArgumentCount + 2;

class Assembler;
// Just after a call of C: leaves its result in rax, as a Java method would. A jobject stays as it
// is.
void TakeNativeResult(Assembler& out, BasicType type);

}  // namespace siphon
