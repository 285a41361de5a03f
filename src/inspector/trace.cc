#include "inspector/trace.h"

#include <fmt/core.h>

#include <csignal>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "inspector/connection.h"

namespace siphon::inspector {
namespace {

using nlohmann::json;

// A program's names must not drive the terminal.
std::string Printable(const json& text) {
  const std::string quoted = text.dump();
  return quoted.substr(1, quoted.size() - 2);
}

std::string ValueText(const json& slot) {
  const std::string type = slot["type"];
  if (type == "unused") return "-";
  if (type == "second half") return "^";
  if (slot.contains("text")) return slot["text"].dump();
  if (slot.contains("object")) return Printable(slot["class"]) + '#' + slot["object"].dump();
  const json& value = slot["value"];
  const std::string declared = slot.value("declared", "");
  if (declared == "boolean") return value != 0 ? "true" : "false";
  if (declared == "char") {
    const int unit = value;
    return unit >= ' ' && unit <= '~' ? fmt::format("'{:c}'", unit)
                                      : fmt::format("'\\u{:04x}'", unit);
  }
  const char* suffix = type == "long" ? "L" : type == "float" ? "f" : type == "double" ? "d" : "";
  return (value.is_string() ? Printable(value) : value.dump()) + suffix;
}

std::string SlotsText(const json& slots) {
  std::string text;
  for (const json& slot : slots) {
    if (!text.empty()) text += ", ";
    if (slot.contains("name")) text += Printable(slot["name"]) + '=';
    text += ValueText(slot);
  }
  return '[' + text + ']';
}

class Table {
 public:
  std::string Row(const json& step) {
    std::string text;
    const std::string title =
        fmt::format("{}.{}{} in thread {}", Printable(step["class"]), Printable(step["method"]),
                    Printable(step["descriptor"]), step["thread"].dump());
    const int64_t frame = step["stackBytes"];
    if (title != title_ || frame != frame_) {
      text = fmt::format("{}{}\n{}", title_.empty() ? "" : "\n", title,
                         Columns("line", "pc", "instruction", "stack", "locals"));
    }
    title_ = title;
    frame_ = frame;
    std::string row = Columns(step["line"] < 0 ? "" : step["line"].dump(), step["pc"].dump(),
                              step["instruction"].get<std::string>(), SlotsText(step["stack"]),
                              SlotsText(step["locals"]));
    if (step.contains("operand")) {
      row.insert(row.size() - 1, "  // " + Printable(step["operand"]["symbol"]));
    }
    return text + row;
  }

 private:
  static std::string Columns(std::string_view line, std::string_view pc, std::string_view name,
                             std::string_view stack, std::string_view locals) {
    return fmt::format("{:>5} {:>4}  {:<20} {:<36} {}\n", line, pc, name, stack, locals);
  }

  std::string title_;
  int64_t frame_ = 0;
};

}  // namespace

int Trace(Link link, const std::string& method, bool as_json) {
  Table table;
  bool has_run = false;
  Connection connection(link.socket, [&](const std::string& event) {
    if (event.empty()) return;
    has_run = true;
    std::fputs((as_json ? event + '\n' : table.Row(json::parse(event))).c_str(), stdout);
    std::fflush(stdout);
  });
  const json answer =
      json::parse(connection.Ask("break", {{"at", method}, {"trace", "1"}}).value_or("{}"));
  if (answer.contains("error")) {
    fmt::print(stderr, "siphon-inspect: {}\n", Printable(answer["error"]));
    if (link.is_child && kill(link.pid, SIGKILL) == 0) AwaitExitCode(link.pid);
    return 2;
  }
  connection.Ask("run");
  connection.AwaitEnd();
  if (!has_run) fmt::print(stderr, "siphon-inspect: no bytecode of {} was run.\n", method);
  return link.is_child ? AwaitExitCode(link.pid) : 0;
}

}  // namespace siphon::inspector
