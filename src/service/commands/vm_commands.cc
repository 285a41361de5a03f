// The commands about the VM as a whole, and its threads.
#include "service/commands/vm_commands.h"

#include "base/flag_table.h"
#include "base/log_options.h"
#include "base/text.h"
#include "runtime/calls.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/strings.h"
#include "service/commands/command.h"
#include "service/manageable_flags.h"
#include "service/process.h"
#include "service/thread_dump.h"

namespace siphon {
namespace {

ThrowOr<void> ReportSerialized(Thread& self, std::string_view method, Report& report) {
  Class* support = TRY(LoadBootClass(self, "jdk/internal/vm/VMSupport"));
  Ref<Array> bytes = TRY(CallStatic(self, support, method, "()[B", {})).as_object<Array>();
  const std::string text(bytes->data<char>(NoGcScope()), bytes->length);
  report.Add(text);
  return {};
}

ThrowOr<void> Version(Thread& self, const CommandArguments&, Report& report) {
  Ref<String> key = TRY(NewString(self, "java.version"));
  const Value version = TRY(CallStatic(self, CoreClass::kSystem, "getProperty",
                                       "(Ljava/lang/String;)Ljava/lang/String;", {key}));
  report.Line("{} version {}", InitialProperty("java.vm.name"), InitialProperty("java.vm.version"));
  if (Ref<String> text = version.as_object<String>()) report.Line("JDK {}", ToUtf8(text));
  return {};
}

ThrowOr<void> CommandLine(Thread&, const CommandArguments&, Report& report) {
  const auto known = [](const std::string& value) { return value.empty() ? "<unknown>" : value; };
  report.Line("VM Arguments:");
  if (const std::string text = JvmArguments(); !text.empty()) report.Line("jvm_args: {} ", text);
  report.Line("java_command: {}", known(InitialProperty("sun.java.command")));
  report.Line("java_class_path (initial): {}", known(InitialProperty("java.class.path")));
  report.Line("Launcher Type: {}", known(InitialProperty("sun.java.launcher")));
  return {};
}

ThrowOr<void> PrintFlags(Thread&, const CommandArguments& arguments, Report& report) {
  const bool wants_all = arguments.IsTrue("-all");
  if (wants_all) report.Line("[Global flags]");
  for (const FlagState& flag : ListFlags()) {
    if (wants_all) {
      report.Add(flag.AsTableRow());
    } else if (flag.origin != FlagOrigin::kDefault) {
      report.Add(flag.AsOption() + ' ');
    }
  }
  if (!wants_all) report.Line("");
  return {};
}

ThrowOr<void> ChangeFlag(Thread&, const CommandArguments& arguments, Report& report) {
  const std::string problem = ChangeManageableFlag(
      arguments.Text("flag name"), arguments.Text("string value"), FlagOrigin::kAttach);
  if (!problem.empty()) report.Line("{}", problem);
  return {};
}

ThrowOr<void> ChangeLog(Thread&, const CommandArguments& arguments, Report& report) {
  const bool configures = arguments.Has("what") || arguments.Has("output") ||
                          arguments.Has("decorators") || arguments.Has("output_options");
  const bool disables = arguments.IsTrue("disable");
  const bool lists = arguments.IsTrue("list"), rotates = arguments.IsTrue("rotate");
  if (disables) ConfigureLog("disable");
  if (configures) {
    // In quotes, a file's name may hold a colon.
    const std::string output = arguments.Text("output");
    std::string_view name = output;
    SkipPrefix(name, "file=");
    const std::string problem = ConfigureLog(
        fmt::format("{}:\"{}\":{}:{}", arguments.Text("what"), name.empty() ? "stdout" : name,
                    arguments.Text("decorators"), arguments.Text("output_options")));
    if (!problem.empty()) report.Line("{}", problem);
  }
  if (lists || !(disables || configures || rotates)) report.Add(LogHelp());
  if (lists) report.Add("Log output configuration:\n" + ListLogOutputs());
  if (rotates) RotateLogFiles();
  return {};
}

ThrowOr<void> Uptime(Thread&, const CommandArguments& arguments, Report& report) {
  if (arguments.IsTrue("-date")) report.Add(LocalIsoTime() + ": ");
  report.Line("{:.3f} s", static_cast<double>(UptimeNanos()) / kNanosPerSecond);
  return {};
}

ThrowOr<void> SystemProperties(Thread& self, const CommandArguments&, Report& report) {
  return ReportSystemProperties(self, report);
}

ThrowOr<void> Mappings(Thread&, const CommandArguments&, Report& report) {
  report.Add(ReadWholeFile("/proc/self/maps").value_or("The mappings cannot be read.\n"));
  return {};
}

ThrowOr<void> PrintThreads(Thread& self, const CommandArguments& arguments, Report& report) {
  ReportThreads(self, {arguments.IsTrue("-l"), arguments.IsTrue("-e")}, report);
  return {};
}

constexpr Parameter kFlagsParameters[] = {{"-all", "Include flags that have their default value"}};
constexpr Parameter kSetFlagParameters[] = {
    {"flag name", "A manageable flag", Parameter::kText, Parameter::kMandatory},
    {"string value", "Its new value", Parameter::kText, Parameter::kOptional},
};
constexpr Parameter kLogParameters[] = {
    {"what", "Tags and levels, as for -Xlog", Parameter::kText},
    {"output", "stdout, stderr, a file, or #N of the list", Parameter::kText},
    {"decorators", "What precedes each line", Parameter::kText},
    {"output_options", "filecount and filesize", Parameter::kText},
    {"disable", "Turn all logging off"},
    {"list", "Print each output and what it takes"},
    {"rotate", "Start new files"},
};
constexpr Parameter kUptimeParameters[] = {{"-date", "Begin with the date and time"}};
constexpr Parameter kThreadParameters[] = {
    {"-l", "Include java.util.concurrent locks"},
    {"-e", "Include the bytes that each thread has allocated"},
};

constexpr Command kCommands[] = {
    {"VM.version", "Print the versions of the VM and the library.", "Low", Version},
    {"VM.command_line", "Print what the VM was started with.", "Low", CommandLine},
    {"VM.flags", "Print the flags and their values.", "Low", PrintFlags, kFlagsParameters},
    {"VM.set_flag", "Change a flag.", "Low", ChangeFlag, kSetFlagParameters, Access::kControl},
    {"VM.log", "List or change what is logged.", "Low", ChangeLog, kLogParameters,
     Access::kControl},
    {"VM.uptime", "Print the time since the VM started.", "Low", Uptime, kUptimeParameters},
    {"VM.system_properties", "Print the system properties.", "Low", SystemProperties},
    {"VM.dynlibs", "Print the memory mappings, libraries among them.", "Low", Mappings},
    {"Thread.print", "Print each thread's stack and locks, and any deadlocks.",
     "Medium: Stops the program for a time that follows the number of threads.", PrintThreads,
     kThreadParameters},
};

}  // namespace

std::span<const Command> VmCommands() { return kCommands; }

ThrowOr<void> ReportSystemProperties(Thread& self, Report& report) {
  return ReportSerialized(self, "serializePropertiesToByteArray", report);
}

ThrowOr<void> ReportAgentProperties(Thread& self, Report& report) {
  return ReportSerialized(self, "serializeAgentPropertiesToByteArray", report);
}

}  // namespace siphon
