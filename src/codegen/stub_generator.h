#pragma once

#include "metaspace/method.h"

namespace siphon {

// Into the empty code cache, since the first of them must lie at FirstCallEntry().
void GenerateStubs();

// For the stub at FirstCallEntry(), which holds no lock.
void SetFirstEntry(Method& method);

// Machine code that stands for a native method, or 0 if its row has no STUB.
uintptr_t IntrinsicStub(Intrinsic id);

}  // namespace siphon
