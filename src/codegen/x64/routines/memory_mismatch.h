// Comparing memory outside the heap, which may be a mapped file that has shrunk. The code has no
// frame, so a fault in it can become a return. The library's code then meets the fault and throws.
#pragma once

#include <cstddef>
#include <cstdint>

namespace siphon::routines {

void GenerateMemoryMismatch();
// The offset of the first bytes that differ, or `size`; kRoutineDeclined after a fault. Needs AVX2.
uint64_t MismatchInMemory(const char* a, const char* b, size_t size);
// Where to go on after a fault at `pc`, or 0 if that is in other code.
uintptr_t ExitOfMemoryMismatch(uintptr_t pc);

}  // namespace siphon::routines
