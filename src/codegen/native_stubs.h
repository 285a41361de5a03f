// Machine code between Java and C. It lies outside the code cache, so no image has any.
#pragma once

#include <span>

#include "codegen/native_call.h"

namespace siphon {

// Copies code that can run anywhere, for good. 0 if there is no memory for it.
uintptr_t KeepStubCode(std::span<const uint8_t> code);

// An address that C can call. 0 if there is no memory for it.
uintptr_t NewUpcallStub(const UpcallTarget& target);
// Gives its target, or null if it is free already. A later stub may get the same address.
const UpcallTarget* FreeUpcallStub(uintptr_t address);

}  // namespace siphon
