// VM.events and VM.info: what a report of trouble should include.
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/events.h"
#include "base/log_options.h"
#include "base/machine.h"
#include "base/processor.h"
#include "base/text.h"
#include "base/version.h"
#include "jdk/boot.h"
#include "service/commands/command.h"
#include "service/process.h"

namespace siphon {
namespace {

constexpr struct {
  EventLog log;
  const char* name;
  const char* title;
} kEventLogs[] = {
    {EventLog::kCompilations, "jit", "Compilation events"},
    {EventLog::kCollections, "gc", "GC Heap History"},
    {EventLog::kDeoptimizations, "deopt", "Deoptimization events"},
    {EventLog::kOperations, "vmops", "VM Operations"},
};

double Seconds(int64_t nanos) { return static_cast<double>(nanos) / kNanosPerSecond; }

ThrowOr<void> Events(Thread& self, const CommandArguments& arguments, Report& report) {
  const std::string wanted = arguments.Text("log");
  const std::optional<uint64_t> most =
      arguments.Has("max") ? ParseSize(arguments.Text("max")) : kEventsKept;
  if (!most) {
    return self.Throw(CoreClass::kIllegalArgumentException, "Invalid max option: \"{}\".",
                      arguments.Text("max"));
  }
  bool is_known = false;
  for (const auto& [log, name, title] : kEventLogs) {
    if (!wanted.empty() && wanted != name) continue;
    is_known = true;
    std::vector<Event> events = RecentEvents(log);
    report.Line("{} ({} events):", title, events.size());
    if (events.empty()) report.Line("No events");
    events.resize(std::min<size_t>(events.size(), *most));
    for (auto event = events.rbegin(); event != events.rend(); ++event) {
      report.Line("Event: {:.3f} {}", Seconds(event->nanos - VmStartNanos()), event->text);
    }
    report.Line("");
  }
  if (is_known) return {};
  return self.Throw(CoreClass::kIllegalArgumentException,
                    "There is no event log \"{}\": use jit, gc, deopt or vmops.", wanted);
}

void ReportSummary(Report& report) {
  report.Line("#\n# JRE version: OpenJDK Runtime Environment ({})",
              GetLibraryOptions().jdk_version);
  report.Line("# Java VM: {} ({}, {}, {})", InitialProperty("java.vm.name"),
              InitialProperty("java.vm.version"), InitialProperty("java.vm.info"), PlatformName());
  report.Line("\n---------------  S U M M A R Y ------------\n");
  report.Line("Command Line: {} {}\n", JvmArguments(), InitialProperty("sun.java.command"));
  report.Line("Host: {} cores, {}M", AvailableProcessors(), AvailableMemory() / kMiB);
  report.Line("Time: {} elapsed time: {:.6f} seconds", LocalIsoTime(), Seconds(UptimeNanos()));
}

// Only those that bear on the VM: others may hold secrets.
void ReportEnvironment(Report& report) {
  report.Line("Environment Variables:");
  for (const char* name : {"JAVA_HOME", "CLASSPATH", "PATH", "LD_LIBRARY_PATH", "LD_PRELOAD",
                           "XDG_CACHE_HOME", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR"}) {
    if (const char* value = getenv(name)) report.Line("{}={}", name, value);
  }
}

void ReportSystem(Report& report) {
  report.Line("\n---------------  S Y S T E M  ---------------\n");
  if (utsname system; uname(&system) == 0) {
    report.Line("uname: {} {} {} {}\n", system.sysname, system.release, system.version,
                system.machine);
  }
  for (const char* path : {"/etc/os-release", "/proc/loadavg", "/proc/self/limits",
                           "/proc/self/status", "/proc/self/cgroup", "/proc/meminfo"}) {
    if (const std::optional<std::string> text = ReadWholeFile(path))
      report.Line("{}:\n{}", path, *text);
  }
  report.Line("CPU: total {} (available {})", sysconf(_SC_NPROCESSORS_CONF), AvailableProcessors());
}

ThrowOr<void> Info(Thread& self, const CommandArguments&, Report& report) {
  constexpr struct {
    const char* heading;
    const char* command;
  } kSections[] = {
      {"Heap:\n", "GC.heap_info"},
      {"Metaspace:\n", "VM.metaspace"},
      {"", "Compiler.codecache"},
      {"", "VM.events"},
      {"Dynamic libraries:\n", "VM.dynlibs"},
      {"", "VM.command_line"},
      {"Flags that differ from their defaults:\n", "VM.flags"},
      {"", "VM.native_memory"},
  };
  ReportSummary(report);
  report.Line("\n---------------  P R O C E S S  ---------------\n");
  for (const auto& [heading, command] : kSections) {
    report.Add(heading);
    TRY(RunCommand(self, command, Caller::kAttach, report));
    report.Line("");
  }
  report.Line("Logging:\nLog output configuration:\n{}", ListLogOutputs());
  ReportEnvironment(report);
  ReportSystem(report);
  report.Line("\nvm_info: Siphon {} for {}\n\nEND.", kSiphonVersion, PlatformName());
  return {};
}

constexpr Parameter kEventParameters[] = {
    {"log", "Print only this one of jit, gc, deopt and vmops", Parameter::kText},
    {"max", "Print at most this many of each log's latest events", Parameter::kText},
};

constexpr Command kCommands[] = {
    {"VM.events", "Print the latest compilations, collections and safepoints.", "Low", Events,
     kEventParameters},
    {"VM.info", "Print the state of the VM, its process and the machine.", "Medium", Info},
};

}  // namespace

std::span<const Command> SurveyCommands() { return kCommands; }

}  // namespace siphon
