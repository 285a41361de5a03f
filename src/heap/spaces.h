// Where objects live: [old generation][survivor 0][Eden][survivor 1], upwards from bases.heap.
//
// Eden lies between the survivor spaces, so what a minor collection empties is one range.
//
// The old generation's addresses could hold the whole heap. So promotion cannot fail, and a full
// collection always empties the young generation. When the old generation holds more than its
// share, Eden shrinks by as much, which keeps the heap within its limit.
#pragma once

#include "base/placement.h"
#include "heap/object.h"
#include "heap/sizing.h"

namespace siphon {

inline constexpr size_t kWordSize = 8;
static_assert(kWordSize == kRefScale, "the collectors take a reference for the number of a word");
inline constexpr size_t kCardSize = size_t{1} << kCardShift;
inline constexpr size_t kHugePageSize = 2 * kMiB;

inline uintptr_t AddressOf(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }
inline Object* ObjectAt(uintptr_t address) { return reinterpret_cast<Object*>(address); }
inline char* BytesAt(uintptr_t address) { return reinterpret_cast<char*>(address); }

// The references to the objects in a range of addresses.
class RefRange {
 public:
  RefRange(uintptr_t start, uintptr_t end)
      : first_(start / kWordSize), count_((end - start) / kWordSize) {}
  bool Contains(NarrowRef reference) const { return BitsOf(reference) - first_ < count_; }
  NarrowBits first() const { return first_; }
  NarrowBits count() const { return count_; }

 private:
  NarrowBits first_;
  NarrowBits count_;
};

// A gap between objects has no class, and its status word counts the words that follow. A zero word
// is therefore a gap too, and a space can be walked without the help of the threads that fill it.
inline void WriteGap(uintptr_t start, uintptr_t end) {
  if (start == end) return;
  *ObjectAt(start) = {nullptr, static_cast<uint32_t>((end - start) / kWordSize - 1)};
}
inline bool IsGap(const Object* object) { return object->klass == nullptr; }
inline size_t SizeOfObjectOrGap(const Object* object) {
  return IsGap(object) ? (size_t{object->status} + 1) * kWordSize : object->Size();
}

struct Space {
  uintptr_t start = 0;
  uintptr_t top = 0;
  uintptr_t end = 0;          // Reaching it calls for a collection.
  uintptr_t touched_end = 0;  // Memory above both this and `top` is zero.
  uintptr_t committed_end = 0;
  uintptr_t tables_end = 0;  // The cards and side tables are committed for the addresses below.
  uintptr_t reserved_end = 0;

  size_t used() const { return LoadAcquire(top) - start; }
  size_t capacity() const { return end - start; }
  bool Contains(uintptr_t address) const { return address >= start && address < top; }

  // Takes `bytes` below `limit`, on any thread. Returns 0 if they are not there.
  uintptr_t Claim(size_t bytes, uintptr_t limit) {
    uintptr_t claimed = LoadAcquire(top);
    do {
      if (claimed + bytes > limit) return 0;
    } while (!CompareAndSwap(top, claimed, claimed + bytes));
    return claimed;
  }
  // Takes back the end of the newest claim. False if there has been another since.
  bool Unclaim(uintptr_t from, uintptr_t claim_end) { return CompareAndSwap(top, claim_end, from); }

  void Zero(uintptr_t from, uintptr_t to) const;
  void LowerTop(uintptr_t new_top);
  // Gives the memory above both `address` and `top` back to the OS.
  void DiscardAbove(uintptr_t address);
};

struct Spaces {
  HeapSizes sizes;
  Space old;
  Space eden;
  Space survivors[2];
  int current_survivor = 0;
  uintptr_t reserved_end = 0;

  Space& from() { return survivors[current_survivor]; }
  Space& to() { return survivors[1 - current_survivor]; }
  uintptr_t young_start() const { return survivors[0].start; }
  size_t used() { return old.used() + eden.used() + from().used(); }
};
inline constinit Spaces spaces;

inline AddressRange CardTableRange() {
  return {AddressOf(CardOf(ObjectAt(bases.heap))),
          AddressOf(CardOf(ObjectAt(spaces.reserved_end)))};
}

}  // namespace siphon
