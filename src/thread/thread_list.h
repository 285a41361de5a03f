// Shared by the files of this layer.
#pragma once

#include <vector>

#include "thread/thread_support.h"

namespace siphon {

// Held for the length of a safepoint, and while a thread joins or leaves the list. A running thread
// takes it with LockWorld(), so objects may move.
Mutex<LockRank::kWorld>& WorldLock();
void LockWorld(Thread& self) ACQUIRE(WorldLock());

// Raises the thread's poll limit if there is any reason for it to stop, and lowers it otherwise.
// Call it after each change to such a reason.
void UpdatePollLimit(Thread& thread);

// See resting_threads.h.
enum class Rest : uint8_t { kNone, kResting, kRestingAndMarked };
struct RestRecord {
  // What the frames hold, for as long as the rest lasts.
  std::vector<NarrowRef> objects;
  std::vector<CompiledCode*> code;
  Rest rest = Rest::kNone;
};
// It lies just before the Thread.
inline RestRecord& RestRecordOf(Thread& thread) {
  return reinterpret_cast<RestRecord*>(&thread)[-1];
}
inline Rest& RestOf(Thread& thread) { return RestRecordOf(thread).rest; }
// For the thread itself while it is running, or in a handshake with it.
void EndRest(Thread& thread);
// Its handles, locks and own fields.
void VisitRootsOutsideFrames(Thread& thread, SlotVisitor visit);

// An arrival is a thread turning safe or serving its handshakes. The wait ends after a short time
// even without one, since a thread that turns safe does not fence and so can miss the request.
inline constexpr int kSpinsBeforeSleep = 200;
uint32_t CountArrivals();
void AnnounceArrival();
void AwaitArrival(uint32_t count_seen);

// Held to change a thread's `handshakes`, to serve one, and while a thread leaves the list.
Mutex<LockRank::kHandshake>& HandshakeLock();
// `self` is running, and has seen since it resumed that no safepoint is under way.
void ServeHandshakes(Thread& self);
void CancelHandshakes(Thread& self) REQUIRES(HandshakeLock());

}  // namespace siphon
