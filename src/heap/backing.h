// The addresses and the memory behind the spaces, their cards and their side tables.
//
// A collection cannot stop half-way, so it never asks the kernel for heap memory. Instead the old
// generation always has as much committed above its top as the young one can hold. When the kernel
// refuses more, Eden shrinks, and in the end an allocation fails.
#pragma once

#include "heap/spaces.h"

namespace siphon {

// Shrinks `sizes` if the host has left no gap that large. False if the kernel refuses.
[[nodiscard]] bool ReserveSpaces(HeapSizes& sizes);
void ReleaseSpaces();

// These two are safe on any thread, and false if the kernel refuses.
[[nodiscard]] bool CommitUpTo(Space& space, uintptr_t end);
// For the old generation to reach `top`, and then to take in the whole young one.
[[nodiscard]] bool CommitOldFor(uintptr_t top);
// Whether its addresses suffice for that.
bool LeavesRoomToPromote(uintptr_t top);

// How far beyond its next need the old generation should have its pages: the helper that faults
// them in may be slower than the program for a moment, and a huge page comes whole.
size_t BytesToPopulateAhead();

// Gives up the memory above both `end` and the space's top.
void UncommitAbove(Space& space, uintptr_t end);
// Keeps what CommitOldFor(top) needs.
void UncommitOldBeyond(uintptr_t top);

}  // namespace siphon
