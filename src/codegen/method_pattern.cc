#include "codegen/method_pattern.h"

#include <algorithm>

#include "base/text.h"

namespace siphon {
namespace {

constexpr std::string_view kSeparators = ", \t\r";

std::string WithSlashes(std::string_view dotted) {
  std::string name(dotted);
  std::ranges::replace(name, '.', '/');
  return name;
}

bool HasInnerStar(std::string_view pattern) {
  return pattern.size() > 2 && pattern.find('*', 1) < pattern.size() - 1;
}

bool NameMatches(std::string_view pattern, std::string_view name) {
  const bool has_any_start = SkipPrefix(pattern, "*");
  if (!pattern.ends_with('*')) return has_any_start ? name.ends_with(pattern) : name == pattern;
  pattern.remove_suffix(1);
  return has_any_start ? name.find(pattern) != std::string_view::npos : name.starts_with(pattern);
}

// The same as TakeCommandWord, but a descriptor is a word of its own.
std::string_view TakeName(std::string_view& text) {
  std::string_view rest = text;
  const std::string_view word = TakeCommandWord(rest);
  const std::string_view name = word.substr(0, word.find('('));
  text.remove_prefix(text.size() - rest.size() - word.size() + name.size());
  return name;
}

}  // namespace

std::string_view TakeCommandWord(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(kSeparators), text.size()));
  const std::string_view word = text.substr(0, text.find_first_of(kSeparators));
  text.remove_prefix(word.size());
  return word;
}

std::string MethodPattern::Take(std::string_view& text) {
  const std::string_view first = TakeName(text);
  const size_t colons = first.find("::");
  const size_t split = colons != std::string_view::npos ? colons : first.rfind('.');
  class_ = WithSlashes(first.substr(0, split));
  name_ = split == std::string_view::npos ? TakeName(text)
                                          : first.substr(split + (split == colons ? 2 : 1));
  if (std::string_view rest = text; TakeCommandWord(rest).starts_with('(')) {
    descriptor_ = WithSlashes(TakeCommandWord(text));
  }
  if (class_.empty() || name_.empty()) return "A pattern needs a class and a method, as in Main.*";
  if (HasInnerStar(class_) || HasInnerStar(name_)) return "A * may only begin or end a name";
  if (descriptor_.find('*') != std::string::npos) return "A descriptor may not have a *";
  return {};
}

bool MethodPattern::Matches(std::string_view klass, std::string_view name,
                            std::string_view descriptor) const {
  return NameMatches(class_, klass) && NameMatches(name_, name) &&
         descriptor.starts_with(descriptor_);
}

}  // namespace siphon
