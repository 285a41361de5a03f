#pragma once

#include "metaspace/class.h"

namespace siphon {

// For RuntimeSupport::methods_replaced.
void FollowRedefinition(std::span<Class* const> redefined);

}  // namespace siphon
