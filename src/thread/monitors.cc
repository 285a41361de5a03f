#include "thread/monitors.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "base/flags.h"
#include "base/native_memory.h"
#include "base/processor.h"
#include "thread/continuation.h"
#include "thread/lock_bits.h"
#include "thread/sleeping.h"
#include "thread/threads.h"
#include "thread/virtual_monitors.h"
#include "thread/vm_events.h"

namespace siphon {
namespace {

constexpr int kSpinRounds = 7;  // Each twice as long as the one before.

bool SpinToAcquire(Ref<> object) {
  for (int round = 0; round < kSpinRounds; ++round) {
    if (TryAcquire(object)) return true;
    for (int i = 0; i < 1 << round; ++i) SpinPause();
  }
  return TryAcquire(object);
}

// False if it is queued for the lock instead.
bool AcquireOrQueue(Sleeper& sleeper) {
  SleeperTable& table = SleepersOf(sleeper.hash);
  const MutexLock lock(table.lock);
  if (AcquireOrContend(Decode(*sleeper.object))) return true;
  table.Append(sleeper, Awaiting::kLock);
  return false;
}

void SleepWhileQueued(Thread& self, const Sleeper& sleeper) {
  SleepUntil(self, kForever, [&] { return !LoadAcquire(sleeper.is_queued); });
}

// With the lock of its table.
void NoteWaker(const Sleeper& sleeper) {
  if (sleeper.waker != nullptr) *sleeper.waker = Thread::Current()->current_thread;
}

// In a HandleScope.
Sleeper SleeperFor(Thread& self, NarrowRef& root) {
  return {.object = &root,
          .thread = &self,
          .waker = NewHandle(self, Ref<>()).slot(),
          .hash = static_cast<uint32_t>(IdentityHash(self, Decode(root)))};
}

// Returns the object's new address.
Ref<> SleepToAcquire(Thread& self, Ref<> object) {
  const StatusScope status(self, ThreadStatus::kBlockedOnMonitor);
  self.entering = Encode(object);
  Sleeper sleeper = SleeperFor(self, self.entering);
  while (!AcquireOrQueue(sleeper)) {
    SleepWhileQueued(self, sleeper);
    if (SpinToAcquire(Decode(self.entering))) break;
  }
  vm_events.wait_ended.Post(self, {EndedWait::kEnter, status.start_nanos(), kForever,
                                   Handle<>(&self.entering), false, Handle<>(sleeper.waker)});
  return Decode(std::exchange(self.entering, kNullRef));
}

void EnterContended(Thread& self, Ref<> object, uintptr_t fp) {
  HandleScope scope(self);
  const Handle<> monitor = scope.New(object);
  vm_events.monitor_contended.Post(self, monitor);
  PushLock(self, {Encode(SleepToAcquire(self, monitor.get())), static_cast<uint32_t>(fp)});
  vm_events.monitor_entered.Post(self, monitor);
}

// With the lock of its table. It moves from the wait set to those who want the lock.
void StopWaiting(Sleeper& sleeper) {
  Thread& thread = *sleeper.thread;
  thread.entering = thread.waiting_on;
  sleeper.object = &thread.entering;
  StoreRelease(thread.waiting_on, kNullRef);
}

LockEntry* NewestEntry(const Thread& thread, Ref<> object) {
  for (LockEntry* entry = thread.lock_top - 1; entry->object != kNullRef; --entry) {
    if (entry->object == Encode(object)) return entry;
  }
  return nullptr;
}

// A thread that waits keeps its entries, though it has given the lock up.
bool IsWaitingAt(const Thread& thread, Ref<> object) {
  return thread.waiting_on == Encode(object) || thread.entering == Encode(object);
}

void RemoveEntry(Thread& self, LockEntry* entry) {
  const LockEntry removed = *entry;
  std::copy(entry + 1, self.lock_top--, entry);
  for (ContinuationEntry* inner = self.continuation;
       inner != nullptr && inner->outer_locks > entry - self.lock_base; inner = inner->parent) {
    --inner->outer_locks;
  }
  if ((removed.frame & LockEntry::kRecursiveBit) != 0) return;
  // The oldest entry stands for the lock itself, so a newer one takes over if there is one.
  for (; entry < self.lock_top; ++entry) {
    if (entry->object == removed.object) {
      entry->frame &= ~LockEntry::kRecursiveBit;
      return;
    }
  }
  ReleaseLockBit(Decode(removed.object));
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

// An unmounted heir may have to wait for a carrier that a sleeping thread occupies, so one of each
// kind is woken. It keeps its place, and no other is called before it has had its try.
void ReleaseLockBit(Ref<> object) {
  uint32_t status = LoadAcquire(object->status);
  while ((status & Object::kContendedBit) == 0) {
    if (CompareAndSwap(object->status, status, status & ~Object::kLockedBit)) return;
  }
  const uint32_t hash = status >> Object::kHashShift;
  SleeperTable& table = SleepersOf(hash);
  Thread* heir = nullptr;
  Ref<> unmounted_heir = nullptr;
  {
    const MutexLock lock(table.lock);
    bool others = false;
    while (Sleeper* first = table.First(object, hash, Awaiting::kLock)) {
      heir = first->thread;
      others = first->next != first;
      NoteWaker(*first);
      table.Remove(*first);
      // A suspended heir tries once it is resumed, and must not keep the rest asleep until then.
      if (LoadAcquire(heir->suspend_count) == 0) break;
      Wake(*std::exchange(heir, nullptr));
    }
    if (Sleeper* first = table.First(object, hash, Awaiting::kLockUnmounted)) {
      if (!std::exchange(first->is_called, true)) unmounted_heir = Decode(*first->virtual_thread);
      others = true;
    }
    __atomic_fetch_and(&object->status,
                       ~(Object::kLockedBit | (others ? 0 : Object::kContendedBit)),
                       __ATOMIC_SEQ_CST);
  }
  if (heir != nullptr) Wake(*heir);
  if (unmounted_heir != nullptr) Unblock(unmounted_heir);
}

void PassOnIfFree(Ref<> object) {
  if (TryAcquire(object)) ReleaseLockBit(object);
}

void PushLock(Thread& self, LockEntry entry) {
  if (self.lock_top >= self.lock_limit) GrowLockStack(self);
  *self.lock_top++ = entry;
}

std::span<const LockEntry> LocksOf(const Thread& thread, const ContinuationEntry& entry) {
  // Bytecode may have released an outer lock without the runtime.
  return {std::min(thread.lock_base + entry.outer_locks, thread.lock_top), thread.lock_top};
}

bool TryMonitorEnter(Thread& self, Ref<> object, uintptr_t fp) {
  auto frame = static_cast<uint32_t>(fp);
  if (!TryAcquire(object)) {
    if (NewestEntry(self, object) != nullptr) {
      frame |= LockEntry::kRecursiveBit;
    } else if (!SpinToAcquire(object)) {
      return false;
    }
  }
  PushLock(self, {Encode(object), frame});
  return true;
}

void MonitorEnter(Thread& self, Ref<> object, uintptr_t fp) {
  if (!TryMonitorEnter(self, object, fp)) EnterContended(self, object, fp);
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
  return !IsWaitingAt(thread, object) && NewestEntry(thread, object) != nullptr;
}

Thread* LockOwner(Ref<> object) {
  Thread* owner = nullptr;
  ForEachThread([&](Thread& thread) {
    const std::span<const LockEntry> locks(thread.lock_base, thread.lock_top);
    if (std::ranges::count(locks, Encode(object), &LockEntry::object) != 0 &&
        !IsWaitingAt(thread, object)) {
      owner = &thread;
    }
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
  HandleScope scope(self);
  const Handle<> monitor = scope.New(object);
  vm_events.monitor_waiting.Post(self, monitor, nanos);
  if (TakeInterrupt(self)) {
    vm_events.monitor_waited.Post(self, monitor, false);
    return self.Throw(CoreClass::kInterruptedException);
  }
  object = monitor.get();
  self.waiting_on = Encode(object);
  Sleeper sleeper = SleeperFor(self, self.waiting_on);
  const Handle<> notifier(sleeper.waker);
  sleeper.needs_notification = true;
  SleeperTable& table = SleepersOf(sleeper.hash);
  {
    const StatusScope status(
        self, nanos == kForever ? ThreadStatus::kWaiting : ThreadStatus::kTimedWaiting);
    {
      const MutexLock lock(table.lock);
      table.Append(sleeper, Awaiting::kNotification);
    }
    ReleaseLockBit(object);
    SleepUntil(self, nanos, [&] { return !LoadAcquire(sleeper.is_queued) || IsInterrupted(self); });
    {
      const MutexLock lock(table.lock);
      if (sleeper.needs_notification) {
        table.Remove(sleeper);
        StopWaiting(sleeper);
      }
    }
    SleepWhileQueued(self, sleeper);
    vm_events.wait_ended.Post(
        self, {EndedWait::kWait, status.start_nanos(), nanos, Handle<>(&self.entering),
               sleeper.needs_notification && !IsInterrupted(self), notifier});
  }
  if (!SpinToAcquire(Decode(self.entering))) SleepToAcquire(self, Decode(self.entering));
  self.entering = kNullRef;
  // A notified thread returns normally even if interrupted, so that the notification is not lost.
  const bool throws = sleeper.needs_notification && TakeInterrupt(self);
  vm_events.monitor_waited.Post(self, monitor, sleeper.needs_notification && !throws);
  if (throws) return self.Throw(CoreClass::kInterruptedException);
  return {};
}

ThrowOr<void> MonitorNotify(Thread& self, Ref<> object, bool all) {
  if (!HoldsLock(self, object)) return ThrowNotOwner(self);
  const uint32_t hash = LoadAcquire(object->status) >> Object::kHashShift;
  if (hash == 0) return {};  // A waiter would have given it one.
  SleeperTable& table = SleepersOf(hash);
  const MutexLock lock(table.lock);
  while (Sleeper* waiter = table.First(object, hash, Awaiting::kNotification)) {
    // It could not get the lock now, so it sleeps on until the lock is released.
    waiter->needs_notification = false;
    NoteWaker(*waiter);
    waiter->waker = nullptr;
    if (waiter->thread != nullptr) {
      table.Move(*waiter, Awaiting::kLock);
      StopWaiting(*waiter);
      SetStatus(*waiter->thread, ThreadStatus::kBlockedOnMonitor);
    } else {
      table.Move(*waiter, Awaiting::kLockUnmounted);
      NoteNotified(Decode(*waiter->virtual_thread));
    }
    __atomic_fetch_or(&object->status, Object::kContendedBit, __ATOMIC_SEQ_CST);
    if (!all) break;
  }
  return {};
}

}  // namespace siphon
