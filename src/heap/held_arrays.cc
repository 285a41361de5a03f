#include "heap/held_arrays.h"

#include <algorithm>
#include <span>

#include "base/sync.h"
#include "heap/minor_collection.h"

namespace siphon {
namespace {

constexpr size_t kMostHolds = 1024;

constinit NarrowBits holds[kMostHolds] = {};

struct EdenGaps {
  Mutex<LockRank::kHoles> lock;
  AddressRange ranges[kMostHolds] GUARDED_BY(lock);
  size_t count GUARDED_BY(lock) = 0;
  size_t bytes = 0;
  size_t held_bytes = 0;
  uintptr_t limit = 0;
};
constinit EdenGaps gaps;

void AddEdenGap(AddressRange gap, size_t held_bytes) {
  const MutexLock lock(gaps.lock);
  gaps.ranges[gaps.count++] = gap;
  gaps.bytes += gap.size();
  gaps.held_bytes += held_bytes;
}

}  // namespace

NarrowBits* HoldYoungArray(NarrowRef array) {
  // Threads mostly start in different cache lines, since their arrays differ.
  const size_t first = BitsOf(array) * 0x9e37'79b1U >> 16;
  for (size_t i = 0; i < kMostHolds; ++i) {
    NarrowBits& hold = holds[(first + i) % kMostHolds];
    if (NarrowBits none = 0; CompareAndSwap(hold, none, BitsOf(array))) return &hold;
  }
  return nullptr;
}

void ReleaseYoungArray(NarrowBits* hold) { StoreRelease(*hold, NarrowBits{0}); }

AddressRange ClaimBetweenHeldArrays(size_t least, size_t most) {
  if (BytesBetweenHeldArrays() < least) return {};
  const MutexLock lock(gaps.lock);
  for (AddressRange& gap : std::span(gaps.ranges, gaps.count)) {
    const uintptr_t end = std::min({gap.start + most, gap.end, gaps.limit});
    if (gap.start + least > end) continue;
    const AddressRange claimed{gap.start, end};
    gap.start = end;
    WriteGap(gap.start, gap.end);
    StoreRelease(gaps.bytes, gaps.bytes - claimed.size());
    return claimed;
  }
  return {};
}

size_t BytesHeldInEden() { return gaps.held_bytes; }
size_t BytesBetweenHeldArrays() { return LoadAcquire(gaps.bytes); }

void LimitClaimsBetweenHeldArrays(uintptr_t end) { gaps.limit = end; }

void ForgetHeldArrays() {
  if (gaps.held_bytes == 0) return;
  const MutexLock lock(gaps.lock);
  gaps.count = gaps.bytes = gaps.held_bytes = 0;
}

HeldArraysInPlace::HeldArraysInPlace() {
  ForgetHeldArrays();
  if (array_holders == 0) return;
  std::vector<NarrowBits> held(std::begin(holds), std::end(holds));
  std::erase(held, 0);
  std::ranges::sort(held);
  held.erase(std::unique(held.begin(), held.end()), held.end());
  for (const NarrowBits bits : held) {
    Object* array = DecodeRaw(RefFromBits(bits));
    const uintptr_t start = AddressOf(array);
    arrays_.push_back({{start, start + array->Size()}, array->At<uint64_t>(0)});
    has_survivor_ |= spaces.from().Contains(start);
    ForwardToItself(array);
  }
}

HeldArraysInPlace::~HeldArraysInPlace() {
  if (has_survivor_) spaces.current_survivor = 1 - spaces.current_survivor;
  for (const auto& [range, header] : arrays_) {
    ObjectAt(range.start)->At<uint64_t>(0) = header;
    const bool is_in_eden =
        range.start >= spaces.eden.start && range.start < spaces.eden.reserved_end;
    Space& space = is_in_eden ? spaces.eden : spaces.from();
    WriteGap(space.top, range.start);
    if (is_in_eden) AddEdenGap({space.top, range.start}, range.size());
    space.top = range.end;
  }
}

}  // namespace siphon
