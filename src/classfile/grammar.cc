#include "classfile/grammar.h"

#include <array>
#include <cstring>

#include "classfile/constants.h"

namespace siphon {
namespace {

constexpr int kFirstVersionWithFreeNames = 49;
constexpr int kLastVersionWithOverlongUtf8 = 47;

enum CharacterClass : uint8_t { kSeparator = 1, kAngle = 2, kNotInIdentifier = 4 };

constexpr std::array<uint8_t, 256> kCharacterClasses = [] {
  std::array<uint8_t, 256> classes{};
  for (int c = 0; c < 128; ++c) {
    const bool is_letter = (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
    if (!is_letter && (c < '0' || c > '9') && c != '_' && c != '$') classes[c] = kNotInIdentifier;
  }
  for (const char c : {'.', ';', '[', '/'}) classes[c] |= kSeparator;
  for (const char c : {'<', '>'}) classes[c] |= kAngle;
  return classes;
}();

// Where the name that starts at `start` ends. Returns `start` if there is none.
size_t SkipName(std::string_view text, size_t start, int forbidden, int major_version) {
  if (major_version < kFirstVersionWithFreeNames) {
    if (start < text.size() && text[start] >= '0' && text[start] <= '9' &&
        (start == 0 || text[start - 1] != '/')) {
      return start;
    }
    forbidden = kNotInIdentifier;
  }
  size_t end = start;
  while (end < text.size() &&
         (kCharacterClasses[static_cast<uint8_t>(text[end])] & forbidden) == 0) {
    ++end;
  }
  return end;
}

// These two return the end of what they matched, or 0.
size_t SkipBinaryName(std::string_view text, size_t start, int major_version) {
  for (;;) {
    const size_t end = SkipName(text, start, kSeparator, major_version);
    if (end == start) return 0;
    if (end == text.size() || text[end] != '/') return end;
    start = end + 1;
  }
}

size_t SkipFieldType(std::string_view text, size_t start, int major_version) {
  size_t at = start;
  while (at < text.size() && text[at] == '[') ++at;
  if (at == text.size() || at - start > kMaxArrayDimensions) return 0;
  if (text[at] != 'L') return BasicTypeOf(text[at]) < BasicType::kReference ? at + 1 : 0;
  const size_t end = SkipBinaryName(text, at + 1, major_version);
  return end != 0 && end < text.size() && text[end] == ';' ? end + 1 : 0;
}

// Whether each of eight bytes is between 1 and 127.
bool IsPlainAscii(const char* bytes) {
  uint64_t word;
  std::memcpy(&word, bytes, sizeof word);
  return ((word | (word - 0x0101010101010101)) & 0x8080808080808080) == 0;
}

}  // namespace

bool IsModifiedUtf8(std::string_view text, int major_version) {
  size_t at = 0;
  while (at + 8 <= text.size() && IsPlainAscii(&text[at])) at += 8;
  if (at != 0 && at + 8 > text.size() && IsPlainAscii(&text[text.size() - 8])) return true;
  while (at < text.size()) {
    const uint8_t lead = text[at++];
    if (lead != 0 && lead < 0x80) continue;
    if (lead < 0xc0 || lead >= 0xf0) return false;
    const bool has_three_bytes = lead >= 0xe0;
    uint32_t unit = lead & 0x1f;
    for (int i = has_three_bytes ? 2 : 1; i > 0; --i) {
      if (at == text.size() || (text[at] & 0xc0) != 0x80) return false;
      unit = unit << 6 | (text[at++] & 0x3f);
    }
    const bool is_overlong = has_three_bytes ? unit < 0x800 : unit != 0 && unit < 0x80;
    if (is_overlong && major_version > kLastVersionWithOverlongUtf8) return false;
  }
  return true;
}

bool IsFieldName(std::string_view text, int major_version) {
  return !text.empty() && SkipName(text, 0, kSeparator, major_version) == text.size();
}

bool IsMethodName(std::string_view text, int major_version) {
  if (text.starts_with('<')) return text == "<init>" || text == "<clinit>";
  return !text.empty() && SkipName(text, 0, kSeparator | kAngle, major_version) == text.size();
}

bool IsClassName(std::string_view text, int major_version) {
  if (text.starts_with('[')) return IsFieldDescriptor(text, major_version);
  return !text.empty() && SkipBinaryName(text, 0, major_version) == text.size();
}

bool IsFieldDescriptor(std::string_view text, int major_version) {
  return !text.empty() && SkipFieldType(text, 0, major_version) == text.size();
}

int CheckMethodDescriptor(std::string_view text, int major_version) {
  if (!text.starts_with('(')) return -1;
  int slots = 0;
  size_t at = 1;
  while (at < text.size() && text[at] != ')') {
    slots += SlotCount(BasicTypeOf(text[at]));
    at = SkipFieldType(text, at, major_version);
    if (at == 0) return -1;
  }
  if (at == text.size()) return -1;
  const std::string_view result = text.substr(at + 1);
  return result == "V" || IsFieldDescriptor(result, major_version) ? slots : -1;
}

bool HasTooManyDimensions(std::string_view descriptor) {
  size_t run = 0;
  for (const char c : descriptor) {
    run = c == '[' ? run + 1 : 0;
    if (run > kMaxArrayDimensions) return true;
  }
  return false;
}

}  // namespace siphon
