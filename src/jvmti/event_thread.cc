#include "jvmti/event_thread.h"

#include "jvmti/code_events.h"
#include "jvmti/tags.h"
#include "thread/threads.h"

namespace siphon::jvmti {
namespace {

constinit bool is_started = false;
constinit uint32_t wakeups = 0;

void PostDeferredEvents(Thread& self) {
  for (uint32_t seen = 0;;) {
    {
      const BlockedScope idle(self);
      while (LoadAcquire(wakeups) == seen) FutexWait(wakeups, seen);
    }
    seen = LoadAcquire(wakeups);
    PostQueuedCode(self);
    PostFreedTags(self);
  }
}

}  // namespace

bool StartEventThread() {
  if (bool expected = false; !CompareAndSwap(is_started, expected, true)) return true;
  if (StartInternalThread("JVMTI Events", PostDeferredEvents)) return true;
  StoreRelease(is_started, false);
  return false;
}

void WakeEventThread() {
  FetchAdd(wakeups, 1U);
  FutexWake(wakeups);
}

}  // namespace siphon::jvmti
