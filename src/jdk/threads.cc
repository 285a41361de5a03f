#include "jdk/threads.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "base/log.h"
#include "jdk/library_objects.h"
#include "jdk/thread_priority.h"
#include "runtime/calls.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/strings.h"
#include "thread/monitors.h"
#include "thread/threads.h"
#include "thread/vm_events.h"

namespace siphon {
namespace {

using Body = void (*)(Thread&);

constexpr int32_t kNormalPriority = 5;
constexpr std::string_view kNamedConstructor = "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V";

SIPHON_STATE Ptr32<NarrowRef> system_group;
SIPHON_STATE Ptr32<NarrowRef> main_group;

// A thread leaves `counts` before those who join it wake, and `non_daemons` after, so that neither
// they nor the VM's exit find it half gone.
constinit Mutex<LockRank::kThreadCensus> census_lock;
constinit Condition non_daemon_left;
constinit ThreadCounts counts GUARDED_BY(census_lock){};
constinit int non_daemons GUARDED_BY(census_lock) = 0;

void SetStatus(Ref<> java_thread, ThreadStatus status) {
  StoreRelease(PlatformFieldsOf(java_thread)->At<ThreadStatus>(core.offsets.thread_status), status);
}

void SetNativeThread(Ref<> java_thread, Thread* thread) {
  StoreRelease(java_thread->At<Thread*>(core.offsets.thread_native), thread);
}

void Become(Thread& thread, Ref<> java_thread) {
  thread.current_thread = Encode(java_thread);
  StoreRelease(thread.java_thread, thread.current_thread);
}

bool& DaemonFlagOf(Ref<> java_thread) {
  return PlatformFieldsOf(java_thread)->At<bool>(core.offsets.thread_daemon);
}

std::string NameOfThread(Ref<> java_thread) {
  return ToUtf8(java_thread->GetReference<String>(core.offsets.thread_name));
}

void JoinCensus(const Thread& thread) {
  const MutexLock lock(census_lock);
  ++counts.started;
  counts.peak = std::max(counts.peak, ++counts.live);
  ++(thread.is_daemon ? counts.daemons : non_daemons);
}

void LeaveCounts(bool is_daemon) {
  const MutexLock lock(census_lock);
  --counts.live;
  if (is_daemon) --counts.daemons;
}

void LeaveNonDaemons() {
  const MutexLock lock(census_lock);
  --non_daemons;
  non_daemon_left.NotifyAll();
}

// Thread's own method, whatever a subclass declares.
ThrowOr<Value> CallThreadMethod(Thread& self, std::string_view name, std::string_view descriptor,
                                std::initializer_list<Value> arguments) {
  return Call(self, ClassOf(CoreClass::kThread)->FindDeclaredMethod(name, descriptor), arguments);
}

// Later libraries ask the VM for a group's threads.
ThrowOr<Value> AddToGroup(Thread& self, Handle<> group, Handle<> thread) {
  Method* add =
      ClassOf(CoreClass::kThreadGroup)->FindDeclaredMethod("add", "(Ljava/lang/Thread;)V");
  return add != nullptr ? Call(self, add, {group, thread}) : Value();
}

ThrowOr<void> ConstructOwnThread(Thread& self, const char* name, Handle<> group, bool is_daemon) {
  HandleScope scope(self);
  Handle<> name_string;
  if (name != nullptr) name_string = scope.New(TRY(NewString(self, name)));
  const Handle<> thread = scope.New(TRY(NewInstance(self, ClassOf(CoreClass::kThread))));
  // Without a holder of fields, the constructor copies the priority of the thread that it makes.
  if (Ref<> fields = PlatformFieldsOf(thread.get())) {
    fields->At<int32_t>(core.offsets.thread_priority) = kNormalPriority;
  }
  SetNativeThread(thread.get(), &self);
  Become(self, thread.get());
  const std::string_view descriptor =
      name != nullptr ? kNamedConstructor : "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V";
  if (CallThreadMethod(self, "<init>", descriptor, {thread, group, name_string}).threw()) {
    SetNativeThread(thread.get(), nullptr);
    Become(self, nullptr);
    return Thrown{};
  }
  DaemonFlagOf(thread.get()) = self.is_daemon = is_daemon;
  SetStatus(thread.get(), ThreadStatus::kRunnable);
  JoinCensus(self);
  return {};
}

void ReportUncaughtException(Thread& self, Handle<> thread) {
  const Handle<> throwable = NewHandle(self, self.TakeException());
  if (CallThreadMethod(self, "dispatchUncaughtException", "(Ljava/lang/Throwable;)V",
                       {thread, throwable})
          .threw()) {
    fprintf(stderr, "\nException: %s thrown from the UncaughtExceptionHandler in thread \"%s\"\n",
            self.TakeException()->klass->ExternalName().c_str(),
            NameOfThread(thread.get()).c_str());
  }
  vm_events.uncaught_exception.Post(self, throwable);
}

void RunJavaCode(Thread& self) {
  Ref<> thread = Decode(self.java_thread);
  // Thread.stop came before Thread.start.
  const Field* stillborn = ClassOf(CoreClass::kThread)->FindDeclaredField("stillborn");
  if (stillborn != nullptr && thread->At<bool>(stillborn->offset)) return;
  static_cast<void>(CallVirtual(self, "run", "()V", {thread}));
}

// What a thread that has not begun yet is to run.
struct PendingBody {
  const Thread* thread;
  Body body;
  PendingBody* next;
};
constinit PendingBody* pending_bodies GUARDED_BY(census_lock) = nullptr;

void GiveBody(const Thread& thread, Body body) {
  const MutexLock lock(census_lock);
  pending_bodies = new PendingBody{&thread, body, pending_bodies};
}

Body TakeBody(const Thread& thread) {
  const MutexLock lock(census_lock);
  PendingBody** link = &pending_bodies;
  while ((*link)->thread != &thread) link = &(*link)->next;
  const PendingBody found = **link;
  delete *link;
  *link = found.next;
  return found.body;
}

void LiveAndExit(Thread& self) {
  NameOsThread(self);
  ApplyThreadPriority(Decode(self.java_thread));
  LOG(kOsThread, kInfo, "Thread \"{}\" started (tid: {})", NameOfThread(Decode(self.java_thread)),
      self.os_id);
  {
    const HandleScope scope(self);
    vm_events.thread_started.Post(self);
    TakeBody(self)(self);
  }
  LOG(kOsThread, kInfo, "Thread finished (tid: {})", self.os_id);
  ExitJavaThread(self);
}

ThrowOr<void> StartWithBody(Thread& self, Handle<> thread, Body body) {
  if (NativeThreadOf(thread.get()) != nullptr) {
    return self.Throw(CoreClass::kIllegalThreadStateException);
  }
  const bool is_daemon = DaemonFlagOf(thread.get());
  const int64_t stack_bytes =
      PlatformFieldsOf(thread.get())->At<int64_t>(core.offsets.thread_stack_size);
  const auto prepare = [&](Thread& child) {
    Become(child, thread.get());
    GiveBody(child, body);
    child.is_daemon = is_daemon;
    SetNativeThread(thread.get(), &child);
    SetStatus(thread.get(), ThreadStatus::kRunnable);
    JoinCensus(child);
    vm_events.thread_spawned.Post(self, child);
  };
  if (StartThread(self, std::max<int64_t>(stack_bytes, 0), prepare, LiveAndExit)) return {};
  return ThrowOutOfMemory(self, Exhausted::kThreads);
}

}  // namespace

ThrowOr<void> AdoptMainThread(Thread& self) {
  Class* type = TRY(InitializeBootClass(self, NameOf(CoreClass::kThreadGroup)));
  system_group = BootLoaderData()->NewRoot(Encode(TRY(Construct(self, type, "()V", {}))));
  Ref<String> name = TRY(NewString(self, "main"));
  main_group = BootLoaderData()->NewRoot(
      Encode(TRY(Construct(self, type, kNamedConstructor, {SystemThreadGroup(), name}))));
  TRY(InitializeBootClass(self, NameOf(CoreClass::kThread)));
  // Where groups list their threads, System.initPhase1 adds it.
  TRY(ConstructOwnThread(self, "main", Handle<>(main_group), /*is_daemon=*/false));
  vm_events.thread_started.Post(self);
  return {};
}

void ResumeMainThread(Thread& self, Ref<> thread) {
  SetNativeThread(thread, &self);
  Become(self, thread);
  JoinCensus(self);
}

Ref<> SystemThreadGroup() { return Decode(*system_group); }

ThrowOr<void> AdoptThread(Thread& self, const char* name, Handle<> group, bool is_daemon) {
  if (group.is_null()) group = Handle<>(main_group);
  TRY(ConstructOwnThread(self, name, group, is_daemon));
  if (!AddToGroup(self, group, Handle<>(&self.java_thread)).threw()) {
    vm_events.thread_started.Post(self);
    return {};
  }
  HandleScope scope(self);
  const Handle<> failure = scope.New(self.TakeException());
  ExitJavaThread(self);
  return self.Throw(failure.get());
}

void ExitJavaThread(Thread& self) {
  if (self.java_thread == kNullRef) return;
  HandleScope scope(self);
  const Handle<> thread = scope.New(Decode(self.java_thread));
  if (self.has_exception()) ReportUncaughtException(self, thread);
  static_cast<void>(CallThreadMethod(self, "exit", "()V", {thread}));
  self.TakeException();
  vm_events.thread_ending.Post(self);
  ReleaseAllLocks(self);
  LeaveCounts(self.is_daemon);
  {
    const ObjectLock lock(self, thread);
    SetStatus(thread.get(), ThreadStatus::kTerminated);
    SetNativeThread(thread.get(), nullptr);
    static_cast<void>(MonitorNotify(self, thread.get(), /*all=*/true));
  }
  Become(self, nullptr);
  self.scoped_value_cache = kNullRef;
  SetAsyncException(self, nullptr);
  if (!self.is_daemon) LeaveNonDaemons();
}

void WaitForNonDaemonThreads(Thread& self) {
  const int own_share = self.java_thread != kNullRef && !self.is_daemon ? 1 : 0;
  const BlockedScope blocked(self);
  const MutexLock lock(census_lock);
  while (non_daemons > own_share) non_daemon_left.Wait(census_lock);
}

ThrowOr<void> StartJavaThread(Thread& self, Handle<> thread) {
  return StartWithBody(self, thread, RunJavaCode);
}

ThrowOr<void> StartAsDaemon(Thread& self, Handle<> thread, void (*body)(Thread&)) {
  DaemonFlagOf(thread.get()) = true;
  return StartWithBody(self, thread, body);
}

ThrowOr<void> StartDaemonThread(Thread& self, const char* name, void (*body)(Thread&)) {
  HandleScope scope(self);
  Ref<String> name_string = TRY(NewString(self, name));
  const Handle<> thread = scope.New(TRY(Construct(
      self, ClassOf(CoreClass::kThread), kNamedConstructor, {SystemThreadGroup(), name_string})));
  TRY(AddToGroup(self, Handle<>(system_group), thread));
  return StartAsDaemon(self, thread, body);
}

bool HandshakeWith(Thread& self, const char* reason, Handle<> java_thread,
                   HandshakeFunction function) {
  const auto find = [&] { return NativeThreadOf(java_thread.get()); };
  bool is_alive = false;
  Handshake(self, reason, find, [&](Thread& target) {
    is_alive = find() == &target;  // It may have ended, and be about to detach.
    if (is_alive) function(target);
  });
  return is_alive;
}

void NameOsThread(Thread& self) {
  constexpr size_t kLongestOsName = 15;
  const std::string name = NameOfThread(Decode(self.java_thread)).substr(0, kLongestOsName);
  // The first thread's name is that of the process.
  if (self.os_id != getpid()) pthread_setname_np(pthread_self(), name.c_str());
}

ThreadCounts GetThreadCounts() {
  const MutexLock lock(census_lock);
  return counts;
}

void ResetPeakThreadCount() {
  const MutexLock lock(census_lock);
  counts.peak = counts.live;
}

}  // namespace siphon
