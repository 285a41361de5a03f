#include "base/log.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/inert_flags.h"
#include "base/log_options.h"
#include "base/log_output.h"
#include "base/sync.h"
#include "base/text.h"

namespace siphon {
namespace {

constexpr char kDecoratorNames[kDecoratorCount][2][16] = {
    {"time", "t"},          {"utctime", "utc"},  {"uptime", "u"},       {"timemillis", "tm"},
    {"uptimemillis", "um"}, {"timenanos", "tn"}, {"uptimenanos", "un"}, {"hostname", "hn"},
    {"pid", "p"},           {"tid", "ti"},       {"level", "l"},        {"tags", "tg"},
};
constexpr uint64_t kMaxFileCount = 1000;

// A level for each tag set that a selection names.
using Selection = std::array<std::optional<LogLevel>, kLogTagSetCount>;

constinit Mutex<LockRank::kLog> log_lock;
constinit LogOutput* outputs GUARDED_BY(log_lock) = nullptr;
constinit int64_t start_nanos = 0;
// The most that any output wants of each tag set.
constinit std::array<LogLevel, kLogTagSetCount> wanted = [] {
  std::array<LogLevel, kLogTagSetCount> levels{};
  levels.fill(LogLevel::kWarning);
  return levels;
}();

// The standard streams always head the list, and at first standard output takes the warnings.
LogOutput* Outputs() REQUIRES(log_lock) {
  if (outputs == nullptr) {
    outputs = new LogOutput("stdout");
    outputs->Open({});
    std::fill_n(outputs->levels, kLogTagSetCount, LogLevel::kWarning);
    outputs->selections = "all=warning";
    outputs->next = new LogOutput("stderr");
    outputs->next->Open({});
  }
  return outputs;
}

void UpdateWanted() REQUIRES(log_lock) {
  for (size_t set = 0; set < kLogTagSetCount; ++set) {
    LogLevel most = LogLevel::kOff;
    for (const LogOutput* output = outputs; output != nullptr; output = output->next) {
      most = std::max(most, output->levels[set]);
    }
    wanted[set] = most;
  }
}

std::string Lowered(std::string_view text) {
  std::string lowered(text);
  for (char& letter : lowered) letter = static_cast<char>(std::tolower(uint8_t(letter)));
  return lowered;
}

bool Contains(std::string_view list, char separator, std::string_view item) {
  while (!list.empty()) {
    if (TakeUntil(list, separator) == item) return true;
  }
  return false;
}

bool ContainsAll(std::string_view list, char separator, std::string_view items,
                 char item_separator) {
  while (!items.empty()) {
    if (!Contains(list, separator, TakeUntil(items, item_separator))) return false;
  }
  return true;
}

// A selection may name the tags of the JDK's own VM, though Siphon logs nothing under most.
bool IsTag(std::string_view tag) {
  const auto has_tag = [&](const char* set) { return Contains(set, ',', tag); };
  return !tag.empty() && (std::any_of(kLogTagSetNames, std::end(kLogTagSetNames), has_tag) ||
                          stock_options->is_log_tag(tag));
}

// "gc+heap*=debug,class+load"
std::string ParseSelection(std::string_view text, Selection& selection) {
  while (!text.empty()) {
    std::string_view level_name = TakeUntil(text, ',');
    std::string_view tags = TakeUntil(level_name, '=');
    if (level_name.empty()) level_name = "info";
    const auto* level = std::find(kLogLevelNames, std::end(kLogLevelNames), level_name);
    if (level == std::end(kLogLevelNames)) {
      return fmt::format("Invalid level '{}' in log selection.", level_name);
    }
    if (tags == "all") tags = "*";
    const bool is_wildcard = tags.ends_with('*');
    if (is_wildcard) tags.remove_suffix(1);
    for (std::string_view rest = tags; !rest.empty();) {
      const std::string_view tag = TakeUntil(rest, '+');
      if (!IsTag(tag)) return fmt::format("Invalid tag '{}' in log selection.", tag);
    }
    for (size_t set = 0; set < kLogTagSetCount; ++set) {
      if (ContainsAll(kLogTagSetNames[set], ',', tags, '+') &&
          (is_wildcard || ContainsAll(tags, '+', kLogTagSetNames[set], ','))) {
        selection[set] = static_cast<LogLevel>(level - kLogLevelNames);
      }
    }
  }
  return {};
}

std::string ParseDecorators(std::string_view text, uint32_t& decorators) {
  decorators = text.empty() ? LogOutput::kDefaultDecorators : 0;
  if (text == "none") return {};
  while (!text.empty()) {
    const std::string_view name = TakeUntil(text, ',');
    const auto* found = std::find_if(kDecoratorNames, std::end(kDecoratorNames), [&](auto& names) {
      return name == names[0] || name == names[1];
    });
    if (found == std::end(kDecoratorNames)) return fmt::format("Invalid decorator '{}'.", name);
    decorators |= BitOf(static_cast<Decorator>(found - kDecoratorNames));
  }
  return {};
}

struct OutputOptions {
  LogRotation rotation;
  std::optional<bool> folds_lines;
};

std::string ParseOutputOptions(std::string_view text, OutputOptions& options) {
  LogRotation& rotation = options.rotation;
  while (!text.empty()) {
    const std::string_view option = TakeUntil(text, ',');
    std::string_view value = option;
    const std::string_view key = TakeUntil(value, '=');
    const std::optional<uint64_t> number = ParseSize(value);
    if (key == "filesize" && number) {
      rotation.file_size = *number;
    } else if (key == "filecount" && number && *number <= kMaxFileCount) {
      rotation.file_count = *number;
    } else if (key == "foldmultilines" && (value == "true" || value == "false")) {
      options.folds_lines = value == "true";
    } else {
      return fmt::format("Invalid option '{}' for a log output.", option);
    }
  }
  return {};
}

// The output's name may be in quotes, so that it can hold a colon.
std::string_view TakeOutputName(std::string_view& text) {
  SkipPrefix(text, "file=");
  if (!SkipPrefix(text, "\"")) {
    const std::string_view name = TakeUntil(text, ':');
    return name.empty() ? "stdout" : name;
  }
  const std::string_view name = TakeUntil(text, '"');
  SkipPrefix(text, ":");
  return name;
}

// Appends the selections, each with its level, and drops the earlier ones that they replace.
void NoteSelections(std::string_view added, std::string& noted) {
  while (!added.empty()) {
    std::string_view level = TakeUntil(added, ',');
    const std::string_view tags = TakeUntil(level, '=');
    std::string kept;
    for (std::string_view rest = noted; !rest.empty() && tags != "all";) {
      const std::string_view earlier = TakeUntil(rest, ',');
      if (earlier.substr(0, earlier.find('=')) != tags) kept.append(earlier) += ',';
    }
    noted = fmt::format("{}{}={}", kept, tags, level.empty() ? "info" : level);
  }
}

void CloseSilentFiles() REQUIRES(log_lock) {
  for (LogOutput** link = &outputs; *link != nullptr;) {
    LogOutput* output = *link;
    if (output->is_file() && output->selections == "all=off") {
      *link = output->next;
      output->Close();
      delete output;
    } else {
      link = &output->next;
    }
  }
}

std::string Apply(std::string_view selections, const Selection& selection, std::string_view name,
                  uint32_t decorators, const OutputOptions& options) {
  const MutexLock lock(log_lock);
  Outputs();
  LogOutput** link = &outputs;
  for (int i = 0; *link != nullptr && (*link)->name() != name && name != fmt::format("#{}", i);
       ++i) {
    link = &(*link)->next;
  }
  if (*link == nullptr) {
    if (name.starts_with('#')) return fmt::format("Invalid output index '{}'", name);
    LogOutput opened(name);
    if (std::string error = opened.Open(options.rotation); !error.empty()) return error;
    *link = new LogOutput(opened);
  }
  LogOutput& output = **link;
  output.decorators = decorators;
  output.folds_lines = options.folds_lines.value_or(output.folds_lines);
  for (size_t set = 0; set < kLogTagSetCount; ++set) {
    output.levels[set] = selection[set].value_or(output.levels[set]);
  }
  NoteSelections(selections, output.selections);
  CloseSilentFiles();
  UpdateWanted();
  return {};
}

void DisableLog() {
  const MutexLock lock(log_lock);
  for (LogOutput* output = Outputs(); output != nullptr; output = output->next) {
    std::fill_n(output->levels, kLogTagSetCount, LogLevel::kOff);
    output->selections = "all=off";
  }
  CloseSilentFiles();
  UpdateWanted();
}

std::string Describe(const LogOutput& output) {
  std::string decorators;
  for (size_t i = 0; i < kDecoratorCount; ++i) {
    if ((output.decorators & BitOf(static_cast<Decorator>(i))) == 0) continue;
    decorators.append(decorators.empty() ? "" : ",") += kDecoratorNames[i][0];
  }
  std::string text = fmt::format("{} {} {}", output.name(), output.selections,
                                 decorators.empty() ? "none" : decorators);
  if (!output.is_file()) return text;
  const auto [count, size] = output.rotation();
  return fmt::format("file={} filecount={},filesize={}{},async=false", text, count,
                     size % kKiB == 0 ? size / kKiB : size, size % kKiB == 0 ? "K" : "B");
}

}  // namespace

bool IsLogged(LogTags tags, LogLevel level) { return level <= wanted[static_cast<size_t>(tags)]; }

void WriteLog(LogTags tags, LogLevel level, std::string_view line) {
  const MutexLock lock(log_lock);
  const int64_t uptime = MonotonicNanos() - start_nanos;
  for (LogOutput* output = Outputs(); output != nullptr; output = output->next) {
    if (level <= output->levels[static_cast<size_t>(tags)])
      output->Write(tags, level, uptime, line);
  }
}

void StartLogClock() { start_nanos = MonotonicNanos(); }
int64_t LogClockStart() { return start_nanos; }

std::string ConfigureLog(std::string_view option) {
  if (option == "async" || option == "async:drop" || option == "async:stall") return {};
  if (option == "disable") {
    DisableLog();
    return {};
  }
  std::string selections = Lowered(TakeUntil(option, ':'));
  if (selections.empty()) selections = "all";
  const std::string_view name = TakeOutputName(option);
  Selection selection;
  uint32_t decorators = 0;
  OutputOptions options;
  std::string error = ParseSelection(selections, selection);
  if (error.empty()) error = ParseDecorators(Lowered(TakeUntil(option, ':')), decorators);
  if (error.empty()) error = ParseOutputOptions(option, options);
  return error.empty() ? Apply(selections, selection, name, decorators, options) : error;
}

std::string ListLogOutputs() {
  const MutexLock lock(log_lock);
  std::string list;
  int index = 0;
  for (const LogOutput* output = Outputs(); output != nullptr; output = output->next) {
    list += fmt::format(" #{}: {}\n", index++, Describe(*output));
  }
  return list;
}

void RotateLogFiles() {
  const MutexLock lock(log_lock);
  for (LogOutput* output = Outputs(); output != nullptr; output = output->next) output->Rotate();
}

bool SelectsAnyTagSet(std::string_view text) {
  const std::string lowered = Lowered(text);
  Selection selection;
  return lowered.ends_with("=off") ||
         (ParseSelection(lowered, selection).empty() && selection != Selection{});
}

std::string LogHelp() {
  std::string help =
      "Usage: -Xlog[:[selections][:[output][:[decorators][:options]]]], or -Xlog:disable\n"
      "  selections  tag[+tag...][*][=level], separated by commas; * allows further tags\n"
      "  output      stdout, stderr or file=PATH, with %p for the pid, %t the time, %hn the host\n"
      "  options     filecount=N,filesize=SIZE,foldmultilines=true\n"
      "Levels:";
  for (const char* level : kLogLevelNames) help.append(" ") += level;
  help += "\nDecorators: none";
  for (const auto& names : kDecoratorNames) help += fmt::format(" {} ({})", names[0], names[1]);
  help += "\nTag sets:";
  for (std::string set : kLogTagSetNames) {
    std::replace(set.begin(), set.end(), ',', '+');
    help.append(" ") += set;
  }
  return help + '\n';
}

}  // namespace siphon
