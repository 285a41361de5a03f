#pragma once

#include <string_view>

namespace siphon {

// A line on standard error, unless -XX:-PrintWarnings is given.
void Warn(std::string_view message);

}  // namespace siphon
