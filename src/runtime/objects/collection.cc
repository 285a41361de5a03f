#include "runtime/objects/collection.h"

#include <algorithm>
#include <utility>

#include "base/flags.h"
#include "heap/cycle.h"
#include "heap/evacuation.h"
#include "heap/held_arrays.h"
#include "heap/inspection.h"
#include "heap/ready_pages.h"
#include "heap/references.h"
#include "heap/workers.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/loading/unloading.h"
#include "runtime/objects/cycles.h"
#include "runtime/objects/string_table.h"
#include "thread/resting_threads.h"
#include "thread/threads.h"
#include "thread/vm_events.h"

namespace siphon {
namespace {

// Under StressGCInterval, one collection in this many is a full one.
constexpr int64_t kStressFullPeriod = 8;
constexpr int kMostAwaitedCycles = 2;

// How long a full collection that a cycle can stand in for waits for critical sections.
constexpr int64_t kPatienceNanos = 250'000'000;
constexpr int64_t kNoDeadline = INT64_MAX;

// False if the deadline has come first.
bool AwaitZero(Thread& self, uint32_t& count, int64_t deadline = kNoDeadline) {
  const BlockedScope blocked(self);
  for (uint32_t seen; (seen = LoadAcquire(count)) != 0;) {
    const int64_t nanos = deadline - MonotonicNanos();
    if (nanos <= 0) return false;
    FutexWait(count, seen, deadline == kNoDeadline ? kForever : nanos);
  }
  return true;
}

struct State {
  Mutex<LockRank::kCollectionClients> clients_lock;
  CollectionClient* clients[16] = {};
  size_t client_count GUARDED_BY(clients_lock) = 0;
  int64_t start_nanos = 0;
  int64_t stress_allocations = 0;
  size_t metaspace_threshold = 0;
  uint32_t unpinned_holders = 0;    // The threads that hold more arrays than can be pinned.
  uint32_t waiting_collectors = 0;  // While there are any, no critical section begins.
};
constinit State state;

// The arrays in a thread's critical sections. They stay pinned until the outermost one ends.
struct HeldArrays {
  struct Pin {
    NarrowRef array;
    NarrowBits* young_hold;
  };

  bool TryPin(NarrowRef array) {
    if (std::ranges::count(std::span(pins, count), array, &Pin::array) != 0) return true;
    if (count == std::size(pins)) return false;
    NarrowBits* young_hold = nullptr;
    if (IsYoung(array)) {
      young_hold = HoldYoungArray(array);
      if (young_hold == nullptr) return false;
    } else {
      PinOldObject(array);
    }
    pins[count++] = {array, young_hold};
    return true;
  }

  void UnpinAll() {
    for (const Pin& pin : std::span(pins, std::exchange(count, 0))) {
      pin.young_hold != nullptr ? ReleaseYoungArray(pin.young_hold) : UnpinOldObject(pin.array);
    }
  }

  Pin pins[8] = {};
  uint8_t count = 0;
  bool has_unpinned = false;
};
constinit thread_local HeldArrays held_arrays;

std::span<CollectionClient* const> Clients() {
  return {state.clients, LoadWithoutLock(&state.client_count)};
}

int64_t* SoftClock() {
  const Class* klass = ClassOf(CoreClass::kSoftReference);
  if (klass == nullptr || klass->mirror == nullptr || MirrorOf(klass) == nullptr) return nullptr;
  return &MirrorOf(klass)->At<int64_t>(core.offsets.soft_reference_clock);
}

void RaiseMetaspaceThreshold(size_t bytes) {
  const size_t next =
      std::max<size_t>((MetaspaceCommitted() + bytes) / 3 * 5, flags.metaspace_size);
  StoreRelease(state.metaspace_threshold, next);
}

void VisitStrongOutsideThreads(SlotVisitor visit) {
  VisitGlobalHandles(Strength::kStrong, visit);
  for (CollectionClient* client : Clients()) client->VisitStrongRoots(visit);
}

class AllRoots final : public Roots {
 public:
  void VisitStrong(SlotVisitor visit) override {
    ForEachThread([&](Thread& thread) { VisitThreadRoots(thread, visit); });
    VisitStrongOutsideThreads(visit);
  }
  void VisitStrongForMinor(SlotVisitor visit) override {
    VisitThreadRootsForMinor(visit);
    VisitYoungGlobalHandles(Strength::kStrong, visit);
    for (CollectionClient* client : Clients()) client->VisitStrongRoots(visit);
  }
  void VisitStrongForMarking(bool is_first, SlotVisitor visit) override {
    VisitThreadRootsForMarking(is_first, visit);
    VisitStrongOutsideThreads(visit);
  }
  void VisitStrongForEvacuation(SlotVisitor visit) override {
    VisitThreadRootsForEvacuation(visit);
    VisitStrongOutsideThreads(visit);
  }
  void VisitWeak(bool young_only, SlotVisitor visit) override {
    (young_only ? VisitYoungGlobalHandles : VisitGlobalHandles)(Strength::kWeak, visit);
    VisitInternedStrings(young_only, visit);
  }
  void VisitWeakForEvacuation(std::span<const NarrowRef> moved, SlotVisitor visit) override {
    VisitGlobalHandles(Strength::kWeak, visit);
    VisitEntriesOfStrings(moved, visit);
  }
  void BeginPurgingWeak(SlotVisitor visit) override {
    VisitGlobalHandles(Strength::kWeak, visit);
    BeginPurgingStrings();
  }
  bool PurgeSomeWeak() override { return PurgeSomeStrings(); }
  void VisitCode(bool young_only, SlotVisitor visit) override {
    for (CollectionClient* client : Clients()) client->VisitCodeRoots(young_only, visit);
  }
  bool ReviewSome(FunctionRef<bool(NarrowRef)> is_live) override {
    return std::ranges::any_of(
        Clients(), [&](CollectionClient* client) { return client->ReviewSomeCode(is_live); });
  }
  bool UnloadSome(FunctionRef<bool()> goes_on) override {
    const auto is_through = [&](CollectionClient* client) { return client->UnloadSome(goes_on); };
    return std::ranges::all_of(Clients(), is_through) && UnloadSomeClasses(goes_on);
  }
  void DropDead(FunctionRef<bool(NarrowRef)> is_live) override {
    for (CollectionClient* client : Clients()) client->DropDeadCode(is_live);
  }
  void ForEachTlab(FunctionRef<void(Tlab&)> visit) override {
    ForEachThread([&](Thread& thread) { visit(thread.tlab); });
  }
  int64_t SoftReferenceClock() override { return SoftClock() != nullptr ? *SoftClock() : 0; }
  bool MayMoveOldObjects() override { return LoadAcquire(array_holders) == 0; }
  void BeforeFullCollection() override {
    EndAllRests();
    for (CollectionClient* client : Clients()) client->BeforeFullCollection();
  }
  void AfterCollection(bool was_full) override {
    if (int64_t* clock = SoftClock()) {
      *clock = std::max(*clock, (MonotonicNanos() - state.start_nanos) / 1'000'000);
    }
    for (CollectionClient* client : Clients()) client->AfterCollection(was_full);
    was_full_ = was_full;
  }
  void AfterUnloading() override {
    for (CollectionClient* client : Clients()) client->AfterUnloading();
    if (!was_full_) RaiseMetaspaceThreshold(0);
  }

 private:
  bool was_full_ = false;
};
constinit AllRoots all_roots;

class AnnouncedCollection {
 public:
  AnnouncedCollection() { vm_events.collection_starts.Post(); }
  ~AnnouncedCollection() { vm_events.collection_ends.Post(); }
  AnnouncedCollection(const AnnouncedCollection&) = delete;
};

// Runs `collect` at a safepoint at which no critical section is in its way. False if there has been
// none by the deadline.
bool StopAndCollect(Thread& self, const char* reason, FunctionRef<bool()> is_minor_enough,
                    FunctionRef<void(Roots&)> collect, int64_t deadline = kNoDeadline) {
  const PopulatingOnHold on_hold;
  bool has_waited = false;
  uint32_t* holders = nullptr;
  do {
    const SafepointScope safepoint(self, reason);
    LetThreadsRestOn();
    holders = is_minor_enough() ? &state.unpinned_holders : &array_holders;
    if (LoadAcquire(*holders) == 0) {
      MayCollect();  // The safepoint may be a nested one.
      collect(all_roots);
      holders = nullptr;
    } else if (!std::exchange(has_waited, true)) {
      FetchAdd(state.waiting_collectors, 1U);
    }
  } while (holders != nullptr && AwaitZero(self, *holders, deadline));
  if (has_waited) {
    FetchAdd(state.waiting_collectors, -1U);
    FutexWake(state.waiting_collectors);
  }
  if (HasPendingReferences()) AnnouncePendingReferences();
  WakeMarkers();
  return holders == nullptr;
}

constexpr auto kNever = [] { return false; };

void Leave(uint32_t& holders) {
  if (FetchAdd(holders, -1U) == 1 && LoadAcquire(state.waiting_collectors) != 0) FutexWake(holders);
}

void CollectForStress(Thread& self) {
  const int64_t count = FetchAdd(state.stress_allocations, int64_t{1}) + 1;
  if (count % flags.stress_gc_interval != 0 || self.critical_depth != 0) return;
  const auto is_minor_enough = [] { return IsMinorCollectionEnough(0); };
  StopAndCollect(self, "Stress", is_minor_enough, [&](Roots& roots) {
    const AnnouncedCollection announced;
    if (count / flags.stress_gc_interval % kStressFullPeriod == 0 && roots.MayMoveOldObjects()) {
      CollectAll(roots, "Stress");
    } else {
      CollectYoung(roots, "Stress");
    }
  });
}

void MakePagesReadyIfDue(Thread& self) {
  if (const std::optional<PagesToCopyInto> pages = TakePagesToMakeReady()) {
    const BlockedScope blocked(self);
    MakePagesReady(*pages);
  }
}

// Not counting the loaders that never die.
size_t UnloadableMetadata() {
  size_t bytes = 0;
  ForEachLoaderData(
      [&](LoaderData& data) { bytes += data.is_builtin ? 0 : data.arena.committed(); });
  return flags.class_unloading ? bytes : 0;
}

}  // namespace

std::string InitializeHeapAndRoots() {
  state.start_nanos = MonotonicNanos();
  state.metaspace_threshold = flags.metaspace_size;
  return InitializeHeap();
}

Ref<> AllocateOrCollect(Thread& self, size_t bytes) {
  MayCollect();
  if (flags.stress_gc_interval != 0) CollectForStress(self);
  if (flags.stress_gc_cycles) WakeMarkers();
  if (self.critical_depth == 0) {
    HelpCycleIfBehind(self);
    MakePagesReadyIfDue(self);
  }
  bool needs_full = false;
  for (int cycles = 0;;) {
    const int64_t collections = CollectionCount();
    const int64_t full_collections = GetCollectorTotals(Collector::kFull).count;
    Ref<> object(TryAllocate(self.tlab, bytes));
    if (object != nullptr) return object;
    if (self.critical_depth != 0) return Ref<>(TryAllocateWithoutCollecting(self.tlab, bytes));
    // A cycle that is under way may have marked much that has died since, so one more may follow.
    if (cycles < kMostAwaitedCycles && NeedsCycleBefore(bytes)) {
      const bool is_under_way = cycles == 0 && IsCycleReclaiming();
      cycles = is_under_way ? 1 : kMostAwaitedCycles;
      is_under_way ? FinishCycle(self) : RunWholeCycle(self, "Allocation Failure");
      continue;
    }
    bool is_settled = false;
    const auto is_minor_enough = [&] { return !needs_full && IsMinorCollectionEnough(bytes); };
    StopAndCollect(self, "CollectForAllocation", is_minor_enough, [&](Roots& roots) {
      // Another thread may have been first. Minor collections go on during the wait for a full one.
      if (GetCollectorTotals(Collector::kFull).count != full_collections) return;
      if (CollectionCount() != collections && is_minor_enough()) return;
      const AnnouncedCollection announced;
      object = Ref<>(CollectAndAllocate(roots, self.tlab, bytes));
      is_settled = object != nullptr || roots.MayMoveOldObjects();
      needs_full = !is_settled;
    });
    if (is_settled) return object;
  }
}

Roots& VmRoots() { return all_roots; }

void CollectIf(Thread& self, const char* reason, FunctionRef<bool()> is_wanted,
               FunctionRef<void(Roots&)> collect) {
  MayCollect();
  StopAndCollect(
      self, reason, [] { return IsMinorCollectionEnough(0); },
      [&](Roots& roots) {
        if (!is_wanted()) return;
        const AnnouncedCollection announced;
        collect(roots);
      });
}

void CollectFully(Thread& self, const char* cause, bool clear_soft_references) {
  MayCollect();
  if (self.critical_depth != 0) return;
  const auto collect = [&](Roots& roots) {
    const AnnouncedCollection announced;
    CollectAll(roots, cause, clear_soft_references ? Effort::kLastResort : Effort::kNormal);
  };
  const int64_t deadline = clear_soft_references ? kNoDeadline : MonotonicNanos() + kPatienceNanos;
  if (!StopAndCollect(self, "CollectFully", kNever, collect, deadline)) RunWholeCycle(self, cause);
}

void FinishUnloading() {
  all_roots.UnloadSome([] { return true; });
}

ThrowOr<void> EnsureMetaspace(Thread& self, size_t bytes) {
  MayCollect();
  const auto exceeds = [&](size_t bound) { return MetaspaceCommitted() + bytes > bound; };
  const auto is_full = [&] {
    return exceeds(flags.max_metaspace_size) || !EnsureBlocksAhead(bytes);
  };
  if (!exceeds(LoadAcquire(state.metaspace_threshold)) && !is_full()) return {};
  // A collection that could free little is not worth its pause until the limit is near.
  if (is_full()) {
    CollectFully(self, "Metadata GC Threshold");
  } else if (UnloadableMetadata() > MetaspaceCommitted() / 4) {
    CollectForMetadata(self);
  }
  if (is_full()) CollectFully(self, "Metadata GC Clear Soft References", true);
  if (is_full()) return ThrowOutOfMemory(self, Exhausted::kMetaspace);
  RaiseMetaspaceThreshold(bytes);
  return {};
}

Ref<> TakePendingReferences() {
  NarrowRef none = kNullRef, taken;
  __atomic_exchange(&PendingReferences(), &none, &taken, __ATOMIC_SEQ_CST);
  return Decode(taken);
}

bool HasPendingReferences() { return LoadAcquire(PendingReferences()) != kNullRef; }

void WaitForPendingReferences(Thread& self) {
  MayCollect();
  for (;;) {
    const uint32_t seen = LoadAcquire(PendingNews());
    if (HasPendingReferences()) return;
    const BlockedScope blocked(self);
    FutexWait(PendingNews(), seen);
  }
}

void EnterCritical(Thread& self, Handle<> array) {
  MayCollect();
  if (self.critical_depth == 0) {
    while (LoadAcquire(state.waiting_collectors) != 0) AwaitZero(self, state.waiting_collectors);
    FetchAdd(array_holders, 1U);
  }
  ++self.critical_depth;
  HeldArrays& held = held_arrays;
  if (!held.TryPin(Encode(array.get())) && !std::exchange(held.has_unpinned, true)) {
    FetchAdd(state.unpinned_holders, 1U);
  }
}

void ExitCritical(Thread& self) {
  if (self.critical_depth == 0 || --self.critical_depth != 0) return;
  HeldArrays& held = held_arrays;
  held.UnpinAll();
  if (std::exchange(held.has_unpinned, false)) Leave(state.unpinned_holders);
  Leave(array_holders);
}

void AddCollectionClient(CollectionClient* client) {
  const MutexLock lock(state.clients_lock);
  CHECK(state.client_count < std::size(state.clients));
  state.clients[state.client_count] = client;
  StoreRelease(state.client_count, state.client_count + 1);
}

}  // namespace siphon
