// Registers are numbered as they are encoded, the xmm ones from 16.
//
// rax, xmm15, zmm16 and the mask registers are never allocated: any
// instruction may use them. An int or a reference in a register has its upper half clear.
#pragma once

#include "codegen/x64/register_arguments.h"
#include "optimizer/backend/low_code.h"

namespace siphon::optimizer {

enum : int { kRax, kRcx, kRdx, kRbx, kRsp, kRbp, kRsi, kRdi, kR8, kR9, kR10, kR11, kR12, kR13 };
inline constexpr int kFirstXmm = 16;
inline constexpr int kScratchXmm = kFirstXmm + 15;

inline constexpr RegisterSet kGeneralRegisters = 0x7fce;  // Not rax, rsp, rbp or r15.
inline constexpr RegisterSet kXmmRegisters = 0x7fff'0000;
inline constexpr RegisterSet kAvx512Registers = 0xfffe'0000'0000;  // Only vectors get these.
inline constexpr RegisterSet kClobberedByC = 0x0fc6 | kXmmRegisters | kAvx512Registers;
inline constexpr RegisterSet kClobberedByJava =
    kGeneralRegisters | kXmmRegisters | kAvx512Registers;

// Of the argument that lies in that slot, if any.
constexpr int ArgumentRegister(Kind kind, int slot) {
  if (slot >= kRegisterArgumentSlots) return kNoRegister;
  return IsFloating(kind) ? kFirstXmm + slot : kArgumentRegisters[slot];
}

}  // namespace siphon::optimizer
