#pragma once

#include "metaspace/method.h"

namespace siphon {

// Into the empty code cache, since the first of them must lie at FirstCallEntry().
void GenerateStubs();

// For the stub at FirstCallEntry(), which holds no lock.
void SetFirstEntry(Method& method);

// The register entry of a method that has no optimized code: it fills the slots, and goes on to the
// other entry.
uintptr_t AdapterFor(const Method& method);

// Machine code that stands for a native method, or 0 if its row has no STUB.
uintptr_t IntrinsicStub(Intrinsic id);

}  // namespace siphon
