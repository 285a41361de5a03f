#include "heap/concurrent_marking.h"

#include <sched.h>

#include <algorithm>
#include <utility>

#include "base/flags.h"
#include "heap/cards.h"

namespace siphon {
namespace {

constexpr size_t kTasksAtOnce = 256;
constexpr size_t kReferencesAtOnce = 256;
constexpr size_t kRescanStripe = 128 * kKiB;
constexpr size_t kCardsPerBatch = 16;
constexpr int kBatchesInPause = 16;
constexpr int64_t kNanosBeforeHelp = 300'000;

// Most cards do not. This finds out without reading an object, and fetches the bits all at once.
bool MayLeadToUnmarked(uintptr_t card) {
  const RefRange old(spaces.old.start, LoadAcquire(spaces.old.top));
  const uint64_t live = Peek(live_map.bits[card]);
  uint64_t unmarked = 0;
  for (uintptr_t step = card; step < card + kCardSize; step += kSearchStep) {
    for (uint64_t found = FindValuesIn(old, step); found != 0; found &= found - 1) {
      const uintptr_t slot = step + std::countr_zero(found) * sizeof(NarrowRef);
      const NarrowRef value = ReadAnyValue(slot);
      // If it has changed just now, the card is dirty again.
      if (!old.Contains(value)) continue;
      const uint64_t bits = Peek(live_map.bits[AddressOf(DecodeRaw(value))]);
      unmarked |= ~bits >> BitsOf(value) % 64 & live >> LiveMap::BitOf(slot);
    }
  }
  return (unmarked & 1) != 0;
}

}  // namespace

ConcurrentMarking::ConcurrentMarking(Roots& roots, int64_t oldest_soft_use)
    : rules_{.traced = {spaces.old.start, spaces.young_start()},
             .oldest_soft_use = oldest_soft_use,
             .is_parallel = true,
             .prepares_compaction = false},
      newest_loader_(NewestLoaderData()),
      rescan_end_(spaces.old.top),
      next_rescan_(spaces.old.start) {
  MarkRoots(roots, /*is_first=*/true);
}

void ConcurrentMarking::MarkRoots(Roots& roots, bool is_first) {
  Marker marker(rules_);
  is_first ? marker.StartMetadataMarks() : marker.MarkPinnedLoaders();
  // No card tells of an object or a frozen frame that comes to refer to a new loader's data.
  for (LoaderData* data = NewestLoaderData(); data != newest_loader_; data = data->next) {
    marker.MarkLoader(data);
  }
  roots.VisitStrongForMarking(is_first, [&](NarrowRef& slot) { marker.Enqueue(slot); });
  marker.Enqueue(PendingReferences());
  for (uintptr_t address = spaces.from().start; address < spaces.from().top;) {
    Object* object = ObjectAt(address);
    address += SizeOfObjectOrGap(object);
    if (!IsGap(object)) marker.MarkFrom(object);
  }
  const MutexLock lock(lock_);
  HandIn(marker);
}

void ConcurrentMarking::AddRoots(std::span<const NarrowRef> objects) {
  Marker marker(rules_);
  for (const NarrowRef object : objects) marker.Enqueue(object);
  const MutexLock lock(lock_);
  HandIn(marker);
  // A pass that is over stays so: otherwise frequent pauses would never let the work run out.
  if (next_rescan_ < rescan_end_) rescan_end_ = spaces.old.top;
}

void ConcurrentMarking::HandIn(Marker& marker) {
  marker.Unqueue();
  tasks_.insert(tasks_.end(), marker.stack.bottom, marker.stack.top);
  for (ReferenceObject* reference : marker.discovered) {
    discovered_.push_back(reference);
    has_final_references_ |= reference->klass->kind == ObjectKind::kFinalReference;
  }
  unfinished_.insert(unfinished_.end(), marker.unfinished.begin(), marker.unfinished.end());
  FetchAdd(marked_bytes_, marker.marked_bytes);
}

bool ConcurrentMarking::HasWork() const {
  return !tasks_.empty() || LoadAcquire(next_rescan_) < rescan_end_ || !unfiltered_.empty() ||
         IsClearing();
}

bool ConcurrentMarking::IsDrained() {
  const MutexLock lock(lock_);
  return busy_ == 0 && has_filtered_ && !HasWork();
}

ConcurrentMarking::Progress ConcurrentMarking::MarkSome(int batches) {
  bool clears = false;
  {
    const MutexLock lock(lock_);
    clears = IsClearing();
    if ((clears || !HasWork()) && busy_ != 0) return Progress::kOthersAreBusy;
    if (!HasWork()) {
      if (std::exchange(has_filtered_, true)) return Progress::kDrained;
      unfiltered_.swap(discovered_);
      has_final_references_ = false;
    }
    ++busy_;
  }
  Marker marker(rules_);
  if (clears) {
    ClearSome(&marker);
  } else {
    RunBatches(marker, batches);
  }
  const MutexLock lock(lock_);
  HandIn(marker);
  --busy_;
  return Progress::kWorked;
}

void ConcurrentMarking::RunBatches(Marker& marker, int batches) {
  while (batches > 0) {
    --batches;
    if (marker.RunBatch() || TakeTasks(marker)) continue;
    if (LoadAcquire(next_rescan_) < rescan_end_) {
      batches -= RescanSomeCards(marker);
    } else if (!FilterSomeReferences(marker)) {
      break;
    }
  }
}

// At most half of them, so that other markers find some.
bool ConcurrentMarking::TakeTasks(Marker& marker) {
  {
    const MutexLock lock(lock_);
    const size_t left = tasks_.size() - std::min((tasks_.size() + 1) / 2, kTasksAtOnce);
    if (left == tasks_.size()) return false;
    for (const Task task : std::span(tasks_).subspan(left)) marker.stack.Push(task);
    tasks_.resize(left);
  }
  marker.RunBatch();
  return true;
}

// Returns the work, in batches.
int ConcurrentMarking::RescanSomeCards(Marker& marker) {
  constexpr int kMostStripes = 1024;
  uint32_t numbers[kCardsPerBatch + kRescanStripe / kCardSize];
  size_t count = 0;
  for (int stripes = 0; stripes < kMostStripes && count < kCardsPerBatch; ++stripes) {
    const uintptr_t stripe = FetchAdd(next_rescan_, kRescanStripe);
    if (stripe >= rescan_end_) break;
    TakeChangedCards(stripe, stripe + kRescanStripe,
                     [&](uintptr_t card) { numbers[count++] = card / kCardSize; });
  }
  const auto is_unmarked = [](uint32_t number) {
    return Peek(live_map.bits[number * kCardSize]) == 0;
  };
  ForEachCard({numbers, std::remove_if(numbers, numbers + count, is_unmarked)},
              [&](uintptr_t card) {
                if (!MayLeadToUnmarked(card)) return;
                ForEachMarkedSlotInto(rules_.traced, card, [&](Object* holder, NarrowRef& slot) {
                  marker.Revisit(holder, slot);
                });
              });
  return static_cast<int>(count / kCardsPerBatch);
}

bool ConcurrentMarking::FilterSomeReferences(Marker& marker) {
  DiscoveredReferences taken;
  {
    const MutexLock lock(lock_);
    const size_t left = unfiltered_.size() - std::min(unfiltered_.size(), kReferencesAtOnce);
    taken.assign(unfiltered_.begin() + static_cast<ptrdiff_t>(left), unfiltered_.end());
    unfiltered_.resize(left);
  }
  for (ReferenceObject* reference : taken) marker.Revisit(reference, RawSlot(reference->referent));
  return !taken.empty();
}

bool ConcurrentMarking::DrainUntil(int64_t deadline_nanos) {
  do {
    const Progress progress = MarkSome(kBatchesInPause);
    if (progress == Progress::kDrained) return true;
    if (progress == Progress::kOthersAreBusy) sched_yield();
  } while (MonotonicNanos() < deadline_nanos);
  return false;
}

bool ConcurrentMarking::Drain(int64_t deadline_nanos) {
  if (flags.parallel_gc_threads == 1) return DrainUntil(deadline_nanos) || IsDrained();
  if (DrainUntil(std::min(MonotonicNanos() + kNanosBeforeHelp, deadline_nanos))) return true;
  if (MonotonicNanos() < deadline_nanos) {
    RunOnWorkers([&](bool /*is_caller*/) { DrainUntil(deadline_nanos); });
  }
  return IsDrained();
}

void ConcurrentMarking::BeginPass(Roots& roots) {
  MarkRoots(roots, /*is_first=*/false);
  next_rescan_ = spaces.old.start;
  rescan_end_ = spaces.old.top;
}

bool ConcurrentMarking::TryToFinish(Roots& roots, int64_t deadline_nanos) {
  BeginPass(roots);
  if (!Drain(deadline_nanos)) return false;
  lock_.AssumeNoRivals();
  if (!std::exchange(has_final_references_, false)) return true;
  // Soft and weak references go first, as they must not keep what only a finalizer can reach.
  rules_.discovery = Discovery::kPhantoms;
  BeginClearing(discovered_, Clearing::kBeforeRevival, unfinished_);
  return !flags.stress_gc_cycles && Drain(deadline_nanos);
}

}  // namespace siphon
