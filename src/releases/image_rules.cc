#include "releases/image_rules.h"

#include <algorithm>

namespace siphon {
namespace {

bool IsDigit(char c) { return c >= '0' && c <= '9'; }

bool IsSwitchValue(std::string_view value) {
  constexpr size_t kMostDigits = 6;
  return value == "true" || value == "false" ||
         (value.size() <= kMostDigits && std::ranges::all_of(value, IsDigit));
}

bool IsModuleList(std::string_view value) {
  return std::ranges::all_of(value, [](char c) {
    return IsDigit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
           std::string_view("._-/=, ").find(c) != std::string_view::npos;
  });
}

// Of those rules that say what the property does to an image.
Safety SafetyOfGiven(std::string_view key) {
  for (const ReadRule& rule : AllImageRules().properties) {
    if (rule.safety >= Safety::kBakedSwitch && MatchesRule(rule.what, key) && Applies(rule))
      return rule.safety;
  }
  return Safety::kInert;
}

}  // namespace

bool MatchesRule(const char* pattern, std::string_view name) {
  for (const char c : name) {
    if (*pattern == '*') return true;
    if (*pattern == '\0' || *pattern++ != c) return false;
  }
  return *pattern == '\0' || *pattern == '*';
}

const ReadRule* FindReadRule(std::span<const ReadRule> rules, std::string_view what,
                             std::string_view reader) {
  const auto rule = std::ranges::find_if(rules, [&](const ReadRule& candidate) {
    return MatchesRule(candidate.what, what) && MatchesRule(candidate.reader, reader) &&
           Applies(candidate);
  });
  return rule != rules.end() ? &*rule : nullptr;
}

const ClassRule* FindClassRule(std::string_view class_name) {
  for (const ClassRule& rule : AllImageRules().classes) {
    if ((class_name == rule.name || MatchesRule(rule.name, OutermostName(class_name))) &&
        Applies(rule)) {
      return &rule;
    }
  }
  return nullptr;
}

ImageKind BestImageWith(std::string_view key, std::string_view value) {
  switch (SafetyOfGiven(key)) {
    case Safety::kBakedSwitch:
      return IsSwitchValue(value) ? ImageKind::kWhole : ImageKind::kBare;
    case Safety::kBakedModules:
      return IsModuleList(value) ? ImageKind::kWhole : ImageKind::kLayerless;
    case Safety::kLayerlessIfGiven:
      return ImageKind::kLayerless;
    case Safety::kBareIfGiven:
      return ImageKind::kBare;
    default:
      return ImageKind::kWhole;
  }
}

bool IsBakedProperty(std::string_view key, ImageKind kind) {
  const Safety safety = SafetyOfGiven(key);
  return (safety == Safety::kBakedSwitch && kind != ImageKind::kBare) ||
         (safety == Safety::kBakedModules && kind == ImageKind::kWhole);
}

}  // namespace siphon
