// Integer.valueOf and its kin stay one Box node until escape analysis has seen them. Inlined, each
// would be a phi of a cached box and a new one, which cannot be taken apart.
#pragma once

#include "optimizer/builder/builder.h"

namespace siphon::optimizer {

// As BuildIntrinsic.
bool BuildBox(Builder& builder, const Method& method, NodeSpan arguments);

}  // namespace siphon::optimizer
