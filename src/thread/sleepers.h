// The side table of the threads that sleep at a monitor. Those that await the same of one object
// form a ring, oldest first, which is found by the object's identity hash.
#pragma once

#include "thread/thread.h"

namespace siphon {

enum class Awaiting : uint8_t {
  kNotification,
  kLock,
  kLockUnmounted,  // A virtual thread, which needs a carrier before it can try.
};

// Its table's lock guards it while it is queued.
struct Sleeper {
  NarrowRef* object = nullptr;          // A root.
  Thread* thread = nullptr;             // Null for a virtual thread that has unmounted,
  NarrowRef* virtual_thread = nullptr;  // which this root then names.
  NarrowRef* waker = nullptr;           // A root, if any, for the thread that wakes it.
  uint32_t hash = 0;
  Awaiting awaiting = Awaiting::kLock;
  bool is_queued = false;
  bool needs_notification = false;  // It began to wait, and has not been notified.
  bool is_called = false;           // It is unmounted, and has been told to try for the lock.
  bool has_early_entry =
      false;  // It is unmounted, and its newest LockEntry is of this lock to come.
  Sleeper* next = nullptr;
  Sleeper* previous = nullptr;
  Sleeper* next_ring = nullptr;  // Only in the first of a ring.
};

// Only running threads take `lock`.
class SleeperTable {
 public:
  Sleeper* First(Ref<> object, uint32_t hash, Awaiting awaiting) REQUIRES(lock);
  void Append(Sleeper& sleeper, Awaiting awaiting) REQUIRES(lock);
  // Its thread may then go on at once, and the Sleeper be gone.
  void Remove(Sleeper& sleeper) REQUIRES(lock);
  // To the end of another ring of its object.
  void Move(Sleeper& sleeper, Awaiting awaiting) REQUIRES(lock);

  Mutex<LockRank::kSleepers> lock;

 private:
  Sleeper*& BucketOf(uint32_t hash) REQUIRES(lock);
  Sleeper*& LinkTo(NarrowRef object, uint32_t hash, Awaiting awaiting) REQUIRES(lock);
  void Unlink(Sleeper& sleeper) REQUIRES(lock);
  void Grow() REQUIRES(lock);

  uint32_t ring_count_ GUARDED_BY(lock) = 0;
  uint32_t mask_ GUARDED_BY(lock) = 0;
  Sleeper* only_bucket_ GUARDED_BY(lock) = nullptr;  // Until there are `buckets_`.
  Sleeper** buckets_ GUARDED_BY(lock) = nullptr;
};

SleeperTable& SleepersOf(uint32_t hash);

}  // namespace siphon
