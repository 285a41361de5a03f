// The life of a java.lang.Thread. Every `self` here is in running mode.
#pragma once

#include "thread/handles.h"
#include "thread/handshake.h"

namespace siphon {

// Makes the system and main thread groups, and `self` the thread "main".
ThrowOr<void> AdoptMainThread(Thread& self);
Ref<> SystemThreadGroup();

// Gives a thread that attached itself its java.lang.Thread. A null `name` gives "Thread-N", and a
// null `group` the main group.
ThrowOr<void> AdoptThread(Thread& self, const char* name, Handle<> group, bool is_daemon);

// Reports a pending exception as uncaught, runs Thread.exit, releases all locks and wakes those who
// join. Afterwards `self` has no java.lang.Thread, and may be detached.
void ExitJavaThread(Thread& self);

// Returns once no thread but daemons and `self` is alive.
void WaitForNonDaemonThreads(Thread& self);

// Thread.start0.
ThrowOr<void> StartJavaThread(Thread& self, Handle<> thread);
// Starts it as a daemon that runs `body` in place of Thread.run. Its group is not told.
ThrowOr<void> StartAsDaemon(Thread& self, Handle<> thread, void (*body)(Thread&));
// The same for a new thread of the system group.
ThrowOr<void> StartDaemonThread(Thread& self, const char* name, void (*body)(Thread&));

// A handshake with the thread of a java.lang.Thread. False if that is not alive.
bool HandshakeWith(Thread& self, const char* reason, Handle<> java_thread,
                   HandshakeFunction function);
// Shows the name of its java.lang.Thread in `top` and debuggers.
void NameOsThread(Thread& self);

struct ThreadCounts {
  int64_t started;
  int live, daemons, peak;
};
ThreadCounts GetThreadCounts();
void ResetPeakThreadCount();

// In place of AdoptMainThread, for the main thread of an image.
void ResumeMainThread(Thread& self, Ref<> thread);

}  // namespace siphon
