// The addresses that C calls to reach Java. They lie outside the code cache, so no image has any.
#pragma once

#include "codegen/native_call.h"

namespace siphon {

// 0 if there is no memory for it.
uintptr_t NewUpcallStub(const UpcallTarget& target);
// Gives its target, or null if it is free already. A later stub may get the same address.
const UpcallTarget* FreeUpcallStub(uintptr_t address);

}  // namespace siphon
