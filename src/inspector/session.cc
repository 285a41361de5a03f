#include "inspector/session.h"

#include <fmt/core.h>
#include <unistd.h>

#include <nlohmann/json.hpp>
#include <set>

#include "inspector/resident.h"
#include "inspector/sources.h"

namespace siphon::inspector {
namespace {

using nlohmann::json;

// Together these bound a recording.
constexpr size_t kMostSteps = 2000;
constexpr size_t kMostSamples = 600;
constexpr size_t kMostLogBytes = 8 << 20;
constexpr size_t kMostAnswerBytes = 8 << 20;
constexpr size_t kMostKeptStacks = 16;
constexpr size_t kMostOutput = 4096;

std::string Dump(const json& value) {
  return value.dump(-1, ' ', false, json::error_handler_t::replace);
}

// The page spells the keys of a recording in the same way.
std::string KeyOf(const std::string& name, const Arguments& arguments) {
  std::string key = name;
  for (const auto& [argument, value] : arguments) {
    if (!value.empty()) key += fmt::format(" {}={}", argument, value);
  }
  return key;
}

void DropHeapValues(json& value) {
  if (value.is_object()) {
    for (const char* key : {"value", "text", "output"}) value.erase(key);
  }
  if (!value.is_structured()) return;
  for (json& part : value) DropHeapValues(part);
}

}  // namespace

std::string QuoteJson(const std::string& text) { return Dump(text); }
std::string ErrorJson(const std::string& message) { return Dump({{"error", message}}); }
bool IsError(const std::string& answer) { return answer.starts_with("{\"error\""); }

void Session::Log::Add(const std::string& entry, size_t most) {
  entries.push_back(entry);
  bytes += entry.size();
  for (; entries.size() > most || bytes > kMostLogBytes; entries.pop_front(), ++dropped) {
    bytes -= entries.front().size();
  }
}

std::string Session::Log::ToJson(const char* key, size_t from) const {
  from = std::max(from, dropped);
  std::string list;
  for (size_t i = from - dropped; i < entries.size(); ++i) {
    list += (list.empty() ? "" : ",") + entries[i];
  }
  return fmt::format(R"({{"first":{},"{}":[{}]}})", from, key, list);
}

Session::Session(Link link, SessionOptions options)
    : link_(link),
      options_(std::move(options)),
      connection_(link.socket, [this](const std::string& event) { OnEvent(event); }),
      end_watcher_([this] { WatchEnd(); }),
      output_reader_([this] { CollectOutput(); }) {}

Session::~Session() {
  Close();
  end_watcher_.join();
  output_reader_.join();
}

void Session::Close() {
  connection_.Close();
  if (options_.input >= 0) close(std::exchange(options_.input, -1));
}

std::string Session::Start() {
  vm_ = connection_.Ask("vm").value_or("{}");
  const json vm = json::parse(vm_);
  const auto usual =
      UsualSourcePlaces(link_.pid, vm.value("classPath", ""), vm.value("command", ""));
  options_.source_folders.insert(options_.source_folders.end(), usual.begin(), usual.end());
  for (const std::string& place : options_.stops) {
    const std::string answer = Act("break", {{"at", place}});
    if (IsError(answer)) return json::parse(answer)["error"];
  }
  Query("areas", {});
  connection_.Ask("run", {{"linger", "1"}});
  return "";
}

void Session::OnEvent(const std::string& event) {
  if (int percent; sscanf(event.c_str(), R"({"event":"progress","percent":%d)", &percent) == 1) {
    progress_ = percent;
    return;
  }
  const std::lock_guard lock(lock_);
  if (event.starts_with(R"({"event":"step")")) steps_.Add(event, kMostSteps);
  is_ending_ |= event.empty() || event == R"({"event":"exit"})";
  changed_.notify_all();
}

// An exiting VM waits a moment, so that its last state can be taken.
void Session::WatchEnd() {
  std::unique_lock lock(lock_);
  changed_.wait(lock, [&] { return is_ending_; });
  lock.unlock();
  RefreshViews();
  connection_.Ask("run");
  connection_.AwaitEnd();
  const auto code = link_.is_child ? std::optional(AwaitExitCode(link_.pid)) : std::nullopt;
  lock.lock();
  exit_code_ = code;
  has_ended_ = true;
}

void Session::CollectOutput() {
  if (options_.output < 0) return;
  char buffer[kMostOutput];
  for (ssize_t count; (count = read(options_.output, buffer, sizeof buffer)) > 0;) {
    const std::lock_guard lock(lock_);
    output_.append(buffer, count);
    if (output_.size() > kMostOutput) output_.erase(0, output_.size() - kMostOutput);
  }
  close(options_.output);
}

void Session::RefreshViews() {
  for (const char* name : {"areas", "collections", "loaders", "classes", "code", "strings",
                           "followed", "allocations", "stepping", "histogram"}) {
    Query(name, {});
  }
  // The oldest threads come last.
  const json threads = json::parse(Query("threads", {})).value("threads", json::array());
  for (size_t i = threads.size() - std::min(threads.size(), kMostKeptStacks); i < threads.size();
       ++i) {
    Query("stack", {{"thread", threads[i]["threadId"].dump()}});
  }
}

std::string Session::Status() {
  const std::lock_guard lock(lock_);
  json status = json::parse(vm_);
  status["ended"] = has_ended_;
  status["steps"] = steps_.dropped + steps_.entries.size();
  if (exit_code_) status["exitCode"] = *exit_code_;
  if (const int percent = progress_; percent >= 0) status["progress"] = percent;
  if (!options_.example.empty())
    status.update({{"example", options_.example}, {"output", output_}});
  return Dump(status);
}

std::string Session::AddResident(const std::string& text) {
  json areas = json::parse(text);
  std::vector<AreaRange> ranges;
  for (const json& range : areas["ranges"]) ranges.push_back({range[0], range[1], range[2]});
  areas.erase("ranges");
  auto resident = ResidentByArea(ReadFile(fmt::format("/proc/{}/smaps", link_.pid)), ranges);
  // Direct buffers come from malloc, and are written to when they are made.
  resident["direct"] = std::min(areas["direct"]["committed"].get<uint64_t>(), resident["other"]);
  resident["other"] -= resident["direct"];
  uint64_t total = 0;
  for (const auto& [area, bytes] : resident) total += bytes;
  areas["resident"] = resident;
  areas["residentTotal"] = total;

  json sample = {{"uptimeMillis", areas["uptimeMillis"]}};
  for (const char* area : {"eden", "survivor0", "survivor1", "old", "methodArea", "direct"}) {
    sample[area] = areas[area]["used"];
  }
  const std::lock_guard lock(lock_);
  history_.Add(Dump(sample), kMostSamples);
  return Dump(areas);
}

std::string Session::Source(const std::string& path) {
  const std::string text = FindSource(options_.source_folders, path);
  return text.empty() ? ErrorJson("The source file was not found.") : Dump({{"source", text}});
}

void Session::Remember(const std::string& key, const std::string& answer) {
  const std::lock_guard lock(lock_);
  answers_.remove_if([&](const auto& entry) {
    if (entry.first == key) answer_bytes_ -= key.size() + entry.second.size();
    return entry.first == key;
  });
  answers_.emplace_back(key, answer);
  answer_bytes_ += key.size() + answer.size();
  for (; answer_bytes_ > kMostAnswerBytes; answers_.pop_front()) {
    answer_bytes_ -= answers_.front().first.size() + answers_.front().second.size();
  }
}

std::string Session::Query(const std::string& name, const Arguments& arguments) {
  const auto argument = [&](const char* key) {
    return arguments.contains(key) ? arguments.at(key) : "";
  };
  if (name == "steps" || name == "history") {
    const std::lock_guard lock(lock_);
    const size_t from = strtoull(argument("from").c_str(), nullptr, 10);
    return name == "steps" ? steps_.ToJson("steps", from) : history_.ToJson("samples", from);
  }
  const std::string key = KeyOf(name, arguments);
  std::optional<std::string> answer =
      name == "source" ? Source(argument("path")) : connection_.Ask(name, arguments);
  if (name == "path" || name == "retained") progress_ = -1;
  if (answer && name == "areas") answer = AddResident(*answer);
  if (answer && !IsError(*answer)) Remember(key, *answer);
  if (answer) return *answer;
  const std::lock_guard lock(lock_);
  for (const auto& [old_key, old_answer] : answers_) {
    if (old_key == key) return old_answer;
  }
  return ErrorJson("The VM has exited.");
}

std::string Session::Act(const std::string& name, const Arguments& arguments) {
  if (name == "cancel") {
    connection_.Cancel();
    return "{}";
  }
  Arguments passed = arguments;
  passed.erase("trace");
  return connection_.Ask(name, passed).value_or(ErrorJson("The VM has exited."));
}

std::string Session::Recording(bool with_heap_values) {
  json answers = {{"steps", json::parse(Query("steps", {}))}};
  std::set<Arguments> methods;
  for (const json& step : answers["steps"]["steps"]) {
    methods.insert({{"class", step["classId"].dump()}, {"index", step["methodIndex"].dump()}});
  }
  for (const Arguments& method : methods) {
    Query("source", {{"path", json::parse(Query("method", method)).value("source", "")}});
  }
  RefreshViews();
  answers["history"] = json::parse(Query("history", {}));
  answers["session"] = {{"vm", json::parse(Status())}};
  const std::lock_guard lock(lock_);
  for (const auto& [key, answer] : answers_) {
    // What was searched for among the strings is likely to be one of them.
    if (with_heap_values || !key.starts_with("strings ")) answers[key] = json::parse(answer);
  }
  if (!with_heap_values) DropHeapValues(answers);
  return Dump({{"version", 1}, {"heapValues", with_heap_values}, {"answers", answers}});
}

}  // namespace siphon::inspector
