// Monitors that follow a virtual thread, which gives up its carrier instead of sleeping at one.
//
// The VM queues the thread and sets its state, and the library finishes the change once it has
// unmounted. To wake it, the VM hands it to the library's unblocker thread. It may be resumed for
// other reasons too, so it stays queued until it has the lock. Only TakeThreadsToUnblock collects.
#pragma once

#include "thread/sleepers.h"

namespace siphon {

// For the running virtual thread, which must unmount if these give a Sleeper.

// Either way the lock stack gets an entry for the frame at `fp`. Null if the lock was free.
Sleeper* EnterOrQueue(Thread& self, Ref<> object, uintptr_t fp);
// It holds the lock, and keeps its entries. 0 waits for ever.
Sleeper* ReleaseAndWait(Thread& self, Ref<> object, int64_t millis);

enum class Reentry {
  kBlocked,  // It must unmount again.
  kEntered,
  kTimedOut,     // It has entered, though nobody notified it.
  kInterrupted,  // The same, and its wait must throw.
};
// When it is to be resumed. Unless it is blocked, this frees the Sleeper.
Reentry TryToReenter(Sleeper* sleeper);

// With the lock of its table.
void NoteNotified(Ref<> virtual_thread);
void Unblock(Ref<> virtual_thread);
// Waits for at least one. They are linked through VirtualThread.next.
Ref<> TakeThreadsToUnblock(Thread& self);

}  // namespace siphon
