// What portable code needs of the processor. Each architecture defines these in its own folder, in
// a header, since they are inlined into hot loops.
#pragma once

#include <cstddef>
#include <cstdint>

namespace siphon {

// As the JDK names it, and as Debian names its folders of libraries.
constexpr const char* PlatformName();
constexpr const char* MultiarchName();

// For each turn of a loop that waits for another thread.
inline void SpinPause();

inline int CountBits(uint64_t bits);

// The addresses of these two are multiples of 16, and so is kBytes.

// Bit i says that the i-th of the 64 four-byte values there is one of the `count` from `first` on.
inline uint64_t FindValuesInRange(uintptr_t address, uint32_t first, uint32_t count);
template <size_t kBytes>
inline bool IsAllZero(const void* address);

}  // namespace siphon

#include "base/x64/processor.h"
