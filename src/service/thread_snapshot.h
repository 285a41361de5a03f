// What a thread is doing and which locks it holds, for thread dumps and the thread bean.
//
// Unless they say otherwise these run inside a SafepointScope. Results hold handles of `self`'s
// current scope, so they can be used after the safepoint.
#pragma once

#include <optional>
#include <vector>

#include "codegen/frozen_frames.h"
#include "runtime/exceptions/exceptions.h"

namespace siphon {

struct HeldMonitor {
  static constexpr int kTakenByJni = -1;
  Handle<> object;
  int depth;  // The index of the frame that took it.
};

struct ThreadSnapshot {
  Handle<> java_thread;
  Handle<> carrier;  // Of a virtual thread that is mounted.
  ThreadStatus status = ThreadStatus::kRunnable;
  bool is_in_native = false;
  bool is_suspended = false;
  Handle<> blocker;  // What it wants to lock, waits on, or is parked for.
  Handle<> blocker_owner;
  uint64_t blocked_count = 0, waited_count = 0;
  int64_t blocked_nanos = 0, waited_nanos = 0;
  std::vector<TraceFrame> frames;
  std::vector<HeldMonitor> monitors;  // Newest first.
  std::vector<Handle<>> synchronizers;
};

inline constexpr size_t kAllFrames = SIZE_MAX;
// Of a carrier, kPlatform shows it waiting for its virtual thread, and kCurrent as that thread.
ThreadSnapshot TakeSnapshot(Thread& self, Thread& target, size_t max_frames,
                            StackPart part = StackPart::kPlatform);
// A handshake is enough for these two, which do not tell who owns the blocker.
ThreadSnapshot TakeSnapshotWithoutOwner(Thread& self, Thread& target);
ThreadSnapshot TakeSnapshot(Thread& self, Ref<> virtual_thread, const VirtualStack& stack);
// By a handshake. Nothing if no thread has the id, or if that thread waits at a monitor, whose
// owner only a safepoint can tell.
std::optional<ThreadSnapshot> TryTakeSnapshotAlone(Thread& self, int64_t id, size_t max_frames);
// Fills in the java.util.concurrent locks that each thread owns. It walks the whole heap.
void FindOwnedSynchronizers(Thread& self, std::span<ThreadSnapshot> snapshots);

// Each thread of a cycle waits for a lock that the next one holds.
using Deadlock = std::vector<Thread*>;
std::vector<Deadlock> FindDeadlocks(bool with_synchronizers);

// Those with a java.lang.Thread, by ascending id. A ThreadListScope is enough for these.
std::vector<Thread*> JavaThreads();
int64_t JavaThreadId(const Thread& thread);
std::string JavaThreadName(Ref<> java_thread);

}  // namespace siphon
