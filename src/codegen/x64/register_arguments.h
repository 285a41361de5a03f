// The registers of a call through Method::register_entry: see codegen/frame.h.
#pragma once

#include <cstdint>
#include <iterator>

namespace siphon {

// For each of the first argument slots, by their encodings: rsi, rdx, rcx, rdi, r8, r9 and r12 to
// r14. Floating point is also in the xmm register with its slot's number.
inline constexpr int kArgumentRegisters[] = {6, 2, 1, 7, 8, 9, 12, 13, 14};
inline constexpr int kRegisterArgumentSlots = std::size(kArgumentRegisters);

}  // namespace siphon
