// Young arrays that native code holds stay in place, while minor collections go on around them.
//
// They hold no references, so a collection need only take each for its own copy. Its space then
// keeps its top above the array, with gaps beneath. Eden hands those gaps out again. A survivor
// space cannot be copied into, so it stays the current one, and all other survivors are promoted.
#pragma once

#include <vector>

#include "heap/spaces.h"

namespace siphon {

// The threads that hold any array, young or old. No full collection can run while there is one.
inline constinit uint32_t array_holders = 0;

// These are for running threads. The first gives null if too many arrays are held.
NarrowBits* HoldYoungArray(NarrowRef array);
void ReleaseYoungArray(NarrowBits* hold);
// From `least` to `most` bytes of the gaps in Eden, not zeroed, or none.
AddressRange ClaimBetweenHeldArrays(size_t least, size_t most);

// In Eden, as the last collection left it: the arrays' bytes, and what is not yet claimed between.
size_t BytesHeldInEden();
size_t BytesBetweenHeldArrays();

// These need a safepoint. Nothing is claimed above `end`.
void LimitClaimsBetweenHeldArrays(uintptr_t end);
void ForgetHeldArrays();

// Lasts from just before a minor collection's copying until just after it.
class HeldArraysInPlace {
 public:
  HeldArraysInPlace();
  ~HeldArraysInPlace();
  HeldArraysInPlace(const HeldArraysInPlace&) = delete;

  // Then the collection must promote all that it copies.
  bool HasSurvivor() const { return has_survivor_; }

 private:
  struct Held {
    AddressRange range;
    uint64_t header;
  };

  std::vector<Held> arrays_;  // By address.
  bool has_survivor_ = false;
};

}  // namespace siphon
