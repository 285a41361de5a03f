#include "thread/monitors.h"

#include <algorithm>
#include <cstdlib>

#include "base/flags.h"
#include "base/native_memory.h"
#include "base/processor.h"
#include "thread/sleeping.h"
#include "thread/threads.h"

namespace siphon {
namespace {

constexpr int kSpinRounds = 7;  // Each twice as long as the one before.
constexpr uint32_t kQueueCount = 256;

// The threads that sleep on any of the objects with one hash, oldest first. One with `waiting_on`
// is in a wait set; one with `entering` wants the lock. Only running threads take `lock`.
struct SleeperQueue {
  Mutex<LockRank::kSleepers> lock;
  Thread* first GUARDED_BY(lock) = nullptr;
  Thread* last GUARDED_BY(lock) = nullptr;

  void Append(Thread& thread) REQUIRES(lock) {
    thread.next_sleeper = nullptr;
    thread.is_queued = true;
    (last != nullptr ? last->next_sleeper : first) = &thread;
    last = &thread;
  }
  void Remove(Thread& thread) REQUIRES(lock) {
    Thread* before = nullptr;
    for (Thread* next = first; next != &thread; next = next->next_sleeper) before = next;
    (before != nullptr ? before->next_sleeper : first) = thread.next_sleeper;
    if (last == &thread) last = before;
    StoreRelease(thread.is_queued, false);
  }
};
SleeperQueue queues[kQueueCount];

SleeperQueue& QueueOf(uint32_t hash) { return queues[hash % kQueueCount]; }

Thread* FirstEntering(Thread* from, NarrowRef object) {
  while (from != nullptr && from->entering != object) from = from->next_sleeper;
  return from;
}

bool TryAcquire(Ref<> object) {
  uint32_t status = LoadAcquire(object->status);
  while ((status & Object::kLockedBit) == 0) {
    if (CompareAndSwap(object->status, status, status | Object::kLockedBit)) return true;
  }
  return false;
}

bool SpinToAcquire(Ref<> object) {
  for (int round = 0; round < kSpinRounds; ++round) {
    if (TryAcquire(object)) return true;
    for (int i = 0; i < 1 << round; ++i) SpinPause();
  }
  return TryAcquire(object);
}

// False if the lock is free, so that nobody would wake the thread.
bool EnqueueForLock(Thread& self, Ref<> object) {
  SleeperQueue& queue = QueueOf(IdentityHash(self, object));
  const MutexLock lock(queue.lock);
  uint32_t status = LoadAcquire(object->status);
  do {
    if ((status & Object::kLockedBit) == 0) return false;
  } while (!CompareAndSwap(object->status, status, status | Object::kContendedBit));
  queue.Append(self);
  return true;
}

void SleepWhileQueued(Thread& self) {
  SleepUntil(self, kForever, [&] { return !LoadAcquire(self.is_queued); });
}

// Returns the object's new address.
Ref<> Acquire(Thread& self, Ref<> object) {
  if (SpinToAcquire(object)) return object;
  const StatusScope status(self, ThreadStatus::kBlockedOnMonitor);
  self.entering = Encode(object);
  do {
    if (EnqueueForLock(self, object)) SleepWhileQueued(self);
    object = Decode(self.entering);
  } while (!SpinToAcquire(object));
  self.entering = kNullRef;
  return object;
}

void Release(Ref<> object) {
  uint32_t status = LoadAcquire(object->status);
  while ((status & Object::kContendedBit) == 0) {
    if (CompareAndSwap(object->status, status, status & ~Object::kLockedBit)) return;
  }
  SleeperQueue& queue = QueueOf(status >> Object::kHashShift);
  queue.lock.Lock();
  Thread* heir = FirstEntering(queue.first, Encode(object));
  const bool others =
      heir != nullptr && FirstEntering(heir->next_sleeper, Encode(object)) != nullptr;
  if (heir != nullptr) queue.Remove(*heir);
  __atomic_fetch_and(&object->status, ~(Object::kLockedBit | (others ? 0 : Object::kContendedBit)),
                     __ATOMIC_SEQ_CST);
  queue.lock.Unlock();
  if (heir != nullptr) Wake(*heir);
}

LockEntry* NewestEntry(const Thread& thread, Ref<> object) {
  for (LockEntry* entry = thread.lock_top; entry-- != thread.lock_base;) {
    if (entry->object == Encode(object)) return entry;
  }
  return nullptr;
}

void RemoveEntry(Thread& self, LockEntry* entry) {
  const LockEntry removed = *entry;
  std::copy(entry + 1, self.lock_top--, entry);
  if ((removed.frame & LockEntry::kRecursiveBit) != 0) return;
  // The oldest entry stands for the lock itself, so a newer one takes over if there is one.
  for (; entry < self.lock_top; ++entry) {
    if (entry->object == removed.object) {
      entry->frame &= ~LockEntry::kRecursiveBit;
      return;
    }
  }
  Release(Decode(removed.object));
}

// Null entries below the base, for generated code that looks at the newest ones.
constexpr int kNullEntries = 2;

LockEntry* FirstLockStack(Thread& thread) { return reinterpret_cast<LockEntry*>(&thread + 1); }

// Null while it is in its first place.
LockEntry* MovedLockStack(Thread& thread) {
  const bool has_moved =
      thread.lock_base != nullptr && thread.lock_base != FirstLockStack(thread) + kNullEntries;
  return has_moved ? thread.lock_base - kNullEntries : nullptr;
}

[[gnu::cold]] void GrowLockStack(Thread& self) {
  const ptrdiff_t count = self.lock_top - self.lock_base;
  // Generated code calls out at the limit, and so must meet it whenever the stack is full.
  const ptrdiff_t capacity = std::max(std::min(2 * count, kMostLockEntries), count + 1);
  LockEntry* moved = MovedLockStack(self);
  auto* entries = static_cast<LockEntry*>(Reallocate(
      moved, (kNullEntries + capacity) * sizeof(LockEntry), "native memory for a thread's locks"));
  if (moved == nullptr) std::copy_n(FirstLockStack(self), kNullEntries + count, entries);
  self.lock_base = entries + kNullEntries;
  self.lock_top = self.lock_base + count;
  self.lock_limit = self.lock_base + std::min(capacity, kMostLockEntries);
}

Thrown ThrowNotOwner(Thread& self) {
  return self.Throw(CoreClass::kIllegalMonitorStateException, "current thread is not owner");
}

// -XX:hashCode lets a test show that a program does not depend on the hashes.
uint32_t NextHash(Thread& self) {
  constexpr int64_t kConstantHashes = 2;
  constexpr int64_t kCountingHashes = 3;
  static constinit uint32_t count = 0;
  if (flags.hash_code == kConstantHashes) return 1;
  if (flags.hash_code == kCountingHashes) return FetchAdd(count, 1U);
  self.hash_state ^= self.hash_state << 13;  // Marsaglia's xorshift.
  self.hash_state ^= self.hash_state >> 17;
  self.hash_state ^= self.hash_state << 5;
  return self.hash_state >> Object::kHashShift;
}

}  // namespace

int32_t IdentityHash(Thread& self, Ref<> object) {
  uint32_t status = LoadAcquire(object->status);
  while (status >> Object::kHashShift == 0) {
    const uint32_t hashed = status | NextHash(self) << Object::kHashShift;
    if (CompareAndSwap(object->status, status, hashed)) status = hashed;
  }
  return static_cast<int32_t>(status >> Object::kHashShift);
}

void ResetLockStack(Thread& thread) {
  std::free(MovedLockStack(thread));
  thread.lock_top = thread.lock_base = FirstLockStack(thread) + kNullEntries;
  thread.lock_limit = FirstLockStack(thread) + kFirstLockStackBytes / sizeof(LockEntry);
}

void MonitorEnter(Thread& self, Ref<> object, uintptr_t fp) {
  auto frame = static_cast<uint32_t>(fp);
  if (!TryAcquire(object)) {
    if (NewestEntry(self, object) != nullptr) {
      frame |= LockEntry::kRecursiveBit;
    } else {
      object = Acquire(self, object);
    }
  }
  if (self.lock_top >= self.lock_limit) GrowLockStack(self);
  *self.lock_top++ = {Encode(object), frame};
  MayCollect();
}

bool TryMonitorExit(Thread& self, Ref<> object) {
  LockEntry* entry = NewestEntry(self, object);
  if (entry != nullptr) RemoveEntry(self, entry);
  return entry != nullptr;
}

ThrowOr<void> MonitorExit(Thread& self, Ref<> object) {
  if (!TryMonitorExit(self, object)) return ThrowNotOwner(self);
  return {};
}

bool HoldsLock(const Thread& thread, Ref<> object) {
  // A thread that waits keeps its entries, though it has given the lock up.
  return thread.waiting_on != Encode(object) && thread.entering != Encode(object) &&
         NewestEntry(thread, object) != nullptr;
}

Thread* LockOwner(Ref<> object) {
  Thread* owner = nullptr;
  ForEachThread([&](Thread& thread) {
    if (HoldsLock(thread, object)) owner = &thread;
  });
  return owner;
}

int ReleaseFrameLocks(Thread& self, uintptr_t fp) {
  int released = 0;
  for (LockEntry* entry = self.lock_top; entry-- != self.lock_base;) {
    const uint32_t frame = entry->frame & ~LockEntry::kRecursiveBit;
    if (frame == static_cast<uint32_t>(fp)) {
      RemoveEntry(self, entry);
      ++released;
    } else if (frame != 0) {
      break;  // An older frame's. Only native code leaves entries above those of its caller.
    }
  }
  return released;
}

void ReleaseAllLocks(Thread& self) {
  while (self.lock_top != self.lock_base) RemoveEntry(self, self.lock_top - 1);
}

ThrowOr<void> MonitorWait(Thread& self, Ref<> object, int64_t nanos) {
  if (!HoldsLock(self, object)) return ThrowNotOwner(self);
  if (TakeInterrupt(self)) return self.Throw(CoreClass::kInterruptedException);
  SleeperQueue& queue = QueueOf(IdentityHash(self, object));
  bool was_notified = false;
  {
    const StatusScope status(
        self, nanos == kForever ? ThreadStatus::kWaiting : ThreadStatus::kTimedWaiting);
    {
      const MutexLock lock(queue.lock);
      self.waiting_on = Encode(object);
      queue.Append(self);
    }
    Release(object);
    SleepUntil(self, nanos, [&] { return !LoadAcquire(self.is_queued) || IsInterrupted(self); });
    {
      const MutexLock lock(queue.lock);
      was_notified = self.waiting_on == kNullRef;
      if (!was_notified) {
        queue.Remove(self);
        self.entering = self.waiting_on;
        self.waiting_on = kNullRef;
      }
    }
    SleepWhileQueued(self);
  }
  Acquire(self, Decode(self.entering));
  self.entering = kNullRef;
  // A notified thread returns normally even if interrupted, so that the notification is not lost.
  if (!was_notified && TakeInterrupt(self)) return self.Throw(CoreClass::kInterruptedException);
  return {};
}

ThrowOr<void> MonitorNotify(Thread& self, Ref<> object, bool all) {
  if (!HoldsLock(self, object)) return ThrowNotOwner(self);
  const uint32_t hash = LoadAcquire(object->status) >> Object::kHashShift;
  if (hash == 0) return {};  // A waiter would have given it one.
  SleeperQueue& queue = QueueOf(hash);
  const MutexLock lock(queue.lock);
  for (Thread* waiter = queue.first; waiter != nullptr; waiter = waiter->next_sleeper) {
    if (waiter->waiting_on != Encode(object)) continue;
    // It could not get the lock now, so it sleeps on until the lock is released.
    waiter->entering = waiter->waiting_on;
    waiter->waiting_on = kNullRef;
    SetStatus(*waiter, ThreadStatus::kBlockedOnMonitor);
    __atomic_fetch_or(&object->status, Object::kContendedBit, __ATOMIC_SEQ_CST);
    if (!all) break;
  }
  return {};
}

}  // namespace siphon
