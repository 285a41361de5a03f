// One thread starts, without atomics. It calls the helpers only once the collection has proved
// long enough to repay waking them.
#include "heap/minor_collection.h"

#include <algorithm>

#include "base/check.h"
#include "base/flags.h"
#include "base/processor.h"
#include "heap/cards.h"
#include "heap/references.h"
#include "heap/workers.h"

namespace siphon {
namespace {

constexpr size_t kBufferSize = 32 * kKiB;
constexpr size_t kLargestBuffered = kBufferSize / 16;
// Objects up to this size are copied as if they had it, which spares a loop.
constexpr size_t kCopyStep = 32;
constexpr size_t kStripeSize = 256 * kCardSize;
constexpr uint32_t kArraySlice = 256;
constexpr uint32_t kQueueSize = 16;
constexpr int kBatchSize = TaskStack::kHeadroom / 64;
// In tasks and dirty cards: about a fifth of a millisecond.
constexpr size_t kWorkBeforeHelp = 16 * 1024;

// A copied object's header becomes this bit, which no class address has, and the copy's reference.
static_assert(sizeof(NarrowRef) <= sizeof(Object::status));
constexpr uint64_t kForwardedBit = 1;
constexpr int kAgeShift = 32 + Object::kAgeShift;

uint64_t& HeaderOf(Object* object) { return object->At<uint64_t>(0); }
bool IsForwarded(uint64_t header) { return (header & kForwardedBit) != 0; }
NarrowRef Forwardee(uint64_t header) { return RefFromBits(header >> 32); }

// A task is the address of a slot in the heap, or the rest of an array from some index on.
Task ArrayTask(Object* array, uint32_t index) {
  return Task{BitsOf(Encode(array))} << 32 | index << 1 | 1;
}
bool IsArrayTask(Task task) { return (task & 1) != 0; }

// The next line too: the object may reach into it, and what it refers to was often made next.
void Prefetch(NarrowRef object) {
  __builtin_prefetch(DecodeRaw(object), 1);
  __builtin_prefetch(&DecodeRaw(object)->At<char>(64), 1);
}

// What the workers of one collection share.
struct Scavenge {
  RefRange condemned;
  uintptr_t old_top;  // Before any promotion.
  uint32_t tenuring_threshold;
  alignas(64) uintptr_t next_stripe = spaces.old.start;
  TaskExchange exchange{};
};

// A worker's piece of a space. kCopyStep bytes beyond `end` belong to it too.
struct CopyBuffer {
  uintptr_t top = 0;
  uintptr_t end = 0;
};

class Scavenger {
 public:
  Scavenger(Scavenge& scavenge, bool is_parallel)
      : scavenge_(scavenge),
        condemned_(scavenge.condemned),
        young_start_(spaces.young_start()),
        tenuring_threshold_(scavenge.tenuring_threshold),
        is_parallel_(is_parallel) {}

  void VisitRoot(NarrowRef& slot) {
    if (!condemned_.Contains(slot)) return;
    slot = Evacuate(slot, stack_.top);
    stack_.MakeRoom();
  }

  // Alone. False if it stopped because `budget` was spent.
  bool Trace(size_t budget) {
    do {
      while (!stack_.empty() && work_ < budget) RunBatch();
      if (work_ >= budget) return false;
    } while (ScanNextStripe());
    return true;
  }

  void TraceWithOthers() {
    is_parallel_ = true;
    do {
      while (!stack_.empty()) {
        RunBatch();
        scavenge_.exchange.ShareIfAsked(stack_);
      }
    } while (ScanNextStripe() || scavenge_.exchange.Steal(stack_));
    is_parallel_ = false;
  }

  void Revive(std::span<NarrowRef* const> slots) {
    discovers_ = false;
    for (NarrowRef* slot : slots) Enqueue(*slot);
    Trace(SIZE_MAX);
  }

  void Finish(MinorOutcome& outcome) {
    Retire(survivor_buffer_, spaces.to());
    Retire(old_buffer_, spaces.old);
    for (int age = 0; age < AgeTable::kAges; ++age) {
      outcome.kept_young[age] += copied_.kept_young[age];
      outcome.promoted[age] += copied_.promoted[age];
    }
  }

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
    for (; done < kBatchSize; ++done) {
      while (tail - head < kQueueSize && top != stack_.bottom) {
        const Task next = queue[tail++ % kQueueSize] = *--top;
        if (!IsArrayTask(next)) Prefetch(*reinterpret_cast<NarrowRef*>(next));
      }
      if (head == tail) break;
      const Task task = queue[head++ % kQueueSize];
      if (IsArrayTask(task)) [[unlikely]] {
        stack_.top = top;
        ScanArray(DecodeRaw(RefFromBits(task >> 32)), static_cast<uint32_t>(task) >> 1);
        top = stack_.top;
        continue;
      }
      auto* slot = reinterpret_cast<NarrowRef*>(task);
      const NarrowRef copy = Evacuate(*slot, top);
      *slot = copy;
      if (task < young_start_ && AddressOf(DecodeRaw(copy)) >= young_start_) MarkCard(slot);
    }
    while (tail != head) *top++ = queue[--tail % kQueueSize];
    stack_.top = top;
    work_ += done;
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
    uintptr_t address = age < tenuring_threshold_ ? Allocate(survivor_buffer_, size) : 0;
    const bool is_promoted = address == 0;
    if (is_promoted) {
      address = Allocate(old_buffer_, size);
      RecordObjectStart(address, address + size);
    }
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
    CopyBody(copy, object, size);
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

  [[gnu::always_inline]] static void CopyBody(Object* copy, Object* object, size_t size) {
    if (size > kLargestBuffered) [[unlikely]] {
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

  [[gnu::noinline]] void ScanArray(Object* array, uint32_t first) {
    std::span<NarrowRef> slots = ElementSlots(array).subspan(first);
    if (slots.size() > kArraySlice) {
      stack_.Push(ArrayTask(array, first + kArraySlice));
      slots = slots.first(kArraySlice);
    }
    // Backwards, so that the elements are copied in their order.
    for (size_t i = slots.size(); i-- > 0;) Enqueue(slots[i]);
  }

  // 0 only if the survivor space is full.
  [[gnu::always_inline]] uintptr_t Allocate(CopyBuffer& buffer, size_t size) {
    const uintptr_t address = buffer.top;
    if (address + size > buffer.end) [[unlikely]] {
      return AllocateSlowly(buffer, size);
    }
    buffer.top = address + size;
    return address;
  }

  [[gnu::noinline]] uintptr_t AllocateSlowly(CopyBuffer& buffer, size_t size) {
    const bool is_old = &buffer == &old_buffer_;
    Space& space = is_old ? spaces.old : spaces.to();
    const uintptr_t limit = is_old ? young_start_ : space.end;
    work_ += std::max(size, kBufferSize) / kCardSize;
    if (size > kLargestBuffered) {
      const uintptr_t address = space.Claim(size, limit);
      CHECK(address != 0 || !is_old);
      return address;
    }
    Retire(buffer, space);
    const uintptr_t address = space.Claim(kBufferSize, limit);
    if (address == 0) {
      CHECK(!is_old);
      tenuring_threshold_ = 0;
      return 0;
    }
    buffer = {address + size, address + kBufferSize - kCopyStep};
    return address;
  }

  static void Retire(CopyBuffer& buffer, Space& space) {
    if (buffer.end == 0) return;
    const uintptr_t end = buffer.end + kCopyStep;
    memset(BytesAt(buffer.top), 0, kCopyStep);  // Memory above a space's top is taken to be zero.
    if (!space.Unclaim(buffer.top, end)) {
      WriteGap(buffer.top, end);
      if (&space == &spaces.old) RecordObjectStart(buffer.top, end);
    }
    buffer = {};
  }

  // Finds the next stripe of the old generation with dirty cards, cleans them and pushes their
  // slots. False if there is none left.
  [[gnu::noinline]] bool ScanNextStripe() {
    const uintptr_t old_top = scavenge_.old_top;
    uintptr_t start = LoadAcquire(scavenge_.next_stripe);
    uintptr_t stripe;
    do {
      if (start >= old_top) return false;
      for (stripe = start; stripe < old_top && IsClean(stripe);) stripe += kStripeSize;
    } while (!CompareAndSwap(scavenge_.next_stripe, start, stripe + kStripeSize));
    if (stripe >= old_top) return false;

    uintptr_t dirty[kStripeSize / kCardSize];
    size_t count = 0;
    const uintptr_t end = std::min(stripe + kStripeSize, old_top);
    for (uintptr_t card = stripe; card < end; card += kCardSize) {
      dirty[count] = card;
      count += *CardOf(ObjectAt(card)) != kCleanCard;
    }
    // A card that promoted objects share is left as it is, since another worker may be dirtying it.
    memset(CardOf(ObjectAt(stripe)), kCleanCard, (end - stripe) / kCardSize);

    constexpr size_t kLookAhead = 4;
    for (size_t i = 0; i < std::min(count, kLookAhead); ++i) PrefetchCard(dirty[i]);
    for (size_t i = 0; i < count; ++i) {
      if (i + kLookAhead < count) PrefetchCard(dirty[i + kLookAhead]);
      ForEachOldSlotInto(condemned_, dirty[i], std::min(dirty[i] + kCardSize, end),
                         [&](NarrowRef& slot) { Enqueue(slot); });
    }
    work_ += count;
    return true;
  }

  static bool IsClean(uintptr_t stripe) {
    return IsAllZero<kStripeSize / kCardSize>(CardOf(ObjectAt(stripe)));
  }

  static void PrefetchCard(uintptr_t card) {
#pragma GCC unroll 8
    for (size_t line = 0; line < kCardSize; line += 64) __builtin_prefetch(ObjectAt(card + line));
  }

  Scavenge& scavenge_;
  const RefRange condemned_;
  const uintptr_t young_start_;
  uint32_t tenuring_threshold_;  // 0 once the survivor space is full.
  bool is_parallel_;
  bool discovers_ = true;
  size_t work_ = 0;
  TaskStack stack_;
  CopyBuffer survivor_buffer_;
  CopyBuffer old_buffer_;
  MinorOutcome copied_;
};

void VisitYoungLoaderRoots(SlotVisitor visit) {
  ForEachLoaderData([&](LoaderData& data) {
    for (RootChunk* chunk = data.roots; chunk != nullptr; chunk = chunk->next) {
      if (!chunk->may_hold_young) continue;
      bool holds_young = false;
      for (NarrowRef& slot : chunk->slots()) {
        visit(slot);
        holds_young |= IsYoung(slot);
      }
      chunk->may_hold_young = holds_young;
    }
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

MinorOutcome RunMinorCollection(Roots& roots, int tenuring_threshold) {
  Space& from = spaces.from();
  const RefRange condemned(std::min(from.start, spaces.eden.start),
                           std::max(from.top, spaces.eden.top));
  Scavenge scavenge{condemned, spaces.old.top, static_cast<uint32_t>(tenuring_threshold)};
  MinorOutcome outcome;
  Scavenger leader(scavenge, false);

  const auto visit_root = [&](NarrowRef& slot) { leader.VisitRoot(slot); };
  roots.VisitStrong(visit_root);
  roots.VisitCode(true, visit_root);
  VisitYoungLoaderRoots(visit_root);
  visit_root(PendingReferences());
  if (!leader.Trace(flags.parallel_gc_threads > 1 ? kWorkBeforeHelp : SIZE_MAX)) {
    TraceInParallel(scavenge, leader, outcome);
  }

  const auto survives = [&](NarrowRef& slot) {
    if (!condemned.Contains(slot)) return true;
    const uint64_t header = HeaderOf(DecodeRaw(slot));
    if (IsForwarded(header)) slot = Forwardee(header);
    return IsForwarded(header);
  };
  ProcessReferences(leader.discovered, survives,
                    [&](std::span<NarrowRef* const> slots) { leader.Revive(slots); });
  roots.VisitWeak(true, [&](NarrowRef& slot) {
    if (!survives(slot)) slot = kNullRef;
  });

  leader.Finish(outcome);
  spaces.eden.LowerTop(spaces.eden.start);
  from.LowerTop(from.start);
  spaces.current_survivor = 1 - spaces.current_survivor;
  return outcome;
}

}  // namespace siphon
