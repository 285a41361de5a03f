#pragma once

#include <cstring>

#include "base/virtual_memory.h"
#include "heap/spaces.h"

namespace siphon {

// One T for each kSpan bytes of the heap's addresses. Only the entries in use cost memory.
template <typename T, size_t kSpan>
class SideTable {
 public:
  [[nodiscard]] bool Reserve() {
    void* memory = siphon::Reserve(Bytes());
    biased_ = AddressOf(memory) - kHeapBase / kSpan * sizeof(T);
    return memory != nullptr;
  }
  void Release() { Unreserve(&(*this)[kHeapBase], Bytes()); }

  void UseHugePages() const { AdviseHugePages(AddressOf(&(*this)[kHeapBase]), Bytes()); }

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
  static size_t Bytes() { return BytesFor(kHeapBase, spaces.reserved_end); }

  uintptr_t biased_ = 0;
};

}  // namespace siphon
