// Where each area lives. The addresses are fixed, so that generated code can embed them as 32-bit
// constants and saved state can be mapped back without relocation.
#pragma once

#include <cstddef>
#include <cstdint>

namespace siphon {

inline constexpr size_t kKiB = 1024;
inline constexpr size_t kMiB = kKiB * kKiB;
inline constexpr size_t kGiB = kKiB * kMiB;
inline constexpr size_t kPageSize = 4 * kKiB;

// Nothing is mapped below this, so an access through null at a smaller offset faults.
inline constexpr uintptr_t kNullGuardSize = 1 * kMiB;

inline constexpr uintptr_t kMetaspaceBase = 0x2800'0000;
inline constexpr size_t kMetaspaceRange = 896 * kMiB;
inline constexpr uintptr_t kCodeCacheBase = 0x6000'0000;
inline constexpr size_t kCodeCacheRange = 256 * kMiB;
// One byte for each 512 bytes of address space from zero, so a barrier subtracts no base.
inline constexpr uintptr_t kCardTableBase = 0x7000'0000;
inline constexpr size_t kCardTableRange = 64 * kMiB;

#ifdef SIPHON_SANITIZE  // The sanitizer's shadow memory starts at 2 GiB.
inline constexpr uintptr_t kHeapBase = 0x0100'0000;
inline constexpr uintptr_t kHeapLimit = kMetaspaceBase;
#else
inline constexpr uintptr_t kHeapBase = 2 * kGiB;
inline constexpr uintptr_t kHeapLimit = 32 * kGiB;
#endif

// The code at the very start of the code cache: the entry of each method until its first call.
inline constexpr uintptr_t kFirstCallEntry = kCodeCacheBase;

template <typename T>
constexpr T AlignUp(T value, size_t alignment) {
  return static_cast<T>((value + alignment - 1) & ~(alignment - 1));
}
template <typename T>
constexpr T AlignDown(T value, size_t alignment) {
  return static_cast<T>(value & ~(alignment - 1));
}

}  // namespace siphon

// Marks a global that describes the loaded program. The linker gathers these in one section, so
// they can be listed and saved. Such a global is plain data and points only into the fixed areas.
#define SIPHON_STATE [[gnu::section("siphon_state")]] constinit
