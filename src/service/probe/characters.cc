#include "service/probe/characters.h"

#include <clocale>
#include <cwctype>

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

// The process's own locale may know only ASCII.
uint32_t Folded(uint32_t character) {
  if (character < 0x80) return character - 'A' < 26 ? character + ('a' - 'A') : character;
  static const auto unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  return unicode != nullptr ? towlower_l(towupper_l(character, unicode), unicode) : character;
}

bool StartsInAnyCase(std::string_view text, std::string_view part) {
  while (!part.empty()) {
    if (text.empty() || Folded(TakeCharacter(text)) != Folded(TakeCharacter(part))) return false;
  }
  return true;
}

}  // namespace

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

bool ContainsInAnyCase(std::string_view text, std::string_view part) {
  if (part.empty()) return true;
  const uint32_t first = Folded(TakeCharacter(part));
  while (!text.empty()) {
    if (Folded(TakeCharacter(text)) == first && StartsInAnyCase(text, part)) return true;
  }
  return false;
}

}  // namespace siphon::probe
