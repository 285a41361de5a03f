// Symbols that are freed when their last user lets go.
//
// Intern() keeps a symbol for good, which suits the VM's own names and the classes that are never
// unloaded. Any text that a program can vary without end is held instead. Both ways give the same
// symbol for the same text, and holding one that is kept for good costs nothing.
#pragma once

#include <utility>

#include "metaspace/symbol.h"

namespace siphon {

// One more hold on a symbol that is known to be alive, and one fewer. Null is allowed. Any thread.
const Symbol* Hold(const Symbol* symbol);
void Release(const Symbol* symbol);

// The memory of the symbols that may yet be freed.
size_t HeldSymbolBytes();

class HeldSymbol {
 public:
  HeldSymbol() = default;
  // `text` has at most 65,535 bytes.
  explicit HeldSymbol(std::string_view text);
  explicit HeldSymbol(const Symbol* alive) : symbol_(Hold(alive)), is_counted_(alive != nullptr) {}
  // Null if there is no such symbol.
  static HeldSymbol Find(std::string_view text);

  HeldSymbol(const HeldSymbol& other)
      : symbol_(other.is_counted_ ? Hold(other.symbol_) : other.symbol_),
        is_counted_(other.is_counted_) {}
  HeldSymbol(HeldSymbol&& other) noexcept
      : symbol_(other.symbol_), is_counted_(std::exchange(other.is_counted_, false)) {}
  HeldSymbol& operator=(HeldSymbol other) noexcept {
    std::swap(symbol_, other.symbol_);
    std::swap(is_counted_, other.is_counted_);
    return *this;
  }
  ~HeldSymbol() {
    if (is_counted_) Release(symbol_);
  }

  // The pointer is good for as long as this object lasts.
  operator const Symbol*() const { return symbol_; }
  const Symbol* operator->() const { return symbol_; }

 private:
  HeldSymbol(const Symbol* symbol, bool is_counted) : symbol_(symbol), is_counted_(is_counted) {}

  const Symbol* symbol_ = nullptr;
  bool is_counted_ = false;
};

}  // namespace siphon
