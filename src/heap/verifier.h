#pragma once

#include "heap/clearing.h"
#include "heap/heap.h"

namespace siphon {

// At a safepoint: checks every object, root, card and object-start entry. Returns the first fault,
// or nothing.
std::string FindHeapFault(Roots& roots);

// When a concurrent marking has ended: checks that no root and no marked or young object leads to
// an unmarked one.
std::string FindMarkingFault(Roots& roots, const ReferenceList& to_clear);

}  // namespace siphon
