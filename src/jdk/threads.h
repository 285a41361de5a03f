// The life of a java.lang.Thread. Every `self` here is in running mode.
#pragma once

#include "thread/handles.h"

namespace siphon {

// Gives a thread that attached itself its java.lang.Thread. A null `name` gives "Thread-N", and a
// null `group` the main group.
ThrowOr<void> AdoptThread(Thread& self, const char* name, Handle<> group, bool is_daemon);

// Reports a pending exception as uncaught, runs Thread.exit, releases all locks and wakes those who
// join. Afterwards `self` has no java.lang.Thread, and may be detached.
void ExitJavaThread(Thread& self);

// Returns once no thread but daemons and `self` is alive.
void WaitForNonDaemonThreads(Thread& self);

// Starts a daemon thread of the system group that runs `body` in place of Thread.run.
ThrowOr<void> StartDaemonThread(Thread& self, const char* name, void (*body)(Thread&));

struct ThreadCounts {
  int64_t started;
  int live, daemons, peak;
};
ThreadCounts GetThreadCounts();
void ResetPeakThreadCount();

// `observer` is told after the thread's handler has dealt with an uncaught exception.
void ObserveUncaughtExceptions(void (*observer)(Thread&, Handle<> throwable));

}  // namespace siphon
