// The memory of the method area: chunks of one reserved range, handed to arenas that die whole.
#pragma once

#include <new>

#include "base/sync.h"
#include "metaspace/pointer.h"

namespace siphon {

[[nodiscard]] bool InitializeMetaspace();
// Nothing above this has been used.
uintptr_t MetaspaceTop();
// Of the loaders' arenas. These are what MaxMetaspaceSize limits.
size_t MetaspaceUsed();
size_t MetaspaceCommitted();

// Before an image is written. From then on nothing is put among what is there, and no place there
// is used again: an address inside the image stands for the same thing in every run from it.
void SealMetaspace();
bool IsInImage(const void* metadata);

// Safe on any thread. Allocation never fails or collects: the limit is enforced when a class is
// defined.
class Arena {
 public:
  // Zeroed, and aligned to 8.
  void* Allocate(size_t bytes);

  template <typename T>
  T* New(size_t trailing_bytes = 0) {
    static_assert(kIsPlainData<T>);
    return new (Allocate(sizeof(T) + trailing_bytes)) T();
  }
  // The elements are all zero bytes.
  template <typename T>
  Array32<T> NewArray(size_t count) {
    static_assert(kIsPlainData<T>);
    if (count == 0) return {};
    return {static_cast<T*>(Allocate(sizeof(T) * count)), static_cast<uint32_t>(count)};
  }

  void Release();
  // Keeps the memory for good, but out of MetaspaceUsed() and MetaspaceCommitted().
  void Disown();
  size_t used() const { return used_; }
  size_t committed() const { return committed_; }

 private:
  struct Chunk;
  Mutex lock_;
  Ptr32<Chunk> chunks_;
  uint32_t top_ = 0;
  uint32_t end_ = 0;
  uint32_t used_ = 0;
  uint32_t committed_ = 0;
};

// For the VM's own tables, which outlive every loader or are replaced as they grow. Zeroed.
void* AllocateTable(size_t bytes);
void FreeTable(void* table, size_t bytes);

}  // namespace siphon
