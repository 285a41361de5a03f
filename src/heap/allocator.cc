#include "heap/allocator.h"

#include <algorithm>

#include "base/flags.h"
#include "base/log.h"
#include "base/virtual_memory.h"
#include "heap/backing.h"
#include "heap/cards.h"
#include "heap/cycle.h"
#include "heap/evacuation.h"
#include "heap/held_arrays.h"
#include "heap/holes.h"
#include "heap/policy.h"
#include "heap/residence.h"
#include "heap/workers.h"

namespace siphon {
namespace {

constexpr size_t kSmallestTlab = 2 * kKiB;
constexpr size_t kFirstTlab = 8 * kKiB;
constexpr size_t kLargestAdaptiveTlab = 2 * kMiB;
// Zeroed at a time, so that the objects are made in memory that is still in the first-level cache.
constexpr size_t kZeroStep = 16 * kKiB;
// A buffer is given up for an object that does not fit only if less than this part of it is left.
constexpr size_t kRefillWasteDivisor = 64;

// Before the old generation grows by so much at once, holes give back as much.
constexpr size_t kLargeGrowth = 4 * kMiB;

// Clearing more would hold up a pause. The kernel clears it instead, page by page as it is used.
constexpr size_t kMostClearedAtOnce = 16 * kMiB;

// Of a buffer in the old generation.
constexpr size_t kSmallestOldTlab = 256;
constexpr size_t kLargestOldTlab = 32 * kKiB;

constinit size_t loan = 0;

uintptr_t Bytes(uint64_t words) { return words * kWordSize; }

void Clear(uintptr_t start, uintptr_t end) {
  if (end - start > kMostClearedAtOnce) {
    const uintptr_t first = AlignUp(start, kHugePageSize);
    const uintptr_t last = AlignDown(end, kHugePageSize);
    Discard(first, last - first);
    memset(BytesAt(last), 0, end - last);
    end = first;
  }
  memset(BytesAt(start), 0, end - start);
}

// On average half of each buffer is unused when a collection comes.
size_t TlabSizeFor(size_t bytes_per_collection) {
  const size_t bytes = bytes_per_collection * 2 * flags.tlab_waste_target_percent / 100;
  return std::clamp(AlignDown(bytes, kWordSize), kSmallestTlab, kLargestAdaptiveTlab);
}

Object* AllocateInTlab(Tlab& tlab, size_t bytes) {
  const uintptr_t object = Bytes(tlab.top);
  const uintptr_t limit = Bytes(tlab.limit);
  if (object + bytes > Bytes(tlab.end)) {
    uintptr_t end = std::min(AlignUp(object + bytes + kZeroStep, 64), limit);
    if (end >= spaces.eden.touched_end) end = limit;
    spaces.eden.Zero(Bytes(tlab.end), end);
    WriteGap(end, limit);
    tlab.end = end / kWordSize;
  }
  tlab.top += bytes / kWordSize;
  return ObjectAt(object);
}

// From `least` to `most` bytes, or none.
AddressRange ClaimInEden(size_t least, size_t most) {
  const size_t left = spaces.eden.capacity() - spaces.eden.used();
  const size_t size = std::clamp(left, least, most);
  const uintptr_t start = spaces.eden.Claim(size, spaces.eden.end);
  return start != 0 ? AddressRange{start, start + size} : ClaimBetweenHeldArrays(least, most);
}

bool Refill(Tlab& tlab, size_t bytes) {
  Space& eden = spaces.eden;
  if (tlab.desired_words == 0) {
    const size_t first = flags.tlab_size != 0 ? flags.tlab_size : kFirstTlab;
    tlab.desired_words = std::max(std::min(first, eden.capacity() / 2), kSmallestTlab) / kWordSize;
  }
  const size_t desired = Bytes(tlab.desired_words);
  const size_t left = Bytes(tlab.limit - tlab.top);
  // Only the last buffer can take back its rest, and then nothing is wasted.
  const bool is_last = Bytes(tlab.limit) == LoadAcquire(eden.top);
  if (bytes > desired || (left > desired / kRefillWasteDivisor && !is_last)) return false;

  RetireTlab(tlab);
  const AddressRange range = ClaimInEden(bytes, desired);
  if (range.size() == 0) return false;
  tlab.start = tlab.top = tlab.end = range.start / kWordSize;
  tlab.limit = range.end / kWordSize;
  // A thread that refills more often than planned gets larger buffers before the next collection.
  ++tlab.refills;
  const uint64_t allocated = tlab.retired_bytes - tlab.retired_bytes_at_last_collection;
  if (flags.resize_tlab) {
    const size_t wanted = TlabSizeFor(std::min(8 * allocated, eden.capacity()));
    tlab.desired_words = std::max(desired, wanted) / kWordSize;
  }
  return true;
}

// By native code, so that a collection would make little room.
bool IsEdenMostlyHeld() {
  const size_t capacity = spaces.eden.capacity();
  return BytesHeldInEden() + std::min(capacity / 8, kLargestAdaptiveTlab) > capacity;
}

bool IsPretenured(size_t bytes) {
  return flags.pretenure_size_threshold != 0 && bytes >= flags.pretenure_size_threshold;
}

Object* AllocateInEden(Tlab& tlab, size_t bytes) {
  // The stress flag counts allocations in the slow path, so none may go through a buffer.
  if (flags.use_tlab && flags.stress_gc_interval == 0) {
    if (Bytes(tlab.limit - tlab.top) >= bytes || Refill(tlab, bytes)) {
      return AllocateInTlab(tlab, bytes);
    }
  }
  const uintptr_t address = ClaimInEden(bytes, bytes).start;
  if (address == 0) return nullptr;
  spaces.eden.Zero(address, address + bytes);
  tlab.retired_bytes += bytes;
  return ObjectAt(address);
}

// 0 if there is no room below `limit`.
uintptr_t ClaimAtOldTop(size_t bytes, uintptr_t limit) {
  uintptr_t address = LoadAcquire(spaces.old.top);
  do {
    const uintptr_t end = address + bytes;
    if (end > limit || !LeavesRoomToPromote(end) || !CommitOldFor(end)) return 0;
  } while (!CompareAndSwap(spaces.old.top, address, address + bytes));
  return address;
}

void PopulateAhead(uintptr_t top) {
  const uintptr_t end = std::min(top + BytesToPopulateAhead(), policy.PretenuringLimit());
  if (end > LoadAcquire(spaces.old.touched_end) && CommitUpTo(spaces.old, end)) {
    PopulateInBackground(AlignUp(top, kHugePageSize), end);
  }
}

bool RefillInOld(Tlab& tlab, size_t bytes) {
  RetireTlab(tlab);
  AddressRange range = HoleCache().Take(std::max(bytes, kSmallestOldTlab), kLargestOldTlab);
  if (range.size() == 0) {
    range.start = ClaimAtOldTop(kLargestOldTlab, policy.PretenuringLimit());
    if (range.start == 0) return false;
    range.end = range.start + kLargestOldTlab;
    if (range.end % kHugePageSize < kLargestOldTlab) PopulateAhead(range.end);
  }
  RecordObjectStart(range.start, range.end);
  // Compiled code marks no card for a store into a new object.
  MarkCards(BytesAt(range.start), BytesAt(range.end - 1));
  tlab.start = tlab.top = tlab.end = range.start / kWordSize;
  tlab.limit = range.end / kWordSize;
  policy.CountPretenured(range.size());
  return true;
}

void RetireOldTlab(const Tlab& tlab) {
  for (uintptr_t object = Bytes(tlab.start); object < Bytes(tlab.top);) {
    const uintptr_t end = object + SizeOfObjectOrGap(ObjectAt(object));
    RecordObjectStart(object, end);
    object = end;
  }
  if (tlab.top == tlab.limit) return;
  WriteOldGap(Bytes(tlab.top), Bytes(tlab.limit));
  HoleCache().Add(Bytes(tlab.top), Bytes(tlab.limit));
}

// While nearly all objects would survive, they start where they would end up.
Object* Pretenure(Tlab& tlab, size_t bytes) {
  const size_t left = Bytes(tlab.limit - tlab.top);
  if (left >= bytes) return AllocateInTlab(tlab, bytes);
  if (!policy.MayPretenure(bytes)) return nullptr;
  if (left < kSmallestOldTlab && bytes <= kLargestOldTlab / 8) {
    return RefillInOld(tlab, bytes) ? AllocateInTlab(tlab, bytes) : nullptr;
  }
  policy.CountPretenured(bytes);
  return AllocateOld(tlab, bytes, policy.PretenuringLimit());
}

}  // namespace

size_t HeapLimitWithLoan() { return spaces.sizes.max.usable() + LoadAcquire(loan); }

void LendToHeap(size_t bytes, size_t most) {
  size_t lent = LoadAcquire(loan);
  while (!CompareAndSwap(loan, lent, std::min(lent + bytes, most))) continue;
}

void SettleHeapLoan() {
  const size_t usable = spaces.sizes.max.usable();
  if (spaces.old.used() + std::min(loan, usable / 2) <= usable) loan = 0;
}

bool MayFitEden(size_t bytes) { return bytes <= spaces.eden.capacity() && !IsPretenured(bytes); }

size_t OldTakenBytes() {
  const size_t extent = spaces.old.used();
  return extent - std::min(extent, CountHoles().all + UnsweptDeadBytes() + WithheldBytes());
}

size_t OldUsedBytes() {
  const size_t taken = OldTakenBytes();
  return taken - std::min(taken, CountHoles().crumbs);
}

Object* AllocateOld(Tlab& tlab, size_t bytes, uintptr_t limit) {
  uintptr_t address = HoleCache().Take(bytes, bytes).start;
  if (address != 0) {
    Clear(address, address + bytes);
  } else {
    address = ClaimAtOldTop(bytes, limit);
    if (address == 0) return nullptr;
    if (bytes >= kLargeGrowth && CountHoles().open != 0) DiscardHoles(bytes);
    Clear(address, std::clamp(LoadAcquire(spaces.old.touched_end), address, address + bytes));
  }
  RecordObjectStart(address, address + bytes);
  tlab.retired_bytes += bytes;
  return ObjectAt(address);
}

Object* TryAllocate(Tlab& tlab, size_t bytes) {
  const bool is_small = bytes <= spaces.eden.capacity() / 2;
  if (policy.IsPretenuring()) {
    if (is_small) return Pretenure(tlab, bytes);
  } else if (!IsPretenured(bytes)) {
    if (Object* object = AllocateInEden(tlab, bytes)) return object;
    if (is_small && !IsEdenMostlyHeld()) return nullptr;
  }
  const bool prefers_cycle = PrefersCycle();
  if (prefers_cycle && !policy.AdmitsToOld(bytes)) return nullptr;
  return AllocateOld(
      tlab, bytes,
      std::min(prefers_cycle ? policy.OldEndLimit() : spaces.old.end, ResidentOldTop()));
}

Object* TryAllocateWithoutCollecting(Tlab& tlab, size_t bytes) {
  const uintptr_t limit = spaces.old.start + spaces.sizes.max.old;
  return AllocateOld(tlab, bytes,
                     policy.UsesCycles() ? std::max(limit, policy.OldEndLimit()) : limit);
}

void RetireTlab(Tlab& tlab) {
  if (tlab.limit != 0 && Bytes(tlab.start) < spaces.young_start()) {
    RetireOldTlab(tlab);
  } else if (tlab.top != tlab.limit && Bytes(tlab.limit) == LoadAcquire(spaces.eden.top)) {
    // If the rest cannot be handed back, it reads as gaps already.
    spaces.eden.Unclaim(Bytes(tlab.top), Bytes(tlab.limit));
  }
  tlab.retired_bytes = tlab.allocated_bytes();
  tlab.start = tlab.top = tlab.end = tlab.limit = 0;
}

void RetireAllTlabs(Roots& roots) {
  size_t threads = 0, refills = 0, unused = 0;
  roots.ForEachTlab([&](Tlab& tlab) {
    threads += tlab.refills != 0;
    refills += tlab.refills;
    unused += Bytes(tlab.limit - tlab.top);
    RetireTlab(tlab);
    const size_t allocated = tlab.retired_bytes - tlab.retired_bytes_at_last_collection;
    if (flags.resize_tlab && tlab.desired_words != 0) {
      tlab.desired_words = (tlab.desired_words + TlabSizeFor(allocated) / kWordSize) / 2;
    }
    tlab.retired_bytes_at_last_collection = tlab.retired_bytes;
    tlab.refills = 0;
  });
  LOG(kGcTlab, kDebug, "GC({}) TLAB totals: thrds: {} refills: {} unused: {}B", CollectionCount(),
      threads, refills, unused);
}

}  // namespace siphon
