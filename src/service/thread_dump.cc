#include "service/thread_dump.h"

#include <ctime>

#include "base/flags.h"
#include "base/vm_output.h"
#include "heap/inspection.h"
#include "releases/release.h"
#include "runtime/loading/modules.h"
#include "service/class_histogram.h"
#include "service/process.h"
#include "service/thread_snapshot.h"
#include "thread/threads.h"

namespace siphon {
namespace {

struct StatusWords {
  const char* activity;
  const char* state;
};

StatusWords WordsFor(ThreadStatus status) {
  switch (status) {
    case ThreadStatus::kNew:
      return {"allocated", "NEW"};
    case ThreadStatus::kTerminated:
      return {"zombie", "TERMINATED"};
    case ThreadStatus::kRunnable:
      return {"runnable", "RUNNABLE"};
    case ThreadStatus::kSleeping:
      return {"waiting on condition", "TIMED_WAITING (sleeping)"};
    case ThreadStatus::kWaiting:
      return {"in Object.wait()", "WAITING (on object monitor)"};
    case ThreadStatus::kTimedWaiting:
      return {"in Object.wait()", "TIMED_WAITING (on object monitor)"};
    case ThreadStatus::kParked:
      return {"waiting on condition", "WAITING (parking)"};
    case ThreadStatus::kTimedParked:
      return {"waiting on condition", "TIMED_WAITING (parking)"};
    case ThreadStatus::kBlockedOnMonitor:
      return {"waiting for monitor entry", "BLOCKED (on object monitor)"};
  }
  return {"unknown state", "UNKNOWN"};
}

uintptr_t AddressOf(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

// "<0x0000000080001230> (a java.lang.Object)"
std::string DescribeLock(Ref<> object) {
  std::string type = object->klass->ExternalName();
  if (object->klass->kind == ObjectKind::kMirror) {
    type += " for " + object.As<Mirror>()->described->ExternalName();
  }
  return fmt::format("<{:#018x}> (a {})", object.address(), type);
}

// Unlike a stack trace, a dump names the module inside the parentheses.
std::string DescribeWithModule(TraceFrame frame) {
  std::string text = DescribeFrame(frame);
  const Module* module = ModuleOf(frame.method->holder);
  if (!module->is_named()) return text;
  std::string prefix(module->name->view());
  if (module->version != nullptr) prefix += fmt::format("@{}", module->version->view());
  return text.insert(text.rfind('(') + 1, prefix + '/');
}

const char* WaitPhrase(const ThreadSnapshot& snapshot) {
  switch (snapshot.status) {
    case ThreadStatus::kParked:
    case ThreadStatus::kTimedParked:
      return "parking to wait for ";
    case ThreadStatus::kBlockedOnMonitor:
      return snapshot.frames[0].method->holder == ClassOf(CoreClass::kObject)
                 ? "waiting to re-lock in wait()"
                 : "waiting to lock";
    default:
      return "waiting on";
  }
}

void ReportStack(const ThreadSnapshot& snapshot, Report& report) {
  for (int depth = 0; depth < std::ssize(snapshot.frames); ++depth) {
    report.Line("\tat {}", DescribeWithModule(snapshot.frames[depth]));
    if (!flags.java_monitors_in_stack_trace) continue;
    if (depth == 0 && !snapshot.blocker.is_null()) {
      report.Line("\t- {} {}", WaitPhrase(snapshot), DescribeLock(snapshot.blocker.get()));
    }
    for (const HeldMonitor& monitor : snapshot.monitors) {
      if (monitor.depth == depth) report.Line("\t- locked {}", DescribeLock(monitor.object.get()));
    }
  }
}

std::string DescribeOsThread(const Thread& thread, ThreadDumpOptions options) {
  return fmt::format("os_prio=0 cpu={:.2f}ms elapsed={:.2f}s {}tid={:#018x} nid={}",
                     static_cast<double>(CpuNanos(thread)) / kNanosPerMilli,
                     static_cast<double>(MonotonicNanos() - thread.start_nanos) / kNanosPerSecond,
                     options.with_allocation
                         ? fmt::format("allocated={}K ", thread.tlab.allocated_bytes() / kKiB)
                         : "",
                     AddressOf(&thread),
                     LinkedRelease().dumps_os_ids_twice ? std::to_string(thread.os_id)
                                                        : fmt::format("{:#x}", thread.os_id));
}

void ReportCarried(Thread& self, Thread& carrier, ThreadSnapshot own, Report& report) {
  const auto id = Decode(carrier.current_thread)->At<int64_t>(core.offsets.thread_id);
  report.Line("   Carrying virtual thread #{}", id);
  own.blocker = {};
  ReportStack(own, report);
  report.Line("   Mounted virtual thread #{}", id);
  ReportStack(TakeSnapshot(self, carrier, kAllFrames, StackPart::kCurrent), report);
}

void ReportThread(Thread& self, Thread& thread, const ThreadSnapshot& snapshot,
                  ThreadDumpOptions options, Report& report) {
  Ref<> java_thread = snapshot.java_thread.get();
  const StatusWords words = WordsFor(snapshot.status);
  report.Line(
      "\"{}\" #{} {}{}prio={} {} {}  [{:#018x}]", JavaThreadName(java_thread), JavaThreadId(thread),
      LinkedRelease().dumps_os_ids_twice ? fmt::format("[{}] ", thread.os_id) : "",
      PlatformFieldsOf(java_thread)->At<bool>(core.offsets.thread_daemon) ? "daemon " : "",
      PlatformFieldsOf(java_thread)->At<int32_t>(core.offsets.thread_priority),
      DescribeOsThread(thread, options), words.activity, AlignDown(thread.anchor.fp, kPageSize));
  if (VirtualThreadEntry(thread) != nullptr) {
    ReportCarried(self, thread, snapshot, report);
  } else {
    report.Line("   java.lang.Thread.State: {}", words.state);
    ReportStack(snapshot, report);
  }
  report.Line("");
  if (!options.with_synchronizers) return;
  report.Line("   Locked ownable synchronizers:");
  if (snapshot.synchronizers.empty()) report.Line("\t- None");
  for (Handle<> lock : snapshot.synchronizers) report.Line("\t- {}", DescribeLock(lock.get()));
  report.Line("");
}

void ReportDeadlock(Thread& self, const Deadlock& deadlock, Report& report) {
  std::vector<ThreadSnapshot> snapshots;
  for (Thread* thread : deadlock) {
    snapshots.push_back(TakeSnapshot(self, *thread, kAllFrames, StackPart::kCurrent));
  }
  report.Line("\nFound one Java-level deadlock:\n=============================");
  for (const ThreadSnapshot& snapshot : snapshots) {
    const uintptr_t lock = snapshot.blocker.get().address();
    const std::string type = snapshot.blocker->klass->ExternalName();
    report.Line("\"{}\":", JavaThreadName(snapshot.java_thread.get()));
    if (snapshot.status == ThreadStatus::kBlockedOnMonitor) {
      report.Line("  waiting to lock monitor {0:#018x} (object {0:#018x}, a {1}),", lock, type);
    } else {
      report.Line("  waiting for ownable synchronizer {:#018x}, (a {}),", lock, type);
    }
    report.Line("  which is held by \"{}\"\n", JavaThreadName(snapshot.blocker_owner.get()));
  }
  report.Line("Java stack information for the threads listed above:");
  report.Line("===================================================");
  for (const ThreadSnapshot& snapshot : snapshots) {
    report.Line("\"{}\":", JavaThreadName(snapshot.java_thread.get()));
    ReportStack(snapshot, report);
  }
}

void ReportHeading(Report& report) {
  const time_t now = time(nullptr);
  tm local;
  char date[32];
  strftime(date, sizeof date, "%F %T", localtime_r(&now, &local));
  report.Line("{}\nFull thread dump {} ({} {}):\n", date, InitialProperty("java.vm.name"),
              InitialProperty("java.vm.version"), InitialProperty("java.vm.info"));
}

int CountGlobalHandles(Strength strength) {
  int count = 0;
  VisitGlobalHandles(strength, [&](NarrowRef&) { ++count; });
  return count;
}

}  // namespace

void ReportThreads(Thread& self, ThreadDumpOptions options, Report& report) {
  ReportHeading(report);
  const HandleScope scope(self);
  const SafepointScope safepoint(self, "PrintThreads");
  const std::vector<Thread*> threads = JavaThreads();
  std::vector<ThreadSnapshot> snapshots;
  for (Thread* thread : threads) snapshots.push_back(TakeSnapshot(self, *thread, kAllFrames));
  if (options.with_synchronizers) FindOwnedSynchronizers(self, snapshots);
  for (size_t i = 0; i < threads.size(); ++i) {
    ReportThread(self, *threads[i], snapshots[i], options, report);
  }
  ForEachThread([&](Thread& thread) {
    if (!thread.is_internal) return;
    report.Line("\"{}\" {} runnable\n", thread.internal_name, DescribeOsThread(thread, options));
  });
  report.Line("JNI global refs: {}, weak refs: {}\n", CountGlobalHandles(Strength::kStrong),
              CountGlobalHandles(Strength::kWeak));

  const std::vector<Deadlock> deadlocks = FindDeadlocks(/*with_synchronizers=*/true);
  for (const Deadlock& deadlock : deadlocks) ReportDeadlock(self, deadlock, report);
  if (deadlocks.empty()) return;
  report.Line("\nFound {} deadlock{}.\n", deadlocks.size(), deadlocks.size() == 1 ? "" : "s");
}

void PrintThreadDump(Thread& self) {
  Report report;
  ReportThreads(self,
                {.with_synchronizers = flags.print_concurrent_locks,
                 .with_allocation = flags.print_extended_thread_info},
                report);
  if (flags.print_heap_at_sigbreak) report.Line("Heap\n{}", DescribeHeap());
  if (flags.print_class_histogram) ReportClassHistogram(self, /*live_only=*/true, report);
  const BlockedScope blocked(self);
  PrintVmOutput(report.text());
}

}  // namespace siphon
