// Where each area lives. Metadata, code and cards lie below 2 GiB, so that generated code can embed
// their addresses as 32-bit constants, and the heap lies where 32-bit references reach.
//
// Each area has a home. While all are at home, saved state can be mapped back without relocation.
// An area whose home the host has taken goes elsewhere, so code asks `bases` for an address.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/narrow_ref.h"

namespace siphon {

inline constexpr size_t kKiB = 1024;
inline constexpr size_t kMiB = kKiB * kKiB;
inline constexpr size_t kGiB = kKiB * kMiB;
inline constexpr size_t kPageSize = 4 * kKiB;

// Nothing is mapped below this, so an access through null at a smaller offset faults.
inline constexpr uintptr_t kNullGuardSize = 1 * kMiB;

// The kernel starts the brk heap of a host that is not position-independent up to 1 GiB above the
// executable. The homes lie above that, and metadata that outgrows its own goes on below them.
inline constexpr uintptr_t kMetaspaceHome = 0x4800'0000;
inline constexpr size_t kMetaspaceHomeRange = 560 * kMiB;
inline constexpr uintptr_t kCodeCacheHome = kMetaspaceHome + kMetaspaceHomeRange;
inline constexpr size_t kCodeCacheRange = 256 * kMiB;
// One byte for each 512 bytes of address space from zero, so a barrier subtracts no base.
inline constexpr uintptr_t kCardTableHome = kCodeCacheHome + kCodeCacheRange;
inline constexpr size_t kCardTableRange = 64 * kMiB;
inline constexpr uintptr_t kLowAreasLimit = kCardTableHome + kCardTableRange;

#ifdef SIPHON_SANITIZE  // The sanitizer's shadow memory starts at 2 GiB.
inline constexpr uintptr_t kHeapHome = 0x0100'0000;
inline constexpr uintptr_t kHeapLimit = kMetaspaceHome;
#else
inline constexpr uintptr_t kHeapHome = 2 * kGiB;
inline constexpr uintptr_t kHeapLimit = kRefReach;
#endif

// Where the areas are in this run. Metadata has no base, since it may lie in many pieces.
struct Bases {
  uintptr_t code_cache = kCodeCacheHome;
  uintptr_t card_table = kCardTableHome;  // The card of address zero. It may be negative.
  uintptr_t heap = kHeapHome;
};
inline constinit Bases bases;

// The code at the very start of the code cache: the entries of each method until its first call.
inline uintptr_t FirstCallEntry() { return bases.code_cache; }
inline uintptr_t FirstRegisterEntry() { return bases.code_cache + 32; }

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
