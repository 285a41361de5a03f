#include "heap/cycle.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/check.h"
#include "base/flags.h"
#include "base/log.h"
#include "heap/allocator.h"
#include "heap/cards.h"
#include "heap/clearing.h"
#include "heap/concurrent_marking.h"
#include "heap/cycle_steps.h"
#include "heap/evacuation.h"
#include "heap/held_arrays.h"
#include "heap/holes.h"
#include "heap/pause.h"
#include "heap/policy.h"
#include "heap/verifier.h"

namespace siphon {
namespace {

// Shares of the pause's goal, after which it takes on no more.
constexpr double kFinishingShare = 0.7;
constexpr double kEvacuatingShare = 0.6;
constexpr double kUnloadingShare = 0.6;
constexpr double kNanosPerChangedCard = 200;
constexpr int64_t kLeastFinishingNanos = 1'000'000;
// Each pause that fails to finish a marking halves Eden.
constexpr int kMostEdenHalvings = 3;
// After so many pauses have failed to finish a marking, each may take longer than the last.
constexpr int kPatientAttempts = 6;
// The markers may fall behind for this much of the room that the cycle began with.
constexpr double kHeadStart = 0.2;
constexpr int kSweepEffort = 16;
// A pause does so much unloading even if its time is up.
constexpr int64_t kLeastUnloadingNanos = 500'000;

struct Cycle {
  CyclePhase phase = CyclePhase::kIdle;
  CycleAim aim = CycleAim::kRoom;
  ConcurrentMarking* marking = nullptr;
  int attempts = 0;
  bool has_reviewed_roots = false;
  bool is_unloading = false;
  bool is_swept = false;
  bool is_sweep_news = false;  // The policy has not seen what it found.
  int64_t id = 0;
  int64_t start_nanos = 0;
  int64_t sweep_start_nanos = 0;
  int64_t work_nanos = 0;
  size_t taken_at_start = 0;
  size_t room_at_start = 0;
  size_t open_room_at_start = 0;
};
constinit Cycle state;
constinit Mutex<LockRank::kSweep> sweep_lock;

double MillisSince(int64_t nanos) { return static_cast<double>(MonotonicNanos() - nanos) / 1e6; }

int64_t AfterShareOfGoal(int64_t start_nanos, double share) {
  return start_nanos + static_cast<int64_t>(share * PauseGoalNanos());
}

constexpr auto kIsKnownLive = [](NarrowRef object) {
  const uintptr_t address = AddressOf(DecodeRaw(object));
  return object == kNullRef || IsYoung(object) ||
         (Peek(live_map.bits[address]) >> LiveMap::BitOf(address) & 1) != 0;
};

void EndReclaiming() {
  LOG(kGc, kInfo, "GC({}) Concurrent Mark Cycle {:.3f}ms", state.id,
      MillisSince(state.start_nanos));
  StoreRelease(state.phase, IsEvacuationPlanned() ? CyclePhase::kEvacuating : CyclePhase::kIdle);
}

// Dead referents and entries of weak tables go first, as only the live map tells them.
void SweepSlice(Roots& roots, int effort) REQUIRES(sweep_lock) {
  if (ClearSome() || roots.PurgeSomeWeak() || SurveySome()) return;
  for (; SweepSome(); effort -= kSweepEffort) {
    if (effort <= kSweepEffort) return;
  }
  LOG(kGcPhases, kInfo, "GC({}) Concurrent Sweep {:.3f}ms", state.id,
      MillisSince(state.sweep_start_nanos));
  state.is_swept = state.is_sweep_news = true;
  if (!state.is_unloading) EndReclaiming();
}

CycleNeed MarkSlice(Roots& roots, int effort) {
  using enum ConcurrentMarking::Progress;
  const auto progress = state.marking->MarkSome(effort);
  if (progress == kOthersAreBusy) return CycleNeed::kPatience;
  if (progress == kWorked || roots.ReviewSome(kIsKnownLive)) return CycleNeed::kWork;
  StoreRelease(state.has_reviewed_roots, true);
  return CycleNeed::kPause;
}

CycleNeed DoSlice(Roots& roots, int effort) {
  if (PhaseOfCycle() == CyclePhase::kMarking) return MarkSlice(roots, effort);
  if (!sweep_lock.TryLock()) return CycleNeed::kPatience;
  const bool only_unloads = state.is_swept && state.is_unloading;
  if (!state.is_swept) SweepSlice(roots, effort);
  sweep_lock.Unlock();
  return only_unloads ? CycleNeed::kPause : CycleNeed::kWork;
}

bool TryToFinishMarking(Roots& roots, size_t dirty_cards, int64_t pause_start_nanos) {
  const int64_t now = MonotonicNanos();
  // The cards that the minor collection has scanned must be scanned again, whatever the goal. But
  // first Eden gets the chance to shrink, which leaves fewer.
  const int64_t for_cards = state.attempts >= kMostEdenHalvings ? (now - pause_start_nanos) / 2 : 0;
  const int64_t usual = std::max({AfterShareOfGoal(pause_start_nanos, kFinishingShare) - now,
                                  for_cards, kLeastFinishingNanos});
  const double stretch = std::pow(1.5, std::clamp(++state.attempts - kPatientAttempts, 0, 30));
  const double nanos = std::min(static_cast<double>(usual) * stretch, 1e12);
  if (static_cast<double>(dirty_cards) * kNanosPerChangedCard > nanos) {
    state.marking->BeginPass(roots);
    return false;
  }
  return state.marking->TryToFinish(roots, now + static_cast<int64_t>(nanos));
}

void EndMarking(Roots& roots) {
  const size_t live = state.marking->marked_bytes();
  LOG(kGcPhases, kInfo, "GC({}) Concurrent Mark {:.3f}ms, {}K live, finished at attempt {}",
      state.id, MillisSince(state.start_nanos), live / kKiB, state.attempts);
  if (flags.stress_gc_cycles || flags.verify_heap) {
    const std::string fault = FindMarkingFault(roots, state.marking->references());
    if (!fault.empty()) Fatal("a concurrent marking is incomplete: {}", fault);
  }
  BeginClearing(state.marking->references(), Clearing::kAfterMarking);
  delete std::exchange(state.marking, nullptr);
  // A few references are not worth the barrier's slow path.
  if (!flags.stress_gc_cycles) ClearSome();
  roots.DropDead(kIsKnownLive);
  SetUnmarkedLoadersAside();
  state.is_unloading = true;

  const bool shrinks = state.aim == CycleAim::kShrinking;
  policy.AfterMarking(live, state.work_nanos, shrinks);
  const Discarding discarding = shrinks                      ? Discarding::kPages
                                : policy.IsOldOverextended() ? Discarding::kHugePages
                                                             : Discarding::kNone;
  StartSweep(live, discarding);
  PlanEvacuation(policy.WantedEmptyBytes(shrinks));
  roots.BeginPurgingWeak([&](NarrowRef& slot) {
    if (!kIsKnownLive(slot)) slot = kNullRef;
  });
  state.sweep_start_nanos = MonotonicNanos();
  StoreRelease(state.phase, CyclePhase::kSweeping);
}

// True if that was the last of it.
bool Unload(Roots& roots, int64_t pause_start_nanos) {
  const int64_t deadline = std::max(AfterShareOfGoal(pause_start_nanos, kUnloadingShare),
                                    MonotonicNanos() + kLeastUnloadingNanos);
  state.is_unloading = !roots.UnloadSome([&] { return MonotonicNanos() < deadline; });
  if (!state.is_unloading && state.is_swept) EndReclaiming();
  return !state.is_unloading;
}

void Evacuate(Roots& roots, int64_t pause_start_nanos) {
  const int64_t deadline = AfterShareOfGoal(pause_start_nanos, kEvacuatingShare);
  EvacuateSome(roots, policy.OldEndLimit(),
               [&] { return !flags.stress_gc_cycles && MonotonicNanos() < deadline; });
  policy.NoteOpenRoom();
  if (!IsEvacuationPlanned()) StoreRelease(state.phase, CyclePhase::kIdle);
}

double Share(size_t part, size_t whole) {
  return static_cast<double>(part) / static_cast<double>(std::max<size_t>(whole, 1));
}

}  // namespace

CyclePhase PhaseOfCycle() { return LoadAcquire(state.phase); }

int64_t CycleStartNanos() { return state.start_nanos; }

CycleNeed AdvanceCycle(Roots& roots, int effort) {
  const CyclePhase phase = PhaseOfCycle();
  if (phase == CyclePhase::kIdle) return CycleNeed::kNothing;
  if (phase == CyclePhase::kEvacuating) return CycleNeed::kPause;
  const int64_t start = MonotonicNanos();
  const CycleNeed need = DoSlice(roots, effort);
  FetchAdd(state.work_nanos, MonotonicNanos() - start);
  return need;
}

int64_t NanosUntilCyclePause() {
  const CollectionRecord& last = GetCollectorTotals(Collector::kMinor).last;
  const bool can_wait = PhaseOfCycle() == CyclePhase::kEvacuating && !policy.IsOpenRoomScarce();
  return last.end_nanos + (last.end_nanos - last.start_nanos) * (can_wait ? 8 : 1) -
         MonotonicNanos();
}

// What a pause has to do for the cycle grows with what it has copied, and with the cards that were
// dirtied while Eden filled.
double CopyingShareBesideCycle() {
  if (PhaseOfCycle() == CyclePhase::kMarking)
    return 1.0 / (1 << std::min(state.attempts, kMostEdenHalvings));
  return IsEvacuationPlanned() ? 0.5 : 1;
}

bool IsCycleBehind() {
  const CyclePhase phase = PhaseOfCycle();
  if (phase == CyclePhase::kSweeping) {
    // A sweep is brief, so it is cheaper to do it now than to grow the heap.
    const size_t wanted = 2 * (policy.IsPretenuring() ? kPlotSize : policy.PendingPromotion());
    return policy.IsOpenRoomScarce() ||
           (UnsweptDeadBytes() > kPlotSize && CountHoles().all < wanted);
  }
  if (phase != CyclePhase::kMarking) return false;
  // All that was there at the start may be live, and all that has come since.
  const size_t taken = OldTakenBytes();
  const size_t pending = policy.PendingPromotion();
  const size_t open_room = policy.OpenRoom();
  const double spent =
      std::max(Share(taken - std::min(taken, state.taken_at_start) + pending, state.room_at_start),
               Share(state.open_room_at_start - std::min(open_room, state.open_room_at_start),
                     state.open_room_at_start));
  return Share(state.marking->marked_bytes(), taken) < (spent - kHeadStart) / (1 - kHeadStart);
}

bool IsCycleUrgent() { return PhaseOfCycle() != CyclePhase::kIdle && policy.IsOpenRoomExhausted(); }

bool PrefersCycle() {
  return policy.UsesCycles() &&
         (!policy.IsFullCollectionBrief() || LoadAcquire(array_holders) != 0);
}

bool NeedsCycleBefore(size_t bytes) {
  return !MayFitEden(bytes) && PrefersCycle() && policy.IsCycleNeededFor(bytes);
}

size_t ReturnableBytes() {
  const size_t resident = spaces.old.used() + spaces.eden.capacity();
  return resident - std::min(resident, spaces.sizes.min.old + spaces.sizes.min.eden);
}

namespace cycle {

void Prepare(MinorPlan& plan) {
  plan.notes_roots = state.phase == CyclePhase::kMarking;
  plan.notes_promotions = IsEvacuationPlanned();
  plan.notes_cards = plan.notes_roots || plan.notes_promotions;
}

Milestones Continue(Roots& roots, const MinorOutcome& outcome, int64_t pause_start_nanos) {
  if (state.phase == CyclePhase::kMarking) {
    const bool is_ready = state.has_reviewed_roots && state.marking->IsDrained();
    state.marking->AddRoots(outcome.noted_roots);
    if (!is_ready || !TryToFinishMarking(roots, outcome.dirty_cards, pause_start_nanos)) return {};
    EndMarking(roots);
    // Under stress the program gets to run among the dead classes.
    return {true, !flags.stress_gc_cycles && Unload(roots, pause_start_nanos)};
  }
  if (std::exchange(state.is_sweep_news, false)) policy.AfterSweep();
  RememberChangedCards();
  if (state.is_unloading) return {.has_unloaded = Unload(roots, pause_start_nanos)};
  if (state.phase == CyclePhase::kEvacuating) Evacuate(roots, pause_start_nanos);
  return {};
}

void Begin(Roots& roots, CycleAim aim) {
  EndEvacuation();
  const size_t taken = OldTakenBytes();
  state = {.phase = CyclePhase::kMarking,
           .aim = aim,
           .id = CollectionCount(),
           .start_nanos = MonotonicNanos(),
           .taken_at_start = taken,
           .room_at_start = policy.RoomForCycle(taken),
           .open_room_at_start = policy.OpenRoom()};
  LOG(kGc, kInfo, "GC({}) Concurrent Mark Cycle", state.id);
  state.marking =
      new ConcurrentMarking(roots, roots.SoftReferenceClock() - policy.SoftReferenceMillis());
}

void Abandon() {
  FinishClearing();
  EndEvacuation();
  ForgetHoles();
  if (IsCycleReclaiming()) {
    LOG(kGc, kInfo, "GC({}) Concurrent Mark Abort", state.id);
    live_map.bits.Clear(spaces.old.start, spaces.old.top);
    TakeChangedCards(spaces.old.start, spaces.old.top, [](uintptr_t /*card*/) {});
    AbandonSweep();
  }
  delete state.marking;
  state = {};
}

}  // namespace cycle

bool IsKnownDead(NarrowRef object) {
  const uintptr_t address = AddressOf(DecodeRaw(object));
  return address >= Unswept().start && address < Unswept().end && !live_map.IsLive(object);
}

}  // namespace siphon
