#pragma once

#include <string>

namespace siphon {

// Code that was generated in one run suits another only if this is the same in both. Each
// architecture defines it.
std::string ProcessorFeatures();

// The widest vectors that it works on at full speed, or 0 if compiled code uses none.
int PreferredVectorBytes();
// The extensions that those take, by the names that the class library has for them.
const char* PreferredVectorExtensions();

}  // namespace siphon
