// How full each part of the old generation is, and how far a cycle has come there. It reads a few
// cards of each part, so the pause does not grow with the heap.
#include <algorithm>

#include "heap/cards.h"
#include "heap/cycle.h"
#include "heap/inspection.h"
#include "heap/sweep.h"
#include "service/probe/pause.h"

namespace siphon::probe {
namespace {

constexpr size_t kMostParts = 128;
constexpr size_t kCardsPerPart = 16;
// Inside a thread's buffer the walk to a card starts far before it.
constexpr int kMostSteps = 256;

struct Fill {
  size_t all = 0, used = 0, marked = 0, dead = 0;
};

size_t BytesOfObjectsIn(uintptr_t card, uintptr_t end) {
  uintptr_t address = uintptr_t{BitsOf(object_starts[card])} * kWordSize;
  size_t free_bytes = 0;
  for (int step = 0; address < end && step < kMostSteps; ++step) {
    const uintptr_t next = address + SizeOfObjectOrGap(ObjectAt(address));
    if (IsGap(ObjectAt(address)) && next > card) {
      free_bytes += std::min(next, end) - std::max(address, card);
    }
    address = next;
  }
  return end - card - free_bytes;
}

void AddCard(uintptr_t card, Fill& fill) {
  const uintptr_t end = std::min(card + kCardSize, spaces.old.top);
  const bool is_unswept = card >= Unswept().start && card < Unswept().end;
  const bool has_marks = is_unswept || PhaseOfCycle() == CyclePhase::kMarking;
  const size_t marked = has_marks ? CountBits(live_map.bits[card]) * kWordSize : 0;
  fill.all += end - card;
  fill.marked += marked;
  // What is unmarked there may have lost its class, and cannot be walked.
  fill.used += is_unswept ? marked : std::max(BytesOfObjectsIn(card, end), marked);
  if (is_unswept) fill.dead += end - card - marked;
}

}  // namespace

void DescribeOldLayout(const Request& request) {
  static constexpr char kPhases[][12] = {"idle", "marking", "sweeping", "evacuating"};
  const Pause stopped(request);
  const Space& old = spaces.old;
  const size_t step = AlignUp(old.used() / (kMostParts * kCardsPerPart) + 1, kCardSize);
  Json& out = request.out;
  out.Text("phase", kPhases[static_cast<int>(PhaseOfCycle())]);
  out.Number("cycles", GetCollectorTotals(Collector::kCycle).count);
  out.Number("extent", old.used());
  out.Array("parts", [&] {
    for (uintptr_t card = old.start; card < old.top;) {
      Fill fill;
      for (size_t i = 0; i < kCardsPerPart && card < old.top; ++i, card += step)
        AddCard(card, fill);
      out.Object(nullptr, [&] {
        out.Number("used", 100 * fill.used / fill.all);
        out.Number("marked", 100 * fill.marked / fill.all);
        out.Number("unswept", 100 * fill.dead / fill.all);
      });
    }
  });
}

}  // namespace siphon::probe
