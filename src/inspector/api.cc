#include "inspector/api.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "inspector/examples.h"

namespace siphon::inspector {
namespace {

constexpr std::string_view kQueries[] = {
    "areas",   "history",  "collections", "histogram", "retained",       "instances", "object",
    "path",    "followed", "allocations", "loaders",   "classes",        "class",     "method",
    "strings", "threads",  "stack",       "code",      "stepping",       "steps",     "source",
    "mark",    "profile",  "timeline",    "startup",   "virtualThreads", "arenas",    "oldLayout"};
constexpr std::string_view kActions[] = {"collect", "follow", "sample", "break",    "step",
                                         "release", "cancel", "mark",   "profiling"};

std::string Choices() {
  std::string vms, examples;
  for (const RunningVm& vm : FindVms()) {
    vms += fmt::format(R"({}{{"pid":{},"command":{}}})", vms.empty() ? "" : ",", vm.pid,
                       QuoteJson(vm.command));
  }
  for (const Example& example : kExamples) {
    examples += fmt::format(R"({}{{"name":"{}","arguments":"{}"}})", examples.empty() ? "" : ",",
                            example.name, example.arguments);
  }
  return fmt::format(R"({{"vms":[{}],"examples":[{}]}})", vms, examples);
}

std::string Outcome(const std::string& error) { return error.empty() ? "{}" : ErrorJson(error); }

}  // namespace

std::shared_ptr<Session> Api::session() {
  const std::lock_guard lock(lock_);
  return session_;
}

std::string Api::Open(Link link, SessionOptions options) {
  options.source_folders = source_folders_;
  const auto opened = std::make_shared<Session>(link, std::move(options));
  std::string error = opened->Start();
  const std::lock_guard lock(lock_);
  if (auto old = std::exchange(session_, opened)) {
    old->Close();
    // Its end waits for a program that we started, which may run on.
    std::thread([last = std::move(old)] {}).detach();
  }
  return error;
}

std::string Api::StartExample(const std::string& name) {
  const Example* example = std::find_if(std::begin(kExamples), std::end(kExamples),
                                        [&](const Example& next) { return next.name == name; });
  if (example == std::end(kExamples)) return "There is no such example.";
  const std::string folder = JavaHome() + "/lib/inspector";
  std::vector<std::string> arguments = {"-XX:-UseAppCache", "-cp", folder,
                                        "-Djava.library.path=" + folder, ""};
  for (const char next : std::string_view(example->arguments)) {
    next == ' ' ? arguments.emplace_back() : arguments.back() += next;
  }
  int input[2], output[2];
  if (pipe2(input, O_CLOEXEC) != 0 || pipe2(output, O_CLOEXEC) != 0) return "Too many open files.";
  const Result<Link> link = Launch(arguments, {input[0], output[1], output[1]});
  close(input[0]);
  close(output[1]);
  if (!link.error.empty()) {
    close(input[1]);
    close(output[0]);
    return link.error;
  }
  SessionOptions options = {.example = name, .input = input[1], .output = output[0]};
  if (*example->stop != '\0') options.stops = {example->stop};
  return Open(link.value, options);
}

std::optional<std::string> Api::Get(const std::string& name, const Arguments& arguments,
                                    const GivesUp& gives_up) {
  const std::shared_ptr<Session> current = session();
  if (name == "choices") return Choices();
  if (name == "session") return fmt::format(R"({{"vm":{}}})", current ? current->Status() : "null");
  if (std::count(std::begin(kQueries), std::end(kQueries), name) == 0) return std::nullopt;
  return current ? current->Query(name, arguments, gives_up) : ErrorJson("No VM is attached.");
}

std::optional<std::string> Api::Post(const std::string& name, const Arguments& arguments) {
  const auto argument = [&](const char* key) {
    return arguments.contains(key) ? arguments.at(key) : "";
  };
  if (name == "start") return Outcome(StartExample(argument("example")));
  if (name == "attach") {
    const int pid = atoi(argument("pid").c_str());
    if (const auto shown = session(); shown && shown->IsWith(pid)) return "{}";
    const Result<Link> link = Attach(pid);
    return Outcome(link.error.empty() ? Open(link.value, {}) : link.error);
  }
  if (std::count(std::begin(kActions), std::end(kActions), name) == 0) return std::nullopt;
  const std::shared_ptr<Session> current = session();
  return current ? current->Act(name, arguments) : ErrorJson("No VM is attached.");
}

}  // namespace siphon::inspector
