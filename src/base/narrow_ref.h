// A reference to a Java object as the heap, frames and roots hold it: the object's address, shifted
// right. Its width and its shift are known here alone. heap/object.h turns it into an address.
#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

namespace siphon {

// An enumeration, so that it mixes with no integer, yet the atomic built-ins take it and it is
// passed as an integer is.
enum class NarrowRef : uint32_t {};
using NarrowBits = std::underlying_type_t<NarrowRef>;

inline constexpr NarrowRef kNullRef{};
inline constexpr int kRefSizeShift = std::countr_zero(sizeof(NarrowRef));
inline constexpr int kRefShift = 3;
// The bytes between the addresses of two references that differ by one.
inline constexpr int kRefScale = 1 << kRefShift;
// No reference reaches this address.
inline constexpr uintptr_t kRefReach = (uintptr_t{~NarrowBits{0}} + 1) << kRefShift;

constexpr NarrowBits BitsOf(NarrowRef reference) { return static_cast<NarrowBits>(reference); }
// From a register or a frame's slot, whose other bits mean nothing.
constexpr NarrowRef RefFromBits(uint64_t bits) { return static_cast<NarrowRef>(bits); }

}  // namespace siphon
