// What the collectors need of allocation, beyond heap.h.
#pragma once

#include "heap/heap.h"

namespace siphon {

// Zeroed memory below `limit` in the old generation, or null.
Object* AllocateOld(Tlab& tlab, size_t bytes, uintptr_t limit);
bool IsPretenured(size_t bytes);
// Before a collection: retires each buffer, and sizes its successor by what the thread allocated.
void RetireAllTlabs(Roots& roots);

}  // namespace siphon
