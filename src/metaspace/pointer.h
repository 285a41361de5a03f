// Pointers inside the method area. It lies below 2 GiB, so they take 32 bits.
#pragma once

#include <cstdint>
#include <span>
#include <type_traits>

#include "base/narrow_ref.h"

namespace siphon {

template <typename T>
uint32_t Address32(T* metadata) {
  return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(metadata));
}
template <typename T>
T* FromAddress32(uint32_t address) {
  return reinterpret_cast<T*>(uintptr_t{address});
}

template <typename T>
class Ptr32 {
 public:
  constexpr Ptr32() = default;
  Ptr32(T* pointer) : address_(Address32(pointer)) {}
  T* get() const { return FromAddress32<T>(address_); }
  operator T*() const { return get(); }
  T* operator->() const { return get(); }

 private:
  uint32_t address_ = 0;
};

template <typename T>
struct Array32 {
  Ptr32<T> items;
  uint32_t count = 0;

  T* begin() const { return items; }
  T* end() const { return begin() + count; }
  uint32_t size() const { return count; }
  bool empty() const { return count == 0; }
  T& operator[](size_t i) const { return begin()[i]; }
  std::span<T> span() const { return {begin(), count}; }
};

// Metadata has no C++ vtable, destructor or owned memory, so that it can be saved and mapped.
template <typename T>
inline constexpr bool kIsPlainData =
    std::is_trivially_copyable_v<T>&& std::is_trivially_destructible_v<T>;

}  // namespace siphon
