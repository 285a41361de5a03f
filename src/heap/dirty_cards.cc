#include "heap/dirty_cards.h"

#include <algorithm>

#include "base/flags.h"
#include "heap/cards.h"
#include "heap/sweep.h"

namespace siphon {
namespace {

constexpr size_t kStripeSize = 1 * kMiB;
// Cards are gathered over several stripes, so that enough are known to fetch ahead.
constexpr size_t kFewestGathered = 128;
constexpr size_t kCardsBeforeHelp = 8192;
constexpr int kFewestInGroup = 4;

struct Scan {
  RefRange condemned;
  bool notes_changes;
  bool has_young = spaces.eden.used() + spaces.from().used() != 0;
  uintptr_t top = spaces.old.top;
  AddressRange unswept = Unswept();
  alignas(64) uintptr_t next_stripe = spaces.old.start;
};

// Cleans a group of cards. Bit i of the result says that the i-th was dirty.
uint64_t CleanGroup(uintptr_t group) {
  static_assert(kCleanCard == 0 && kDirtyCard == 1);
  uint8_t* cards = CardOf(ObjectAt(group));
  if (IsAllZero<64>(cards)) return 0;
  uint64_t dirty = 0;
  for (int first = 0; first < 64; first += 8) {
    uint64_t eight;
    memcpy(&eight, cards + first, sizeof eight);
    dirty |= eight * 0x0102'0408'1020'4080 >> 56 << first;  // Gathers the low bit of each byte.
  }
  memset(cards, kCleanCard, 64);
  return dirty;
}

// False if no slot of the card refers to a young object.
bool PushSlots(const Scan& scan, uintptr_t card, TaskStack& stack) {
  uint32_t masks[kCardSize / kSlotGroupSize] = {};
  bool has_any = false;
  const auto note = [&](NarrowRef& slot) {
    const size_t index = (AddressOf(&slot) - card) / sizeof(NarrowRef);
    masks[index / 32] |= 1U << index % 32;
    has_any = true;
  };
  if (card >= scan.unswept.start && card < scan.unswept.end) {
    ForEachMarkedSlotInto(scan.condemned, card,
                          [&](Object* /*holder*/, NarrowRef& slot) { note(slot); });
  } else {
    ForEachOldSlotInto(scan.condemned, card, std::min(card + kCardSize, scan.top), note);
  }
  for (size_t i = 0; has_any && i < std::size(masks); ++i) {
    const Task group = Task{masks[i]} << 32 | (card / kSlotGroupSize + i) << 2 | kSlotGroupBit;
    if (CountBits(masks[i]) >= kFewestInGroup) {
      stack.Push(group);
    } else {
      ForEachSlotOfGroup(group, [&](NarrowRef& slot) { stack.Push(AddressOf(&slot)); });
    }
  }
  return has_any;
}

// False if it stopped because `counts` reached `most_cards`.
bool ScanStripes(Scan& scan, size_t most_cards, TaskStack& stack, CardCounts& counts) {
  uint32_t numbers[kFewestGathered + kStripeSize / kCardSize];
  while (counts.dirty < most_cards) {
    size_t count = 0;
    for (uintptr_t stripe; count < kFewestGathered &&
                           (stripe = FetchAdd(scan.next_stripe, kStripeSize)) < scan.top;) {
      const uintptr_t end = std::min(stripe + kStripeSize, scan.top);
      for (uintptr_t group = stripe; group < end; group += kCardGroupSize) {
        uint64_t dirty = CleanGroup(group);
        if (dirty != 0 && scan.notes_changes) changed_cards[group] |= dirty;
        if (!scan.has_young) counts.dirty += CountBits(dirty);
        for (; dirty != 0 && scan.has_young; dirty &= dirty - 1) {
          numbers[count++] = group / kCardSize + std::countr_zero(dirty);
        }
      }
    }
    if (count == 0) return true;
    counts.dirty += count;
    ForEachCard({numbers, count},
                [&](uintptr_t card) { counts.useful += PushSlots(scan, card, stack); });
  }
  return false;
}

}  // namespace

CardCounts ScanDirtyCards(RefRange condemned, bool notes_changes, TaskStack& stack) {
  Scan scan{condemned, notes_changes};
  CardCounts counts;
  if (ScanStripes(scan, flags.parallel_gc_threads > 1 ? kCardsBeforeHelp : SIZE_MAX, stack,
                  counts)) {
    return counts;
  }
  Mutex<LockRank::kCollectionResults> lock;
  RunOnWorkers([&](bool /*is_caller*/) {
    TaskStack own_stack;
    CardCounts own;
    ScanStripes(scan, SIZE_MAX, own_stack, own);
    const MutexLock locked(lock);
    for (const Task task : std::span(own_stack.bottom, own_stack.top)) stack.Push(task);
    counts = {counts.dirty + own.dirty, counts.useful + own.useful};
  });
  return counts;
}

}  // namespace siphon
