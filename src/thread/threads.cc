#include "thread/threads.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <vector>

#include "base/fault_signals.h"
#include "base/flag_table.h"
#include "base/flags.h"
#include "base/floating_point.h"
#include "base/native_memory.h"
#include "base/profiled_threads.h"
#include "base/virtual_memory.h"
#include "heap/heap.h"
#include "thread/handles.h"
#include "thread/monitors.h"
#include "thread/stack_walk.h"
#include "thread/thread_list.h"

namespace siphon {

const void* default_jni_functions = nullptr;

namespace {

// Below the Java frames, for the VM and for native code. The JDK's natives keep buffers of 64 KiB
// on the stack.
constexpr size_t kReservedStack = 96 * kKiB;
constexpr size_t kSmallestStack = 48 * kKiB;
constexpr size_t kInternalStack = 4 * kMiB;
// Before the Thread, in its page.
constexpr size_t kRestBytes = 64;
static_assert(sizeof(RestRecord) <= kRestBytes);
// From the Thread, past its first lock stack.
constexpr size_t kHandlesOffset =
    AlignUp(kRestBytes + sizeof(Thread) + kFirstLockStackBytes, kPageSize) - kRestBytes;
constexpr size_t kFirstHandleBytes = 16 * kKiB;
constexpr size_t kSignalStackBytes = 256 * kKiB;
// Wide enough that a native frame with a buffer in it does not step over.
constexpr size_t kStackGuardBytes = 64 * kKiB;
// Taken from the reserve of a stack that came without a guard, as the launcher's main thread's
// does.
constexpr size_t kAddedGuardBytes = 16 * kKiB;

thread_local void* added_guard = nullptr;

Mutex<LockRank::kWorld> world_lock;
Mutex<LockRank::kThreadList> list_lock;
// The newest last. Changed under both locks, so either is enough to read it.
std::vector<Thread*>* listed_threads = nullptr;
// A Thread's memory is reused but never unmapped, so a late unpark or interrupt finds a Thread, and
// is at worst a spurious wake-up.
Thread* spare_threads GUARDED_BY(list_lock) = nullptr;
uint32_t threads_made GUARDED_BY(list_lock) = 0;

// One mapping holds a guard page, the signal stack, the RestRecord, the Thread with its first lock
// stack, and the handles, in that order. Gives the place of the Thread, or null.
void* MapThread() {
  constexpr size_t kThreadOffset = kPageSize + kSignalStackBytes + kRestBytes;
  constexpr size_t kBytes = kThreadOffset + kHandlesOffset + kMostHandles * sizeof(NarrowRef);
  const uintptr_t start = ReserveAddresses(kBytes);
  if (start == 0) return nullptr;
  if (Commit(start + kPageSize,
             kSignalStackBytes + kRestBytes + kHandlesOffset + kFirstHandleBytes)) {
    return reinterpret_cast<void*>(start + kThreadOffset);
  }
  Unreserve(start, kBytes);
  return nullptr;
}

void* SignalStackOf(Thread& thread) {
  return reinterpret_cast<char*>(&thread) - kRestBytes - kSignalStackBytes;
}

// Gives back what the thread took beyond its first handles and its first lock stack.
void ShrinkStacks(Thread& thread) {
  const uintptr_t first_end = reinterpret_cast<uintptr_t>(thread.handle_base) + kFirstHandleBytes;
  const uintptr_t end = reinterpret_cast<uintptr_t>(thread.handle_limit);
  if (end > first_end) Uncommit(first_end, end - first_end);
  ResetLockStack(thread);
}

// So that a thread whose own stack is full can still report that. A host's own choice stands.
void InstallSignalStack(Thread& thread) {
  const stack_t ours{SignalStackOf(thread), 0, kSignalStackBytes};
  stack_t earlier{};
  if (sigaltstack(&ours, &earlier) == 0 && (earlier.ss_flags & SS_DISABLE) == 0) {
    sigaltstack(&earlier, nullptr);
  }
}

void RemoveSignalStack(Thread& thread) {
  stack_t installed{};
  sigaltstack(nullptr, &installed);
  const stack_t none{nullptr, SS_DISABLE, 0};
  if (installed.ss_sp == SignalStackOf(thread)) sigaltstack(&none, nullptr);
}

Thread* NewThread() {
  const MutexLock lock(list_lock);
  void* place = spare_threads;
  if (spare_threads != nullptr) {
    spare_threads = spare_threads->next;
  } else {
    place = MapThread();
    if (place == nullptr) return nullptr;
  }
  auto* thread = new (place) Thread();
  new (&RestRecordOf(*thread)) RestRecord();
  thread->jni_functions = default_jni_functions;
  thread->handle_base = reinterpret_cast<NarrowRef*>(static_cast<char*>(place) + kHandlesOffset);
  thread->handle_limit = thread->handle_base + kFirstHandleBytes / sizeof(NarrowRef);
  thread->handle_top = thread->jni_frame_base = thread->handle_base;
  ResetLockStack(*thread);
  thread->hash_state = ++threads_made * 0x9e3779b9U;
  thread->start_nanos = MonotonicNanos();
  return thread;
}

void KeepAsSpare(Thread& unused) {
  const MutexLock lock(list_lock);
  unused.next = spare_threads;
  spare_threads = &unused;
}

void AddToList(Thread& thread) REQUIRES(WorldLock()) {
  const MutexLock lock(list_lock);
  if (listed_threads == nullptr) listed_threads = new std::vector<Thread*>;
  listed_threads->push_back(&thread);
}

void RemoveFromList(Thread& thread) REQUIRES(WorldLock()) {
  const MutexLock lock(list_lock);
  std::erase(*listed_threads, &thread);
  ShrinkStacks(thread);
  RestRecordOf(thread) = {};
  thread.next = spare_threads;
  spare_threads = &thread;
}

// The process's first stack grows on demand, and the kernel guards it.
void AddStackGuard(Thread& thread) {
  if (thread.os_id == getpid() || thread.stack_high - thread.stack_low < kReservedStack) return;
  const uintptr_t start = AlignUp(thread.stack_low, kPageSize);
  if (mprotect(reinterpret_cast<void*>(start), kAddedGuardBytes, PROT_NONE) != 0) return;
  added_guard = reinterpret_cast<void*>(start);
  thread.stack_low = start + kAddedGuardBytes;
}

void RemoveStackGuard() {
  // If the kernel refuses, the host's stack stays that much shorter.
  if (added_guard != nullptr) {
    static_cast<void>(CommitFromSpare(reinterpret_cast<uintptr_t>(added_guard), kAddedGuardBytes));
  }
  added_guard = nullptr;
}

// False if the C library cannot tell where the stack is, for lack of memory or of /proc.
[[nodiscard]] bool AdoptCurrentOsThread(Thread& thread) {
  pthread_attr_t attributes;
  void* low = nullptr;
  size_t size = 0;
  size_t guard = 0;
  while (const int error = pthread_getattr_np(pthread_self(), &attributes)) {
    if (error != ENOMEM || !ReleaseSpareMemory()) return false;
  }
  CHECK(pthread_attr_getstack(&attributes, &low, &size) == 0);
  CHECK(pthread_attr_getguardsize(&attributes, &guard) == 0);
  pthread_attr_destroy(&attributes);
  thread.os_thread = pthread_self();
  thread.os_id = gettid();
  thread.stack_low = reinterpret_cast<uintptr_t>(low);
  thread.stack_high = thread.stack_low + size;
  thread.stack_limit = thread.stack_low + std::min(kReservedStack, size / 2);
  if (guard == 0) AddStackGuard(thread);
  UpdatePollLimit(thread);
  InstallSignalStack(thread);
  Thread::current = &thread;
  ShowThreadToProfilers(&thread);
  return true;
}

struct Launch {
  Thread* thread;
  void (*body)(Thread&);
};

void* RunThread(void* argument) {
  const Launch launch = *static_cast<Launch*>(argument);
  delete static_cast<Launch*>(argument);
  Thread& self = *launch.thread;
  // Both are inherited, from a starter on which native code may have changed them.
  UnblockFaultSignals();
  UseJavaFloatingPointMode();
  {
    // A Java thread also waits here until its starter has prepared it.
    const MutexLock lock(WorldLock());
    if (!AdoptCurrentOsThread(self)) ExitForLackOf("native memory for a new thread");
    if (self.is_internal) AddToList(self);
  }
  if (IsInertFlagOn("AlwaysPreTouchStacks")) {
    const uintptr_t start = AlignUp(self.stack_limit, kPageSize);
    // An old kernel refuses, and the pages come as they are used.
    static_cast<void>(
        madvise(reinterpret_cast<void*>(start), self.stack_high - start, MADV_POPULATE_WRITE));
  }
  if (self.is_internal) {
    pthread_setname_np(pthread_self(), std::string(self.internal_name).substr(0, 15).c_str());
  }
  {
    const RunningScope running(self);
    launch.body(self);
  }
  DetachCurrentThread(self);
  return nullptr;
}

bool Spawn(Thread& thread, size_t stack_bytes, void (*body)(Thread&)) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  const bool is_sized = pthread_attr_setstacksize(
                            &attributes, AlignUp(stack_bytes + kReservedStack, kPageSize)) == 0 &&
                        pthread_attr_setguardsize(&attributes, kStackGuardBytes) == 0;
  auto* launch = new Launch{&thread, body};
  const bool started =
      is_sized && pthread_create(&thread.os_thread, &attributes, RunThread, launch) == 0;
  pthread_attr_destroy(&attributes);
  if (!started) {
    delete launch;
    KeepAsSpare(thread);
  }
  return started;
}

}  // namespace

Mutex<LockRank::kWorld>& WorldLock() { return world_lock; }

Thread* AttachCurrentThread() {
  Thread* thread = NewThread();
  if (thread == nullptr) return nullptr;
  const MutexLock lock(WorldLock());
  if (!AdoptCurrentOsThread(*thread)) {
    KeepAsSpare(*thread);
    return nullptr;
  }
  AddToList(*thread);
  return thread;
}

void DetachCurrentThread(Thread& self) {
  ShowThreadToProfilers(nullptr);
  RemoveSignalStack(self);
  RemoveStackGuard();
  const MutexLock lock(WorldLock());
  const MutexLock handshake_lock(HandshakeLock());
  CancelHandshakes(self);
  RetireTlab(self.tlab);
  Thread::current = nullptr;
  RemoveFromList(self);
}

bool StartThread(Thread& self, size_t stack_bytes, FunctionRef<void(Thread&)> prepare,
                 void (*body)(Thread&)) {
  if (stack_bytes == 0) stack_bytes = flags.thread_stack_size * kKiB;
  if (stack_bytes == 0) stack_bytes = kMiB;
  Thread* thread = NewThread();
  if (thread == nullptr) return false;
  LockWorld(self);
  const bool started = Spawn(*thread, std::max(stack_bytes, kSmallestStack + kReservedStack), body);
  if (started) {
    prepare(*thread);
    AddToList(*thread);
  }
  WorldLock().Unlock();
  return started;
}

bool StartInternalThread(const char* name, void (*body)(Thread&)) {
  Thread* thread = NewThread();
  if (thread == nullptr) return false;
  thread->is_internal = thread->is_daemon = true;
  thread->internal_name = name;
  return Spawn(*thread, kInternalStack, body);
}

void ForEachThread(FunctionRef<void(Thread&)> visit) {
  if (listed_threads == nullptr) return;
  // Each lies in a page of its own, so with thousands every visit would wait for memory.
  constexpr size_t kLookAhead = 4;
  for (size_t i = listed_threads->size(); i-- > 0;) {
    if (i >= kLookAhead) {
      const auto* ahead =
          reinterpret_cast<const char*>(&RestOf(*(*listed_threads)[i - kLookAhead]));
      for (size_t line = 0; line <= offsetof(Thread, next); line += 64)
        __builtin_prefetch(ahead + line);
    }
    visit(*(*listed_threads)[i]);
  }
}

ThreadListScope::ThreadListScope() ACQUIRE(list_lock) { list_lock.Lock(); }
ThreadListScope::~ThreadListScope() RELEASE(list_lock) { list_lock.Unlock(); }

void VisitRootsOutsideFrames(Thread& thread, SlotVisitor visit) {
  for (NarrowRef* slot : {&thread.pending_exception, &thread.java_thread, &thread.current_thread,
                          &thread.scoped_value_cache, &thread.async_exception, &thread.entering,
                          &thread.waiting_on}) {
    if (*slot != kNullRef) visit(*slot);
  }
  for (NarrowRef* slot = thread.handle_base; slot < thread.handle_top; ++slot) {
    if (*slot != kNullRef) visit(*slot);
  }
  for (LockEntry* entry = thread.lock_base; entry < thread.lock_top; ++entry) visit(entry->object);
}

void VisitThreadRoots(Thread& thread, SlotVisitor visit) {
  VisitRootsOutsideFrames(thread, visit);
  VisitFrameRoots(thread, [&](NarrowRef& slot, uintptr_t /*fp*/) { visit(slot); });
}

}  // namespace siphon
