#include "runtime/objects/strings.h"

#include <algorithm>

#include "base/flags.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/string_table.h"

namespace siphon {
namespace {

constexpr char32_t kFirstSupplementary = 0x10000;
constexpr char16_t kHighSurrogate = 0xd800, kLowSurrogate = 0xdc00;

bool IsSurrogate(char32_t unit, char16_t half) { return (unit & ~0x3ffU) == half; }

bool IsAscii(std::string_view text) {
  uint8_t any = 0;
  for (const char byte : text) any |= byte;
  return any < 0x80;
}

// A byte that starts no valid sequence stands for itself, as in Latin-1.
std::u16string DecodeUtf8(std::string_view text) {
  std::u16string units;
  units.reserve(text.size());
  for (size_t i = 0; i < text.size();) {
    const uint8_t lead = text[i++];
    const size_t more = lead >= 0xf8 ? 0 : lead >= 0xf0 ? 3 : lead >= 0xe0 ? 2 : lead >= 0xc0;
    char32_t code = lead & (0x3f >> more);
    size_t taken = 0;
    for (; taken < more && i + taken < text.size() && (text[i + taken] & 0xc0) == 0x80; ++taken) {
      code = code << 6 | (text[i + taken] & 0x3f);
    }
    if (more == 0 || taken < more || code > 0x10ffff) {
      units.push_back(lead);
      continue;
    }
    i += more;
    if (code >= kFirstSupplementary) {
      units.push_back(kHighSurrogate + ((code - kFirstSupplementary) >> 10));
      code = kLowSurrogate + (code & 0x3ff);
    }
    units.push_back(code);
  }
  return units;
}

std::string EncodeUtf8(Ref<String> string, bool is_modified) {
  std::string text;
  const int32_t length = string->length();
  text.reserve(length);
  for (int32_t i = 0; i < length; ++i) {
    char32_t code = string->CharAt(i);
    if (code < 0x80 && (code != 0 || !is_modified)) {
      text.push_back(static_cast<char>(code));
      continue;
    }
    if (!is_modified && IsSurrogate(code, kHighSurrogate) && i + 1 < length &&
        IsSurrogate(string->CharAt(i + 1), kLowSurrogate)) {
      code = kFirstSupplementary + ((code & 0x3ff) << 10 | (string->CharAt(++i) & 0x3ff));
    }
    int more = code < 0x800 ? 1 : code < kFirstSupplementary ? 2 : 3;
    text.push_back(static_cast<char>(0xff80 >> more | code >> (6 * more)));
    while (more-- > 0) text.push_back(static_cast<char>(0x80 | (code >> (6 * more) & 0x3f)));
  }
  return text;
}

// `Stored` is uint8_t for Latin-1 and char16_t for UTF-16.
template <typename Stored, typename Text>
ThrowOr<Ref<String>> MakeString(Thread& self, Text text) {
  const size_t byte_count = text.size() * sizeof(Stored);
  if (byte_count > Array::kMaxLength) return ThrowOutOfMemory(self, Exhausted::kArrayLength);
  HandleScope scope(self);
  const Handle<Array> bytes = scope.New(TRY(NewPrimitiveArray(self, BasicType::kByte, byte_count)));
  std::copy(text.begin(), text.end(), bytes->data<Stored>(NoGcScope()));
  Ref<String> string = TRY(NewInstance(self, ClassOf(CoreClass::kString))).As<String>();
  string->coder = sizeof(Stored) == 1 ? String::kLatin1 : String::kUtf16;
  string->value.Store(Encode(bytes.get()));
  return string;
}

}  // namespace

ThrowOr<Ref<String>> NewString(Thread& self, std::string_view text) {
  if (flags.compact_strings && IsAscii(text)) return MakeString<char>(self, text);
  return NewString(self, DecodeUtf8(text));
}

ThrowOr<Ref<String>> NewString(Thread& self, std::u16string_view text) {
  const auto is_latin1 = [](char16_t unit) { return unit <= 0xff; };
  if (flags.compact_strings && std::all_of(text.begin(), text.end(), is_latin1)) {
    return MakeString<uint8_t>(self, text);
  }
  return MakeString<char16_t>(self, text);
}

std::string ToUtf8(Ref<String> string) { return EncodeUtf8(string, false); }

std::string ToModifiedUtf8(Ref<String> string) { return EncodeUtf8(string, true); }

ThrowOr<Ref<String>> InternString(Thread& self, const Symbol* text) {
  MayCollect();
  if (IsAscii(text->view())) {
    if (Ref<String> found = FindInternedLatin1(text->view())) return found;
  }
  return InternString(TRY(NewString(self, text->view())));
}

}  // namespace siphon
