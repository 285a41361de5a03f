#include "heap/backing.h"

#include <algorithm>
#include <bit>
#include <cerrno>

#include "base/check.h"
#include "base/flags.h"
#include "heap/cards.h"
#include "heap/live_map.h"
#include "heap/reach.h"
#include "heap/shadow.h"

namespace siphon {
namespace {

// Copying and vector code read a little past an object, and compaction works in whole regions.
constexpr size_t kOverrun = kRegionSize;
// What one worker may leave unused of its buffers in a minor collection.
constexpr size_t kPromotionWaste = 64 * kKiB;
// The tables are committed for so much heap at a time. The larger step is whole huge pages of them.
constexpr size_t kFirstTableStep = 32 * kMiB;
constexpr size_t kTableStep = 256 * kMiB;

constexpr size_t kMostPopulatedAhead = 12 * kMiB;

constinit Mutex<LockRank::kHeapCommit> commit_lock;
constinit AddressRange side_tables;

size_t Reservation(size_t space_bytes) { return AlignUp(space_bytes + kOverrun, kHugePageSize); }

size_t Reservation(const HeapSizes& sizes) {
  return Reservation(sizes.old_reserve) + Reservation(sizes.max.eden) +
         2 * Reservation(sizes.max.survivor);
}

// Makes the spaces smaller alike, until they fit. False if not even the smallest do.
bool ShrinkToFit(HeapSizes& sizes, size_t room) {
  const auto heap_and_gaps = [] { return flags.max_heap_size + flags.max_new_size / 8; };
  const size_t slack = sizes.old_reserve - heap_and_gaps();
  while (Reservation(sizes) > room) {
    if (sizes.max.old <= kSpaceAlignment) return false;
    for (const auto space : {&SpaceSizes::eden, &SpaceSizes::survivor, &SpaceSizes::old}) {
      size_t& max = sizes.max.*space;
      max = std::max(AlignDown(max - max / 64, kSpaceAlignment), kSpaceAlignment);
      sizes.initial.*space = std::min(sizes.initial.*space, max);
      sizes.min.*space = std::min(sizes.min.*space, max);
    }
    flags.max_new_size = sizes.max.eden + 2 * sizes.max.survivor;
    flags.max_heap_size = sizes.max.old + flags.max_new_size;
    flags.new_size = std::min(flags.new_size, flags.max_new_size);
    flags.initial_heap_size = std::min(flags.initial_heap_size, flags.max_heap_size);
    sizes.old_reserve = heap_and_gaps() + slack;
  }
  return true;
}

bool ReserveHeap(HeapSizes& sizes) {
  bases.heap = StartOfHeap(flags.max_heap_size);
  if (ReserveAt(bases.heap, Reservation(sizes))) return true;
  if (errno != EEXIST) return false;
  const AddressRange gap = ReserveWithin({bases.heap, kHeapLimit}, Reservation(sizes));
  bases.heap = gap.start;
  return ShrinkToFit(sizes, gap.size());
}

bool ReserveCards() {
  if (ReserveLowHomes()) return true;
  const size_t bytes = CardTableRange().size();
  const AddressRange cards = ReserveLow(bytes, bytes);
  bases.card_table = cards.start - bases.heap / kCardSize;
  return cards.size() != 0;
}

bool ReserveSideTables() {
  const size_t bytes = object_starts.Bytes() + changed_cards.Bytes() + live_map.bits.Bytes() +
                       live_map.destinations.Bytes() + live_map.overhangs.Bytes() + kHugePageSize;
  const uintptr_t start = ReserveAddresses(bytes);
  if (start == 0) return false;
  side_tables = {start, start + bytes};
  uintptr_t next = object_starts.PlaceAt(AlignUp(start, kHugePageSize));
  next = changed_cards.PlaceAt(next);
  next = live_map.bits.PlaceAt(next);
  next = live_map.destinations.PlaceAt(next);
  live_map.overhangs.PlaceAt(next);
  return live_map.overhangs.Commit(bases.heap, spaces.reserved_end);  // It is tiny.
}

bool CommitTables(Space& space, uintptr_t end) REQUIRES(commit_lock) {
  const uintptr_t start = space.tables_end;
  if (end <= start) return true;
  end = end - space.start <= kTableStep / 2
            ? space.start + AlignUp(end - space.start, kFirstTableStep)
            : bases.heap + AlignUp(end - bases.heap, kTableStep);
  end = std::min(end, space.reserved_end);
  if (!Commit(AddressOf(CardOf(ObjectAt(start))), (end - start) / kCardSize) ||
      !live_map.bits.Commit(start, end) || !live_map.destinations.Commit(start, end) ||
      (&space == &spaces.old &&
       !(object_starts.Commit(start, end) && changed_cards.Commit(start, end))) ||
      !shadow::Commit(start, end)) {
    return false;
  }
  space.tables_end = end;
  return true;
}

bool TryCommit(Space& space, uintptr_t end) REQUIRES(commit_lock) {
  if (!CommitTables(space, end) || !Commit(space.committed_end, end - space.committed_end)) {
    return false;
  }
  StoreRelease(space.committed_end, end);
  return true;
}

uintptr_t LeastEnd(const Space& space, uintptr_t end) {
  return std::min(AlignUp(end + kOverrun, kHugePageSize), space.reserved_end);
}

// The steps grow with the space, so that there are few.
uintptr_t AmpleEnd(const Space& space, uintptr_t end) {
  const size_t bytes = LeastEnd(space, end) - space.start;
  const size_t step = std::max(std::bit_floor(bytes) / 16, kHugePageSize);
  return std::min(space.start + AlignUp(bytes, step), space.reserved_end);
}

// An eighth more than the young generation holds is for the gaps at the ends of buffers.
size_t PromotionRoom() {
  const size_t young = spaces.eden.capacity() + spaces.from().used();
  return young + young / 8 + flags.parallel_gc_threads * kPromotionWaste;
}

}  // namespace

bool ReserveSpaces(HeapSizes& sizes) {
  if (!ReserveHeap(sizes)) return false;
  spaces = {};
  spaces.sizes = sizes;
  uintptr_t next = bases.heap;
  const auto place = [&](Space& space, size_t bytes) {
    space = {next, next, next, next, next, next, next + Reservation(bytes)};
    next = space.reserved_end;
    // Each space begins with small pages, so that a short program pays only for what it uses.
    const uintptr_t first = space.start + kHugePageSize;
    if (first < next) AdviseHugePages(first, next - first);
  };
  place(spaces.old, sizes.old_reserve);
  place(spaces.survivors[0], sizes.max.survivor);
  place(spaces.eden, sizes.max.eden);
  place(spaces.survivors[1], sizes.max.survivor);
  spaces.reserved_end = next;
  return ReserveCards() && ReserveSideTables() && shadow::Reserve();
}

void ReleaseSpaces() {
  shadow::Release();
  Unreserve(side_tables.start, side_tables.size());
  const AddressRange cards = CardTableRange();
  Unreserve(cards.start, cards.size());
  if (ReserveLowHomes()) CHECK(ReserveAt(cards.start, cards.size()));
  Unreserve(bases.heap, spaces.reserved_end - bases.heap);
}

bool CommitUpTo(Space& space, uintptr_t end) {
  const uintptr_t least = LeastEnd(space, end);
  if (least <= LoadAcquire(space.committed_end)) return true;
  const MutexLock lock(commit_lock);
  return least <= space.committed_end || TryCommit(space, AmpleEnd(space, end)) ||
         TryCommit(space, least);
}

bool CommitOldFor(uintptr_t top) { return CommitUpTo(spaces.old, top + PromotionRoom()); }

bool LeavesRoomToPromote(uintptr_t top) {
  return top + PromotionRoom() <= spaces.old.start + spaces.sizes.old_reserve;
}

size_t BytesToPopulateAhead() { return std::min(spaces.old.used() / 32, kMostPopulatedAhead); }

void UncommitAbove(Space& space, uintptr_t end) {
  end = std::max(end, space.top);
  space.DiscardAbove(end);
  const uintptr_t kept_end = AmpleEnd(space, end);
  if (kept_end >= space.committed_end) return;
  Uncommit(kept_end, space.committed_end - kept_end);
  space.committed_end = kept_end;
}

void UncommitOldBeyond(uintptr_t top) { UncommitAbove(spaces.old, top + PromotionRoom()); }

}  // namespace siphon
