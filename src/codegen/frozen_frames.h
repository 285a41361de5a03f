// Reading the frames of a continuation while they lie in the heap.
#pragma once

#include <span>

#include "codegen/frame.h"
#include "thread/continuation.h"
#include "thread/sleepers.h"

namespace siphon {

// Newest first, with the addresses of the copies. False if `visit` ended the walk.
bool ForEachFrozenFrame(StackChunk& chunk, FunctionRef<bool(const Frame&)> visit);
// At a safepoint: those of every chunk in the heap, reachable or not.
void ForEachFrozenFrameInHeap(FunctionRef<void(const Frame&)> visit);

// The `frame` of each is counted from the ContinuationEntry.
inline std::span<LockEntry> LocksIn(StackChunk& chunk) {
  return {reinterpret_cast<LockEntry*>(chunk.words()) + (chunk.has_sleeper ? 1 : 0),
          chunk.lock_count};
}
// Without one that it has yet to get. Good until anything collects.
std::span<const LockEntry> FrozenLocksOf(Ref<> continuation);
// Null unless it was frozen at a monitor.
inline Sleeper* SleeperIn(StackChunk& chunk) {
  return chunk.has_sleeper ? reinterpret_cast<Sleeper*>(chunk.words()[0]) : nullptr;
}

// For ChunkFrames.
void MapChunk(StackChunk& chunk);
void KeepCodeOfChunk(StackChunk& chunk, FunctionRef<void(LoaderData*)> keep_loader,
                     FunctionRef<void(NarrowRef)> keep_object);

// The Java view of a continuation that nobody can resume meanwhile, without those that it runs.
// Each `fp` is counted as in LocksIn(). `visit` may not collect. False if it ended the walk.
bool WalkFrozenFrames(Ref<> continuation, FunctionRef<bool(const JavaFrame&)> visit);

// The stack of a virtual thread that stands still.
class VirtualStack {
 public:
  // At a safepoint. Elsewhere, InspectVirtualThread() makes one.
  explicit VirtualStack(Ref<> virtual_thread);
  VirtualStack(Ref<> virtual_thread, Thread* carrier);

  // Null if the frames are in the heap.
  Thread* carrier() const { return carrier_; }
  // Unless it has a carrier: its own and those that it runs, the innermost first, while `visit`
  // gives true.
  void ForEachContinuation(FunctionRef<bool(Ref<>)> visit) const;
  // `visit` may not collect.
  void Walk(FunctionRef<bool(const JavaFrame&)> visit) const;
  // Oldest first. They include those of a monitor that it waits at.
  std::span<const LockEntry> Locks() const;
  // The one that it wants to enter or waits on, if any.
  Ref<> AwaitedMonitor() const;

 private:
  Ref<> continuation_;
  Thread* carrier_ = nullptr;
};

// Runs `inspect` as a handshake's function, whether the thread is mounted or not. Objects may move.
void InspectVirtualThread(Thread& self, Handle<> virtual_thread,
                          FunctionRef<void(const VirtualStack&)> inspect);
// Before a virtual thread that has just got its carrier touches its chunks.
void AwaitReaders(Ref<> continuation);

}  // namespace siphon
