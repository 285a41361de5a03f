// The list of threads, and safepoints.
#pragma once

#include "thread/thread.h"

namespace siphon {

// What each new Thread gets as its `jni_functions`.
extern const void* default_jni_functions;

// Makes the calling OS thread a Thread, in native mode. Null if there is no memory for it.
Thread* AttachCurrentThread();
// `self` is in native mode, holds no lock, and is freed.
void DetachCurrentThread(Thread& self);

// Starts an OS thread whose Java frames get `stack_bytes` (0: the default). It runs `body` in
// running mode and is detached afterwards. The Thread is on the list, with `java_thread` set, and
// `prepare` has seen it, before `body` starts. False if the OS refuses.
[[nodiscard]] bool StartThread(Thread& self, size_t stack_bytes, FunctionRef<void(Thread&)> prepare,
                               void (*body)(Thread&));
// The same for one of the VM's own. Any thread may call it, in any mode, but not at a safepoint.
[[nodiscard]] bool StartInternalThread(const char* name, void (*body)(Thread&));

// Inside a SafepointScope or a ThreadListScope.
void ForEachThread(FunctionRef<void(Thread&)> visit);

// No thread is attached or freed while this lasts. Nothing inside may collect or block.
class ThreadListScope {
 public:
  ThreadListScope();
  ~ThreadListScope();
  ThreadListScope(const ThreadListScope&) = delete;
};

// Stops every other thread; the work is then done by `self`, which must be running. Another
// thread's safepoint may come first, so objects may move on entry. Scopes may nest.
class SafepointScope {
 public:
  SafepointScope(Thread& self, const char* reason);
  ~SafepointScope();
  SafepointScope(const SafepointScope&) = delete;

 private:
  const char* reason_;
  int64_t start_nanos_ = 0;
};

struct SafepointTotals {
  int64_t count, sync_nanos, nanos;
};
SafepointTotals GetSafepointTotals();

// Every reference that `thread` holds: frames, handles, locks and its own fields. At a safepoint.
// Several threads' roots may be visited in parallel.
void VisitThreadRoots(Thread& thread, SlotVisitor visit);

// Thread.suspend, resume and stop. Call them in a handshake with `target`, or at a safepoint.
void SuspendThread(Thread& target);
void ResumeThread(Thread& target);
void SendAsyncException(Thread& target, Ref<> throwable);
// Sets or, with null, clears what `self` throws at its next poll in Java code. It does not collect.
void SetAsyncException(Thread& self, Ref<> throwable);

// Null unless it is alive. It stays valid until the caller next polls or blocks.
inline Thread* NativeThreadOf(Ref<> java_thread) {
  return LoadAcquire(java_thread->At<Thread*>(core.offsets.thread_native));
}

}  // namespace siphon
