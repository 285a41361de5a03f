#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "inspector/examples.h"
#include "inspector/recording.h"
#include "inspector/reports.h"
#include "inspector/server.h"
#include "inspector/trace.h"

namespace siphon::inspector {
namespace {

constexpr char kUsage[] = R"(usage: siphon-inspect [options] [PID | -- <java arguments>]
Shows where a running Siphon's time and memory go, in the browser. Alone, it lists the VMs and the
examples.
  --stop PLACE           stop at Class.method or Class:line; may be repeated
  --source PATH          look for source files in this folder, zip or jar too; may be repeated
  --example NAME         run one of the examples
  --port N               listen on this port of 127.0.0.1
These serve no page:
  --report               print the areas, the top classes and methods, and the pauses
  --collapsed KIND       print a profile as collapsed stacks: cpu, wall, allocation or locks
  --record FILE          write a recording; with --heap-values, it holds values from the heap
  --seconds N            watch so long for those three; else 5, or until a started program ends
  --trace Class.method   print each step of that method
  --json                 with --trace: print one JSON object a line
)";

struct Options {
  int pid = 0, port = 0, seconds = 0;
  std::vector<std::string> java_arguments, stops, source_folders;
  std::string trace, example, collapsed, record;
  bool as_json = false, reports = false, with_heap_values = false;

  bool watches() const { return reports || !collapsed.empty() || !record.empty(); }
};

// Threads may still be at work, so nothing is destroyed.
[[noreturn]] void Exit(int code, const std::string& message) {
  fmt::print(stderr, "siphon-inspect: {}\n", message);
  _exit(code);
}

[[noreturn]] void Misused(const std::string& message) { Exit(2, message + " Try --help."); }

int Number(std::string_view text, int most, const char* what) {
  int number = 0;
  if (std::from_chars(text.begin(), text.end(), number).ptr != text.end() || number <= 0 ||
      number > most) {
    Misused(fmt::format("'{}' is not {}.", text, what));
  }
  return number;
}

Options Parse(const std::vector<std::string>& words) {
  Options options;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const auto value = [&] {
      if (++i == words.size() || words[i] == "--") Misused(word + " needs a value.");
      return words[i];
    };
    if (word == "--") {
      options.java_arguments.assign(words.begin() + static_cast<int>(i) + 1, words.end());
      if (options.java_arguments.empty()) Misused("Java's arguments must follow the --.");
      break;
    }
    if (word == "--help" || word == "-h") {
      std::fputs(kUsage, stdout);
      std::exit(0);
    } else if (word == "--json") {
      options.as_json = true;
    } else if (word == "--report") {
      options.reports = true;
    } else if (word == "--collapsed") {
      options.collapsed = value();
    } else if (word == "--record") {
      options.record = value();
    } else if (word == "--heap-values") {
      options.with_heap_values = true;
    } else if (word == "--seconds") {
      options.seconds = Number(value(), INT32_MAX, "a number of seconds");
    } else if (word == "--trace") {
      options.trace = value();
    } else if (word == "--stop") {
      options.stops.push_back(value());
    } else if (word == "--source") {
      options.source_folders.push_back(value());
    } else if (word == "--example") {
      options.example = value();
    } else if (word == "--port") {
      options.port = Number(value(), UINT16_MAX, "a port");
    } else {
      options.pid = Number(word, INT32_MAX, "an option or a process id");
    }
  }
  return options;
}

void Check(const Options& options) {
  const int programs = (options.pid != 0 ? 1 : 0) + (options.java_arguments.empty() ? 0 : 1);
  if (programs + (options.example.empty() ? 0 : 1) > 1) Misused("Name only one program.");
  if (options.as_json && options.trace.empty()) Misused("--json goes with --trace.");
  if (programs == 0 && (!options.trace.empty() || !options.stops.empty() || options.watches())) {
    Misused("Name a process, or give Java's arguments after --.");
  }
  if (options.watches() && (!options.trace.empty() || !options.stops.empty())) {
    Misused("--report, --collapsed and --record go with neither --trace nor --stop.");
  }
  if (options.reports && !options.collapsed.empty()) Misused("Choose --report or --collapsed.");
  if (options.with_heap_values && options.record.empty())
    Misused("--heap-values goes with --record.");
  if (options.seconds != 0 && !options.watches()) {
    Misused("--seconds goes with --report, --collapsed or --record.");
  }
  const std::string_view kinds[] = {"", "cpu", "wall", "allocation", "locks"};
  if (std::ranges::count(kinds, options.collapsed) == 0) {
    Misused("The kind of a profile is cpu, wall, allocation or locks.");
  }
}

Link Reach(const Options& options, Streams streams) {
  const Result<Link> link =
      options.pid != 0 ? Attach(options.pid) : Launch(options.java_arguments, streams);
  if (!link.error.empty()) Exit(1, link.error);
  return link.value;
}

void PrintChoices() {
  const std::vector<RunningVm> vms = FindVms();
  fmt::print("Running VMs:{}\n", vms.empty() ? " none" : "");
  for (const RunningVm& vm : vms) fmt::print("  {:<12} {:.100}\n", vm.pid, vm.command);
  fmt::print("Examples:\n");
  for (const Example& example : kExamples) fmt::print("  {:<12} {}\n", example.name, example.title);
}

void Write(FILE* file, const std::string& text, const std::string& name) {
  if (std::fwrite(text.data(), 1, text.size(), file) != text.size() || std::fflush(file) != 0) {
    Exit(1, fmt::format("Cannot write {}: {}.", name, std::strerror(errno)));
  }
}

// Made before the watch, so that a wrong name wastes none. It tells of the program, so it is
// private.
FILE* CreateRecording(const std::string& path) {
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  FILE* stream = file >= 0 ? fdopen(file, "w") : nullptr;
  if (stream == nullptr) Exit(1, fmt::format("Cannot write {}: {}.", path, std::strerror(errno)));
  return stream;
}

int Watch(const Options& options) {
  constexpr int kUsualSeconds = 5;
  FILE* recording = options.record.empty() ? nullptr : CreateRecording(options.record);
  const Link link = Reach(options, {.output = STDERR_FILENO});
  Session session(link, {.source_folders = options.source_folders,
                         .wants_histogram = options.reports || recording != nullptr});
  session.Start();
  int left = options.seconds != 0 ? options.seconds : link.is_child ? INT32_MAX : kUsualSeconds;
  for (; left > 0 && !session.AwaitEnd(std::chrono::seconds(1)); --left) {
    if (recording != nullptr) session.Query("areas", {});  // For the plots.
  }
  session.Act("profiling", {{"on", "0"}});
  if (options.reports) Write(stdout, TextReport(session), "the report");
  if (!options.collapsed.empty()) {
    const Result<std::string> stacks = CollapsedStacks(session, options.collapsed);
    if (!stacks.error.empty()) Exit(1, stacks.error);
    Write(stdout, stacks.value, "the stacks");
  }
  if (recording != nullptr) {
    Write(recording, RecordedPage(session, options.with_heap_values), options.record);
  }
  session.Close();
  while (!session.AwaitEnd(std::chrono::hours(1))) continue;  // A program that we started runs on.
  return session.exit_code();
}

int Run(const Options& options) {
  Check(options);
  if (options.watches()) return Watch(options);
  // Standard output is kept for the steps, so the program's goes to standard error.
  if (!options.trace.empty()) {
    return Trace(Reach(options, {.output = STDERR_FILENO}), options.trace, options.as_json);
  }
  Api api(options.source_folders);
  const auto begin = [&](const std::string& url) {
    std::string error;
    if (!options.example.empty()) {
      error = api.StartExample(options.example);
    } else if (options.pid != 0 || !options.java_arguments.empty()) {
      const Link link = Reach(options, {});
      error = api.Open(link, {.stops = options.stops});
      if (!error.empty() && link.is_child) kill(link.pid, SIGKILL);
    } else {
      PrintChoices();
    }
    if (error.empty()) fmt::print("Open {}\n", url);
    std::fflush(stdout);
    return error;
  };
  Exit(1, Serve(api, options.port, begin));
}

}  // namespace
}  // namespace siphon::inspector

int main(int count, char** arguments) {
  return siphon::inspector::Run(siphon::inspector::Parse({arguments + 1, arguments + count}));
}
