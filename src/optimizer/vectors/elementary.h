// Functions of reals that no instruction gives, to within one unit in the last place, as the Vector
// API asks. Now and then the last bit differs from that of the library's own code.
#pragma once

#include <optional>
#include <string_view>

#include "optimizer/vectors/maker.h"

namespace siphon::optimizer {

enum class Elementary : uint8_t { kExp, kLog, kTanh };

// By the API's name for it, if there is code for such lanes.
std::optional<Elementary> FindElementary(std::string_view name, Shape shape);
Node* MakeElementary(VectorMaker& make, Elementary function, Shape shape, Node* x);

}  // namespace siphon::optimizer
