#include "heap/inspection.h"

#include <algorithm>

#include "base/log.h"
#include "heap/allocator.h"
#include "heap/cards.h"
#include "heap/clearing.h"
#include "heap/held_arrays.h"
#include "heap/policy.h"
#include "heap/slots.h"
#include "heap/spaces.h"
#include "heap/sweep.h"

namespace siphon {
namespace {

PoolUsage Usage(size_t SpaceSizes::*pool, size_t used, size_t capacity) {
  const size_t max = spaces.sizes.max.*pool;
  used = std::min(used, max);
  return {spaces.sizes.initial.*pool, used, std::clamp(capacity, used, max), max};
}

size_t Excess(size_t bytes, size_t limit) { return bytes - std::min(bytes, limit); }

void DescribeSpace(std::string& text, const char* name, const PoolUsage& usage,
                   const Space& space) {
  text +=
      fmt::format("  {} space {}K, {:3}% used [{:#018x}, {:#018x}, {:#018x})\n", name,
                  usage.committed / kKiB, usage.used * 100 / std::max<size_t>(usage.committed, 1),
                  space.start, space.top, std::max(space.end, space.top));
}

}  // namespace

// What the old generation holds beyond its share counts towards the spaces that gave up the room.
PoolUsage GetUsage(Pool pool) {
  const size_t old_used = OldUsedBytes();
  const size_t old_excess = Excess(old_used, spaces.sizes.max.old);
  const size_t eden_used = Excess(spaces.eden.used(), BytesBetweenHeldArrays()) + old_excess;
  // What the pauses' goal leaves unused of an initial size is still there to be used.
  const SpaceSizes& min = spaces.sizes.min;
  if (pool == Pool::kEden) {
    return Usage(&SpaceSizes::eden, eden_used,
                 std::max(spaces.eden.capacity() + old_excess, min.eden));
  }
  if (pool == Pool::kSurvivor) {
    const size_t used = spaces.from().used() + Excess(eden_used, spaces.sizes.max.eden);
    return Usage(&SpaceSizes::survivor, used, std::max(spaces.from().capacity(), min.survivor));
  }
  return Usage(&SpaceSizes::old, old_used, spaces.old.capacity());
}

PoolUsage GetHeapUsage() {
  PoolUsage total{spaces.sizes.initial.survivor, 0, 0, 0};
  for (const Pool pool : {Pool::kEden, Pool::kSurvivor, Pool::kOld}) {
    const PoolUsage usage = GetUsage(pool);
    total = {total.initial + usage.initial, total.used + usage.used,
             total.committed + usage.committed, total.max + usage.max};
  }
  return total;
}

int CurrentSurvivorSpace() { return spaces.current_survivor; }

size_t CollectorTableBytes() {
  constexpr size_t kBytesPerCard = sizeof(kDirtyCard) + sizeof(uint64_t) + 2 * sizeof(NarrowRef);
  return GetHeapUsage().committed / kCardSize * kBytesPerCard;
}

const AgeTable& GetAgeTable() { return policy.ages(); }

Pool PoolOf(Ref<> object) {
  if (!IsYoung(Encode(object))) return Pool::kOld;
  return spaces.eden.Contains(object.address()) ? Pool::kEden : Pool::kSurvivor;
}

void ForEachObject(FunctionRef<void(Ref<>)> visit) {
  const NoGcScope no_gc;
  for (const Space* space : {&spaces.old, &spaces.from(), &spaces.eden}) {
    for (uintptr_t address = space->start; (address = SkipUnsweptDead(address)) < space->top;) {
      Object* object = ObjectAt(address);
      address += SizeOfObjectOrGap(object);
      if (IsGap(object)) continue;
      ClearIfDoomed(object);
      visit(Ref<>(object));
    }
  }
}

std::span<uint8_t> OldObjectIndex() {
  return {reinterpret_cast<uint8_t*>(&object_starts[spaces.old.start]),
          reinterpret_cast<uint8_t*>(&object_starts[AlignUp(spaces.old.top, kCardSize)])};
}

std::string DescribeHeap() {
  const PoolUsage eden = GetUsage(Pool::kEden);
  const PoolUsage survivor = GetUsage(Pool::kSurvivor);
  const PoolUsage old = GetUsage(Pool::kOld);
  std::string text =
      fmt::format(" def new generation   total {}K, used {}K\n",
                  (eden.committed + survivor.committed) / kKiB, (eden.used + survivor.used) / kKiB);
  DescribeSpace(text, "eden", eden, spaces.eden);
  DescribeSpace(text, "from", survivor, spaces.from());
  DescribeSpace(text, "to  ", {0, 0, survivor.committed, 0}, spaces.to());
  text += fmt::format(" tenured generation   total {}K, used {}K\n", old.committed / kKiB,
                      old.used / kKiB);
  DescribeSpace(text, " the", old, spaces.old);
  text +=
      fmt::format(" Metaspace       used {}K, committed {}K, reserved {}K\n",
                  MetaspaceUsed() / kKiB, MetaspaceCommitted() / kKiB, MetaspaceReserved() / kKiB);
  return text;
}

void LogHeapAtExit() {
  if (!IsLogged(LogTags::kGcHeapExit)) return;
  const std::string text = "Heap\n" + DescribeHeap();
  for (std::string_view rest = text; !rest.empty(); rest.remove_prefix(rest.find('\n') + 1)) {
    WriteLog(LogTags::kGcHeapExit, LogLevel::kInfo, rest.substr(0, rest.find('\n')));
  }
}

}  // namespace siphon
