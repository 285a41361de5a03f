#include "heap/heap.h"

#include <optional>

#include "base/check.h"
#include "base/flags.h"
#include "base/log.h"
#include "heap/allocator.h"
#include "heap/backing.h"
#include "heap/cycle_steps.h"
#include "heap/full_collection.h"
#include "heap/held_arrays.h"
#include "heap/live_map.h"
#include "heap/pause.h"
#include "heap/policy.h"
#include "heap/ready_pages.h"
#include "heap/residence.h"
#include "heap/shadow.h"
#include "heap/verifier.h"
#include "heap/workers.h"

namespace siphon {
namespace {

constexpr char kAllocationFailure[] = "Allocation Failure";
// A full collection with less than this in the old generation is over before helpers would wake.
constexpr size_t kSmallestParallelHeap = 4 * kMiB;
constexpr size_t kSmallestHeapWithHugeTables = 96 * kMiB;

constexpr auto kToTheEnd = [] { return true; };

void Verify(Roots& roots, const char* when) {
  if (!flags.verify_heap) return;
  const std::string fault = FindHeapFault(roots);
  if (!fault.empty()) Fatal("the heap is damaged {}: {}", when, fault);
}

void Touch(Space& space, size_t bytes) {
  if (!CommitUpTo(space, space.start + bytes)) return;
  for (uintptr_t page = space.start; page < space.start + bytes; page += kPageSize) {
    *reinterpret_cast<volatile char*>(page) = 0;
  }
  Discard(space.start + bytes, AlignUp(bytes, kHugePageSize) - bytes);  // Of the last huge page.
}

MinorOutcome CopyAroundHeldArrays(Roots& roots, MinorPlan plan) {
  const size_t unclaimed = BytesBetweenHeldArrays();
  const HeldArraysInPlace held;
  if (held.HasSurvivor()) plan.tenuring_threshold = 0;
  MinorOutcome outcome = RunMinorCollection(roots, plan);
  outcome.eden_bytes -= unclaimed;
  return outcome;
}

// With an aim, it starts a cycle even if none is due.
void RunMinor(Roots& roots, const char* cause, std::optional<CycleAim> aim = {}) {
  Verify(roots, "before a minor collection");
  Pause pause(Collector::kMinor, cause);
  RetireAllTlabs(roots);
  // Without a survivor space, all is promoted.
  if (Space& to = spaces.to(); !CommitUpTo(to, to.end)) to.end = to.start;
  MinorPlan plan{aim > CycleAim::kRoom ? 0 : policy.ages().tenuring_threshold};
  cycle::Prepare(plan);
  shadow::BeforeCollection();
  const MinorOutcome outcome = CopyAroundHeldArrays(roots, plan);
  const int64_t copying_end = MonotonicNanos();
  const auto [has_marked, has_unloaded] = cycle::Continue(roots, outcome, pause.start_nanos());
  shadow::AfterCollection();
  policy.AfterMinorCollection(outcome, pause.start_nanos(), copying_end);
  if (!IsCycleReclaiming() && (aim || policy.IsCycleDue())) {
    cycle::Begin(roots, aim.value_or(CycleAim::kRoom));
  }
  pause.NotePromoted(outcome.promoted_bytes());
  pause.End(outcome.workers, has_marked);
  roots.AfterCollection(false);
  if (has_unloaded) roots.AfterUnloading();
  Verify(roots, "after a minor collection");
}

void RunFull(Roots& roots, const char* cause, Effort effort, bool is_requested) {
  Verify(roots, "before a full collection");
  roots.BeforeFullCollection();
  Pause pause(Collector::kFull, cause);
  const bool in_parallel = flags.parallel_gc_threads > 1 && spaces.used() >= kSmallestParallelHeap;
  if (spaces.used() >= kSmallestHeapWithHugeTables) {
    live_map.bits.UseHugePages();
    live_map.destinations.UseHugePages();
  }
  const bool is_last_resort = effort == Effort::kLastResort;
  RetireAllTlabs(roots);

  const int64_t oldest_soft_use =
      is_last_resort ? INT64_MAX : roots.SoftReferenceClock() - policy.SoftReferenceMillis();
  shadow::BeforeCollection();
  cycle::Abandon();
  roots.UnloadSome(kToTheEnd);
  ForgetHeldArrays();
  const int workers = MarkLiveObjects(roots, oldest_soft_use, in_parallel);
  pause.EndPhase("Phase 1: Mark live objects");
  roots.DropDead([](NarrowRef object) { return object == kNullRef || live_map.IsLive(object); });
  SetUnmarkedLoadersAside();
  roots.UnloadSome(kToTheEnd);
  pause.EndPhase("Phase 2: Unload classes");
  Compact(roots, !is_last_resort, in_parallel);
  shadow::AfterCollection();
  pause.EndPhase("Phase 3: Move objects");

  policy.AfterFullCollection(is_requested, pause.start_nanos(), MonotonicNanos());
  pause.End(workers);
  roots.AfterCollection(true);
  roots.AfterUnloading();
  Verify(roots, "after a full collection");
}

// Returns whether a full collection was among them.
bool RunWhatIsDue(Roots& roots, const char* cause) {
  if (!policy.PrefersFullCollection()) {
    RunMinor(roots, cause);
    if (!policy.IsOldOverfull() || !roots.MayMoveOldObjects()) return false;
  }
  RunFull(roots, cause, Effort::kNormal, false);
  return true;
}

// The young generation is empty, so the object may have all the room that is left.
Object* AllocateAfterFullCollection(Tlab& tlab, size_t bytes) {
  if (Object* object = TryAllocate(tlab, bytes)) return object;
  const uintptr_t limit = spaces.old.start + HeapLimitWithLoan();
  if (spaces.old.top + bytes > limit) return nullptr;
  Object* object = AllocateOld(tlab, bytes, limit);
  if (object == nullptr) {
    policy.GiveUpEden();
    object = AllocateOld(tlab, bytes, limit);
  }
  policy.AfterOldGrew();
  return object;
}

Object* AllocateAfterMinorCollection(Tlab& tlab, size_t bytes) {
  Object* object = TryAllocate(tlab, bytes);
  if (object != nullptr || !policy.IsPretenuring()) return object;
  policy.GiveUpPretenuring();
  return TryAllocate(tlab, bytes);
}

// Null if that takes a full collection.
Object* AllocateBesideCycle(Roots& roots, Tlab& tlab, size_t bytes) {
  if (!PrefersCycle() || policy.PrefersFullCollection()) return nullptr;
  RunMinor(roots, kAllocationFailure,
           policy.AdmitsToOld(bytes) ? std::nullopt : std::optional(CycleAim::kRoom));
  Object* object = AllocateOld(tlab, bytes, policy.OldEndLimit());
  if (object == nullptr && spaces.old.top + bytes <= policy.OldEndLimit()) {
    policy.GiveUpEden();
    object = AllocateOld(tlab, bytes, policy.OldEndLimit());
  }
  policy.AfterLargeObject();
  return object;
}

}  // namespace

std::string InitializeHeap() {
  HeapSizes sizes;
  if (std::string problem = ComputeHeapSizes(sizes); !problem.empty()) return problem;
  *barrier::referent_switch = barrier::is_watching = flags.verify_barriers;
  const size_t asked_bytes = flags.max_heap_size;
  if (!ReserveSpaces(sizes)) {
    return fmt::format("Could not reserve enough space for {}KB object heap: lower -Xmx",
                       asked_bytes / kKiB);
  }
  if (flags.max_heap_size < asked_bytes && WasGiven(&flags.max_heap_size)) {
    LOG(kGc, kWarning, "-Xmx is lowered to {}m: this process has taken the other low addresses",
        flags.max_heap_size / kMiB);
  }
  if (!CommitUpTo(spaces.old, spaces.old.start + sizes.min.old) ||
      !CommitUpTo(spaces.eden, spaces.eden.start + sizes.min.eden)) {
    return fmt::format("The system refused {}KB of memory for the initial object heap: lower -Xms",
                       sizes.min.usable() / kKiB);
  }
  policy.Start(MonotonicNanos());
  if (flags.always_pre_touch) {
    Touch(spaces.old, sizes.min.old);
    Touch(spaces.eden, sizes.min.eden);
    for (Space& space : spaces.survivors) Touch(space, sizes.min.survivor);
  }
  OpenAccounts();
  return {};
}

void ReleaseHeap() {
  cycle::Abandon();
  ForgetHeldArrays();
  ForgetResidencePlan();
  WantPagesReady({});
  AfterPopulating([] { ReleaseSpaces(); });
  PendingReferences() = kNullRef;
}

bool IsYoung(NarrowRef object) { return AddressOf(DecodeRaw(object)) >= spaces.young_start(); }

void CollectYoung(Roots& roots, const char* cause) { RunWhatIsDue(roots, cause); }

bool IsMinorCollectionEnough(size_t bytes) {
  return (MayFitEden(bytes) || PrefersCycle()) && !policy.PrefersFullCollection();
}

void StartCycle(Roots& roots, const char* cause, CycleAim aim) {
  if (policy.PrefersFullCollection()) return RunFull(roots, cause, Effort::kNormal, false);
  RunMinor(roots, cause, aim);
}

void CollectAll(Roots& roots, const char* cause, Effort effort) {
  RunFull(roots, cause, effort, true);
}

Object* CollectAndAllocate(Roots& roots, Tlab& tlab, size_t bytes) {
  policy.BeforeCollectingFor(bytes);
  const bool may_fit_eden = MayFitEden(bytes);
  if (!may_fit_eden || !RunWhatIsDue(roots, kAllocationFailure)) {
    if (Object* object = may_fit_eden ? AllocateAfterMinorCollection(tlab, bytes) : nullptr)
      return object;
    if (Object* object = AllocateBesideCycle(roots, tlab, bytes)) return object;
    if (!roots.MayMoveOldObjects()) return nullptr;
    RunFull(roots, kAllocationFailure, Effort::kNormal, false);
  }
  if (!policy.IsStarved()) {
    if (Object* object = AllocateAfterFullCollection(tlab, bytes)) return object;
  }
  RunFull(roots, kAllocationFailure, Effort::kLastResort, false);
  if (!policy.IsStarved()) return AllocateAfterFullCollection(tlab, bytes);
  policy.AfterGivingUp();
  return nullptr;
}

}  // namespace siphon
