// What the collectors need of allocation, beyond heap.h.
#pragma once

#include "heap/heap.h"

namespace siphon {

// Every store into a larger array marks its card, even while the array is new. Otherwise the next
// pause would have to read all of it.
inline constexpr size_t kLargestArrayWithFreeStores = 1 * kMiB;

// Zeroed memory in the old generation: in a hole, or else below `limit`. Null if there is none.
Object* AllocateOld(Tlab& tlab, size_t bytes, uintptr_t limit);
// What the heap may hold: its maximum, and what has been lent to it.
size_t HeapLimitWithLoan();
// Keeps `bytes` that were taken beyond the limit from counting against the program, which thus has
// the use of whatever it frees. The loan grows to `most` and no further.
void LendToHeap(size_t bytes, size_t most);
// After a full collection: ends the loan if the program can well do without it.
void SettleHeapLoan();
bool MayFitEden(size_t bytes);
// What the old generation's objects take, as far as is known; and that with the gaps between them
// that are too small to fill.
size_t OldUsedBytes();
size_t OldTakenBytes();
// Before a collection: retires each buffer, and sizes its successor by what the thread allocated.
void RetireAllTlabs(Roots& roots);

}  // namespace siphon
