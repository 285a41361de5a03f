// Removes `jsr` and `ret` from verified code by giving each call its own copy of the subroutine.
// Inside a shared subroutine a slot's type depends on the caller; in a copy it does not, so the
// collector and the tiers need no special case.
#pragma once

#include <optional>
#include <vector>

#include "classfile/code_view.h"

namespace siphon {

struct InlinedCode {
  std::vector<uint8_t> bytecode;
  std::vector<ExceptionHandler> handlers;
  std::vector<uint16_t> original_bci;  // For each byte of `bytecode`.
  int max_stack = 0;
  int max_locals = 0;
  bool shares_subroutines = false;
};

bool HasSubroutines(std::span<const uint8_t> bytecode);
// Empty if the result would pass 65,535 bytes or handlers.
std::optional<InlinedCode> InlineSubroutines(const CodeView& code);
// For code whose copies do not fit: keeps one, and returns from it by a switch. Each slot has a
// known kind, but a reference is of the verified class only on the paths that really run. Empty if
// even this does not fit, or a subroutine does not begin by storing or dropping its return address.
std::optional<InlinedCode> ShareSubroutines(const CodeView& code);

}  // namespace siphon
