// System.arraycopy, Arrays.copyOf and the clone of an array, without a Java call.
#pragma once

#include "optimizer/builder/builder.h"

namespace siphon::optimizer {

// As BuildIntrinsic.
bool BuildArrayIntrinsic(Builder& builder, Method& method, NodeSpan arguments);

}  // namespace siphon::optimizer
