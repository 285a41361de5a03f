#include <strings.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <utility>

#include "service/commands/command.h"

namespace siphon {
namespace {

struct Word {
  std::string key;
  std::optional<std::string> value;
};

// Nothing if a quote is left open.
std::optional<std::vector<Word>> SplitWords(std::string_view text) {
  std::vector<Word> words;
  bool in_word = false;
  char quote = 0;
  for (const char c : text) {
    if (quote == 0 && c == ' ') {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    Word& word = words.back();
    if (quote != 0 ? c == quote : c == '"' || c == '\'') {
      quote = quote != 0 ? 0 : c;
    } else if (quote == 0 && c == '=' && !word.value) {
      word.value.emplace();
    } else {
      (word.value ? *word.value : word.key) += c;
    }
  }
  if (quote != 0) return std::nullopt;
  return words;
}

// Checks `value` and brings it into its usual form. Returns what is wrong, if so.
std::string Normalize(const Parameter& parameter, std::string& value) {
  if (parameter.type == Parameter::kBoolean) {
    const bool is_true = value.empty() || strcasecmp(value.c_str(), "true") == 0;
    if (!is_true && strcasecmp(value.c_str(), "false") != 0) {
      return fmt::format("Boolean parsing error in command argument '{}'.", parameter.name);
    }
    value = is_true ? "true" : "false";
  } else if (parameter.type == Parameter::kInteger) {
    int number;
    const char* end = value.data() + value.size();
    const std::from_chars_result result = std::from_chars(value.data(), end, number);
    if (result.ec != std::errc() || result.ptr != end) {
      return fmt::format("Integer parsing error in command argument '{}'.", parameter.name);
    }
  } else if (parameter.type == Parameter::kFile) {
    const std::string pid = std::to_string(getpid());
    for (size_t at = 0; (at = value.find("%p", at)) != std::string::npos;)
      value.replace(at, 2, pid);
  }
  return "";
}

}  // namespace

std::string CommandArguments::Parse(std::span<const Parameter> parameters, std::string_view text) {
  const std::optional<std::vector<Word>> words = SplitWords(text);
  if (!words) return "Format error in diagnostic command arguments";
  for (const Word& word : *words) {
    auto parameter = std::find_if(parameters.begin(), parameters.end(), [&](const Parameter& p) {
      return p.kind == Parameter::kOption && word.key == p.name;
    });
    std::string value = word.value.value_or("");
    if (parameter == parameters.end()) {
      parameter = std::find_if(parameters.begin(), parameters.end(), [&](const Parameter& p) {
        return p.kind != Parameter::kOption && !Has(p.name);
      });
      if (parameter == parameters.end()) {
        return fmt::format("Unknown argument '{}' in diagnostic command.", word.key);
      }
      if (!word.value || word.key != parameter->name) {
        value = word.value ? word.key + '=' + value : word.key;
      }
    }
    if (Has(parameter->name)) return "Duplicates in diagnostic command arguments";
    if (std::string problem = Normalize(*parameter, value); !problem.empty()) return problem;
    if (parameter->is_refused && value == "true") {
      return fmt::format("The option '{}' is not supported. {}.", word.key, parameter->description);
    }
    given_.push_back({parameter->name, std::move(value)});
  }
  for (const Parameter& parameter : parameters) {
    if (parameter.is_on_by_default && !Has(parameter.name))
      given_.push_back({parameter.name, "true"});
    if (parameter.kind == Parameter::kMandatory && !Has(parameter.name)) {
      return fmt::format("The argument '{}' is mandatory.", parameter.name);
    }
  }
  return "";
}

const CommandArguments::Given* CommandArguments::Find(std::string_view name) const {
  for (const Given& argument : given_) {
    if (argument.name == name) return &argument;
  }
  return nullptr;
}

std::string CommandArguments::Text(std::string_view name) const {
  const Given* argument = Find(name);
  return argument != nullptr ? argument->value : "";
}

}  // namespace siphon
