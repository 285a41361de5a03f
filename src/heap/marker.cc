#include "heap/marker.h"

#include "base/flags.h"
#include "heap/slots.h"
#include "metaspace/core_classes.h"

namespace siphon {
namespace {

constexpr uint32_t kArraySlice = 256;
// Workers take a long array in these. With one task for its rest they would pass it to and fro.
constexpr uint32_t kArrayStripe = 64 * kArraySlice;
// The bits of a longer array of primitives are set in such pieces.
constexpr size_t kArrayPiece = 1 * kMiB;
constexpr int kBatchSize = TaskStack::kHeadroom / 64;
// What a slice or a piece of an array counts for in a batch.
constexpr int kArrayWork = kBatchSize / 4;
constexpr uint32_t kDistantDepth = 8;
// Within this distance, an object's word of the bitmap is probably in the cache.
constexpr uint32_t kNearWords = 4096;

// A task is an object, and in its upper half where a marked array goes on: the index from which to
// scan, up to the end of that stripe, or the number of a piece.
Task ArrayTask(Object* array, uint32_t index) { return Task{index} << 32 | BitsOf(Encode(array)); }

uintptr_t SecondBlockOf(const Object* object) {
  return AlignDown(AddressOf(object), kBlockSize) + kBlockSize;
}

bool IsPinned(const LoaderData& data) {
  return data.pins != 0 || data.is_builtin || !flags.class_unloading;
}

}  // namespace

void Marker::MarkLoader(LoaderData* data) {
  if (data == nullptr || Peek(data->is_marked) != 0) return;
  if (__atomic_exchange_n(&data->is_marked, 1, __ATOMIC_RELAXED) != 0) return;
  {
    const MutexLock lock(data->lock);
    ForEachRootSlot(*data, [&](NarrowRef slot) { Enqueue(slot); });
  }
  MarkLoader(data->loader);
}

void Marker::MarkPinnedLoaders() {
  ForEachLoaderData([&](LoaderData& data) {
    if (IsPinned(data)) MarkLoader(&data);
  });
}

void Marker::StartMetadataMarks() {
  ++marking_number;
  std::vector<LoaderData*> pinned;
  ForEachLoaderData([&](LoaderData& data) {
    data.is_marked = 0;
    if (IsPinned(data)) pinned.push_back(&data);
  });
  for (LoaderData* data : pinned) MarkLoader(data);
}

inline void Marker::SetBits(uint64_t& word, uint64_t bits) const {
  if (!rules_.is_parallel) {
    word |= bits;
  } else if (bits != 0) {
    __atomic_fetch_or(&word, bits, __ATOMIC_RELAXED);
  }
}

bool Marker::RunBatch() {
  stack.MakeRoom();
  const auto bitmap = live_map.bits;
  const RefRange traced = rules_.traced;
  Task* top = stack.top;
  uint32_t head = queue_head_;
  uint32_t tail = queue_tail_;
  uint64_t unused_word = 0;
  uint64_t* word = &unused_word;
  uint64_t gathered = 0;
  size_t marked_words = 0;
  // Targets far from their holder wait here until their word of the bitmap has arrived.
  NarrowRef distant[kDistantDepth] = {};
  uint32_t distant_count = 0;

  for (int done = 0; done < kBatchSize; ++done) {
    Task task;
    if (head == tail && top == stack.bottom + 1) {
      task = *--top;  // A chain: there is nothing to do while waiting.
    } else {
      while (tail - head < kPrefetchDepth && top != stack.bottom) {
        const Task next = *--top;
        __builtin_prefetch(DecodeRaw(RefFromBits(next)));
        queue_[tail++ % kPrefetchDepth] = next;
      }
      if (head == tail) break;
      task = queue_[head++ % kPrefetchDepth];
    }
    Object* object = DecodeRaw(RefFromBits(task));
    if (task >> 32 != 0) [[unlikely]] {
      stack.top = top;
      ContinueArray(object, task >> 32);
      top = stack.top;
      done += kArrayWork;
      continue;
    }

    const uintptr_t address = AddressOf(object);
    if (&bitmap[address] != word) {
      SetBits(*word, gathered);
      word = &bitmap[address];
      gathered = 0;
    }
    const int bit = LiveMap::BitOf(address);
    if (((Peek(*word) | gathered) >> bit & 1) != 0) continue;
    const Class* klass = object->klass;
    const size_t words = object->Size() / kWordSize;
    marked_words += words;
    if (bit + words <= 64) [[likely]] {
      gathered |= ~uint64_t{0} >> (64 - words) << bit;
    } else {
      gathered |= ~uint64_t{0} << bit;
      stack.top = top;
      MarkTail(object, address + words * kWordSize);
      top = stack.top;
      done += static_cast<int>(std::min<size_t>(words / 64, kArrayWork));
    }

    uint64_t fields = klass->reference_bits;
    if (klass->kind == ObjectKind::kPlain && fields != 0 && Peek(klass->owner->is_marked) != 0) {
      do {
        NarrowRef target = Peek(FirstField(object)[__builtin_ctzll(fields)]);
        fields &= fields - 1;
        if (!traced.Contains(target)) continue;
        if (BitsOf(target) - BitsOf(Encode(object)) + kNearWords > 2 * kNearWords) {
          __builtin_prefetch(&bitmap[AddressOf(DecodeRaw(target))]);
          std::swap(target, distant[distant_count++ % kDistantDepth]);
          if (target == kNullRef) continue;
        }
        if ((Peek(bitmap[AddressOf(DecodeRaw(target))]) >> BitsOf(target) % 64 & 1) == 0) {
          *top++ = BitsOf(target);
        }
      } while (fields != 0);
    } else if (klass->kind != ObjectKind::kPrimitiveArray) {
      stack.top = top;
      ScanUnusual(object);
      top = stack.top;
    }
  }
  SetBits(*word, gathered);
  marked_bytes += marked_words * kWordSize;
  stack.top = top;
  if (distant_count != 0) {
    for (const NarrowRef target : distant) Enqueue(target);
  }
  queue_head_ = head;
  queue_tail_ = tail;
  return head != tail || !stack.empty();
}

void Marker::Unqueue() {
  while (queue_tail_ != queue_head_) stack.Push(queue_[--queue_tail_ % kPrefetchDepth]);
}

// The part of an object beyond its first block.
[[gnu::noinline]] void Marker::MarkTail(Object* object, uintptr_t end) {
  for (uintptr_t region = AlignUp(AddressOf(object) + 1, kRegionSize);
       region < end && rules_.prepares_compaction; region += kRegionSize) {
    live_map.overhangs[region] = Encode(ObjectAt(end));
  }
  const uintptr_t block = SecondBlockOf(object);
  if (end - block > kArrayPiece && object->klass->kind == ObjectKind::kPrimitiveArray) {
    for (size_t piece = (end - block - 1) / kArrayPiece; piece > 0; --piece) {
      stack.Push(ArrayTask(object, piece));
    }
    end = block + kArrayPiece;
  }
  MarkBlocks(block, end);
}

void Marker::MarkBlocks(uintptr_t block, uintptr_t end) const {
  for (; block + kBlockSize <= end; block += kBlockSize) {
    __atomic_store_n(&live_map.bits[block], ~uint64_t{0}, __ATOMIC_RELAXED);
  }
  if (block < end) SetBits(live_map.bits[block], (uint64_t{1} << LiveMap::BitOf(end)) - 1);
}

void Marker::KeepMetadataOf(Object* object) {
  const Class* klass = object->klass;
  if (Peek(klass->owner->is_marked) == 0) MarkLoader(klass->owner);
  if (klass->kind == ObjectKind::kClassLoader) {
    MarkLoader(LoadAcquire(static_cast<LoaderObject*>(object)->data));
  } else if (klass->kind == ObjectKind::kMirror) {
    const Class* described = static_cast<Mirror*>(object)->described;
    if (described != nullptr) MarkLoader(described->owner);
  } else if (klass->kind == ObjectKind::kStackChunk) {
    chunk_frames->keep_code(
        *static_cast<StackChunk*>(object), [&](LoaderData* data) { MarkLoader(data); },
        [&](NarrowRef embedded) { Enqueue(embedded); });
  }
}

[[gnu::noinline]] void Marker::ScanUnusual(Object* object) {
  KeepMetadataOf(object);
  if (object->klass->kind == ObjectKind::kReferenceArray) return ScanArray(object, 0);
  const NarrowRef* skipped =
      Discover(object) ? &RawSlot(static_cast<ReferenceObject*>(object)->referent) : nullptr;
  ForEachSlot(object, [&](NarrowRef& slot) {
    if (&slot != skipped) Enqueue(Peek(slot));
  });
}

void Marker::MarkFrom(Object* object) {
  KeepMetadataOf(object);
  ForEachSlot(object, [&](NarrowRef slot) { Enqueue(slot); });
}

void Marker::Revisit(Object* holder, const NarrowRef& slot) {
  const NarrowRef target = Peek(slot);
  if (!IsUnmarked(target)) return;
  const bool may_be_referent = &slot == RawSlotAt(holder, offsetof(ReferenceObject, referent));
  if (!may_be_referent || !Discover(holder)) stack.Push(BitsOf(target));
}

// True if the object is a reference whose referent is left for later.
bool Marker::Discover(Object* object) {
  const ObjectKind kind = object->klass->kind;
  const bool is_wanted = rules_.discovery == Discovery::kPhantoms
                             ? kind == ObjectKind::kPhantomReference
                             : rules_.discovery == Discovery::kAll && IsReferenceKind(kind);
  if (!is_wanted) return false;
  auto* reference = static_cast<ReferenceObject*>(object);
  if (!rules_.prepares_compaction && reference->queue.LoadAcquire() == kNullRef)
    unfinished.push_back(reference);
  if (!IsActive(reference) || !IsUnmarked(reference->referent.LoadAcquire())) return false;
  if (kind == ObjectKind::kSoftReference &&
      Peek(object->At<int64_t>(core.offsets.soft_reference_timestamp)) >= rules_.oldest_soft_use) {
    return false;
  }
  discovered.push_back(reference);
  return true;
}

[[gnu::noinline]] void Marker::ContinueArray(Object* array, uint32_t first) {
  if (array->klass->kind == ObjectKind::kReferenceArray) return ScanArray(array, first);
  const uintptr_t block = SecondBlockOf(array) + first * kArrayPiece;
  MarkBlocks(block, std::min(block + kArrayPiece, AddressOf(array) + array->Size()));
}

void Marker::ScanArray(Object* array, uint32_t first) {
  std::span<NarrowRef> slots = ElementSlots(array).subspan(first);
  if (slots.size() > kArraySlice) {
    for (size_t stripe = first == 0 ? (slots.size() - 1) / kArrayStripe : 0; stripe > 0; --stripe) {
      stack.Push(ArrayTask(array, stripe * kArrayStripe));
    }
    if ((first + kArraySlice) % kArrayStripe != 0)
      stack.Push(ArrayTask(array, first + kArraySlice));
    slots = slots.first(kArraySlice);
  }
  for (const NarrowRef& slot : slots) {
    __builtin_prefetch(&live_map.bits[AddressOf(DecodeRaw(Peek(slot)))]);
  }
  for (size_t i = slots.size(); i-- > 0;) Enqueue(Peek(slots[i]));
}

}  // namespace siphon
