#pragma once

#include "heap/heap.h"

namespace siphon {

// At a safepoint: checks every object, root, card and object-start entry. Returns the first fault,
// or nothing.
std::string FindHeapFault(Roots& roots);

}  // namespace siphon
