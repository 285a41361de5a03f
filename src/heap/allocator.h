// What the collectors need of allocation, beyond heap.h.
#pragma once

#include "heap/heap.h"

namespace siphon {

// Zeroed memory below `limit` in the old generation, or null.
Object* AllocateOld(Tlab& tlab, size_t bytes, uintptr_t limit);
// What the heap may hold: its maximum, and what has been lent to it.
size_t HeapLimitWithLoan();
// Keeps `bytes` that were taken beyond the limit from counting against the program, which thus has
// the use of whatever it frees. The loan grows to `most` and no further.
void LendToHeap(size_t bytes, size_t most);
// After a full collection: ends the loan if the program can well do without it.
void SettleHeapLoan();
bool IsPretenured(size_t bytes);
// Before a collection: retires each buffer, and sizes its successor by what the thread allocated.
void RetireAllTlabs(Roots& roots);

}  // namespace siphon
