#include <fmt/core.h>
#include <unistd.h>

#include <charconv>
#include <csignal>
#include <cstdio>

#include "inspector/examples.h"
#include "inspector/server.h"
#include "inspector/trace.h"

namespace siphon::inspector {
namespace {

constexpr char kUsage[] = R"(usage: siphon-inspect [options] [PID | -- <java arguments>]
Shows the memory of a running Siphon in the browser. Alone, it lists the VMs and the examples.
  --stop PLACE           stop at Class.method or Class:line; may be repeated
  --source PATH          look for source files in this folder, zip or jar too; may be repeated
  --example NAME         run one of the examples
  --port N               listen on this port of 127.0.0.1
  --trace Class.method   print each step of that method, and serve no page
  --json                 with --trace: print one JSON object a line
)";

struct Options {
  int pid = 0, port = 0;
  std::vector<std::string> java_arguments, stops, source_folders;
  std::string trace, example;
  bool as_json = false;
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
  const int programs = (options.pid != 0 ? 1 : 0) + (options.java_arguments.empty() ? 0 : 1);
  if (programs + (options.example.empty() ? 0 : 1) > 1) Misused("Name only one program.");
  if (options.as_json && options.trace.empty()) Misused("--json goes with --trace.");
  if (programs == 0 && (!options.trace.empty() || !options.stops.empty())) {
    Misused("Name a process, or give Java's arguments after --.");
  }
  return options;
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

int Run(const Options& options) {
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
