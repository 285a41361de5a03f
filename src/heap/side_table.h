#pragma once

#include <cstring>

#include "base/virtual_memory.h"
#include "heap/spaces.h"

namespace siphon {

// One T for each kSpan bytes of the heap's addresses. Only the entries in use cost memory.
template <typename T, size_t kSpan>
class SideTable {
 public:
  static size_t Bytes() {
    return AlignUp(BytesFor(bases.heap, spaces.reserved_end), kHugePageSize);
  }
  // `address` is that of Bytes() reserved bytes. Returns their end.
  uintptr_t PlaceAt(uintptr_t address) {
    biased_ = address - bases.heap / kSpan * sizeof(T);
    return address + Bytes();
  }
  [[nodiscard]] bool Commit(uintptr_t start, uintptr_t end) const {
    return siphon::Commit(AddressOf(&(*this)[start]), BytesFor(start, end));
  }

  void UseHugePages() const { AdviseHugePages(AddressOf(&(*this)[bases.heap]), Bytes()); }

  T& operator[](uintptr_t address) const { return reinterpret_cast<T*>(biased_)[address / kSpan]; }

  void Clear(uintptr_t start, uintptr_t end) const {
    memset(&(*this)[start], 0, BytesFor(start, end));
  }
  // Gives the whole pages among the entries back to the OS.
  void Discard(uintptr_t start, uintptr_t end) const {
    siphon::Discard(AddressOf(&(*this)[start]), BytesFor(start, end));
  }

 private:
  static size_t BytesFor(uintptr_t start, uintptr_t end) {
    return (AlignUp(end, kSpan) / kSpan - start / kSpan) * sizeof(T);
  }

  uintptr_t biased_ = 0;
};

}  // namespace siphon
