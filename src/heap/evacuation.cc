#include "heap/evacuation.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "base/flags.h"
#include "base/log.h"
#include "heap/backing.h"
#include "heap/cards.h"
#include "heap/copy_buffer.h"
#include "heap/sweep.h"

namespace siphon {

struct Candidate {
  uintptr_t plot;
  // The objects and gaps that start in the plot. The end is known once they are moved.
  AddressRange span;
  std::vector<uint32_t> cards;
  std::vector<AddressRange> gaps;
  bool is_popular = false;  // Too many cards refer to it for a pause.
};

namespace {

constexpr size_t kFullestCandidate = kPlotSize / 16 * 15;
constexpr size_t kMostCards = 32 * 1024;
constexpr size_t kPlotsPerSurvey = 16;
// An object that reaches further beyond its plot stays.
constexpr size_t kMostOverhang = kPlotSize;
constexpr size_t kPlotCount = kRefReach / kPlotSize;

size_t PlotNumberOf(NarrowBits reference) { return reference / (kPlotSize / kWordSize); }

struct Evacuation {
  size_t wanted_bytes;
  std::vector<uint32_t> live_bytes;  // Of each plot that the survey has seen.
  bool is_surveyed = false;
  std::vector<Candidate> candidates;  // The emptiest last.
  // For every number that 32 bits could refer to: 1 more than its candidate's index, or 0.
  std::vector<uint16_t> index_by_plot;

  Candidate* Find(NarrowBits reference) {
    const uint16_t index = index_by_plot[PlotNumberOf(reference)];
    return index != 0 ? &candidates[index - 1] : nullptr;
  }
};
static_assert(kPlotCount <= UINT16_MAX + 1);

constinit Evacuation* evacuation = nullptr;
constinit size_t withheld_bytes = 0;
constinit uint32_t pins_by_plot[kPlotCount] = {};

void ChooseCandidates() {
  const std::vector<uint32_t>& live = evacuation->live_bytes;
  std::vector<uint32_t> plots(live.size());
  std::iota(plots.begin(), plots.end(), 0);
  std::ranges::stable_sort(plots, {}, [&](uint32_t plot) { return live[plot]; });
  // It is not worth starting for a little.
  const size_t empty_bytes = std::ranges::count(live, 0U) * kPlotSize;
  if (empty_bytes >= evacuation->wanted_bytes / 4 * 3) evacuation->wanted_bytes = 0;
  size_t gained = 0;
  for (const uint32_t plot : plots) {
    const bool is_wanted = gained < evacuation->wanted_bytes && live[plot] <= kFullestCandidate;
    const bool is_stressed = flags.stress_gc_cycles && (plot + marking_number) % 3 == 0 &&
                             evacuation->candidates.size() < 8;
    gained += kPlotSize - live[plot];
    if (live[plot] == 0 || (!is_wanted && !is_stressed)) continue;
    evacuation->candidates.push_back({.plot = spaces.old.start + plot * kPlotSize});
  }
  if (evacuation->candidates.empty()) return;
  std::ranges::reverse(evacuation->candidates);
  evacuation->index_by_plot.resize(kPlotCount);
  uint16_t index = 0;
  for (const Candidate& candidate : evacuation->candidates) {
    evacuation->index_by_plot[candidate.plot / kPlotSize] = ++index;
  }
}

bool HasCandidates() { return evacuation != nullptr && !evacuation->candidates.empty(); }

void Remember(Candidate& target, uintptr_t card) {
  std::vector<uint32_t>& cards = target.cards;
  const auto number = static_cast<uint32_t>(card / kCardSize);
  if (target.is_popular || (!cards.empty() && cards.back() == number)) return;
  cards.push_back(number);
  if (cards.size() <= kMostCards) return;
  target.is_popular = true;
  cards = {};
}

// It takes any value for a reference, so it reads no header, and the program may be writing. The
// pause that uses the card tells references from look-alikes.
[[gnu::no_sanitize("thread")]] void RememberCard(uintptr_t card) {
  const std::span values(reinterpret_cast<const NarrowBits*>(card), kCardSize / sizeof(NarrowBits));
  const uint16_t* index_by_plot = evacuation->index_by_plot.data();
  for (size_t i = 0; i < values.size(); ++i) {
    const uint16_t index = index_by_plot[PlotNumberOf(values.data()[i])];
    if (index == 0) [[likely]] {
      continue;
    }
    // The objects that move are scanned whole.
    Candidate& target = evacuation->candidates[index - 1];
    if (card < target.span.start || card >= target.span.end) Remember(target, card);
  }
}

// A moved object keeps its class, so that its plot can still be walked.
NarrowRef Forwardee(NarrowRef object) { return RefFromBits(DecodeRaw(object)->status); }

void ReleaseGaps(Candidate& candidate, HoleCache* holes) {
  for (const AddressRange gap : candidate.gaps) {
    FetchAdd(withheld_bytes, -gap.size());
    if (holes != nullptr) holes->Add(gap.start, gap.end);
  }
}

// One pause's share.
class Evacuator {
 public:
  // The candidate is the last, and is dropped.
  void Evacuate(Candidate& candidate) {
    if (candidate.is_popular || pins_by_plot[candidate.plot / kPlotSize] != 0) {
      HoleCache holes;
      ReleaseGaps(candidate, &holes);
    } else {
      ReleaseGaps(candidate, nullptr);
      const std::vector<Object*> copies = Move(candidate);
      const RefRange moved(candidate.span.start, candidate.span.end);
      ForEachCard(candidate.cards, [&](uintptr_t card) {
        ForEachOldSlotInto(moved, card, std::min(card + kCardSize, spaces.old.top),
                           [](NarrowRef& slot) { slot = Forwardee(slot); });
      });
      emptied_.push_back(candidate.span);
      std::ranges::sort(emptied_, {}, &AddressRange::start);
      for (Object* copy : copies) ScanCopy(copy);
    }
    evacuation->index_by_plot[candidate.plot / kPlotSize] = 0;
    evacuation->candidates.pop_back();
  }

  void Finish(Roots& roots) {
    if (emptied_.empty()) return;
    const auto update = [&](NarrowRef& slot) {
      if (HasMoved(slot)) slot = Forwardee(slot);
    };
    roots.VisitStrongForEvacuation(update);
    roots.VisitCode(false, update);
    roots.VisitWeakForEvacuation(moved_interned_, update);
    ForEachLoaderData([&](LoaderData& data) { ForEachRootSlot(data, update); });
    update(PendingReferences());
    for (uintptr_t address = spaces.from().start; address < spaces.from().top;) {
      Object* object = ObjectAt(address);
      address += SizeOfObjectOrGap(object);
      if (!IsGap(object)) ForEachSlot(object, update);
    }

    LOG(kGcPhases, kInfo, "GC({}) Evacuated {}K from {} plots, {} are left", CollectionCount(),
        moved_bytes_ / kKiB, emptied_.size(), evacuation->candidates.size());
    HoleCache holes;
    for (size_t next = 0; next < emptied_.size();) {
      AddressRange gap = emptied_[next++];
      while (next < emptied_.size() && emptied_[next].start == gap.end)
        gap.end = emptied_[next++].end;
      if (flags.stress_gc_cycles) memset(BytesAt(gap.start), kPoison, gap.size());
      WriteOldGap(gap.start, gap.end);
      holes.Add(gap.start, gap.end);
    }
  }

 private:
  std::vector<Object*> Move(Candidate& candidate) {
    std::vector<Object*> copies;
    OldBuffer buffer(/*notes_changes=*/false);
    const uintptr_t end = candidate.plot + kPlotSize;
    uintptr_t address = candidate.span.start;
    while (address < end) {
      Object* object = ObjectAt(address);
      const size_t size = SizeOfObjectOrGap(object);
      if (address + size > end + kMostOverhang) break;
      address += size;
      if (IsGap(object)) continue;
      const uintptr_t place = buffer.Allocate(size);
      RecordObjectStart(place, place + size);
      memcpy(ObjectAt(place), object, size);
      object->status = BitsOf(Encode(copies.emplace_back(ObjectAt(place))));
      moved_bytes_ += size;
    }
    buffer.Retire();
    candidate.span.end = address;
    return copies;
  }

  bool HasMoved(NarrowRef object) const {
    const uintptr_t address = AddressOf(DecodeRaw(object));
    if (address < emptied_.front().start || address >= emptied_.back().end) return false;
    return address < std::ranges::upper_bound(emptied_, address, {}, &AddressRange::start)[-1].end;
  }

  void ScanCopy(Object* copy) {
    if (copy->klass == ClassOf(CoreClass::kString) && static_cast<String*>(copy)->is_interned())
      moved_interned_.push_back(Encode(copy));
    ForEachSlot(copy, [&](NarrowRef& slot) {
      if (HasMoved(slot)) {
        slot = Forwardee(slot);
      } else if (IsYoung(slot)) {
        MarkCard(&slot);
      } else if (Candidate* target = evacuation->Find(BitsOf(slot))) {
        Remember(*target, AlignDown(AddressOf(&slot), kCardSize));
      }
    });
  }

  std::vector<AddressRange> emptied_;  // By address.
  std::vector<NarrowRef> moved_interned_;
  size_t moved_bytes_ = 0;
};

}  // namespace

void PlanEvacuation(size_t wanted_bytes) {
  if (wanted_bytes != 0 || flags.stress_gc_cycles) {
    evacuation = new Evacuation{.wanted_bytes = wanted_bytes};
  }
}

bool IsEvacuationPlanned() {
  return evacuation != nullptr && (!evacuation->is_surveyed || HasCandidates());
}

bool SurveySome() {
  if (evacuation == nullptr || evacuation->is_surveyed) return false;
  std::vector<uint32_t>& live = evacuation->live_bytes;
  for (size_t i = 0; i < kPlotsPerSurvey; ++i) {
    const uintptr_t plot = spaces.old.start + live.size() * kPlotSize;
    if (plot + kPlotSize > Unswept().end) {
      ChooseCandidates();
      evacuation->is_surveyed = true;
      break;
    }
    uint32_t words = 0;
    for (uintptr_t block = plot; block < plot + kPlotSize; block += kBlockSize) {
      words += CountBits(live_map.bits[block]);
    }
    live.push_back(words * kWordSize);
  }
  return true;
}

void RememberMarkedCards(uintptr_t start, uintptr_t end) {
  if (!HasCandidates()) return;
  for (uintptr_t card = start; card < end;) {
    const uint64_t live = live_map.bits[card];
    Object* first = live == ~uint64_t{0} ? DecodeRaw(object_starts[card]) : nullptr;
    if (first != nullptr && first->klass->kind == ObjectKind::kPrimitiveArray) {
      const uintptr_t last_card = AlignDown(AddressOf(first) + first->Size(), kCardSize);
      if (last_card > card) {
        card = last_card;
        continue;
      }
    }
    if (live != 0) RememberCard(card);
    card += kCardSize;
  }
}

Candidate* OpenCandidate(uintptr_t start) {
  Candidate* candidate = HasCandidates() ? evacuation->Find(start / kWordSize) : nullptr;
  if (candidate == nullptr) return nullptr;
  uintptr_t first = start;
  if (live_map.IsLive(Encode(ObjectAt(start)))) {
    const Object* object = DecodeRaw(object_starts[start]);
    if (AddressOf(object) < start) first = AddressOf(object) + object->Size();
  }
  // An object that reaches beyond the plot may stay where it is, so its cards must be remembered
  // like those outside. The span takes it in only once it has moved.
  uintptr_t end = start + kPlotSize;
  if (end < Unswept().end && live_map.IsLive(Encode(ObjectAt(end)))) {
    end = AddressOf(DecodeRaw(object_starts[end]));
  }
  candidate->span = {first, AlignDown(end, kCardSize)};
  return candidate;
}

void Withhold(Candidate& candidate, AddressRange gap) {
  if (gap.size() < kSmallestHole) return;
  candidate.gaps.push_back(gap);
  FetchAdd(withheld_bytes, gap.size());
}

size_t WithheldBytes() { return LoadAcquire(withheld_bytes); }

void PinOldObject(NarrowRef object) { FetchAdd(pins_by_plot[PlotNumberOf(BitsOf(object))], 1U); }

void UnpinOldObject(NarrowRef object) { FetchAdd(pins_by_plot[PlotNumberOf(BitsOf(object))], -1U); }

void RememberChangedCards() {
  if (!HasCandidates()) return;
  std::vector<uint32_t> numbers;
  TakeChangedCards(spaces.old.start, spaces.old.top,
                   [&](uintptr_t card) { numbers.push_back(card / kCardSize); });
  ForEachCard(numbers, RememberCard);
}

void EvacuateSome(Roots& roots, uintptr_t limit, FunctionRef<bool()> goes_on) {
  Evacuator evacuator;
  bool is_first = true;
  for (; HasCandidates() && (is_first || goes_on()); is_first = false) {
    const uintptr_t top = spaces.old.top + kPlotSize + kMostOverhang;
    // What this pause empties is room only for the next. The first plot may take what is kept for
    // Eden, since there would be no other way but a full collection.
    const bool has_room = top <= limit || CountHoles().open >= kPlotSize + kOpenHole ||
                          (is_first && spaces.old.used() + kPlotSize <= spaces.sizes.max.usable());
    if (!has_room || !CommitOldFor(top)) break;
    evacuator.Evacuate(evacuation->candidates.back());
  }
  evacuator.Finish(roots);
  if (is_first || !HasCandidates()) EndEvacuation();
}

void EndEvacuation() {
  if (evacuation == nullptr) return;
  HoleCache holes;
  for (Candidate& candidate : evacuation->candidates) ReleaseGaps(candidate, &holes);
  delete std::exchange(evacuation, nullptr);
  TakeChangedCards(spaces.old.start, spaces.old.top, [](uintptr_t /*card*/) {});
}

}  // namespace siphon
