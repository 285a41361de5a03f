#pragma once

#include "metaspace/class.h"

namespace siphon {

// Whether two methods have the same instructions, handlers, lines and variables, wherever their
// constants lie in their pools.
bool HaveSameCode(const Method& first, const Method& second);
// The same without lines and variables. It takes no lock and allocates nothing.
bool HaveSameInstructions(const Method& first, const Method& second);

}  // namespace siphon
