// An object's new address follows from the live map alone, so one pass both updates and moves.
// Workers take regions in order. Each updates its region's references where they lie, which needs
// no other region, then waits until the destination has been vacated and moves the objects there.
//
// A prefix of the old generation that is nearly all live stays where it is.
#include <vector>

#include "heap/cards.h"
#include "heap/full_collection.h"
#include "heap/live_map.h"
#include "heap/residence.h"
#include "heap/workers.h"

namespace siphon {
namespace {

// The prefix may be dead by one part in this many.
constexpr size_t kPrefixWasteDivisor = 32;

// The first word of the region that belongs to no object of an earlier one.
uintptr_t OwnStart(uintptr_t region) {
  return std::max(region, AddressOf(DecodeRaw(live_map.overhangs[region])));
}

// Returns the first region that does not belong to the prefix.
uintptr_t FindDensePrefix(bool may_leave_gaps) {
  uintptr_t prefix_end = spaces.old.start;
  size_t dead = 0;
  const size_t most_dead = may_leave_gaps ? spaces.old.used() / kPrefixWasteDivisor : 0;
  for (uintptr_t region = prefix_end; region + kRegionSize <= spaces.old.top;) {
    size_t live = 0;
    for (const uintptr_t end = region + kRegionSize; region < end; region += kBlockSize) {
      live += CountBits(live_map.bits[region]) * kWordSize;
    }
    dead += kRegionSize - live;
    if (dead > most_dead) break;
    const bool is_dense = dead <= (region - spaces.old.start) / kPrefixWasteDivisor;
    if (is_dense && live >= kRegionSize / 2) prefix_end = region;
  }
  return prefix_end;
}

class Compactor {
 public:
  explicit Compactor(bool may_leave_gaps)
      : first_moving_region_(FindDensePrefix(may_leave_gaps)),
        moving_(OwnStart(first_moving_region_), spaces.reserved_end) {
    for (uintptr_t region = spaces.old.start; region < first_moving_region_;
         region += kRegionSize) {
      regions_.push_back({region, true});
    }
    NarrowRef next = Encode(ObjectAt(first_moving_region_));
    Plan(first_moving_region_, spaces.old.top, next);
    for (const Space* space : {&spaces.survivors[0], &spaces.eden, &spaces.survivors[1]}) {
      Plan(space->start, space->top, next);
    }
    new_top_ = AddressOf(DecodeRaw(next));
  }

  uintptr_t new_top() const { return new_top_; }

  void Update(NarrowRef& slot) const {
    if (moving_.Contains(slot)) slot = live_map.Destination(slot);
  }

  void Work() {
    size_t vacated = 0;  // All regions before this one are.
    for (size_t index; (index = FetchAdd(next_region_, size_t{1})) < regions_.size();) {
      const uintptr_t region = regions_[index].start;
      if (region < first_moving_region_) {
        UpdatePrefix(region);
        continue;
      }
      const uintptr_t first = live_map.NextLive(OwnStart(region), region + kRegionSize);
      if (first < region + kRegionSize) {
        const uintptr_t destination =
            AddressOf(DecodeRaw(live_map.Destination(RefFromBits(first / kWordSize))));
        const Extent extent = UpdateObjects(first, region + kRegionSize, destination);
        for (; vacated < index && regions_[vacated].start < extent.destination_end; ++vacated) {
          SpinUntilSet(regions_[vacated].is_vacated);
        }
        Move(first, extent.source_end, destination);
        if (discards_young_ && region >= spaces.young_start())
          Discard(first, extent.source_end - first);
      }
      StoreRelease(regions_[index].is_vacated, true);
    }
  }

 private:
  struct Region {
    uintptr_t start;
    bool is_vacated;  // The objects that start in it are where they belong.
  };
  struct Extent {
    uintptr_t source_end, destination_end;
  };

  void Plan(uintptr_t start, uintptr_t end, NarrowRef& next) {
    const LiveMap map = live_map;
    NarrowBits destination = BitsOf(next);
    for (uintptr_t region = start; region < end; region += kRegionSize) {
      const uintptr_t first = map.NextLive(region, region + kRegionSize);
      if (first == region + kRegionSize) continue;
      regions_.push_back({region, false});
      for (uintptr_t block = region; block < region + kRegionSize; block += kBlockSize) {
        map.destinations[block] = destination;
        destination += CountBits(map.bits[block]);
      }
    }
    next = NarrowRef{destination};
  }

  void UpdatePrefix(uintptr_t region) const {
    uintptr_t end = region + kRegionSize;
    // Dead objects must go, since their classes may have.
    for (uintptr_t dead = live_map.NextDead(region, end); dead < end;) {
      const uintptr_t live = live_map.NextLive(dead, end);
      WriteOldGap(dead, live);
      dead = live_map.NextDead(live, end);
    }
    if (end == first_moving_region_) end = OwnStart(end);
    ForEachOldSlotInto(moving_, region, end,
                       [](NarrowRef& slot) { slot = live_map.Destination(slot); });
  }

  // Of the objects that start from `address` up to `end`.
  Extent UpdateObjects(uintptr_t address, uintptr_t end, uintptr_t destination) const {
    const LiveMap map = live_map;
    const RefRange moving = moving_;
    for (;;) {
      Object* object = ObjectAt(address);
      __builtin_prefetch(ObjectAt(address + 512));
      const size_t size = object->Size();
      ForEachSlot(object, [&](NarrowRef& slot) {
        if (moving.Contains(slot)) slot = map.Destination(slot);
      });
      RecordObjectStart(destination, destination + size);
      destination += size;
      const uintptr_t object_end = address + size;
      address = object_end;
      if (address < end && !map.IsLive(RefFromBits(address / kWordSize)))
        address = map.NextLive(address, end);
      if (address >= end) return {object_end, destination};
    }
  }

  static void Move(uintptr_t address, uintptr_t end, uintptr_t destination) {
    while (address < end) {
      const uintptr_t run_end = live_map.NextDead(address, end);
      if (destination != address) {
        memmove(ObjectAt(destination), ObjectAt(address), run_end - address);
      }
      destination += run_end - address;
      address = live_map.NextLive(run_end, end);
    }
  }

  const uintptr_t first_moving_region_;
  const RefRange moving_;
  const bool discards_young_ = LacksRoomToCopyYoung();
  uintptr_t new_top_;
  std::vector<Region> regions_;
  alignas(64) size_t next_region_ = 0;
};

void UpdateRoots(Roots& roots, const Compactor& compactor) {
  const auto update = [&](NarrowRef& slot) { compactor.Update(slot); };
  roots.VisitStrong(update);
  roots.VisitCode(false, update);
  roots.VisitWeak(false, [&](NarrowRef& slot) {
    if (slot != kNullRef && !live_map.IsLive(slot)) slot = kNullRef;
    update(slot);
  });
  ForEachLoaderData([&](LoaderData& data) { ForEachRootSlot(data, update); });
  update(PendingReferences());
}

// Reads before it writes, so that pages of the bitmap that were never written stay unbacked.
void ClearLiveMap(const Space& space) {
  for (uintptr_t region = space.start; region < space.top; region += kRegionSize) {
    const uintptr_t end = region + kRegionSize;
    if (live_map.NextLive(region, end) < end) live_map.bits.Clear(region, end);
  }
  live_map.overhangs.Clear(space.start, space.top);
}

}  // namespace

void Compact(Roots& roots, bool may_leave_gaps, bool in_parallel) {
  Compactor compactor(may_leave_gaps);
  UpdateRoots(roots, compactor);
  if (in_parallel) {
    RunOnWorkers([&](bool /*is_caller*/) { compactor.Work(); });
  } else {
    compactor.Work();
  }

  memset(CardOf(ObjectAt(spaces.old.start)), kCleanCard,
         AlignUp(spaces.old.used(), kCardSize) / kCardSize);
  for (Space* space : {&spaces.old, &spaces.eden, &spaces.from()}) {
    ClearLiveMap(*space);
    space->LowerTop(space->start);
  }
  spaces.old.top = compactor.new_top();
}

}  // namespace siphon
