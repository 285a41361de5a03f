#include "codegen/switching.h"

#include <algorithm>
#include <cstring>

#include "codegen/frozen_frames.h"
#include "codegen/stubs.h"
#include "heap/heap.h"
#include "heap/stack_chunk.h"
#include "runtime/objects/overdraft.h"
#include "thread/monitors.h"
#include "thread/sleeping.h"
#include "thread/virtual_monitors.h"
#include "thread/vm_events.h"

namespace siphon {
namespace {

// A thread that returns through many frames gets them in ever larger steps.
constexpr uint32_t kFirstThawWords = 48;
constexpr uint32_t kThawGrowth = 4;
constexpr uint32_t kMostThawWords = 4096;
// A carrier's own frames vary, so a stack that just fitted may be resumed a little beyond the
// limit.
constexpr size_t kResumptionSlack = 16 * kKiB;

// What a thread that slept at a monitor tells the listeners, once it has its frames back. Nothing
// collects until then.
struct SleepAtMonitor {
  NarrowRef object;
  bool has_waited;
  Reentry end;
};
constinit thread_local SleepAtMonitor ended_sleep{};

uint64_t* WordsAt(uintptr_t address) { return reinterpret_cast<uint64_t*>(address); }

// Where the chunk's word 0 would lie on the stack.
uintptr_t PlaceOf(const StackChunk& chunk, const ContinuationEntry& entry) {
  return entry.base() - (size_t{chunk.depth} + chunk.bottom) * kSlotSize;
}

// An emptied chunk stays the tail, to be used again, until its parent is needed.
Ref<StackChunk> ChunkToThaw(const ContinuationEntry& entry) {
  Ref<StackChunk> tail = TailOf(entry.continuation.get());
  if (!tail->is_empty()) return tail;
  Ref<StackChunk> parent = Decode<StackChunk>(tail->parent.Load());
  entry.continuation->SetReference(core.offsets.continuation_tail, parent);
  return parent;
}

// Ends the chunk's frames after the first that reaches `limit`. Gives the place of that frame's
// return address, or 0 if it is the last.
uint32_t CutAfter(StackChunk& chunk, uint32_t limit) {
  const uint64_t* words = chunk.words();
  uint32_t fp = chunk.fp;
  uintptr_t pc = chunk.pc;
  uint32_t caller_fp = chunk.IndexOf(words[fp]);
  for (; caller_fp < limit; caller_fp = chunk.IndexOf(words[fp])) {
    pc = words[fp + 1];
    fp = caller_fp;
  }
  if (caller_fp >= chunk.bottom) return 0;
  chunk.sp = fp + 2 + MethodOfFrame(reinterpret_cast<uintptr_t>(words + fp), pc).argument_slots;
  StoreRelease(NewestFrameOf(chunk), {.pc = static_cast<uint32_t>(words[fp + 1]), .fp = caller_fp});
  return fp + 1;
}

// Moves the saved frame pointers from `fp` up to `end`.
void Relink(uintptr_t fp, uintptr_t end, uintptr_t distance) {
  if (distance == 0) return;
  while (fp < end) fp = *WordsAt(fp) += distance;
}

// Gives the pc and the fp of the newest.
RegisterPair Thaw(ContinuationEntry& entry, StackChunk& chunk) {
  const uintptr_t place = PlaceOf(chunk, entry);
  const RegisterPair newest{chunk.pc, place + size_t{chunk.fp} * kSlotSize};
  const uint32_t start = chunk.sp;
  const uint32_t first_fp = chunk.fp;
  // Half a chunk is not worth its memory, and the returns so far have paid for copying it.
  const uint32_t limit = start + entry.thaw_words;
  const uint32_t cut = limit < chunk.bottom / 2 ? CutAfter(chunk, limit) : 0;
  if (cut == 0) chunk.sp = chunk.bottom;
  const uint32_t end = chunk.sp;
  uint64_t* stack = WordsAt(place);
  std::memcpy(stack + start, chunk.words() + start, size_t{end - start} * kSlotSize);
  if (cut != 0) stack[cut] = stubs.return_to_frozen;
  const uintptr_t old_link = chunk.words()[first_fp];
  const uintptr_t old_place = old_link - size_t{chunk.IndexOf(old_link)} * kSlotSize;
  Relink(newest.second, place + size_t{end} * kSlotSize, place - old_place);
  entry.frozen_words = chunk.depth + chunk.bottom - end;
  entry.thaw_words = std::min(entry.thaw_words * kThawGrowth, kMostThawWords);
  return newest;
}

// A chunk with room for the frames, their locks and `extra_words`. It is not linked yet.
ThrowOr<Ref<StackChunk>> ChunkToFreeze(Thread& self, uint32_t extra_words) {
  const ContinuationEntry& entry = *self.continuation;
  const auto count_words = [&]() -> uint32_t {
    return (entry.thawed_end() - self.anchor.sp) / kSlotSize + LocksOf(self, entry).size() +
           extra_words;
  };
  uint32_t words = count_words();
  Ref<StackChunk> chunk = TailOf(entry.continuation.get());
  if (chunk != nullptr && chunk->is_empty() && !chunk->is_mapped && chunk->size >= words &&
      chunk->size <= 2 * words) {
    return chunk;
  }
  // Whoever walks this stack while the thread is stopped thaws it.
  do {
    words = count_words();
    chunk = TRY(AllocateChunkWithOverdraft(self, StackChunk::SizeFor(words)));
    chunk->size = words;
  } while (words != count_words());
  return chunk;
}

void Link(Ref<StackChunk> chunk, Ref<> continuation) {
  Ref<StackChunk> tail = TailOf(continuation);
  if (tail == chunk) return;
  if (tail != nullptr) chunk->parent.Store(tail->is_empty() ? tail->parent.Load() : Encode(tail));
  // No collector may meet an old chunk before it is mapped: cards alone would miss its slots, and a
  // marker would map it while it thaws.
  const NoGcScope no_gc;
  if (!IsYoung(Encode(chunk))) MapChunk(*chunk.raw(no_gc));
  continuation->SetReference(core.offsets.continuation_tail, chunk);
}

void Freeze(Thread& self, Ref<StackChunk> chunk, Sleeper* sleeper, SavedRegisters saved) {
  ContinuationEntry& entry = *self.continuation;
  uint64_t* next = chunk->words();
  if (sleeper != nullptr) *next++ = reinterpret_cast<uint64_t>(sleeper);
  const std::span<const LockEntry> locks = LocksOf(self, entry);
  for (LockEntry lock : locks) {
    if (lock.is_of_frame()) lock.frame -= static_cast<uint32_t>(entry.base());
    *next++ = std::bit_cast<uint64_t>(lock);
  }
  uintptr_t start = self.anchor.sp;
  if (saved.bytes != 0) {
    *next++ = saved.restore;
    start -= kSlotSize + saved.bytes;
  }
  const size_t bytes = entry.thawed_end() - start;
  std::memcpy(next, WordsAt(start), bytes);
  const auto first = static_cast<uint32_t>(next - chunk->words());
  chunk->origin = start - size_t{first} * kSlotSize;
  chunk->pc = self.anchor.pc;
  chunk->fp = chunk->IndexOf(self.anchor.fp);
  chunk->depth = entry.frozen_words;
  chunk->lock_count = locks.size();
  chunk->saved_words = saved.bytes != 0 ? saved.bytes / kSlotSize + 2 : 0;
  chunk->has_sleeper = sleeper != nullptr;
  chunk->sp = 0;
  chunk->bottom = first + bytes / kSlotSize;
  Link(chunk, entry.continuation.get());

  self.lock_top -= locks.size() + (entry.hides_outer_locks ? 1 : 0);
  self.continuation = entry.parent;
  WordsAt(self.anchor.sp)[-1] = stubs.leave_continuation;
  self.anchor.fp = entry.fp;
}

// A lock that an outer frame took first cannot be given to another thread.
bool CanTakeLocksAlong(std::span<const LockEntry> locks, bool is_virtual_thread) {
  if (locks.empty()) return true;
  if (!MonitorsFollowVirtualThreads()) return false;
  return is_virtual_thread || std::ranges::all_of(locks, [&](const LockEntry& lock) {
           const auto oldest = std::ranges::find(locks, lock.object, &LockEntry::object);
           return (oldest->frame & LockEntry::kRecursiveBit) == 0;
         });
}

bool MayUnmountAtMonitor(const Thread& self) {
  const ContinuationEntry* entry = self.continuation;
  return entry != nullptr && entry->is_virtual_thread && MonitorsFollowVirtualThreads() &&
         IsVirtualThread(Decode(self.current_thread)) &&
         StateOfVirtual(Decode(self.current_thread)) == VirtualState::kRunning;
}

bool IsPinned(const Thread& self) { return FindPin(self, *self.continuation) != Pin::kNone; }

// Null if the heap is full. The thread keeps its carrier then.
Ref<StackChunk> ChunkToSleepIn(Thread& self, SavedRegisters saved) {
  constexpr uint32_t kSleeperLockAndAddresses = 4;
  Ref<StackChunk> chunk =
      ChunkToFreeze(self, kSleeperLockAndAddresses + saved.bytes / kSlotSize).value();
  self.TakeException();
  return chunk;
}

void PushEntry(Thread& self, ContinuationEntry& entry) {
  entry.hides_outer_locks =
      entry.is_virtual_thread && self.lock_top != self.lock_base && MonitorsFollowVirtualThreads();
  if (entry.hides_outer_locks) PushLock(self, {kNullRef, static_cast<uint32_t>(entry.fp)});
  entry.outer_locks = self.lock_top - self.lock_base;
  self.continuation = &entry;
}

Method* FirstMethod() {
  static Method* const enter =
      ClassOf(CoreClass::kContinuation)
          ->FindDeclaredMethod("enter", "(Ljdk/internal/vm/Continuation;Z)V");
  return enter;
}

}  // namespace

Pin FindPin(const Thread& self, const ContinuationEntry& last) {
  for (const ContinuationEntry* entry = self.continuation;; entry = entry->parent) {
    if (entry->pin_count != 0) return Pin::kCriticalSection;
    if (!CanTakeLocksAlong(LocksOf(self, *entry), entry->is_virtual_thread)) return Pin::kMonitor;
    if (entry->native_calls != 0) return Pin::kNativeFrame;
    if (entry == &last) return Pin::kNone;
  }
}

uintptr_t ThawMore(ContinuationEntry& entry) {
  const NoGcScope no_gc;
  return Thaw(entry, *ChunkToThaw(entry).raw(no_gc)).first;
}

void CloseContinuation(Thread& self) {
  const ContinuationEntry& entry = *self.continuation;
  // Native code may have left some, as it may on a platform thread that ends.
  while (entry.is_virtual_thread && !LocksOf(self, entry).empty()) {
    CHECK(TryMonitorExit(self, Decode(self.lock_top[-1].object)));
  }
  if (entry.hides_outer_locks) --self.lock_top;
  self.continuation = entry.parent;
}

RegisterPair OpenContinuation(Thread& self, ContinuationEntry& entry) {
  constexpr int kArgumentSlots = 3;
  const Arguments arguments(WordsAt(self.anchor.fp + SlotOffset(0, kArgumentSlots)));
  entry = {.parent = self.continuation,
           .continuation = arguments.Reference(0),
           .fp = self.anchor.fp,
           .frozen_words = 0,
           .thaw_words = kFirstThawWords,
           .outer_locks = 0,
           .pin_count = 0,
           .native_calls = 0,
           .result = 0,
           .is_virtual_thread = arguments.Bool(2),
           .hides_outer_locks = false};
  AwaitReaders(entry.continuation.get());
  if (!arguments.Bool(1)) {
    PushEntry(self, entry);
    return {0, Address32(FirstMethod())};
  }
  Ref<StackChunk> tail = TailOf(entry.continuation.get());
  const size_t words = size_t{tail->depth} + tail->bottom;
  if (entry.base() - words * kSlotSize + kResumptionSlack < self.stack_limit) {
    static_cast<void>(self.ThrowStackOverflow());
    return {};
  }
  const NoGcScope no_gc;
  StackChunk& chunk = *tail.raw(no_gc);
  if (Sleeper* sleeper = SleeperIn(chunk)) {
    const bool has_waited = !sleeper->has_early_entry;
    const NarrowRef object = *sleeper->object;
    const Reentry reentry = TryToReenter(sleeper);
    if (reentry == Reentry::kBlocked) return {};
    entry.result = reentry == Reentry::kInterrupted ? 1 : 0;
    if (has_waited ? vm_events.monitor_waited.has_listeners()
                   : vm_events.monitor_entered.has_listeners()) {
      ended_sleep = {object, has_waited, reentry};
      entry.result = kAnnouncesReentry;
    }
  }
  vm_events.back_on_carrier.Post(self);
  PushEntry(self, entry);
  for (LockEntry lock : LocksIn(chunk)) {
    if (lock.is_of_frame()) lock.frame += static_cast<uint32_t>(entry.base());
    PushLock(self, lock);
  }
  chunk.sp = (chunk.has_sleeper ? 1 : 0) + chunk.lock_count;
  chunk.has_sleeper = false;
  chunk.lock_count = 0;
  return {PlaceOf(chunk, entry) + size_t{chunk.sp + (chunk.saved_words != 0 ? 1 : 0)} * kSlotSize,
          0};
}

RegisterPair ResumeContinuation(Thread& self) {
  const NoGcScope no_gc;
  ContinuationEntry& entry = *self.continuation;
  StackChunk& chunk = *TailOf(entry.continuation.get()).raw(no_gc);
  if (entry.result == kAnnouncesReentry) {
    const uintptr_t place = PlaceOf(chunk, entry);
    self.anchor = {.fp = place + size_t{chunk.fp} * kSlotSize,
                   .sp = place + (size_t{chunk.sp} + chunk.saved_words) * kSlotSize,
                   .pc = chunk.pc};
  }
  if (chunk.saved_words == 0) return Thaw(entry, chunk);
  const uint64_t restore = chunk.words()[chunk.sp++];
  chunk.saved_words = 0;
  return {restore, Thaw(entry, chunk).second};
}

void AnnounceReentry(Thread& self) {
  HandleScope scope(self);
  const auto [object, has_waited, end] = ended_sleep;
  const Handle<> monitor = scope.New(Decode(object));
  if (!has_waited) return vm_events.monitor_entered.Post(self, monitor);
  const bool throws = end == Reentry::kInterrupted && TakeInterrupt(self);
  vm_events.monitor_waited.Post(self, monitor, end == Reentry::kTimedOut);
  if (throws) static_cast<void>(self.Throw(CoreClass::kInterruptedException));
}

Pin YieldContinuation(Thread& self) {
  if (self.continuation == nullptr) return Pin::kNativeFrame;
  const Pin pin = FindPin(self, *self.continuation);
  if (pin != Pin::kNone) return pin;
  vm_events.leaving_carrier.Post(self, nullptr);
  Ref<StackChunk> chunk = ChunkToFreeze(self, 0).value();
  chunk != nullptr ? Freeze(self, chunk, nullptr, {}) : vm_events.back_on_carrier.Post(self);
  return Pin::kNone;
}

void EnterOrUnmount(Thread& self, Ref<> object, SavedRegisters saved) {
  const uintptr_t fp = self.anchor.fp;
  if (!MayUnmountAtMonitor(self)) return MonitorEnter(self, object, fp);
  if (TryMonitorEnter(self, object, fp)) return;
  if (IsPinned(self)) return MonitorEnter(self, object, fp);
  HandleScope scope(self);
  const Handle<> monitor = scope.New(object);
  vm_events.monitor_contended.Post(self, monitor);
  vm_events.leaving_carrier.Post(self, monitor.get());
  Ref<StackChunk> chunk = ChunkToSleepIn(self, saved);
  Sleeper* sleeper = chunk != nullptr ? EnterOrQueue(self, monitor.get(), fp) : nullptr;
  if (sleeper != nullptr) return Freeze(self, chunk, sleeper, saved);
  vm_events.back_on_carrier.Post(self);
  if (chunk == nullptr) return MonitorEnter(self, monitor.get(), fp);
  vm_events.monitor_entered.Post(self, monitor);
}

bool WaitUnmounted(Thread& self, NarrowRef object, int64_t millis) {
  if (!MayUnmountAtMonitor(self) || millis < 0 || !HoldsLock(self, Decode(object)) ||
      IsInterrupted(self) || IsPinned(self)) {
    return true;
  }
  HandleScope scope(self);
  const Handle<> monitor = scope.New(Decode(object));
  constexpr int64_t kNanosPerMilli = 1'000'000;
  const int64_t nanos = std::min(millis, INT64_MAX / kNanosPerMilli) * kNanosPerMilli;
  vm_events.monitor_waiting.Post(self, monitor, millis == 0 ? kForever : nanos);
  Ref<StackChunk> chunk = ChunkToSleepIn(self, {});
  if (chunk == nullptr) return true;
  Freeze(self, chunk, ReleaseAndWait(self, monitor.get(), millis), {});
  return false;
}

}  // namespace siphon
