#include "snapshot/boot/image_rules.h"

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
    return MatchesRule(candidate.what, what) && MatchesRule(candidate.reader, reader);
  });
  return rule != rules.end() ? &*rule : nullptr;
}

const ClassRule* FindClassRule(std::string_view class_name) {
  for (const ClassRule& rule : CurrentImageRules().classes) {
    if (MatchesRule(rule.name, OutermostName(class_name))) return &rule;
  }
  return nullptr;
}

PropertyEffect EffectOfProperty(std::string_view key, std::string_view value) {
  for (const ReadRule& rule : CurrentImageRules().properties) {
    if (rule.safety < Safety::kBakedSwitch || !MatchesRule(rule.what, key)) continue;
    const bool may_bake = (rule.safety == Safety::kBakedSwitch && IsSwitchValue(value)) ||
                          (rule.safety == Safety::kBakedModules && IsModuleList(value));
    return may_bake ? PropertyEffect::kBaked : PropertyEffect::kBare;
  }
  return PropertyEffect::kNone;
}

}  // namespace siphon
