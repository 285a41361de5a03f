#include "thread/virtual_monitors.h"

#include "thread/continuation.h"
#include "thread/lock_bits.h"
#include "thread/monitors.h"

namespace siphon {
namespace {

// Futex: 1 while the unblocker may be asleep.
constinit uint32_t is_unblocker_idle = 0;

NarrowRef& FirstToUnblock() {
  static NarrowRef* const first = NewGlobalHandle(nullptr);
  return *first;
}

Sleeper* NewSleeper(Thread& self, Ref<> object) {
  return new Sleeper{.object = NewGlobalHandle(object),
                     .virtual_thread = NewGlobalHandle(Decode(self.current_thread)),
                     .hash = static_cast<uint32_t>(IdentityHash(self, object))};
}

void Free(Sleeper* sleeper) {
  DeleteGlobalHandle(sleeper->object);
  DeleteGlobalHandle(sleeper->virtual_thread);
  delete sleeper;
}

// False if it is queued for the lock instead.
bool AcquireOrQueue(Sleeper& sleeper) {
  SleeperTable& table = SleepersOf(sleeper.hash);
  const MutexLock lock(table.lock);
  if (AcquireOrContend(Decode(*sleeper.object))) {
    if (sleeper.is_queued) table.Remove(sleeper);
    return true;
  }
  if (!sleeper.is_queued) {
    table.Append(sleeper, Awaiting::kLockUnmounted);
  } else if (sleeper.awaiting == Awaiting::kNotification) {
    table.Move(sleeper, Awaiting::kLockUnmounted);
  }
  sleeper.is_called = false;
  StoreRelease(StateOfVirtual(Decode(*sleeper.virtual_thread)), VirtualState::kBlocking);
  return false;
}

}  // namespace

Sleeper* EnterOrQueue(Thread& self, Ref<> object, uintptr_t fp) {
  PushLock(self, {Encode(object), static_cast<uint32_t>(fp)});
  Sleeper* sleeper = NewSleeper(self, object);
  sleeper->has_early_entry = true;
  if (!AcquireOrQueue(*sleeper)) return sleeper;
  Free(sleeper);
  return nullptr;
}

Sleeper* ReleaseAndWait(Thread& self, Ref<> object, int64_t millis) {
  Ref<> thread = Decode(self.current_thread);
  thread->At<bool>(core.offsets.virtual_is_notified) = false;
  thread->At<int64_t>(core.offsets.virtual_timeout) = millis;
  StoreRelease(StateOfVirtual(thread),
               millis == 0 ? VirtualState::kWaiting : VirtualState::kTimedWaiting);
  Sleeper* sleeper = NewSleeper(self, object);
  sleeper->needs_notification = true;
  {
    SleeperTable& table = SleepersOf(sleeper->hash);
    const MutexLock lock(table.lock);
    table.Append(*sleeper, Awaiting::kNotification);
  }
  ReleaseLockBit(object);
  return sleeper;
}

Reentry TryToReenter(Sleeper* sleeper) {
  if (!AcquireOrQueue(*sleeper)) return Reentry::kBlocked;
  // A notified thread returns normally even if interrupted, so that the notification is not lost.
  Reentry reentry = Reentry::kEntered;
  if (sleeper->needs_notification) {
    const bool is_interrupted =
        LoadAcquire(Decode(*sleeper->virtual_thread)->At<bool>(core.offsets.thread_interrupted));
    reentry = is_interrupted ? Reentry::kInterrupted : Reentry::kTimedOut;
  }
  Free(sleeper);
  return reentry;
}

void NoteNotified(Ref<> virtual_thread) {
  // One that is still unmounting sets its state and then looks at this.
  __atomic_store_n(&virtual_thread->At<bool>(core.offsets.virtual_is_notified), true,
                   __ATOMIC_SEQ_CST);
  VirtualState state = LoadAcquire(StateOfVirtual(virtual_thread));
  if (state == VirtualState::kWait || state == VirtualState::kTimedWait) {
    CompareAndSwap(StateOfVirtual(virtual_thread), state, VirtualState::kBlocked);
  }
}

void Unblock(Ref<> virtual_thread) {
  bool is_listed = false;
  if (!CompareAndSwap(virtual_thread->At<bool>(core.offsets.virtual_is_listed), is_listed, true)) {
    return;
  }
  NarrowRef next = LoadAcquire(FirstToUnblock());
  do {
    virtual_thread->SetReference(core.offsets.virtual_next, Decode(next));
  } while (!CompareAndSwap(FirstToUnblock(), next, Encode(virtual_thread)));
  if (__atomic_exchange_n(&is_unblocker_idle, 0, __ATOMIC_SEQ_CST) != 0) {
    FutexWake(is_unblocker_idle);
  }
}

Ref<> TakeThreadsToUnblock(Thread& self) {
  MayCollect();
  for (;;) {
    __atomic_store_n(&is_unblocker_idle, 1, __ATOMIC_SEQ_CST);
    NarrowRef none = kNullRef, taken;
    __atomic_exchange(&FirstToUnblock(), &none, &taken, __ATOMIC_SEQ_CST);
    if (taken != kNullRef) {
      StoreRelease(is_unblocker_idle, 0U);
      return Decode(taken);
    }
    const BlockedScope blocked(self);
    FutexWait(is_unblocker_idle, 1);
  }
}

}  // namespace siphon
