// A worker's pieces of the spaces that it copies objects into, during a pause.
#pragma once

#include "heap/holes.h"

namespace siphon {

// Small objects are copied in steps of this size, which spares a loop and may write past their end.
inline constexpr size_t kCopyStep = 32;
inline constexpr size_t kCopyBufferSize = 32 * kKiB;
inline constexpr size_t kLargestBuffered = kCopyBufferSize / 16;

class CopyBuffer {
 public:
  // 0 unless the buffer has room for the object and a step more.
  [[gnu::always_inline]] uintptr_t TryAllocate(size_t size) {
    const uintptr_t address = top_;
    if (address + size + kCopyStep > end_) [[unlikely]] {
      return 0;
    }
    top_ = address + size;
    return address;
  }

 protected:
  // Hands the rest back to the top of `space`. False if it is not there.
  bool TryToUnclaim(Space& space);

  uintptr_t top_ = 0;
  uintptr_t end_ = 0;
};

class SurvivorBuffer : public CopyBuffer {
 public:
  // Exactly `size` bytes, or 0 if the survivor space has no room for them.
  uintptr_t Allocate(size_t size);
  void Retire();
};

// It fills holes first, and then the old generation's top, where there is always room.
class OldBuffer : public CopyBuffer {
 public:
  // With `notes_changes`, the cards of all that it hands out count as changed.
  explicit OldBuffer(bool notes_changes) : notes_changes_(notes_changes) {}

  // Exactly `size` bytes. The caller records the object's start.
  uintptr_t Allocate(size_t size);
  // Until then the buffer's rest cannot be walked.
  void Retire();

 private:
  AddressRange ClaimAtTop(size_t size);
  AddressRange Noted(AddressRange range) const;

  const bool notes_changes_;
  bool is_at_top_ = false;
  HoleCache holes_;
};

}  // namespace siphon
