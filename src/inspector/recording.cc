#include "inspector/recording.h"

#include <nlohmann/json.hpp>
#include <set>

extern "C" const char kInspectorPage[];

namespace siphon::inspector {
namespace {

using nlohmann::json;

// What links lead to is added as far as these allow.
constexpr size_t kMostObjects = 1000, kMostMethods = 300, kMostClasses = 40;
constexpr size_t kClassesExplained = 8;
// In a larger heap each search would stop the program for long.
constexpr int64_t kFewObjects = 1'000'000;
constexpr char kMostRows[] = "10000";

void ForEachRecord(json& value, const std::function<void(json&)>& visit) {
  if (value.is_object()) visit(value);
  if (!value.is_structured()) return;
  for (json& part : value) ForEachRecord(part, visit);
}

class Recorder {
 public:
  explicit Recorder(Session& session) : session_(session) {}

  json Record() {
    session_.RefreshViews();
    session_.KeepHottestListings();
    for (const auto& [key, answer] : session_.Remembered()) answers_[key] = json::parse(answer);
    for (const char* name : {"steps", "history", "virtualThreads", "arenas"}) Add(name, {});
    // The page's filters search these.
    for (const char* name : {"classes", "code", "strings"}) Add(name, {{"limit", kMostRows}});
    ExplainClasses();
    FollowLinks();
    answers_["session"] = {{"vm", json::parse(session_.Status())}};
    return std::move(answers_);
  }

 private:
  // An empty object if there is no answer.
  json Add(const std::string& name, const Arguments& arguments) {
    const std::string answer = session_.Query(name, arguments);
    if (IsError(answer)) return json::object();
    return answers_[KeyOf(name, arguments)] = json::parse(answer);
  }

  void ExplainClasses() {
    const json classes = Add("histogram", {{"reachable", "1"}}).value("classes", json::array());
    int64_t objects = 0;
    for (const json& tally : classes) objects += tally["count"].get<int64_t>();
    if (objects >= kFewObjects) return;
    Add("retained", {});
    size_t explained[2] = {};  // Of the library's, and of the program's own.
    for (const json& tally : classes) {
      if (++explained[tally.contains("own") ? 1 : 0] > kClassesExplained) continue;
      Add("instances", {{"class", tally["classId"].dump()}});
      Add("path", {{"instanceOf", tally["classId"].dump()}, {"through", "1"}});
    }
  }

  void FollowLinks() {
    std::set<std::string> objects, classes;
    std::set<Arguments> methods;
    json linking = json::array();
    for (const char* name : {"steps", "path", "timeline", "profile", "stack", "threads", "retained",
                             "object", "instances", "class ", "arenas"}) {
      for (const auto& entry : answers_.items()) {
        if (entry.key().starts_with(name)) linking.push_back(entry.value());
      }
    }
    ForEachRecord(linking, [&](json& record) {
      if (record.contains("object") && objects.size() < kMostObjects) {
        objects.insert(record["object"].dump());
      }
      // Of one that dies, a step has what there is to show.
      if (record.contains("fieldCount") && !record["fields"].empty()) {
        answers_[KeyOf("object", {{"object", record["object"].dump()}})] = record;
      }
      if (!record.contains("methodIndex") || !record.value("own", true)) return;
      if (methods.size() < kMostMethods || record.contains("event")) {
        methods.insert(
            {{"class", record["classId"].dump()}, {"index", record["methodIndex"].dump()}});
      }
      if (classes.size() < kMostClasses) classes.insert(record["classId"].dump());
    });
    for (const std::string& id : objects) Add("object", {{"object", id}});
    for (const std::string& id : classes) Add("class", {{"class", id}});
    for (const Arguments& method : methods) Add("method", method);
    std::set<std::string> sources;
    for (const json& step : answers_["steps"]["steps"]) {
      const std::string key = KeyOf(
          "method", {{"class", step["classId"].dump()}, {"index", step["methodIndex"].dump()}});
      if (answers_.contains(key)) sources.insert(answers_[key].value("source", ""));
    }
    for (const std::string& path : sources) Add("source", {{"path", path}});
  }

  Session& session_;
  json answers_ = json::object();
};

void DropHeapValues(json& answers) {
  // What was searched for among the strings is likely to be one of them.
  for (auto at = answers.begin(); at != answers.end();) {
    at = at.key().starts_with("strings ") ? answers.erase(at) : std::next(at);
  }
  ForEachRecord(answers, [](json& record) {
    for (const char* key : {"value", "text", "output"}) record.erase(key);
  });
}

}  // namespace

std::string_view LivePage() { return kInspectorPage; }

std::string RecordedPage(Session& session, bool with_heap_values) {
  json answers = Recorder(session).Record();
  if (!with_heap_values) DropHeapValues(answers);
  const json recording = {
      {"version", 1}, {"heapValues", with_heap_values}, {"answers", std::move(answers)}};
  // With no "<" in it, the data cannot end its element.
  std::string element = R"(<script type="application/json" id="recording">)";
  for (const char next : recording.dump(-1, ' ', false, json::error_handler_t::replace)) {
    next == '<' ? element += "\\u003c" : element += next;
  }
  std::string page = kInspectorPage;
  return page.insert(page.find("<script"), element + "</script>");
}

}  // namespace siphon::inspector
