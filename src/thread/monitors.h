// Locks, wait sets, sleeping and parking.
//
// A lock is one bit of the object's header and an entry on its owner's lock stack. Threads that
// must sleep for a lock, or wait in a wait set, queue in a side table under the object's identity
// hash. Nothing is inflated, so a lock is cheap again as soon as contention ends.
#pragma once

#include <span>

#include "thread/handles.h"

namespace siphon {

int32_t IdentityHash(Thread& self, Ref<> object);  // It does not collect.

// The lock stack starts behind its Thread, and moves to a larger place whenever it fills its own.
inline constexpr size_t kFirstLockStackBytes = 4 * kKiB;
inline constexpr ptrdiff_t kMostLockEntries = 28 * kMiB / sizeof(LockEntry);
// Those who cannot throw at once may go beyond it.
inline bool IsLockStackFull(const Thread& thread) {
  return thread.lock_top - thread.lock_base >= kMostLockEntries;
}
// Gives the thread an empty lock stack in its first place.
void ResetLockStack(Thread& thread);

// For a lock that is taken otherwise than by the functions below.
void PushLock(Thread& self, LockEntry entry);
// The entries that were pushed since the continuation was entered.
std::span<const LockEntry> LocksOf(const Thread& thread, const ContinuationEntry& entry);

// `fp` is that of the Java frame that takes the lock, if one does.
void MonitorEnter(Thread& self, Ref<> object, uintptr_t fp = 0);
// False if it would have to sleep. It does not collect.
[[nodiscard]] bool TryMonitorEnter(Thread& self, Ref<> object, uintptr_t fp);
// False if `self` is not the owner. It does not collect.
[[nodiscard]] bool TryMonitorExit(Thread& self, Ref<> object);
ThrowOr<void> MonitorExit(Thread& self, Ref<> object);
bool HoldsLock(const Thread& thread, Ref<> object);
// At a safepoint. Null if it is free, or held by a continuation that is not mounted.
Thread* LockOwner(Ref<> object);
// Releases the locks that the frame at `fp` took, and counts them. It does not collect.
int ReleaseFrameLocks(Thread& self, uintptr_t fp);
// After a thread was suspended that may have been woken to take the lock: wakes the next.
void PassOnIfFree(Ref<> object);
// For a thread that ends.
void ReleaseAllLocks(Thread& self);

// Times are in nanoseconds, or kForever.
ThrowOr<void> MonitorWait(Thread& self, Ref<> object, int64_t nanos);
ThrowOr<void> MonitorNotify(Thread& self, Ref<> object, bool all);
ThrowOr<void> Sleep(Thread& self, int64_t nanos);
void Park(Thread& self, int64_t nanos);
// These two take a java.lang.Thread, whose `eetop` is its Thread while it lives. A Thread is freed
// only once no thread that read its `eetop` can still be running. They do not collect.
void Unpark(Ref<> java_thread);
// Wakes it from any of the above; the library has set its `interrupted` field.
void Interrupt(Ref<> java_thread);

class ObjectLock {
 public:
  ObjectLock(Thread& self, Handle<> object) : self_(self), object_(object) {
    MonitorEnter(self, object.get());
  }
  ~ObjectLock() { static_cast<void>(TryMonitorExit(self_, object_.get())); }
  ObjectLock(const ObjectLock&) = delete;

 private:
  Thread& self_;
  Handle<> object_;
};

}  // namespace siphon
