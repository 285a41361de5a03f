// The memory of the method area: blocks handed to arenas that die whole.
#pragma once

#include <new>

#include "base/sync.h"
#include "metaspace/blocks.h"
#include "metaspace/pointer.h"

namespace siphon {

// Of the loaders' arenas. These are what MaxMetaspaceSize limits.
size_t MetaspaceUsed();
size_t MetaspaceCommitted();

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

  // These three are for an arena that no other thread uses any more.
  void Release();
  // A step of that. False once it is complete.
  bool ReleaseChunk();
  // Keeps the memory for good, but out of MetaspaceUsed() and MetaspaceCommitted().
  void Disown();
  size_t used() const { return LoadWithoutLock(&used_); }
  size_t committed() const { return LoadWithoutLock(&committed_); }

 private:
  struct Chunk;
  Mutex<LockRank::kArena> lock_;
  Ptr32<Chunk> chunks_ GUARDED_BY(lock_);
  uint32_t top_ GUARDED_BY(lock_) = 0;
  uint32_t end_ GUARDED_BY(lock_) = 0;
  uint32_t used_ GUARDED_BY(lock_) = 0;
  uint32_t committed_ GUARDED_BY(lock_) = 0;
};

}  // namespace siphon
