#include "service/services.h"

#include <utility>

#include "base/flags.h"
#include "jdk/signals.h"
#include "jdk/threads.h"
#include "jvmti/agents.h"
#include "service/attach_listener.h"
#include "service/beans/notifications.h"
#include "service/counters/counter_file.h"
#include "service/counters/library_counters.h"
#include "service/explanation.h"
#include "service/hprof/automatic_dumps.h"
#include "service/library_snapshots.h"
#include "service/out_of_memory.h"
#include "service/periodic_collection.h"
#include "service/probe/probe.h"
#include "service/process.h"
#include "service/recorder/recorder.h"
#include "service/thread_dump.h"
#include "service/timers.h"
#include "thread/vm_events.h"

namespace siphon {
namespace {

// A short program never pays for the counters, unless it asks for them.
constexpr int64_t kFirstSampleNanos = 40 * kNanosPerMilli;

int64_t SampleCounters() {
  static constinit bool is_first = true;
  if (std::exchange(is_first, false)) RemoveStaleAttachSocket();
  PublishCounters();
  return flags.perf_data_sampling_interval * kNanosPerMilli;
}

void OnQuitSignal(Thread& self) {
  if (!flags.disable_attach_mechanism && IsAttachRequested()) {
    static_cast<void>(StartAttachListener(self));  // The dispatcher reports a failure.
  } else {
    PrintThreadDump(self);
    jvmti::AskAgentsToDump(self);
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
  recorder::RegisterNatives();
  RegisterThreadSnapshotNatives();
}

ThrowOr<void> StartServices(Thread& self) {
  WatchCollections(management::AnnounceCollection);
  DumpAroundFullCollections();
  if (!SchedulePeriodicCollections()) return ThrowOutOfMemory(self, Exhausted::kThreads);
  vm_events.out_of_memory.Subscribe(OnOutOfMemory);
  vm_events.uncaught_exception.Subscribe(ExplainUncaught);
  if (flags.use_perf_data && WasGiven(&flags.use_perf_data)) SampleCounters();
  if (flags.use_perf_data) RunPeriodically(SampleCounters, kFirstSampleNanos);
  probe::AwaitLaunchingInspector(self);
  StartTimers();
  vm_events.quit_signal.Subscribe(OnQuitSignal);
  if (!flags.reduce_signal_usage) CatchQuitSignal();
  // A tool that finds no socket sends SIGQUIT, which under -Xrs would end the process.
  const bool listens = flags.start_attach_listener || flags.reduce_signal_usage;
  if (!listens || flags.disable_attach_mechanism) return {};
  return StartAttachListener(self);
}

void StopServices() {
  RemoveCounterFile();
  RemoveAttachSocket();
}

}  // namespace siphon
