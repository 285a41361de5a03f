#include "inspector/session.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "inspector/resident.h"
#include "inspector/sources.h"

namespace siphon::inspector {
namespace {

using nlohmann::json;
using Clock = std::chrono::steady_clock;

// Together these bound a recording.
constexpr size_t kMostSteps = 2000;
constexpr size_t kMostSamples = 600;
constexpr size_t kMostLogBytes = 8 << 20;
constexpr size_t kMostAnswerBytes = 32 << 20;
constexpr size_t kMostKeptStacks = 16;
constexpr size_t kMostKeptListings = 50;
constexpr size_t kMostOutput = 4096;
constexpr int64_t kQuickWalkBytes = 16 << 20;  // For each second of the run.

std::string Dump(const json& value) {
  return value.dump(-1, ' ', false, json::error_handler_t::replace);
}

std::string WhyNoAnswer(int pid) {
  return ErrorJson(IsSuspended(pid) ? "The program is suspended." : "The VM has exited.");
}

}  // namespace

std::string KeyOf(const std::string& name, const Arguments& arguments) {
  std::string key = name;
  for (const auto& [argument, value] : arguments) {
    if (value.empty() || argument == "limit" || argument == "brief") continue;
    key += fmt::format(" {}={}", argument, value);
  }
  return key;
}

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
  const std::string answer = connection_.Ask("vm").value_or("{}");
  const json vm = json::parse(answer);
  {
    const std::lock_guard lock(lock_);
    vm_ = answer;
    vm_start_ = Clock::now() - std::chrono::milliseconds(vm.value("atMillis", int64_t{0}));
  }
  const auto usual =
      UsualSourcePlaces(link_.pid, vm.value("classPath", ""), vm.value("command", ""));
  options_.source_folders.insert(options_.source_folders.end(), usual.begin(), usual.end());
  for (const std::string& place : options_.stops) {
    const std::string outcome = Act("break", {{"at", place}});
    if (IsError(outcome)) return json::parse(outcome)["error"];
  }
  Act("profiling", {});
  connection_.Ask("run", {{"linger", "1"}});
  Query("areas", {});
  return "";
}

int64_t Session::UptimeMillis() const {
  return std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now() - vm_start_).count();
}

void Session::OnEvent(const std::string& event) {
  if (int percent; sscanf(event.c_str(), R"({"event":"progress","percent":%d)", &percent) == 1) {
    progress_ = percent;
    return;
  }
  const std::lock_guard lock(lock_);
  if (event.starts_with(R"({"event":"step")")) {
    steps_.Add(event, kMostSteps);
    stopped_in_ = event;
  }
  if (!is_ending_ && (event.empty() || event == R"({"event":"exit"})")) {
    is_ending_ = true;
    end_millis_ = UptimeMillis();
  }
  changed_.notify_all();
}

// An exiting VM waits a moment, so that its last state can be taken.
void Session::WatchEnd() {
  std::unique_lock lock(lock_);
  changed_.wait(lock, [&] { return is_ending_; });
  lock.unlock();
  TakeLastState();
  const bool has_waited = connection_.Ask("vm").has_value();
  connection_.Ask("run");
  connection_.AwaitEnd();
  const auto code = link_.is_child ? std::optional(AwaitExitCode(link_.pid)) : std::nullopt;
  lock.lock();
  exit_code_ = code;
  has_last_state_ = has_waited;
  has_ended_ = true;
  changed_.notify_all();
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
  // The kernel takes long over the resident sizes, and an exiting VM waits.
  const std::jthread areas([this] { Query("areas", {}); });
  for (const char* name : {"timeline", "collections", "loaders", "classes", "code", "strings",
                           "followed", "allocations", "stepping", "startup", "oldLayout"}) {
    Query(name, {});
  }
  Query("classes", {{"changed", "1"}});
  for (const char* kind : {"cpu", "wall", "allocation", "locks"})
    Query("profile", {{"kind", kind}});
  // The oldest threads come last.
  const json threads = json::parse(Query("threads", {})).value("threads", json::array());
  for (size_t i = threads.size() - std::min(threads.size(), kMostKeptStacks); i < threads.size();
       ++i) {
    Query("stack", {{"thread", threads[i]["threadId"].dump()}});
  }
}

void Session::KeepHottestListings() {
  const json profile = json::parse(Recall("profile kind=cpu").value_or("{}"));
  if (profile.empty()) return;
  const json &cells = profile["cells"], &methods = profile["methods"];
  std::vector<std::pair<int64_t, size_t>> weights(methods.size());
  for (size_t i = 0; i < cells.size(); i += 3) {
    const size_t leaf = cells[i + 1];
    const size_t method = profile["places"][profile["nodes"][2 * leaf + 1].get<size_t>()][0];
    weights[method].first += cells[i + 2].get<int64_t>();
  }
  for (size_t i = 0; i < weights.size(); ++i) {
    // Any of the program's own, before those of the library that only call others.
    weights[i] = {weights[i].first + (methods[i].value("own", false) ? 1 : 0), i};
  }
  std::sort(weights.rbegin(), weights.rend());
  weights.resize(std::min(weights.size(), kMostKeptListings));
  for (const auto& [weight, index] : weights) {
    const json& method = methods[index];
    if (weight == 0 || method.contains("label")) continue;
    Query("method", {{"class", method["classId"].dump()}, {"index", method["methodIndex"].dump()}});
  }
}

// It holds up the exit, so a large heap of a short run is passed over unless it is likely to
// matter.
void Session::TakeLastHistogram() {
  const json areas = json::parse(Recall("areas").value_or("{}"));
  if (areas.empty()) return;
  const Arguments reachable = {{"reachable", "1"}};
  const bool was_looked_at = Recall(KeyOf("histogram", reachable)) || Recall("histogram");
  const int64_t used = areas["heap"]["used"], limit = areas["heap"]["limit"];
  const int64_t quick_bytes = kQuickWalkBytes * (1 + areas["atMillis"].get<int64_t>() / 1000);
  if (used > quick_bytes && used < limit / 2 && !was_looked_at && !options_.wants_histogram) return;
  if (was_looked_at) Query("histogram", reachable);
  Query("histogram", {});
}

void Session::TakeLastState() {
  connection_.Ask("profiling", {{"on", "0"}});
  RefreshViews();
  TakeLastHistogram();
  KeepHottestListings();
}

Session::Answers Session::Remembered() {
  const std::lock_guard lock(lock_);
  Answers all = answers_;
  all.emplace_back("mark", mark_);
  return all;
}

bool Session::IsWith(int pid) {
  const std::lock_guard lock(lock_);
  return link_.pid == pid && !is_ending_;
}

bool Session::AwaitEnd(std::chrono::milliseconds time) {
  std::unique_lock lock(lock_);
  return changed_.wait_for(lock, time, [&] { return has_ended_; });
}

int Session::exit_code() {
  const std::lock_guard lock(lock_);
  return exit_code_.value_or(0);
}

std::string Session::Status() {
  const std::lock_guard lock(lock_);
  json status = json::parse(vm_);
  status["ended"] = has_ended_;
  status["uptimeMillis"] = is_ending_ ? end_millis_ : UptimeMillis();
  status["steps"] = steps_.dropped + steps_.entries.size();
  status["hasStops"] = !options_.stops.empty();
  if (has_ended_) status["hasLastState"] = has_last_state_;
  if (!is_ending_ && IsSuspended(link_.pid)) status["suspended"] = true;
  if (!is_ending_ && !stopped_in_.empty()) {
    const json step = json::parse(stopped_in_);
    for (const char* key : {"thread", "class", "method", "line"})
      status["stopped"][key] = step[key];
  }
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

std::optional<std::string> Session::Recall(const std::string& key) {
  const std::lock_guard lock(lock_);
  for (const auto& [old_key, answer] : answers_) {
    if (old_key == key) return answer;
  }
  return std::nullopt;
}

// Nothing if the VM has gone or is suspended.
std::optional<std::string> Session::Ask(const std::string& name, const Arguments& arguments,
                                        const GivesUp& gives_up) {
  if (IsWith(link_.pid) && IsSuspended(link_.pid)) return std::nullopt;
  bool is_cancelled = false;
  const auto answer = connection_.Ask(name, arguments, [&] {
    is_cancelled = gives_up && gives_up();
    return is_cancelled || IsSuspended(link_.pid);
  });
  progress_ = -1;
  return is_cancelled ? ErrorJson("Cancelled.") : answer;
}

std::string Session::Query(const std::string& name, const Arguments& arguments,
                           const GivesUp& gives_up) {
  const auto argument = [&](const char* key) {
    return arguments.contains(key) ? arguments.at(key) : "";
  };
  if (name == "steps" || name == "history" || name == "mark") {
    const std::lock_guard lock(lock_);
    if (name == "mark") return mark_;
    const size_t from = strtoull(argument("from").c_str(), nullptr, 10);
    return name == "steps" ? steps_.ToJson("steps", from) : history_.ToJson("samples", from);
  }
  const std::string key = KeyOf(name, arguments);
  std::optional<std::string> answer =
      name == "source" ? Source(argument("path")) : Ask(name, arguments, gives_up);
  if (!answer) return Recall(key).value_or(WhyNoAnswer(link_.pid));
  if (IsError(*answer)) return *answer;
  if (name == "areas") answer = AddResident(*answer);
  Remember(key, *answer);
  return *answer;
}

std::string Session::Act(const std::string& name, const Arguments& arguments) {
  if (name == "cancel") {
    connection_.Cancel();
    return "{}";
  }
  if (name == "mark") {
    const bool clears = arguments.contains("on") && arguments.at("on") == "0";
    std::string census =
        clears ? "{}"
               : Ask("histogram", {{"reachable", "1"}}, nullptr).value_or(WhyNoAnswer(link_.pid));
    if (IsError(census)) return census;
    const std::lock_guard lock(lock_);
    mark_ = std::move(census);
    return "{}";
  }
  Arguments passed = arguments;
  passed.erase("trace");
  std::unique_lock lock(lock_);
  const std::string stopped_before = stopped_in_;
  lock.unlock();
  std::string answer = Ask(name, passed, nullptr).value_or(WhyNoAnswer(link_.pid));
  lock.lock();
  // The next step may have come before this answer.
  const bool has_let_go = (name == "step" || name == "release") && !IsError(answer);
  if (has_let_go && stopped_in_ == stopped_before) stopped_in_.clear();
  return answer;
}

}  // namespace siphon::inspector
