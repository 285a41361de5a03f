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
};

bool HasSubroutines(std::span<const uint8_t> bytecode);
// Empty if the result would pass 65,535 bytes or handlers.
std::optional<InlinedCode> InlineSubroutines(const CodeView& code);

}  // namespace siphon
