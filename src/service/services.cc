#include "service/services.h"

#include <utility>

#include "base/flags.h"
#include "jdk/signals.h"
#include "jdk/threads.h"
#include "service/attach_listener.h"
#include "service/beans/notifications.h"
#include "service/counters/counter_file.h"
#include "service/counters/library_counters.h"
#include "service/explanation.h"
#include "service/hprof/automatic_dumps.h"
#include "service/out_of_memory.h"
#include "service/periodic_collection.h"
#include "service/probe/probe.h"
#include "service/process.h"
#include "service/thread_dump.h"

namespace siphon {
namespace {

// Less than it takes to start any of the tools.
constexpr int64_t kFirstSampleNanos = 40 * kNanosPerMilli;
constexpr int64_t kSampleIntervalNanos = 100 * kNanosPerMilli;

int64_t SampleCounters() {
  static constinit bool is_first = true;
  if (std::exchange(is_first, false)) RemoveStaleAttachSocket();
  PublishCounters();
  return kSampleIntervalNanos;
}

void OnQuitSignal(Thread& self) {
  if (!flags.disable_attach_mechanism && IsAttachRequested()) {
    static_cast<void>(StartAttachListener(self));  // The dispatcher reports a failure.
  } else {
    PrintThreadDump(self);
  }
}

void OnOutOfMemory(Thread& self, Exhausted area, const char* message) {
  NoteWhatFilled(self, area);
  const bool is_native = area == Exhausted::kThreads || area == Exhausted::kLocalReferences;
  if (!is_native) RunOutOfMemoryActions(self, message);
}

}  // namespace

void PrepareServices() {
  NoteVmStart();
  RegisterPerfNatives();
}

ThrowOr<void> StartServices(Thread& self) {
  WatchCollections(management::AnnounceCollection);
  DumpAroundFullCollections();
  if (!SchedulePeriodicCollections()) return ThrowOutOfMemory(self, Exhausted::kThreads);
  ObserveOutOfMemory(OnOutOfMemory);
  ObserveUncaughtExceptions(ExplainUncaught);
  if (flags.use_perf_data) RunPeriodically(SampleCounters, kFirstSampleNanos);
  probe::AwaitLaunchingInspector(self);
  if (!flags.reduce_signal_usage) {
    HandleQuitSignal(OnQuitSignal);
  } else if (!flags.disable_attach_mechanism) {
    // A tool that found no socket would send SIGQUIT, which now ends the process.
    return StartAttachListener(self);
  }
  return {};
}

void StopServices() {
  RemoveCounterFile();
  RemoveAttachSocket();
}

}  // namespace siphon
