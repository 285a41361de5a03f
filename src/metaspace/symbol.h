// Interned names and descriptors in modified UTF-8. Equal symbols have the same address.
#pragma once

#include <string_view>

#include "metaspace/pointer.h"

namespace siphon {

struct Symbol {
  uint32_t hash;
  uint16_t length;

  const char* c_str() const { return reinterpret_cast<const char*>(&length + 1); }
  std::string_view view() const { return {c_str(), length}; }
};

// `text` has at most 65,535 bytes.
const Symbol* Intern(std::string_view text);
// Null if it was never interned.
const Symbol* FindSymbol(std::string_view text);
size_t SymbolCount();
size_t SymbolBytes();

}  // namespace siphon
