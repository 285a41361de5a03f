#include "service/probe/places.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/text.h"
#include "classfile/bytecodes.h"
#include "metaspace/attributes.h"

namespace siphon::probe {
namespace {

constexpr size_t kNone = std::string_view::npos;

std::string Dotted(std::string_view name) {
  std::string text(name);
  std::ranges::replace_if(
      text, [](char c) { return c == '/' || c == '$'; }, '.');
  return text;
}

bool EndsWithParts(std::string_view name, std::string_view parts) {
  return !parts.empty() && name.ends_with(parts) &&
         (name.size() == parts.size() || name[name.size() - parts.size() - 1] == '.');
}

std::string_view Trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

// Turns a row of a stack trace into Class.method:line, and drops a list of parameters.
std::string Simplified(std::string_view text) {
  SkipPrefix(text, "at ");
  std::string name(Trimmed(TakeUntil(text, '(')));
  if (const size_t at = name.find("::"); at != kNone) name.replace(at, 2, ".");
  std::ranges::replace(name, '#', '.');
  const size_t colon = text.find(':');
  if (colon == kNone) return name;
  text.remove_prefix(colon);
  name.erase(0, name.rfind('/') + 1);  // The module.
  return name.append(TakeUntil(text, ')'));
}

}  // namespace

std::optional<Place> Place::Parse(std::string_view text) {
  const std::string simplified = Simplified(Trimmed(text));
  std::string_view line = simplified;
  const std::string_view name = Trimmed(TakeUntil(line, ':'));
  Place place;
  place.whole_ = Dotted(name);
  if (const size_t dot = name.rfind('.'); dot != kNone) {
    place.owner_ = Dotted(name.substr(0, dot));
    place.member_ = name.substr(dot + 1);
  }
  if (simplified.find(':') == kNone) {
    if (place.owner_.empty() || place.member_.empty()) return std::nullopt;
    return place;
  }
  line = Trimmed(line);
  const char* end = std::from_chars(line.begin(), line.end(), place.line_).ptr;
  if (name.empty() || end != line.end() || place.line_ <= 0) return std::nullopt;
  return place;
}

bool Place::NamesFileOrClass(const Class& klass) const {
  if (!is_line()) return false;
  const std::string file = Dotted(SourcePath(klass));
  const std::string_view name = klass.name->view();
  return EndsWithParts(file, whole_) || EndsWithParts(whole_, file) ||
         EndsWithParts(file.substr(0, file.rfind('.')), whole_) ||
         EndsWithParts(Dotted(name), whole_) ||
         EndsWithParts(Dotted(name.substr(0, name.find('$'))), whole_);
}

bool Place::MayBeIn(const Class& klass) const {
  return !klass.is_array() &&
         (EndsWithParts(Dotted(klass.name->view()), owner_) || NamesFileOrClass(klass));
}

void Place::ForEachStart(const Method& method, FunctionRef<void(int bci)> visit) const {
  if (method.code == nullptr) return;
  const std::string_view name = method.name->view();
  if (!is_line()) {
    if (name == member_) visit(0);
    return;
  }
  if (name != member_ && !name.starts_with("lambda$" + member_ + '$') &&
      !NamesFileOrClass(*method.version())) {
    return;
  }
  ForEachAttribute(method.code->attributes, AttributeKind::kLineNumberTable, [&](Bytes table) {
    for (size_t at = 2; at + 4 <= table.size(); at += 4) {
      if (ReadU2(&table[at + 2]) == line_) visit(ReadU2(&table[at]));
    }
  });
}

std::string SourcePath(const Class& klass) {
  const Bytes attribute = FindAttribute(klass.attributes, AttributeKind::kSourceFile);
  if (attribute.data() == nullptr) return "";
  const std::string_view name = klass.name->view();
  return fmt::format("{}{}", name.substr(0, name.rfind('/') + 1),
                     klass.pool.utf8(ReadU2(attribute.data()))->view());
}

}  // namespace siphon::probe
