// Copies and fills of a few bytes, which a call of the C library would dwarf.
#pragma once

#include "base/function_ref.h"
#include "codegen/x64/assembler.h"

namespace siphon {

inline constexpr int kMostShortMoveBytes = 256;

enum class ShortMove : uint8_t {
  kCopy,  // From rsi. The ranges may overlap.
  kFill,  // With the pattern in rax and in xmm0.
};

// Writes the rdx bytes at rdi, in whole elements if it is aligned to them. Each way out ends with
// `finish`. It uses no stack, and clobbers rax, rcx and the vector registers.
void EmitShortMove(Assembler& a, ShortMove move, FunctionRef<void()> finish);

}  // namespace siphon
