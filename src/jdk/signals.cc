// A signal handler cannot start a thread, so a bare OS thread sleeps from the first registration
// on. It attaches, and gets its java.lang.Thread, only when a signal arrives.
#include "jdk/signals.h"

#include <signal.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "base/fault_signals.h"
#include "base/flags.h"
#include "base/floating_point.h"
#include "jdk/threads.h"
#include "jni/entry.h"
#include "runtime/loading/loading.h"
#include "thread/threads.h"
#include "thread/vm_events.h"

namespace siphon {
namespace {

// How jdk.internal.misc.Signal names a handler, besides by its address.
constexpr intptr_t kRefused = -1, kIgnored = 1, kJavaHandler = 2;
constexpr size_t kDispatcherStackBytes = 1 * kMiB;

constinit uint32_t pending[NSIG] = {};
constinit uint32_t arrivals = 0;  // The futex on which the dispatcher sleeps.
constinit Mutex<LockRank::kSignalDispatcher> dispatcher_lock;
constinit bool has_dispatcher GUARDED_BY(dispatcher_lock) = false;
int64_t (*periodic_task)() = nullptr;
constinit int64_t task_due_nanos = 0;

// The process in which Java code can take a signal. A forked child is another, and has no VM.
constinit pid_t vm_process = 0;
constinit bool is_handled[NSIG] = {};
constinit struct sigaction earlier_actions[NSIG] = {};
// What the thread that started the dispatcher had blocked.
constinit sigset_t inherited_mask = {};
constinit bool has_new_mask = false;

void WakeDispatcher() {
  FetchAdd(arrivals, 1U);
  FutexWake(arrivals);
}

void NoteSignal(int signal) {
  const int saved_errno = errno;
  if (getpid() == LoadAcquire(vm_process)) {
    FetchAdd(pending[signal], 1U);
    WakeDispatcher();
  } else if (signal != SIGPIPE && signal != SIGXFSZ &&  // libjsig would lead these back here.
             sigaction(signal, &earlier_actions[signal], nullptr) == 0) {
    raise(signal);
  }
  errno = saved_errno;
}

// Whoever started the process may have blocked our signals in every thread. The others stay
// blocked, since a host may be waiting for them with sigwait or a signalfd.
void UnblockHandledSignals() {
  sigset_t mask = inherited_mask;
  for (const int fault : kFaultSignals) sigdelset(&mask, fault);
  for (int signal = 1; signal < NSIG; ++signal) {
    if (LoadAcquire(is_handled[signal])) sigdelset(&mask, signal);
  }
  CHECK(pthread_sigmask(SIG_SETMASK, &mask, nullptr) == 0);
}

// Returns how long the dispatcher may sleep.
int64_t RunTaskIfDue() {
  const auto task = LoadAcquire(periodic_task);
  if (task == nullptr) return kForever;
  const int64_t remaining = task_due_nanos - MonotonicNanos();
  if (remaining > 0) return remaining;
  const int64_t pause = task();
  task_due_nanos = MonotonicNanos() + pause;
  return pause;
}

int WaitForSignal() {
  for (;;) {
    const uint32_t seen = LoadAcquire(arrivals);
    if (__atomic_exchange_n(&has_new_mask, false, __ATOMIC_SEQ_CST)) UnblockHandledSignals();
    for (int signal = 1; signal < NSIG; ++signal) {
      if (LoadAcquire(pending[signal]) == 0) continue;
      FetchAdd(pending[signal], UINT32_MAX);
      return signal;
    }
    FutexWait(arrivals, seen, RunTaskIfDue());
  }
}

ThrowOr<void> Dispatch(Thread& self, int signal) {
  if (self.java_thread == kNullRef) {
    TRY(AdoptThread(self, "Signal Dispatcher", NewHandle(self, SystemThreadGroup()),
                    /*is_daemon=*/true));
    NameOsThread(self);
  }
  if (signal == SIGQUIT) {
    vm_events.quit_signal.Post(self);
    return {};
  }
  Class* klass = TRY(LoadBootClass(self, "jdk/internal/misc/Signal"));
  TRY(CallStatic(self, klass, "dispatch", "(I)V", {signal}));
  return {};
}

void* RunDispatcher(void* /*argument*/) {
  UnblockHandledSignals();
  UseJavaFloatingPointMode();
  Thread* self = nullptr;
  for (;;) {
    const int signal = WaitForSignal();
    if (self == nullptr) self = AttachCurrentThread();
    if (self == nullptr) continue;
    const RunningScope running(*self);
    const HandleScope scope(*self);
    static_cast<void>(Dispatch(*self, signal));
    if (Ref<> failure = self->TakeException()) {
      fprintf(stderr, "Siphon warning: %s while dispatching signal %d\n",
              failure->klass->ExternalName().c_str(), signal);
    }
  }
}

bool EnsureDispatcher() {
  const MutexLock hold(dispatcher_lock);
  if (has_dispatcher) return true;
  StoreRelease(vm_process, getpid());
  CHECK(pthread_sigmask(SIG_BLOCK, nullptr, &inherited_mask) == 0);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kDispatcherStackBytes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_t thread;
  has_dispatcher = pthread_create(&thread, &attributes, RunDispatcher, nullptr) == 0;
  pthread_attr_destroy(&attributes);
  return has_dispatcher;
}

// Returns the handler that it replaces.
intptr_t Install(int signal, intptr_t handler) {
  if (handler == kJavaHandler && !EnsureDispatcher()) return kRefused;
  struct sigaction action {};
  struct sigaction previous {};
  action.sa_handler =
      handler == kJavaHandler ? NoteSignal : reinterpret_cast<sighandler_t>(handler);
  action.sa_flags = SA_RESTART;
  if (sigaction(signal, &action, &previous) != 0) return kRefused;
  StoreRelease(is_handled[signal], handler == kJavaHandler);
  if (sigismember(&inherited_mask, signal) == 1) {
    StoreRelease(has_new_mask, true);
    WakeDispatcher();
  }
  if (previous.sa_handler == NoteSignal) return kJavaHandler;
  earlier_actions[signal] = previous;
  return reinterpret_cast<intptr_t>(previous.sa_handler);
}

bool IsShutdownSignal(int signal) {
  return signal == SIGHUP || signal == SIGINT || signal == SIGTERM;
}

bool IsIgnored(int signal) {
  struct sigaction current {};
  return sigaction(signal, nullptr, &current) == 0 && current.sa_handler == SIG_IGN;
}

intptr_t Register(int signal, intptr_t handler) {
  for (const int own : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGQUIT}) {
    if (signal == own) return kRefused;
  }
  if (IsShutdownSignal(signal)) {
    if (flags.reduce_signal_usage) return kRefused;
    if (IsIgnored(signal)) return kIgnored;  // As under nohup.
  }
  return Install(signal, handler);
}

}  // namespace

void CatchQuitSignal() { Install(SIGQUIT, kJavaHandler); }

void RunPeriodically(int64_t (*task)(), int64_t delay_nanos) {
  task_due_nanos = MonotonicNanos() + delay_nanos;
  StoreRelease(periodic_task, task);
  if (EnsureDispatcher()) WakeDispatcher();
}

void ReturnSignalsToHost() {
  StoreRelease(vm_process, 0);
  StoreRelease<int64_t (*)()>(periodic_task, nullptr);
}

SIPHON_EXPORT void* JVM_RegisterSignal(jint signal, void* handler) {
  return reinterpret_cast<void*>(Register(signal, reinterpret_cast<intptr_t>(handler)));
}

SIPHON_EXPORT jboolean JVM_RaiseSignal(jint signal) {
  if (flags.reduce_signal_usage && (IsShutdownSignal(signal) || signal == SIGQUIT))
    return JNI_FALSE;
  if (IsShutdownSignal(signal) && IsIgnored(signal)) return JNI_FALSE;
  raise(signal);
  return JNI_TRUE;
}

// Takes "INT" or "SIGINT". Gives -1 for an unknown name.
SIPHON_EXPORT jint JVM_FindSignal(const char* full_name) {
  std::string_view name = full_name;
  if (name.starts_with("SIG")) name.remove_prefix(3);
  if (name == "IO") return SIGIO;
  if (name == "IOT") return SIGABRT;
  if (name == "CLD") return SIGCHLD;
  for (int signal = 1; signal < NSIG; ++signal) {
    const char* known = sigabbrev_np(signal);
    if (known != nullptr && name == known) return signal;
  }
  return -1;
}

}  // namespace siphon
