// The full collection: marks what is reachable, unloads the loaders that are not, and slides all
// live objects to the start of the old generation.
#pragma once

#include "heap/heap.h"

namespace siphon {

// Fills the live map, processes references and sets each LoaderData's `is_marked`. A soft reference
// is strong if it was used at or after `oldest_soft_use`. Returns how many workers took part.
int MarkLiveObjects(Roots& roots, int64_t oldest_soft_use, bool in_parallel);

// Moves the objects, updates every reference and clears the live map and the cards.
void Compact(Roots& roots, bool may_leave_gaps, bool in_parallel);

}  // namespace siphon
