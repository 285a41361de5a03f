// Calling a C function whose signature is known only at run time. Each architecture defines these.
#pragma once

#include <cstddef>
#include <cstdint>

namespace siphon {

// Gives each argument in turn its index in an array of words, from which CallNative fills the
// registers and the stack.
class NativeArgumentLayout {
 public:
  uint16_t Next(bool is_floating);
  size_t words() const;

 private:
  uint16_t integers_ = 0;
  uint16_t floats_ = 0;
  uint16_t stacked_ = 0;
};

// Both result registers. The function's type says which one counts.
struct NativeResult {
  uint64_t integer;
  double floating;
};

extern "C" [[gnu::visibility("hidden")]] NativeResult CallNative(const void* function,
                                                                 const uint64_t* words,
                                                                 size_t count);

}  // namespace siphon
