// When two class files are the same to the cache: in every byte but the serial number in the name
// of a lambda's class.
#pragma once

#include "runtime/loading/class_cache.h"
#include "snapshot/files/recipe.h"

namespace siphon {

inline std::string_view AsText(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}
inline Bytes AsBytes(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

// Of a kClass record.
ClassOrigin OriginIn(const Record& record);

// 17 numbers a lambda's class, and names it in the first constant. Empty for any other class.
std::string_view LambdaNameIn(Bytes bytes, ClassOrigin origin);

// Never 0.
uint64_t HashOfContent(Bytes bytes, ClassOrigin origin);
bool IsSameContent(Bytes first, Bytes second, ClassOrigin origin);

}  // namespace siphon
