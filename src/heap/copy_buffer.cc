#include "heap/copy_buffer.h"

#include <algorithm>

#include "base/check.h"
#include "heap/cards.h"

namespace siphon {

bool CopyBuffer::TryToUnclaim(Space& space) {
  // Memory above a space's top is taken to be zero.
  memset(BytesAt(top_), 0, std::min(kCopyStep, end_ - top_));
  return space.Unclaim(top_, end_);
}

uintptr_t SurvivorBuffer::Allocate(size_t size) {
  Space& space = spaces.to();
  if (size > kLargestBuffered) return space.Claim(size, space.end);
  Retire();
  const uintptr_t address = space.Claim(kCopyBufferSize, space.end);
  if (address == 0) return 0;
  top_ = address + size;
  end_ = address + kCopyBufferSize;
  return address;
}

void SurvivorBuffer::Retire() {
  if (end_ != 0 && !TryToUnclaim(spaces.to())) WriteGap(top_, end_);
  top_ = end_ = 0;
}

uintptr_t OldBuffer::Allocate(size_t size) {
  if (top_ + size > end_) {
    if (size > kSmallestHole) {
      const AddressRange own = holes_.Take(size, size);
      if (own.size() != 0) return Noted(own).start;
      if (size > kLargestBuffered) return Noted(ClaimAtTop(size)).start;
    }
    Retire();
    AddressRange next = holes_.Take(size, kCopyBufferSize);
    is_at_top_ = next.size() == 0;
    next = Noted(is_at_top_ ? ClaimAtTop(kCopyBufferSize) : next);
    top_ = next.start;
    end_ = next.end;
  }
  top_ += size;
  return top_ - size;
}

void OldBuffer::Retire() {
  if (top_ != end_ && !(is_at_top_ && TryToUnclaim(spaces.old))) {
    WriteOldGap(top_, end_);
    holes_.Add(top_, end_);
  }
  top_ = end_ = 0;
}

AddressRange OldBuffer::ClaimAtTop(size_t size) {
  const uintptr_t address = spaces.old.Claim(size, spaces.young_start());
  CHECK(address != 0);
  return {address, address + size};
}

AddressRange OldBuffer::Noted(AddressRange range) const {
  if (notes_changes_) NoteChangedCards(range.start, range.end);
  return range;
}

}  // namespace siphon
