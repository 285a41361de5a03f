// Interning all the texts of a class file.
#pragma once

#include "base/function_ref.h"
#include "metaspace/symbol.h"

namespace siphon {

// Whether a symbol gets one hold, or is never freed; held_symbol.h has more.
enum class SymbolLife { kForGood, kHeld };

// A search mostly waits for memory, so a batch starts the loads of several before it ends any.
class SymbolBatch {
 public:
  explicit SymbolBatch(SymbolLife life) : life_(life) {}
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

  SymbolLife life_;
  Request requests_[32];
  size_t count_ = 0;
};

// `visit` may intern nothing.
void ForEachSymbol(FunctionRef<void(std::string_view)> visit);

}  // namespace siphon
