// One thread starts, without atomics. It calls the helpers only once the collection has proved
// long enough to repay waking them.
#include "heap/minor_collection.h"

#include <algorithm>
#include <ctime>

#include "base/check.h"
#include "base/flags.h"
#include "base/log.h"
#include "base/processor.h"
#include "heap/cards.h"
#include "heap/copy_buffer.h"
#include "heap/dirty_cards.h"
#include "heap/references.h"
#include "heap/workers.h"

namespace siphon {
namespace {

constexpr uint32_t kArraySlice = 256;
constexpr uint32_t kQueueSize = 16;
constexpr int kBatchSize = TaskStack::kHeadroom / 64;
// An object this near to the last one copied is probably in the cache, and part of one structure.
constexpr uint32_t kNearWords = 64;
// In tasks: about a millisecond. A helper that loses its processor holds up the pause.
constexpr size_t kWorkBeforeHelp = 40 * 1024;

// A copied object's header becomes this bit, which no class address has, and the copy's reference.
static_assert(sizeof(NarrowRef) <= sizeof(Object::status));
constexpr uint64_t kForwardedBit = 1;
constexpr int kAgeShift = 32 + Object::kAgeShift;

uint64_t& HeaderOf(Object* object) { return object->At<uint64_t>(0); }
bool IsForwarded(uint64_t header) { return (header & kForwardedBit) != 0; }
NarrowRef Forwardee(uint64_t header) { return RefFromBits(header >> 32); }

// A task is the address of a slot in the heap, a group of slots as in heap/dirty_cards.h, or the
// rest of an array from some index on.
Task ArrayTask(Object* array, uint32_t index) {
  return Task{BitsOf(Encode(array))} << 32 | index << 1 | 1;
}
bool IsArrayTask(Task task) { return (task & 1) != 0; }
bool IsSlotTask(Task task) { return (task & (kSlotGroupBit | 1)) == 0; }
NarrowRef& SlotOf(Task task) { return *reinterpret_cast<NarrowRef*>(task); }

// The lines around it too: what it refers to was often made just before or after it.
[[gnu::always_inline]] inline void Prefetch(NarrowRef object) {
  __builtin_prefetch(DecodeRaw(object), 1);
  __builtin_prefetch(&DecodeRaw(object)->At<char>(64), 1);
  __builtin_prefetch(BytesAt(AddressOf(DecodeRaw(object)) - 64), 1);
}

// What the workers of one collection share.
struct Scavenge {
  RefRange condemned;
  const MinorPlan& plan;
  RefRange newer_half{spaces.eden.start + spaces.eden.used() / 2, spaces.eden.top};
  TaskExchange exchange{};
  // In tasks, of the workers that have finished.
  size_t work = 0;
  size_t newer_work = 0;
};

class Scavenger {
 public:
  Scavenger(Scavenge& scavenge, bool is_parallel)
      : scavenge_(scavenge),
        condemned_(scavenge.condemned),
        young_start_(spaces.young_start()),
        tenuring_threshold_(scavenge.plan.tenuring_threshold),
        is_parallel_(is_parallel),
        old_buffer_(scavenge.plan.notes_promotions) {}

  CardCounts ScanCards() { return ScanDirtyCards(condemned_, scavenge_.plan.notes_cards, stack_); }

  void VisitRoot(NarrowRef& slot) {
    if (!condemned_.Contains(slot)) return;
    slot = Evacuate(slot, stack_.top);
    stack_.MakeRoom();
  }

  // Alone. False if it stopped because `budget` was spent.
  bool Trace(size_t budget) {
    while (!stack_.empty() && work_ < budget) RunBatch();
    return stack_.empty();
  }

  void TraceWithOthers() {
    is_parallel_ = true;
    do {
      while (!stack_.empty()) {
        RunBatch();
        scavenge_.exchange.ShareIfAsked(stack_);
      }
    } while (scavenge_.exchange.Steal(stack_));
    is_parallel_ = false;
  }

  void Revive(std::span<NarrowRef* const> slots) {
    discovers_ = false;
    for (NarrowRef* slot : slots) Enqueue(*slot);
    Trace(SIZE_MAX);
  }

  void Finish(MinorOutcome& outcome) {
    survivor_buffer_.Retire();
    old_buffer_.Retire();
    scavenge_.work += work_;
    scavenge_.newer_work += newer_work_;
    for (int age = 0; age < AgeTable::kAges; ++age) {
      outcome.kept_young[age] += copied_.kept_young[age];
      outcome.promoted[age] += copied_.promoted[age];
    }
  }

  size_t work() const { return work_; }

  DiscoveredReferences discovered;

 private:
  void Enqueue(NarrowRef& slot) {
    if (condemned_.Contains(slot)) stack_.Push(AddressOf(&slot));
  }

  [[gnu::noinline]] void RunBatch() {
    stack_.MakeRoom();
    Task* top = stack_.top;
    int done = 0;
    // Tasks wait in a queue for a few turns, while their objects arrive from memory.
    Task queue[kQueueSize];
    uint32_t head = 0;
    uint32_t tail = 0;
    NarrowBits last = 0;
    for (; done < kBatchSize; ++done) {
      Task task;
      // What was made together is copied together, so that it leaves one hole when it dies.
      if (top != stack_.bottom && IsSlotTask(top[-1]) &&
          BitsOf(SlotOf(top[-1])) - last + kNearWords <= 2 * kNearWords) {
        task = *--top;
      } else {
        while (tail - head < kQueueSize && top != stack_.bottom) {
          const Task next = queue[tail++ % kQueueSize] = *--top;
          if (IsSlotTask(next)) Prefetch(SlotOf(next));
        }
        if (head == tail) break;
        if (top - stack_.bottom > kQueueSize) __builtin_prefetch(&SlotOf(top[-int{kQueueSize}]));
        task = queue[head++ % kQueueSize];
        if (!IsSlotTask(task)) [[unlikely]] {
          stack_.top = top;
          Expand(task);
          top = stack_.top;
          continue;
        }
      }
      NarrowRef* slot = &SlotOf(task);
      last = BitsOf(*slot);
      const NarrowRef copy = Evacuate(*slot, top);
      *slot = copy;
      if (task < young_start_ && AddressOf(DecodeRaw(copy)) >= young_start_) MarkCard(slot);
    }
    while (tail != head) *top++ = queue[--tail % kQueueSize];
    stack_.top = top;
    work_ += done;
    // One object stands for its batch.
    if (scavenge_.newer_half.Contains(RefFromBits(last))) newer_work_ += done;
  }

  // Copies the object unless that has been done, and pushes the copy's slots at `top`, which stands
  // in for stack_.top so that it can stay in a register.
  [[gnu::always_inline]] NarrowRef Evacuate(NarrowRef reference, Task*& top) {
    Object* object = DecodeRaw(reference);
    uint64_t header = LoadAcquire(HeaderOf(object));
    if (IsForwarded(header)) return Forwardee(header);
    const Class* klass = FromAddress32<Class>(static_cast<uint32_t>(header));
    const ObjectKind kind = klass->kind;
    size_t size = klass->instance_size;
    if (kind >= ObjectKind::kMirror) {
      if (kind >= ObjectKind::kPrimitiveArray) {
        size = Array::SizeFor(klass->element_shift, static_cast<Array*>(object)->length);
      } else {
        size = kind == ObjectKind::kMirror
                   ? static_cast<Mirror*>(object)->size
                   : StackChunk::SizeFor(static_cast<StackChunk*>(object)->size);
      }
    }

    const uint32_t age = header >> kAgeShift & (AgeTable::kAges - 1);
    bool is_promoted = age >= tenuring_threshold_;
    uintptr_t address =
        is_promoted ? old_buffer_.TryAllocate(size) : survivor_buffer_.TryAllocate(size);
    const bool has_slack = address != 0 && size <= kLargestBuffered;
    if (address == 0) [[unlikely]] {
      address = AllocateSlowly(size, is_promoted);
      is_promoted = address < young_start_;
    }
    if (is_promoted) RecordObjectStart(address, address + size);
    Object* copy = ObjectAt(address);
    const uint64_t forwarded = uint64_t{BitsOf(Encode(copy))} << 32 | kForwardedBit;
    // The copy is filled in afterwards: other workers need only its address.
    if (!is_parallel_) {
      HeaderOf(object) = forwarded;
    } else if (uint64_t seen = header; !CompareAndSwap(HeaderOf(object), seen, forwarded))
        [[unlikely]] {
      WriteGap(address, address + size);
      return Forwardee(seen);
    }
    CopyBody(copy, object, size, has_slack);
    if (is_promoted) {
      copied_.promoted[age] += size;
    } else {
      header += uint64_t{age < AgeTable::kAges - 1} << kAgeShift;
      copied_.kept_young[age] += size;
    }
    HeaderOf(copy) = header;

    uint64_t bits = klass->reference_bits;
    if (kind == ObjectKind::kPlain && bits != 0) [[likely]] {
      const RefRange condemned = condemned_;
      do {
        const int field = __builtin_ctzll(bits);
        const NarrowRef target = FirstField(object)[field];
        if (condemned.Contains(target)) *top++ = AddressOf(FirstField(copy) + field);
        bits &= bits - 1;
      } while (bits != 0);
    } else if (kind == ObjectKind::kReferenceArray || !klass->reference_runs.empty()) {
      stack_.top = top;
      ScanUnusual(copy);
      top = stack_.top;
    }
    return Encode(copy);
  }

  [[gnu::always_inline]] static void CopyBody(Object* copy, Object* object, size_t size,
                                              bool has_slack) {
    if (!has_slack) [[unlikely]] {
      memcpy(copy, object, size);
      return;
    }
    size_t offset = 0;
    do {
      memcpy(&copy->At<char>(offset), &object->At<char>(offset), kCopyStep);
      offset += kCopyStep;
    } while (offset < size);
  }

  [[gnu::noinline]] void ScanUnusual(Object* object) {
    const ObjectKind kind = object->klass->kind;
    if (kind == ObjectKind::kReferenceArray) return ScanArray(object, 0);
    const NarrowRef* skipped = nullptr;
    // Only a full collection knows whether memory is short, so soft references are strong here.
    if (IsReferenceKind(kind) && kind != ObjectKind::kSoftReference && discovers_) {
      auto* reference = static_cast<ReferenceObject*>(object);
      if (IsActive(reference) && condemned_.Contains(reference->referent.Load())) {
        discovered.push_back(reference);
        skipped = &RawSlot(reference->referent);
      }
    }
    ForEachSlot(object, [&](NarrowRef& slot) {
      if (&slot != skipped) Enqueue(slot);
    });
  }

  [[gnu::noinline]] void Expand(Task task) {
    if (IsArrayTask(task)) {
      ScanArray(DecodeRaw(RefFromBits(task >> 32)), static_cast<uint32_t>(task) >> 1);
    } else {
      ForEachSlotOfGroup(task, [&](NarrowRef& slot) { Enqueue(slot); });
    }
  }

  [[gnu::noinline]] void ScanArray(Object* array, uint32_t first) {
    std::span<NarrowRef> slots = ElementSlots(array).subspan(first);
    if (slots.size() > kArraySlice) {
      stack_.Push(ArrayTask(array, first + kArraySlice));
      slots = slots.first(kArraySlice);
    }
    // Backwards, so that the elements are copied in their order.
    for (size_t i = slots.size(); i-- > 0;) Enqueue(slots[i]);
  }

  [[gnu::noinline]] uintptr_t AllocateSlowly(size_t size, bool is_promoted) {
    work_ += size / kCardSize;
    if (!is_promoted) {
      if (const uintptr_t address = survivor_buffer_.Allocate(size)) return address;
      if (size <= kLargestBuffered) tenuring_threshold_ = 0;
    }
    return old_buffer_.Allocate(size);
  }

  Scavenge& scavenge_;
  const RefRange condemned_;
  const uintptr_t young_start_;
  uint32_t tenuring_threshold_;  // 0 once the survivor space is full.
  bool is_parallel_;
  bool discovers_ = true;
  size_t work_ = 0;
  size_t newer_work_ = 0;
  TaskStack stack_;
  SurvivorBuffer survivor_buffer_;
  OldBuffer old_buffer_;
  MinorOutcome copied_;
};

double ThreadNanos() {
  timespec now{};
  CHECK(clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now) == 0);
  return static_cast<double>(now.tv_sec) * 1e9 + static_cast<double>(now.tv_nsec);
}

double Share(size_t part, size_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole + 1);
}

void VisitYoungLoaderRoots(FunctionRef<void(const LoaderData&, NarrowRef&)> visit) {
  FilterLoadersWithYoungRoots([&](LoaderData& data) {
    bool has_any = false;
    for (RootChunk* chunk = data.roots; chunk != nullptr; chunk = chunk->next) {
      if (!chunk->may_hold_young) continue;
      bool holds_young = false;
      for (NarrowRef& slot : chunk->slots()) {
        visit(data, slot);
        holds_young |= IsYoung(slot);
      }
      has_any |= chunk->may_hold_young = holds_young;
    }
    return has_any;
  });
}

void TraceInParallel(Scavenge& scavenge, Scavenger& leader, MinorOutcome& outcome) {
  Mutex<LockRank::kCollectionResults> lock;
  DiscoveredReferences discovered;
  outcome.workers = RunOnWorkers([&](bool is_caller) {
    if (is_caller) return leader.TraceWithOthers();
    if (!scavenge.exchange.Join()) return;
    Scavenger helper(scavenge, true);
    helper.TraceWithOthers();
    const MutexLock locked(lock);
    helper.Finish(outcome);
    discovered.insert(discovered.end(), helper.discovered.begin(), helper.discovered.end());
  });
  leader.discovered.insert(leader.discovered.end(), discovered.begin(), discovered.end());
}

}  // namespace

void ForwardToItself(Object* object) {
  HeaderOf(object) = uint64_t{BitsOf(Encode(object))} << 32 | kForwardedBit;
}

MinorOutcome RunMinorCollection(Roots& roots, const MinorPlan& plan) {
  const double start = ThreadNanos();
  Space& from = spaces.from();
  const RefRange condemned(std::min(from.start, spaces.eden.start),
                           std::max(from.top, spaces.eden.top));
  Scavenge scavenge{condemned, plan};
  MinorOutcome outcome{.eden_bytes = spaces.eden.used()};
  Scavenger leader(scavenge, false);
  const CardCounts cards = leader.ScanCards();
  outcome.dirty_cards = cards.dirty;
  const double cards_end = ThreadNanos();

  const auto visit_and_note = [&](NarrowRef& slot, bool is_wanted) {
    leader.VisitRoot(slot);
    if (plan.notes_roots && is_wanted) outcome.noted_roots.push_back(slot);
  };
  roots.VisitStrongForMinor([&](NarrowRef& slot) { leader.VisitRoot(slot); });
  roots.VisitCode(true, [&](NarrowRef& slot) { visit_and_note(slot, true); });
  VisitYoungLoaderRoots(
      [&](const LoaderData& data, NarrowRef& slot) { visit_and_note(slot, data.is_marked != 0); });
  leader.VisitRoot(PendingReferences());
  const double roots_end = ThreadNanos();
  if (!leader.Trace(flags.parallel_gc_threads > 1 ? kWorkBeforeHelp : SIZE_MAX)) {
    TraceInParallel(scavenge, leader, outcome);
  }

  const auto survives = [&](NarrowRef& slot) {
    if (!condemned.Contains(slot)) return true;
    const uint64_t header = HeaderOf(DecodeRaw(slot));
    if (IsForwarded(header)) slot = Forwardee(header);
    return IsForwarded(header);
  };
  ReferenceProcessor references;
  leader.Revive(references.BeforeRevival(leader.discovered, survives));
  references.AfterRevival(leader.discovered, survives);
  const double tracing_end = ThreadNanos();
  roots.VisitWeak(true, [&](NarrowRef& slot) {
    if (!survives(slot)) slot = kNullRef;
  });

  leader.Finish(outcome);
  outcome.leader_share = Share(leader.work() + 1, scavenge.work);
  outcome.newer_share = Share(scavenge.newer_work, scavenge.work);
  spaces.eden.LowerTop(spaces.eden.start);
  from.LowerTop(from.start);
  spaces.current_survivor = 1 - spaces.current_survivor;
  // Cards with no young object in them are dirtied by the program's pace, not by its allocation.
  const double useful_share = Share(cards.useful, cards.dirty);
  outcome.variable_nanos = tracing_end - roots_end + (cards_end - start) * useful_share;
  outcome.fixed_nanos = ThreadNanos() - start - outcome.variable_nanos;
  LOG(kGcPhases, kDebug,
      "GC({}) Processor time: {} cards {:.3f}ms, roots {:.3f}ms, copying {:.3f}ms",
      CollectionCount(), cards.dirty, (cards_end - start) / 1e6, (roots_end - cards_end) / 1e6,
      (tracing_end - roots_end) / 1e6);
  return outcome;
}

}  // namespace siphon
