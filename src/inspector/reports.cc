#include "inspector/reports.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

namespace siphon::inspector {
namespace {

using nlohmann::json;

constexpr size_t kRowsShown = 10;

// A program's names must neither drive the terminal nor part a line or a stack.
std::string Printable(const json& name) {
  const std::string text = name;
  std::string safe;
  for (size_t i = 0; i < text.size(); ++i) {
    const uint8_t next = text[i];
    const bool is_high_control = next == 0xc2 && static_cast<uint8_t>(text[i + 1]) < 0xa0;
    if (is_high_control) ++i;
    safe += next < ' ' || next == 0x7f || next == ';' || is_high_control ? '_' : text[i];
  }
  return safe;
}

std::string Bytes(double amount) {
  if (amount < 0) return "-";
  int unit = 0;
  for (; amount >= 1024 && unit < 3; amount /= 1024) ++unit;
  return unit == 0 ? fmt::format("{} B", amount) : fmt::format("{:.1f} {}B", amount, " KMG"[unit]);
}

using Stack = std::vector<std::string>;  // The oldest frame first.

std::map<Stack, int64_t> StacksOf(const json& profile) {
  std::vector<std::string> names;
  for (const json& method : profile["methods"]) {
    names.push_back(method.contains("label")
                        ? Printable(method["label"])
                        : Printable(method["class"]) + '.' + Printable(method["method"]));
  }
  const std::vector<int64_t> cells = profile["cells"], nodes = profile["nodes"];
  std::map<int64_t, int64_t> by_node;
  for (size_t i = 0; i < cells.size(); i += 3) by_node[cells[i + 1]] += cells[i + 2];
  std::map<Stack, int64_t> stacks;
  for (const auto& [leaf, weight] : by_node) {
    Stack stack;
    for (int64_t node = leaf; node != 0; node = nodes[2 * node]) {
      stack.push_back(names[profile["places"][nodes[2 * node + 1]][0]]);
    }
    stacks[{stack.rbegin(), stack.rend()}] += weight;
  }
  return stacks;
}

std::vector<std::pair<std::string, int64_t>> Largest(const std::map<std::string, int64_t>& all) {
  std::vector<std::pair<std::string, int64_t>> rows(all.begin(), all.end());
  std::ranges::stable_sort(rows, std::greater(), [](const auto& row) { return row.second; });
  rows.resize(std::min(rows.size(), kRowsShown));
  return rows;
}

std::string AreasText(const json& areas) {
  std::string text =
      fmt::format("{:<14}{:>12}{:>12}{:>12}\n", "area", "used", "committed", "limit");
  for (const auto& [key, name] : {std::pair("heap", "heap"),
                                  {"eden", "  Eden"},
                                  {"survivor0", "  survivor 0"},
                                  {"survivor1", "  survivor 1"},
                                  {"old", "  old"},
                                  {"methodArea", "method area"},
                                  {"codeCache", "code cache"},
                                  {"direct", "direct"}}) {
    const json& area = areas[key];
    text += fmt::format("{:<14}{:>12}{:>12}{:>12}\n", name, Bytes(area["used"]),
                        Bytes(area["committed"]), Bytes(area["limit"]));
  }
  return text + fmt::format("{:<14}{:>12}\n", "resident", Bytes(areas["residentTotal"]));
}

std::string ClassesText(const json& census) {
  std::string text = fmt::format("{:>12}{:>12}  class, of {} objects\n", "bytes", "objects",
                                 census["reachable"] ? "reachable" : "all");
  for (size_t i = 0; i < std::min(census["classes"].size(), kRowsShown); ++i) {
    const json& tally = census["classes"][i];
    text += fmt::format("{:>12}{:>12}  {}\n", Bytes(tally["bytes"]), tally["count"].dump(),
                        Printable(tally["class"]));
  }
  return text;
}

std::string MethodsText(const json& profile) {
  std::map<std::string, int64_t> own, with_callees;
  int64_t total = 0;
  for (const auto& [stack, weight] : StacksOf(profile)) {
    if (stack.empty()) continue;
    total += weight;
    own[stack.back()] += weight;
    for (const std::string& name : std::set(stack.begin(), stack.end()))
      with_callees[name] += weight;
  }
  const auto share = [&](int64_t part) { return 100.0 * part / total; };
  std::string text =
      fmt::format("{:>12}{:>12}  method, of {:.2f} s of CPU time\n", "self", "total", total / 1e6);
  for (const auto& [name, weight] : Largest(own)) {
    text +=
        fmt::format("{:>11.1f}%{:>11.1f}%  {}\n", share(weight), share(with_callees[name]), name);
  }
  return text;
}

std::string PausesText(const json& timeline) {
  constexpr size_t kCellSize = 5;
  const std::vector<int64_t> cells = timeline["cells"];
  std::map<std::string, int64_t> micros, counts, longest;
  for (size_t i = 0; i < cells.size(); i += kCellSize) {
    const json& kind = timeline["kinds"][cells[i + 1]];
    if (kind["lane"] != "pause") continue;
    std::string cause = kind.value("cause", "");
    if (kind.contains("collection")) cause += fmt::format(" ({})", kind.value("collection", ""));
    micros[cause] += cells[i + 2];
    counts[cause] += cells[i + 3];
    longest[cause] = std::max(longest[cause], cells[i + 4]);
  }
  std::string text =
      fmt::format("{:>12}{:>12}{:>8}  cause of pauses\n", "in all", "longest", "count");
  for (const auto& [cause, sum] : Largest(micros)) {
    text += fmt::format("{:>9.2f} ms{:>9.2f} ms{:>8}  {}\n", sum / 1e3, longest[cause] / 1e3,
                        counts[cause], cause);
  }
  return text;
}

std::string DeadlocksText(const json& threads) {
  std::string text;
  for (const json& cycle : threads["deadlocks"]) {
    text += "Deadlock:\n";
    for (const json& thread : threads["threads"]) {
      if (std::find(cycle.begin(), cycle.end(), thread["threadId"]) == cycle.end()) continue;
      text += fmt::format("  {} waits for a {} that {} holds\n", Printable(thread["name"]),
                          Printable(thread["lock"]["class"]), Printable(thread["owner"]));
    }
  }
  return text;
}

}  // namespace

std::string TextReport(Session& session) {
  const json vm = json::parse(session.Status());
  std::string text =
      fmt::format("{} {}, {} {:.1f} s\n", vm.value("pid", 0), Printable(vm.value("command", "")),
                  vm["ended"] ? "ended after" : "up for", vm.value("uptimeMillis", 0.0) / 1e3);
  const auto add = [&](std::string (*write)(const json&), const char* name, const Arguments& with) {
    const json answer = json::parse(session.Query(name, with));
    const std::string part = answer.contains("error")
                                 ? fmt::format("{}: {}\n", name, Printable(answer["error"]))
                                 : write(answer);
    if (!part.empty()) text += '\n' + part;
  };
  add(AreasText, "areas", {});
  add(ClassesText, "histogram", {{"reachable", vm["ended"] ? "" : "1"}});
  add(MethodsText, "profile", {{"kind", "cpu"}});
  add(PausesText, "timeline", {});
  add(DeadlocksText, "threads", {});
  return text;
}

Result<std::string> CollapsedStacks(Session& session, const std::string& kind) {
  const json profile = json::parse(session.Query("profile", {{"kind", kind}}));
  if (profile.contains("error")) return {"", profile["error"]};
  std::string text;
  for (const auto& [stack, weight] : StacksOf(profile)) {
    for (const std::string& name : stack) text += name + ';';
    if (!stack.empty()) text.replace(text.size() - 1, 1, fmt::format(" {}\n", weight));
  }
  return {text, ""};
}

}  // namespace siphon::inspector
