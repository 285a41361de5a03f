#include "heap/idle_watch.h"

#include <algorithm>
#include <utility>

#include "heap/allocator.h"
#include "heap/cycle.h"
#include "heap/spaces.h"

namespace siphon {
namespace {

constexpr int64_t kMostIdleCollections = 2;
constexpr size_t kLeastReturnedBytes = 16 * kMiB;
// Looking again at a heap that has not grown takes one part in this many of a processor, at most.
constexpr int64_t kRestFactor = 50;

// A pause retires each thread's buffer, so this rises with the first object after it.
size_t TakenBytes() { return spaces.eden.used() + OldTakenBytes(); }

}  // namespace

bool IdleWatch::HasMuchToReturn() { return ReturnableBytes() >= kLeastReturnedBytes; }

IdleWatch::IdleWatch(int64_t now) : since_(now), collections_(CollectionCount()) {}

int64_t IdleWatch::NanosLeft(int64_t now) const {
  return std::max<int64_t>(since_ + kPeriod - now, 0);
}

bool IdleWatch::IsTimeToReturn(int64_t now) {
  if (NanosLeft(now) > 0) return false;
  since_ = now;
  const int64_t before = std::exchange(collections_, CollectionCount());
  if (collections_ - before > kMostIdleCollections || !HasMuchToReturn()) return false;
  if (ReturnableBytes() >= kept_bytes_ + kLeastReturnedBytes) return true;
  // A program that has run at all may have dropped what it held.
  const bool has_allocated = collections_ != returned_at_ || TakenBytes() != taken_bytes_;
  return has_allocated && now >= rests_until_;
}

void IdleWatch::AfterReturning(int64_t now, int64_t work) {
  rests_until_ = now + work * kRestFactor;
  kept_bytes_ = ReturnableBytes();
  taken_bytes_ = TakenBytes();
  collections_ = returned_at_ = CollectionCount();
}

}  // namespace siphon
