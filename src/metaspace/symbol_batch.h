// Interning all the texts of a class file.
#pragma once

#include "metaspace/symbol.h"

namespace siphon {

// A search mostly waits for memory, so a batch starts the loads of several before it ends any.
class SymbolBatch {
 public:
  SymbolBatch() = default;
  ~SymbolBatch() { Flush(); }
  SymbolBatch(const SymbolBatch&) = delete;

  // `address` receives that of the symbol, at the latest when the batch is destroyed.
  void Intern(std::string_view text, uint32_t& address);

 private:
  struct Request {
    std::string_view text;
    uint32_t hash;
    uint32_t* address;
  };
  void Flush();

  Request requests_[32];
  size_t count_ = 0;
};

}  // namespace siphon
