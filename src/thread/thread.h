// A thread that may run Java code or touch the heap. Its Java and native frames share one OS stack.
//
// It is either running, and then stops only where it polls, or safe (in native code or blocked),
// and then must not touch the heap. A safepoint begins once every other thread is safe.
#pragma once

#include <pthread.h>

#include "base/check.h"
#include "heap/object.h"
#include "heap/tlab.h"
#include "metaspace/core_classes.h"
#include "thread/throw_or.h"

namespace siphon {

struct ContinuationEntry;
struct HandshakeRequest;

enum class ThreadMode : uint32_t { kRunning, kNative, kBlocked };

// The newest Java frame while the thread is outside generated code. `fp` is 0 if there is none.
struct FrameAnchor {
  uintptr_t fp = 0;
  uintptr_t sp = 0;
  uintptr_t pc = 0;
};

// One acquisition of a lock. A thread owns exactly the objects on its lock stack. An entry with no
// object parts those of a virtual thread from its carrier's.
struct LockEntry {
  static constexpr uint32_t kRecursiveBit = 1;  // An older entry holds the same object.
  NarrowRef object;
  uint32_t frame;  // The low half of the locking frame's fp, plus kRecursiveBit.

  bool is_of_frame() const { return frame > kRecursiveBit; }  // Else native code took it.
};

// The values of java.lang.Thread.threadStatus.
enum class ThreadStatus : int32_t {
  kNew = 0,
  kTerminated = 0x2,
  kRunnable = 0x5,
  kSleeping = 0xe1,
  kWaiting = 0x191,
  kTimedWaiting = 0x1a1,
  kParked = 0x291,
  kTimedParked = 0x2a1,
  kBlockedOnMonitor = 0x401,
};

// The object that has the group, priority, stack size, status and daemon flag of a platform thread.
// Null for a virtual thread, and early in the constructor of a thread that has attached itself.
inline Ref<> PlatformFieldsOf(Ref<> java_thread) {
  const uint32_t holder = core.offsets.thread_fields;
  return holder != 0 ? java_thread->GetReference(holder) : java_thread;
}

inline ThreadStatus StatusOf(Ref<> platform_thread) {
  Ref<> fields = PlatformFieldsOf(platform_thread);
  if (fields == nullptr) return ThreadStatus::kNew;
  return LoadAcquire(fields->At<ThreadStatus>(core.offsets.thread_status));
}

struct Thread {
  // First, so that a JNIEnv* is the address of its Thread.
  const void* jni_functions = nullptr;

  // Generated code polls by comparing the stack pointer with this, at entries and back edges. It is
  // `stack_limit`, or the highest address when the thread is asked to stop.
  uintptr_t poll_limit = 0;
  Tlab tlab;
  FrameAnchor anchor;
  LockEntry* lock_top = nullptr;  // One past the newest. The entry below `lock_base` is null.
  LockEntry* lock_limit = nullptr;
  NarrowRef pending_exception = kNullRef;
  NarrowRef java_thread = kNullRef;     // The platform thread.
  NarrowRef current_thread = kNullRef;  // That, or the virtual thread that it carries.
  NarrowRef scoped_value_cache = kNullRef;

  ThreadMode mode = ThreadMode::kNative;
  uint32_t hash_state = 0;
  uintptr_t stack_limit = 0;  // Java frames end here. The rest is for the VM and native code.
  uintptr_t stack_low = 0;
  uintptr_t stack_high = 0;
  LockEntry* lock_base = nullptr;
  ContinuationEntry* continuation = nullptr;  // The innermost that it runs.

  // Handles and JNI local references share one stack of slots.
  NarrowRef* handle_base = nullptr;
  NarrowRef* handle_top = nullptr;
  NarrowRef* handle_limit = nullptr;    // The end of those that are committed.
  NarrowRef* jni_frame_base = nullptr;  // The first slot of the innermost JNI local frame.

  NarrowRef async_exception = kNullRef;  // From Thread.stop; thrown at the next poll in Java code.
  NarrowRef entering = kNullRef;         // The object whose lock it waits for.
  NarrowRef waiting_on = kNullRef;       // The object in whose wait set it is.
  uint32_t wakeups = 0;                  // The futex on which it sleeps.
  uint32_t park_permit = 0;
  uint32_t suspend_count = 0;
  uint32_t critical_depth = 0;  // Open JNI critical sections.
  bool is_daemon = false;
  bool is_internal = false;       // One of the VM's own, with no java.lang.Thread.
  bool in_unsafe_access = false;  // A fault now is the program's InternalError, not our crash.
  uint8_t tracers = 0;            // A bit for each tool that sees all its instructions.
  bool is_unwinding_watched = false;
  // While agents follow the mounts of virtual threads (jvmti/virtual_threads.cc).
  bool is_switching = false;
  bool is_suspension_deferred = false;
  int64_t carried_id = 0;
  uint64_t blocked_count = 0, waited_count = 0;
  int64_t blocked_nanos = 0, waited_nanos = 0;

  HandshakeRequest* handshakes = nullptr;  // Those that wait for it, or are being served.
  Thread* next = nullptr;
  pthread_t os_thread{};
  int os_id = 0;
  const Thread* itself = this;  // For jvmti/call_traces.cc.
  const char* internal_name = nullptr;
  int64_t start_nanos = 0;

  // Null on a thread that is not attached.
  static Thread* Current() { return current; }
  static inline constinit thread_local Thread* current = nullptr;

  Ref<> exception() const { return Decode(pending_exception); }
  bool has_exception() const { return pending_exception != kNullRef; }
  Ref<> TakeException() {
    Ref<> taken = exception();
    pending_exception = kNullRef;
    return taken;
  }
  Thrown Throw(Ref<> throwable) {
    pending_exception = Encode(throwable);
    return {};
  }
  // These make the throwable by its constructor. Text is UTF-8, modified or not.
  Thrown Throw(CoreClass type);
  Thrown ThrowFormatted(CoreClass type, fmt::string_view format, fmt::format_args arguments);
  template <typename... Args>
  Thrown Throw(CoreClass type, fmt::format_string<const Args&...> format,
               const Args&... arguments) {
    return ThrowFormatted(type, format, fmt::make_format_args(arguments...));
  }
  Thrown ThrowStackOverflow();

  // For recursion in C++ whose depth the program decides.
  ThrowOr<void> CheckStack() {
    if (reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) > stack_limit) return {};
    return ThrowStackOverflow();
  }

  void BecomeSafe(ThreadMode safe_mode) {
    MayCollect();
    StoreRelease(mode, safe_mode);
    if (is_asked_to_stop()) AnnounceSafe();
  }
  void BecomeRunning() {
    __atomic_store_n(reinterpret_cast<uint32_t*>(&mode), 0, __ATOMIC_SEQ_CST);
    Poll();
  }
  // Lets a pending safepoint or handshake happen, so objects may move.
  void Poll() {
    MayCollect();
    lock_order::CheckMayStop();
    if (is_asked_to_stop()) StopAtSafepoint();
  }
  bool is_asked_to_stop() const { return LoadAcquire(poll_limit) == UINTPTR_MAX; }

 private:
  void AnnounceSafe();
  void StopAtSafepoint();
};

// From running to safe and back. Objects may have moved when the scope ends.
template <ThreadMode kMode>
class SafeScope {
 public:
  explicit SafeScope(Thread& self) : self_(self) { self.BecomeSafe(kMode); }
  ~SafeScope() { self_.BecomeRunning(); }
  SafeScope(const SafeScope&) = delete;

 private:
  Thread& self_;
};
using NativeScope = SafeScope<ThreadMode::kNative>;
using BlockedScope = SafeScope<ThreadMode::kBlocked>;

// From native code into the VM and back.
class RunningScope {
 public:
  explicit RunningScope(Thread& self) : self_(self) { self.BecomeRunning(); }
  ~RunningScope() { self_.BecomeSafe(ThreadMode::kNative); }
  RunningScope(const RunningScope&) = delete;

 private:
  Thread& self_;
};

}  // namespace siphon
