#include "vm/option_sources.h"

#include <fmt/core.h>

#include <cctype>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "base/text.h"

namespace siphon {
namespace {

constexpr std::string_view kOptionsFile = "-XX:VMOptionsFile=";

std::string AddFromEnvironment(const char* variable, std::vector<Option>& options) {
  const char* text = secure_getenv(variable);
  if (text == nullptr) return {};
  std::fprintf(stderr, "Picked up %s: %s\n", variable, text);
  if (SplitOptions(text, FlagOrigin::kEnvironment, options)) return {};
  return fmt::format("Unmatched quote in {}", variable);
}

std::string AddFromFile(std::string_view path, FlagOrigin origin, std::vector<Option>& options) {
  const std::optional<std::string> contents = ReadWholeFile(std::string(path));
  if (!contents) {
    return fmt::format("Could not open options file '{}': {}", path, std::strerror(errno));
  }
  std::string text;
  for (std::string_view rest = *contents; !rest.empty();) {
    const std::string_view line = TakeUntil(rest, '\n');
    const size_t first = line.find_first_not_of(" \t");
    if (first == std::string_view::npos || line[first] != '#') text.append(line) += '\n';
  }
  return SplitOptions(text, origin, options) ? "" : fmt::format("Unmatched quote in {}", path);
}

std::string ExpandOptionsFiles(std::vector<Option>& options) {
  std::vector<Option> expanded;
  for (Option& option : options) {
    std::string_view path = option.text;
    if (!SkipPrefix(path, kOptionsFile)) {
      expanded.push_back(std::move(option));
    } else if (std::string error = AddFromFile(path, option.origin, expanded); !error.empty()) {
      return error;
    }
  }
  options = std::move(expanded);
  for (const Option& option : options) {
    if (option.text.starts_with(kOptionsFile)) {
      return fmt::format("An options file may not name another: {}", option.text);
    }
  }
  return {};
}

// Such a file holds flags without their "-XX:".
std::string PrependFlagsFiles(std::vector<Option>& options) {
  std::vector<Option> from_files;
  for (const Option& option : options) {
    std::string_view path = option.text;
    if (!SkipPrefix(path, "-XX:Flags=")) continue;
    std::string error = AddFromFile(path, FlagOrigin::kConfigFile, from_files);
    if (!error.empty()) return error;
  }
  for (Option& option : from_files) option.text.insert(0, "-XX:");
  options.insert(options.begin(), from_files.begin(), from_files.end());
  return {};
}

}  // namespace

bool SplitOptions(std::string_view text, FlagOrigin origin, std::vector<Option>& options) {
  bool in_word = false;
  char open_quote = 0;
  for (const char letter : text) {
    if (open_quote == 0 && std::isspace(static_cast<unsigned char>(letter)) != 0) {
      in_word = false;
      continue;
    }
    if (!in_word) options.push_back({"", origin});
    in_word = true;
    if (letter == open_quote) {
      open_quote = 0;
    } else if (open_quote == 0 && (letter == '"' || letter == '\'')) {
      open_quote = letter;
    } else {
      options.back().text += letter;
    }
  }
  return open_quote == 0;
}

std::string GatherOptions(std::string_view of_image, std::vector<Option>& options) {
  std::vector<Option> first;
  if (!SplitOptions(of_image, FlagOrigin::kConfigFile, first)) {
    return "Unmatched quote in the options of the run-time image";
  }
  std::string error = AddFromEnvironment("JAVA_TOOL_OPTIONS", first);
  options.insert(options.begin(), first.begin(), first.end());
  if (error.empty()) error = AddFromEnvironment("_JAVA_OPTIONS", options);
  if (error.empty()) error = ExpandOptionsFiles(options);
  return error.empty() ? PrependFlagsFiles(options) : error;
}

}  // namespace siphon
