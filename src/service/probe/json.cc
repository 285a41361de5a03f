#include "service/probe/json.h"

#include <fmt/core.h>

#include <charconv>

namespace siphon::probe {
namespace {

constexpr uint32_t kReplacement = 0xfffd;

uint32_t TakeCodePoint(std::string_view& text) {
  const uint8_t first = text[0];
  text.remove_prefix(1);
  if (first < 0x80) return first;
  if (first < 0xc0 || first >= 0xf8) return kReplacement;
  int more = first < 0xe0 ? 1 : first < 0xf0 ? 2 : 3;
  uint32_t code = first & (0x3f >> more);
  for (; more > 0; --more, text.remove_prefix(1)) {
    if (text.empty() || (text[0] & 0xc0) != 0x80) return kReplacement;
    code = code << 6 | (text[0] & 0x3f);
  }
  return code <= 0x10ffff ? code : kReplacement;
}

// Modified UTF-8 spells a character beyond U+FFFF as two surrogates.
uint32_t TakeCharacter(std::string_view& text) {
  const uint32_t code = TakeCodePoint(text);
  if (code < 0xd800 || code > 0xdfff) return code;
  std::string_view rest = text;
  const uint32_t low = rest.empty() ? 0 : TakeCodePoint(rest);
  if (code >= 0xdc00 || low < 0xdc00 || low > 0xdfff) return kReplacement;
  text = rest;
  return 0x10000 + ((code - 0xd800) << 10) + (low - 0xdc00);
}

}  // namespace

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
