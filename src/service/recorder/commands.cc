// The JFR commands, and the options that stand for them. The library parses and runs them.
#include <algorithm>

#include "base/log.h"
#include "base/text.h"
#include "base/vm_output.h"
#include "jdk/boot.h"
#include "jdk/library_objects.h"
#include "releases/recorder_release.h"
#include "runtime/calls.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/strings.h"
#include "runtime/reflection/reflection.h"
#include "service/commands/command.h"
#include "service/process.h"
#include "service/recorder/fixed_offset.h"
#include "service/recorder/preparation.h"
#include "service/recorder/prepared_metadata.h"
#include "service/recorder/recorder.h"

namespace siphon {
namespace {

struct Options {
  std::vector<std::string> recordings;
  std::string settings;  // As JFR.configure takes them.
};
constinit Options* options = nullptr;

Options& GivenOptions() { return *(options != nullptr ? options : options = new Options()); }

ThrowOr<Handle<>> NewCommand(Thread& self, std::string_view name) {
  Class* modules = TRY(LoadBootClass(self, "jdk/internal/module/Modules"));
  Ref<String> module = TRY(NewString(self, "jdk.jfr"));
  TRY(CallStatic(self, modules, "loadModule", "(Ljava/lang/String;)Ljava/lang/Module;", {module}));
  Class* klass = TRY(InitializeBootClass(self, fmt::format("jdk/jfr/internal/dcmd/DCmd{}", name)));
  return NewHandle(self, TRY(Construct(self, klass, "()V", {})));
}

// The library's own exception for a command that it refuses stays inside it.
ThrowOr<void> ReportLines(Thread& self, ThrowOr<Value> result, Report& report) {
  if (result.threw()) {
    if (self.exception()->klass->name->view() != "jdk/jfr/internal/dcmd/DCmdException") {
      return Thrown{};
    }
    Ref<String> message =
        TRY(CallVirtual(self, "getMessage", "()Ljava/lang/String;", {self.TakeException()}))
            .as_object<String>();
    return self.Throw(CoreClass::kIllegalArgumentException, "{}",
                      message != nullptr ? ToUtf8(message) : "");
  }
  Ref<ObjectArray> lines = result.value().as_object<ObjectArray>();
  for (int32_t i = 0; i < lines->length; ++i) report.Line("{}", ToUtf8(lines->Get<String>(i)));
  return {};
}

ThrowOr<void> Execute(Thread& self, std::string_view name, std::string_view text, bool is_option,
                      Report& report) {
  const Handle<> command = TRY(NewCommand(self, name));
  const Handle<> source = NewHandle(self, TRY(NewString(self, is_option ? "internal" : "attach")));
  Ref<String> arguments = TRY(NewString(self, text));
  return ReportLines(
      self,
      CallVirtual(self, "execute", "(Ljava/lang/String;Ljava/lang/String;C)[Ljava/lang/String;",
                  {command, source, arguments, is_option ? ',' : ' '}),
      report);
}

template <const char* kName>
ThrowOr<void> Run(Thread& self, const CommandArguments& arguments, Report& report) {
  return Execute(self, kName, arguments.Text("options"), false, report);
}

template <const char* kName>
ThrowOr<void> Explain(Thread& self, Report& report) {
  constexpr char kDescriptor[] = "()[Ljava/lang/String;";
  const Handle<> command = TRY(NewCommand(self, kName));
  const bool gets = command->klass->FindDeclaredMethod("getHelp", kDescriptor) != nullptr;
  return ReportLines(
      self, CallVirtual(self, gets ? "getHelp" : "printHelp", kDescriptor, {command}), report);
}

// In the order of DCmdConfigure.execute, which takes only one of the last two.
constexpr Parameter kSettings[] = {
    {"repositorypath", "The folder for the chunks of running recordings", Parameter::kText},
    {"dumppath", "Accepted, without effect", Parameter::kText},
    {"stackdepth", "The most frames of a stack trace, up to 2048", Parameter::kText},
    {"globalbuffercount", "Accepted, without effect", Parameter::kText},
    {"globalbuffersize", "Accepted, without effect", Parameter::kText},
    {"thread_buffer_size", "Accepted, without effect", Parameter::kText},
    {"memorysize", "What a recording that is not to disk keeps", Parameter::kText},
    {"maxchunksize", "The size at which a new chunk begins", Parameter::kText},
    {"samplethreads", "Accepted, without effect"},
    {"preserve-repository", "Keep the chunks when the VM exits, from Java 21 on"},
};
constexpr size_t kPathCount = 2, kNumberCount = 6;

// The option's names for them, where those differ. One without a setting has no effect.
constexpr std::pair<std::string_view, std::string_view> kOptionNames[] = {
    {"repository", "repositorypath"},
    {"numglobalbuffers", "globalbuffercount"},
    {"threadbuffersize", "thread_buffer_size"},
    {"retransform", ""},
    {"old-object-queue-size", ""},
};

ThrowOr<Ref<>> SettingAsObject(Thread& self, const CommandArguments& arguments, size_t index) {
  const char* name =
      index < kPathCount + kNumberCount ? kSettings[index].name : LinkedRecorder().last_setting;
  if (!arguments.Has(name)) return nullptr;
  if (index < kPathCount) return NewString(self, arguments.Text(name));
  if (index == kPathCount + kNumberCount) {
    return Box(self, BasicType::kBoolean, arguments.IsTrue(name));
  }
  const bool is_depth = index == kPathCount;
  const std::optional<uint64_t> number = ParseSize(arguments.Text(name));
  if (!number || *number > (is_depth ? INT32_MAX : INT64_MAX)) {
    return self.Throw(CoreClass::kIllegalArgumentException, "{} cannot be '{}'", name,
                      arguments.Text(name));
  }
  return Box(self, is_depth ? BasicType::kInt : BasicType::kLong, *number);
}

ThrowOr<void> ApplySettings(Thread& self, const CommandArguments& arguments, bool is_verbose,
                            Report& report) {
  const Handle<> command = TRY(NewCommand(self, "Configure"));
  Handle<> given[kPathCount + kNumberCount + 1];
  for (size_t i = 0; i < std::size(given); ++i) {
    given[i] = NewHandle(self, TRY(SettingAsObject(self, arguments, i)));
  }
  return ReportLines(
      self,
      CallVirtual(self, "execute",
                  "(ZLjava/lang/String;Ljava/lang/String;Ljava/lang/Integer;Ljava/lang/Long;"
                  "Ljava/lang/Long;Ljava/lang/Long;Ljava/lang/Long;Ljava/lang/Long;"
                  "Ljava/lang/Boolean;)[Ljava/lang/String;",
                  {command, is_verbose, given[0], given[1], given[2], given[3], given[4], given[5],
                   given[6], given[7], given[8]}),
      report);
}

ThrowOr<void> Configure(Thread& self, const CommandArguments& arguments, Report& report) {
  return ApplySettings(self, arguments, true, report);
}

// Shown unless -Xlog has set those tags to errors only, or off.
void Announce(std::string_view text) {
  while (!text.empty()) {
    const std::string_view line = TakeUntil(text, '\n');
    if (IsLogged(LogTags::kJfrStartup)) {
      WriteLog(LogTags::kJfrStartup, LogLevel::kInfo, line);
    } else if (IsLogged(LogTags::kJfrStartup, LogLevel::kWarning)) {
      const double seconds = static_cast<double>(UptimeNanos()) / kNanosPerSecond;
      PrintVmOutput(fmt::format("[{:.3f}s][info][jfr,startup] {}\n", seconds, line));
    }
  }
}

ThrowOr<void> ConfigureAndStart(Thread& self) {
  if (!options->settings.empty()) {
    CommandArguments settings;
    Report unused;
    CHECK(settings.Parse(kSettings, options->settings).empty());
    TRY(ApplySettings(self, settings, false, unused));
  }
  TRY(recorder::OfferParsedSettings(self));
  TRY(recorder::OfferPreparedMetadata(self));
  for (const std::string& recording : options->recordings) {
    Report report;
    TRY(Execute(self, "Start", recording, true, report));
    Announce(report.text());
  }
  return {};
}

constexpr Parameter kOptions[] = {
    {"options", "As `help` lists them", Parameter::kText, Parameter::kOptional}};

template <const char* kName>
constexpr Command LibraryCommand(const char* name, const char* description, const char* impact) {
  return {name, description, impact, Run<kName>, kOptions, Access::kMonitor, Explain<kName>};
}

constexpr char kStart[] = "Start", kStop[] = "Stop", kDump[] = "Dump", kCheck[] = "Check",
               kView[] = "View";
constexpr Command kCommands[] = {
    LibraryCommand<kStart>("JFR.start", "Start a flight recording.", "Medium"),
    LibraryCommand<kStop>("JFR.stop", "Stop a flight recording.", "Low"),
    LibraryCommand<kDump>("JFR.dump", "Copy a flight recording to a file.", "Low"),
    LibraryCommand<kCheck>("JFR.check", "List the flight recordings.", "Low"),
    {"JFR.configure", "Show or change how recordings are kept.", "Low", Configure, kSettings},
    LibraryCommand<kView>("JFR.view", "Show a table of recent events.", "Medium"),
};

bool MayProgramRunBeforeMain() {
  constexpr std::string_view kWaysIn[] = {"-agent", "-javaagent", "-Xrun",
                                          "-Djava.security.manager", "-Djava.system.class.loader"};
  return std::ranges::any_of(GetLibraryOptions().jvm_arguments, [&](const std::string& argument) {
    return std::ranges::any_of(kWaysIn,
                               [&](std::string_view way) { return argument.starts_with(way); });
  });
}

}  // namespace

std::span<const Command> RecorderCommands() {
  return std::span(kCommands).first(std::size(kCommands) - !LinkedRecorder().has_view_command);
}

void recorder::AddStartOption(std::string_view text) {
  GivenOptions().recordings.emplace_back(text);
}

std::string recorder::AddRecorderOptions(std::string_view text) {
  std::string& settings = GivenOptions().settings;
  while (!text.empty()) {
    std::string_view value = TakeUntil(text, ',');
    std::string_view name = TakeUntil(value, '=');
    const auto* other = std::ranges::find(kOptionNames, name, [](auto& row) { return row.first; });
    if (other != std::end(kOptionNames)) name = other->second;
    const char quote = value.find('"') == std::string_view::npos ? '"' : '\'';
    if (!name.empty()) settings += fmt::format(" {0}={1}{2}{1}", name, quote, value);
  }
  const std::string problem = CommandArguments().Parse(kSettings, settings);
  return problem.empty() ? "" : "-XX:FlightRecorderOptions: " + problem;
}

bool recorder::WillRecordFromStart() { return options != nullptr && !options->recordings.empty(); }

ThrowOr<void> recorder::ApplyOptions(Thread& self) {
  if (options == nullptr) return {};
  const HandleScope scope(self);
  // Such code could keep that offset as its zone.
  if (!IsImagePrepared() || MayProgramRunBeforeMain()) return ConfigureAndStart(self);
  return WithFixedOffset(self, [&] { return ConfigureAndStart(self); });
}

}  // namespace siphon
