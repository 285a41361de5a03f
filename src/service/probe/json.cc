#include "service/probe/json.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "service/probe/characters.h"

namespace siphon::probe {

void Json::Begin(const char* key) {
  if (!text_.empty() && text_.back() != '{' && text_.back() != '[') text_ += ',';
  if (key != nullptr) text_.append("\"").append(key).append("\":");
}

void Json::Object(const char* key, FunctionRef<void()> members) {
  Raw(key, "{");
  members();
  text_ += '}';
}

void Json::Array(const char* key, FunctionRef<void()> elements) {
  Raw(key, "[");
  elements();
  text_ += ']';
}

void Json::Number(const char* key, int64_t value) {
  char digits[24];
  Raw(key, {digits, std::to_chars(digits, std::end(digits), value).ptr});
}

void Json::Bool(const char* key, bool value) { Raw(key, value ? "true" : "false"); }
void Json::Null(const char* key) { Raw(key, "null"); }

void Json::Raw(const char* key, std::string_view json) {
  Begin(key);
  text_ += json;
}

void Json::Text(const char* key, std::string_view text) {
  Raw(key, "\"");
  while (!text.empty()) {
    const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
    const size_t plain = std::ranges::find_if_not(text, is_plain) - text.begin();
    text_ += text.substr(0, plain);
    text.remove_prefix(plain);
    if (text.empty()) break;
    const uint32_t code = TakeCharacter(text);
    if (code > 0xffff) {
      text_ += fmt::format("\\u{:x}\\u{:x}", 0xd7c0 + (code >> 10), 0xdc00 + (code & 0x3ff));
    } else if (code < ' ' || code > '~') {
      text_ += fmt::format("\\u{:04x}", code);
    } else {
      if (code == '"' || code == '\\') text_ += '\\';
      text_ += static_cast<char>(code);
    }
  }
  text_ += '"';
}

}  // namespace siphon::probe
