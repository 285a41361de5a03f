#pragma once

#include <cstddef>

namespace siphon::optimizer {

// What this thread's zones have taken from malloc so far, freed or not.
size_t ZoneBytesTaken();

}  // namespace siphon::optimizer
