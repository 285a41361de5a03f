#include "codegen/frozen_frames.h"

#include <sched.h>

#include "codegen/code_cache.h"
#include "heap/inspection.h"
#include "heap/stack_chunk.h"
#include "thread/handshake.h"
#include "thread/monitors.h"
#include "thread/threads.h"

namespace siphon {
namespace {

// The continuation of the unmounted thread that a handshake's function reads. No two of those
// overlap, and nothing moves while one runs.
constinit NarrowRef being_read = kNullRef;

uintptr_t AddressOfWord(StackChunk& chunk, uint32_t index) {
  return reinterpret_cast<uintptr_t>(chunk.words() + index);
}

Ref<> CarrierOf(Ref<> virtual_thread) {
  return Decode(virtual_thread->At<HeapSlot>(core.offsets.virtual_carrier).LoadAcquire());
}

Ref<> ContinuationOf(Ref<> virtual_thread) {
  return virtual_thread->GetReference(core.offsets.virtual_continuation);
}

Thread* NativeCarrierOf(Ref<> virtual_thread) {
  Ref<> carrier = CarrierOf(virtual_thread);
  return carrier != nullptr ? NativeThreadOf(carrier) : nullptr;
}

}  // namespace

bool ForEachFrozenFrame(StackChunk& chunk, FunctionRef<bool(const Frame&)> visit) {
  if (chunk.is_empty()) return true;
  const uint32_t before = (chunk.has_sleeper ? 1 : 0) + chunk.lock_count + chunk.saved_words;
  const NewestFrame newest = LoadAcquire(NewestFrameOf(chunk));
  Frame frame{.sp = AddressOfWord(chunk, chunk.sp + before), .pc = newest.pc};
  for (uint32_t fp = newest.fp; fp < chunk.bottom; fp = chunk.IndexOf(chunk.words()[fp])) {
    frame.fp = AddressOfWord(chunk, fp);
    IdentifyFrame(frame);
    if (!visit(frame)) return false;
    frame.pc = chunk.words()[fp + 1];
    frame.sp = AddressOfWord(chunk, fp + 2 + frame.method->argument_slots);
  }
  return true;
}

void ForEachFrozenFrameInHeap(FunctionRef<void(const Frame&)> visit) {
  const Class* chunk_class = ClassOf(CoreClass::kStackChunk);
  if (chunk_class == nullptr || !chunk_class->is_initialized()) return;
  ForEachObject([&](Ref<> object) {
    if (object->klass != chunk_class) return;
    ForEachFrozenFrame(*object.As<StackChunk>().raw(NoGcScope()), [&](const Frame& frame) {
      visit(frame);
      return true;
    });
  });
}

std::span<const LockEntry> FrozenLocksOf(Ref<> continuation) {
  Ref<StackChunk> tail = TailOf(continuation);
  if (tail == nullptr) return {};
  const NoGcScope no_gc;
  const std::span<const LockEntry> locks = LocksIn(*tail.raw(no_gc));
  const Sleeper* sleeper = SleeperIn(*tail.raw(no_gc));
  return sleeper != nullptr && sleeper->has_early_entry ? locks.first(locks.size() - 1) : locks;
}

void MapChunk(StackChunk& chunk) {
  size_t group = 0;
  uint64_t gathered = 0;
  const auto flush = [&] {
    if (gathered != 0) __atomic_fetch_or(&chunk.bitmap()[group], gathered, __ATOMIC_RELAXED);
    gathered = 0;
  };
  const auto note = [&](NarrowRef& slot) {
    const size_t word = reinterpret_cast<uint64_t*>(&slot) - chunk.words();
    if (word / 64 != group) flush();
    group = word / 64;
    gathered |= uint64_t{1} << word % 64;
  };
  for (LockEntry& lock : LocksIn(chunk)) note(lock.object);
  ForEachFrozenFrame(chunk, [&](const Frame& frame) {
    VisitSlotsOfFrame(frame, note);
    return true;
  });
  flush();
  StoreRelease(chunk.is_mapped, true);
}

void KeepCodeOfChunk(StackChunk& chunk, FunctionRef<void(LoaderData*)> keep_loader,
                     FunctionRef<void(NarrowRef)> keep_object) {
  ForEachFrozenFrame(chunk, [&](const Frame& frame) {
    CompiledCode* code = frame.code;
    if (code != nullptr && LoadAcquire(code->frozen_in_marking) == marking_number) return true;
    keep_loader(frame.method->version()->owner);
    if (code == nullptr) return true;
    StoreRelease(code->frozen_in_marking, marking_number);
    for (LoaderData* data : code->loaders) keep_loader(data);
    for (const uint32_t offset : code->references) {
      keep_object(*reinterpret_cast<NarrowRef*>(code->start() + offset));
    }
    return true;
  });
}

bool WalkFrozenFrames(Ref<> continuation, FunctionRef<bool(const JavaFrame&)> visit) {
  const NoGcScope no_gc;
  for (Ref<StackChunk> next = TailOf(continuation); next != nullptr;
       next = Decode<StackChunk>(next->parent.Load())) {
    StackChunk& chunk = *next.raw(no_gc);
    const uintptr_t base = AddressOfWord(chunk, chunk.bottom) + size_t{chunk.depth} * kSlotSize;
    const auto visit_counted = [&](JavaFrame frame) {
      frame.fp = static_cast<uint32_t>(frame.fp - base);
      return visit(frame);
    };
    const auto expand = [&](const Frame& frame) { return WalkMethodsOf(frame, visit_counted); };
    if (!ForEachFrozenFrame(chunk, expand)) return false;
  }
  return true;
}

VirtualStack::VirtualStack(Ref<> virtual_thread)
    : VirtualStack(virtual_thread, NativeCarrierOf(virtual_thread)) {}

VirtualStack::VirtualStack(Ref<> virtual_thread, Thread* carrier)
    : continuation_(ContinuationOf(virtual_thread)) {
  const ContinuationEntry* entry = carrier != nullptr ? VirtualThreadEntry(*carrier) : nullptr;
  if (entry != nullptr && entry->continuation.get() == continuation_) carrier_ = carrier;
}

void VirtualStack::ForEachContinuation(FunctionRef<bool(Ref<>)> visit) const {
  Ref<> next = continuation_;
  while (Ref<> child = next->GetReference(core.offsets.continuation_child)) next = child;
  while (visit(next) && next != continuation_) {
    next = next->GetReference(core.offsets.continuation_parent);
  }
}

void VirtualStack::Walk(FunctionRef<bool(const JavaFrame&)> visit) const {
  if (carrier_ != nullptr) return WalkJavaFrames(*carrier_, visit);
  ForEachContinuation([&](Ref<> continuation) { return WalkFrozenFrames(continuation, visit); });
}

std::span<const LockEntry> VirtualStack::Locks() const {
  if (carrier_ == nullptr) return FrozenLocksOf(continuation_);
  return LocksOf(*carrier_, *VirtualThreadEntry(*carrier_));
}

Ref<> VirtualStack::AwaitedMonitor() const {
  if (carrier_ != nullptr) {
    const NarrowRef waiting_on = LoadAcquire(carrier_->waiting_on);
    return Decode(waiting_on != kNullRef ? waiting_on : LoadAcquire(carrier_->entering));
  }
  Ref<StackChunk> tail = TailOf(continuation_);
  const Sleeper* sleeper = tail != nullptr ? SleeperIn(*tail.raw(NoGcScope())) : nullptr;
  return sleeper != nullptr ? Decode(*sleeper->object) : nullptr;
}

void InspectVirtualThread(Thread& self, Handle<> virtual_thread,
                          FunctionRef<void(const VirtualStack&)> inspect) {
  const auto find = [&] {
    Thread* carrier = NativeCarrierOf(virtual_thread.get());
    return carrier != nullptr ? carrier : &self;
  };
  for (bool is_done = false; !is_done;) {
    Handshake(self, "InspectVirtualThread", find, [&](Thread& stopped) {
      // A thread that gets a carrier after this sees it, and one that has got it before is seen.
      NarrowRef continuation = Encode(ContinuationOf(virtual_thread.get()));
      __atomic_store(&being_read, &continuation, __ATOMIC_SEQ_CST);
      Thread* carrier = NativeCarrierOf(virtual_thread.get());
      is_done = carrier == nullptr || carrier == &stopped;
      if (is_done) inspect(VirtualStack(virtual_thread.get(), carrier));
      StoreRelease(being_read, kNullRef);
    });
  }
}

void AwaitReaders(Ref<> continuation) {
  while (LoadAcquire(being_read) == Encode(continuation)) sched_yield();
}

}  // namespace siphon
