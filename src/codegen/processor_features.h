#pragma once

#include <string>

namespace siphon {

// Code that was generated in one run suits another only if this is the same in both. Each
// architecture defines it.
std::string ProcessorFeatures();

}  // namespace siphon
