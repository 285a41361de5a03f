// For other printed forms that name the graph's values.
#pragma once

#include <string>

#include "optimizer/graph/node.h"

namespace siphon::optimizer {

std::string NameOfValue(Node* node);

}  // namespace siphon::optimizer
