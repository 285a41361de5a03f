// Marking an object twice does no harm, so workers do not claim objects. Each gathers the bits for
// one word of the bitmap and writes them when it moves on, which saves most atomic operations.
#include "base/flags.h"
#include "heap/full_collection.h"
#include "heap/live_map.h"
#include "heap/references.h"
#include "heap/slots.h"
#include "heap/workers.h"
#include "metaspace/core_classes.h"

namespace siphon {
namespace {

constexpr uint32_t kArraySlice = 256;
// Workers take a long array in these. With one task for its rest they would pass it to and fro.
constexpr uint32_t kArrayStripe = 64 * kArraySlice;
constexpr int kBatchSize = TaskStack::kHeadroom / 64;
// How many objects are on their way from memory while one is scanned.
constexpr uint32_t kPrefetchDepth = 16;
constexpr uint32_t kDistantDepth = 8;
// Within this distance, an object's word of the bitmap is probably in the cache.
constexpr uint32_t kNearWords = 4096;

// A task is an object, and in its upper half the index from which a marked array is still to scan,
// up to the end of that stripe.
Task ArrayTask(Object* array, uint32_t index) { return Task{index} << 32 | BitsOf(Encode(array)); }

class Marker {
 public:
  Marker(int64_t oldest_soft_use, bool is_parallel)
      : oldest_soft_use_(oldest_soft_use), is_parallel_(is_parallel) {}

  void Enqueue(NarrowRef object) {
    if (object != kNullRef && !live_map.IsLive(object)) stack_.Push(BitsOf(object));
  }

  [[gnu::noinline]] void MarkLoader(LoaderData* data) {
    if (data == nullptr || LoadAcquire(data->is_marked) != 0) return;
    if (__atomic_exchange_n(&data->is_marked, 1, __ATOMIC_RELAXED) != 0) return;
    ForEachRootSlot(*data, [&](NarrowRef slot) { Enqueue(slot); });
    MarkLoader(data->loader);
  }

  void Trace(TaskExchange& exchange) {
    do {
      while (RunBatch()) exchange.ShareIfAsked(stack_);
    } while (exchange.Steal(stack_));
  }

  void Revive(std::span<NarrowRef* const> slots) {
    discovers_ = false;
    for (NarrowRef* slot : slots) Enqueue(*slot);
    while (RunBatch()) {
    }
  }

  DiscoveredReferences discovered;

 private:
  // False if no task is left.
  [[gnu::noinline]] bool RunBatch() {
    stack_.MakeRoom();
    const auto bitmap = live_map.bits;
    Task* top = stack_.top;
    uint32_t head = queue_head_;
    uint32_t tail = queue_tail_;
    uint64_t unused_word = 0;
    uint64_t* word = &unused_word;
    uint64_t gathered = 0;
    // Targets far from their holder wait here until their word of the bitmap has arrived.
    NarrowRef distant[kDistantDepth] = {};
    uint32_t distant_count = 0;

    for (int done = 0; done < kBatchSize; ++done) {
      Task task;
      if (head == tail && top == stack_.bottom + 1) {
        task = *--top;  // A chain: there is nothing to do while waiting.
      } else {
        while (tail - head < kPrefetchDepth && top != stack_.bottom) {
          const Task next = *--top;
          __builtin_prefetch(DecodeRaw(RefFromBits(next)));
          queue_[tail++ % kPrefetchDepth] = next;
        }
        if (head == tail) break;
        task = queue_[head++ % kPrefetchDepth];
      }
      Object* object = DecodeRaw(RefFromBits(task));
      if (task >> 32 != 0) [[unlikely]] {
        stack_.top = top;
        ScanArray(object, task >> 32);
        top = stack_.top;
        continue;
      }

      const uintptr_t address = AddressOf(object);
      if (&bitmap[address] != word) {
        SetBits(*word, gathered);
        word = &bitmap[address];
        gathered = 0;
      }
      const int bit = LiveMap::BitOf(address);
      if (((LoadAcquire(*word) | gathered) >> bit & 1) != 0) continue;
      const Class* klass = object->klass;
      const size_t words = object->Size() / kWordSize;
      if (bit + words <= 64) [[likely]] {
        gathered |= ~uint64_t{0} >> (64 - words) << bit;
      } else {
        gathered |= ~uint64_t{0} << bit;
        MarkTail(address, address + words * kWordSize);
      }

      uint64_t fields = klass->reference_bits;
      if (klass->kind == ObjectKind::kPlain && fields != 0 && klass->owner->is_marked != 0) {
        do {
          NarrowRef target = FirstField(object)[__builtin_ctzll(fields)];
          if (target != kNullRef &&
              BitsOf(target) - BitsOf(Encode(object)) + kNearWords > 2 * kNearWords) {
            __builtin_prefetch(&bitmap[AddressOf(DecodeRaw(target))]);
            std::swap(target, distant[distant_count++ % kDistantDepth]);
          }
          if (target != kNullRef &&
              (bitmap[AddressOf(DecodeRaw(target))] >> BitsOf(target) % 64 & 1) == 0) {
            *top++ = BitsOf(target);
          }
          fields &= fields - 1;
        } while (fields != 0);
      } else if (klass->kind != ObjectKind::kPrimitiveArray) {
        stack_.top = top;
        ScanUnusual(object);
        top = stack_.top;
      }
    }
    SetBits(*word, gathered);
    stack_.top = top;
    if (distant_count != 0) {
      for (const NarrowRef target : distant) Enqueue(target);
    }
    queue_head_ = head;
    queue_tail_ = tail;
    return head != tail || !stack_.empty();
  }

  void SetBits(uint64_t& word, uint64_t bits) const {
    if (!is_parallel_) {
      word |= bits;
    } else if (bits != 0) {
      __atomic_fetch_or(&word, bits, __ATOMIC_RELAXED);
    }
  }

  // The part of an object beyond its first block.
  [[gnu::noinline]] void MarkTail(uintptr_t start, uintptr_t end) const {
    uintptr_t block = AlignDown(start, kBlockSize) + kBlockSize;
    for (; block + kBlockSize <= end; block += kBlockSize) live_map.bits[block] = ~uint64_t{0};
    if (block < end) SetBits(live_map.bits[block], (uint64_t{1} << LiveMap::BitOf(end)) - 1);
    for (uintptr_t region = AlignUp(start + 1, kRegionSize); region < end; region += kRegionSize) {
      live_map.overhangs[region] = Encode(ObjectAt(end));
    }
  }

  [[gnu::noinline]] void ScanUnusual(Object* object) {
    const Class* klass = object->klass;
    if (klass->owner->is_marked == 0) MarkLoader(klass->owner);
    const NarrowRef* skipped = nullptr;
    if (klass->kind == ObjectKind::kReferenceArray) return ScanArray(object, 0);
    if (klass->kind == ObjectKind::kClassLoader) {
      MarkLoader(static_cast<LoaderObject*>(object)->data);
    } else if (klass->kind == ObjectKind::kMirror) {
      const Class* described = static_cast<Mirror*>(object)->described;
      if (described != nullptr) MarkLoader(described->owner);
    } else if (klass->kind == ObjectKind::kStackChunk) {
      chunk_frames->keep_code(
          *static_cast<StackChunk*>(object), [&](LoaderData* data) { MarkLoader(data); },
          [&](NarrowRef embedded) { Enqueue(embedded); });
    } else if (IsReferenceKind(klass->kind)) {
      auto* reference = static_cast<ReferenceObject*>(object);
      if (MayClear(reference)) {
        discovered.push_back(reference);
        skipped = &RawSlot(reference->referent);
      }
    }
    ForEachSlot(object, [&](NarrowRef& slot) {
      if (&slot != skipped) Enqueue(slot);
    });
  }

  bool MayClear(ReferenceObject* reference) const {
    if (!discovers_ || !IsActive(reference) || live_map.IsLive(reference->referent.Load()))
      return false;
    return reference->klass->kind != ObjectKind::kSoftReference ||
           reference->At<int64_t>(core.offsets.soft_reference_timestamp) < oldest_soft_use_;
  }

  [[gnu::noinline]] void ScanArray(Object* array, uint32_t first) {
    std::span<NarrowRef> slots = ElementSlots(array).subspan(first);
    if (slots.size() > kArraySlice) {
      for (size_t stripe = first == 0 ? (slots.size() - 1) / kArrayStripe : 0; stripe > 0;
           --stripe) {
        stack_.Push(ArrayTask(array, stripe * kArrayStripe));
      }
      if ((first + kArraySlice) % kArrayStripe != 0)
        stack_.Push(ArrayTask(array, first + kArraySlice));
      slots = slots.first(kArraySlice);
    }
    for (const NarrowRef slot : slots)
      __builtin_prefetch(&live_map.bits[AddressOf(DecodeRaw(slot))]);
    for (size_t i = slots.size(); i-- > 0;) Enqueue(slots[i]);
  }

  const int64_t oldest_soft_use_;
  const bool is_parallel_;
  bool discovers_ = true;
  TaskStack stack_;
  uint32_t queue_head_ = 0;
  uint32_t queue_tail_ = 0;
  Task queue_[kPrefetchDepth];
};

}  // namespace

int MarkLiveObjects(Roots& roots, int64_t oldest_soft_use, bool in_parallel) {
  Marker leader(oldest_soft_use, in_parallel);
  ForEachLoaderData([](LoaderData& data) { data.is_marked = 0; });
  ForEachLoaderData([&](LoaderData& data) {
    if (data.pins != 0 || data.is_builtin || !flags.class_unloading) leader.MarkLoader(&data);
  });
  roots.VisitStrong([&](NarrowRef& slot) { leader.Enqueue(slot); });
  leader.Enqueue(PendingReferences());

  TaskExchange exchange;
  Mutex<LockRank::kCollectionResults> lock;
  DiscoveredReferences discovered;
  const auto trace = [&](Marker& marker) {
    marker.Trace(exchange);
    const MutexLock locked(lock);
    discovered.insert(discovered.end(), marker.discovered.begin(), marker.discovered.end());
  };
  int workers = 1;
  if (in_parallel) {
    workers = RunOnWorkers([&](bool is_caller) {
      if (is_caller) return trace(leader);
      if (!exchange.Join()) return;
      Marker helper(oldest_soft_use, true);
      trace(helper);
    });
  } else {
    trace(leader);
  }

  ProcessReferences(
      discovered, [](NarrowRef& slot) { return live_map.IsLive(slot); },
      [&](std::span<NarrowRef* const> slots) { leader.Revive(slots); });
  return workers;
}

}  // namespace siphon
