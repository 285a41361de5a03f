#include "thread/sleepers.h"

#include <span>
#include <utility>

namespace siphon {
namespace {

constexpr uint32_t kTableCount = 256;
constexpr uint32_t kMostRingsPerBucket = 4;
constexpr uint32_t kGrowth = 4;

constinit SleeperTable tables[kTableCount];

}  // namespace

SleeperTable& SleepersOf(uint32_t hash) { return tables[hash % kTableCount]; }

Sleeper*& SleeperTable::BucketOf(uint32_t hash) {
  return buckets_ != nullptr ? buckets_[hash / kTableCount & mask_] : only_bucket_;
}

// Null, at the end of the bucket, if there is no such ring.
Sleeper*& SleeperTable::LinkTo(NarrowRef object, uint32_t hash, Awaiting awaiting) {
  Sleeper** link = &BucketOf(hash);
  while (*link != nullptr && (*(*link)->object != object || (*link)->awaiting != awaiting)) {
    link = &(*link)->next_ring;
  }
  return *link;
}

Sleeper* SleeperTable::First(Ref<> object, uint32_t hash, Awaiting awaiting) {
  return LinkTo(Encode(object), hash, awaiting);
}

void SleeperTable::Append(Sleeper& sleeper, Awaiting awaiting) {
  sleeper.awaiting = awaiting;
  StoreRelease(sleeper.is_queued, true);
  Sleeper*& first = LinkTo(*sleeper.object, sleeper.hash, awaiting);
  if (first != nullptr) {
    sleeper.next = first;
    sleeper.previous = std::exchange(first->previous, &sleeper);
    sleeper.previous->next = &sleeper;
    return;
  }
  sleeper.next_ring = nullptr;
  first = sleeper.next = sleeper.previous = &sleeper;
  if (++ring_count_ > kMostRingsPerBucket * (mask_ + 1)) Grow();
}

void SleeperTable::Unlink(Sleeper& sleeper) {
  Sleeper*& first = LinkTo(*sleeper.object, sleeper.hash, sleeper.awaiting);
  if (sleeper.next == &sleeper) {
    first = sleeper.next_ring;
    --ring_count_;
    return;
  }
  sleeper.next->previous = sleeper.previous;
  sleeper.previous->next = sleeper.next;
  if (first != &sleeper) return;
  first = sleeper.next;
  first->next_ring = sleeper.next_ring;
}

void SleeperTable::Remove(Sleeper& sleeper) {
  Unlink(sleeper);
  StoreRelease(sleeper.is_queued, false);
}

void SleeperTable::Move(Sleeper& sleeper, Awaiting awaiting) {
  Unlink(sleeper);
  Append(sleeper, awaiting);
}

void SleeperTable::Grow() {
  Sleeper** const replaced = buckets_;
  const std::span<Sleeper*> old(replaced != nullptr ? replaced : &only_bucket_, mask_ + 1);
  buckets_ = new Sleeper*[old.size() * kGrowth]();
  mask_ = old.size() * kGrowth - 1;
  for (Sleeper* ring : old) {
    while (ring != nullptr) {
      Sleeper* const rest = ring->next_ring;
      ring->next_ring = std::exchange(BucketOf(ring->hash), ring);
      ring = rest;
    }
  }
  delete[] replaced;
}

}  // namespace siphon
