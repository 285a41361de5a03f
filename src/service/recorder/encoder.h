// The encodings of numbers and strings in a recording.
#pragma once

#include <bit>
#include <cstdint>
#include <string_view>
#include <vector>

namespace siphon::recorder {

class Encoder {
 public:
  void Byte(uint8_t byte) { bytes_.push_back(static_cast<char>(byte)); }
  // Seven bits to a byte, the lowest first, and eight in the ninth. A narrower type is not signed.
  void Number(uint64_t number) {
    for (int i = 0; i < 8 && number >= 0x80; ++i, number >>= 7) Byte(number | 0x80);
    Byte(number);
  }
  void BigEndian(uint64_t number, int width) {
    while (width-- > 0) Byte(number >> 8 * width);
  }
  void Float(float number) { BigEndian(std::bit_cast<uint32_t>(number), 4); }
  void Double(double number) { BigEndian(std::bit_cast<uint64_t>(number), 8); }

  void NullText() { Byte(0); }
  void Utf8(std::string_view text) { Text(3, text); }
  void Latin1(std::string_view text) { Text(5, text); }
  void Utf16(std::u16string_view text) {
    Byte(4);
    Number(text.size());
    for (const char16_t unit : text) Number(unit);
  }

  void Raw(std::string_view bytes) { bytes_.insert(bytes_.end(), bytes.begin(), bytes.end()); }
  // What goes before an event of that many bytes: a size that counts itself.
  void SizeOf(size_t bytes) {
    size_t width = 1;
    while (bytes + width >= size_t{1} << 7 * width) ++width;
    Number(bytes + width);
  }
  void Sized(std::string_view event) {
    SizeOf(event.size());
    Raw(event);
  }

  size_t size() const { return bytes_.size(); }
  std::string_view view() const { return {bytes_.data(), bytes_.size()}; }
  void Clear() { bytes_.clear(); }

 private:
  void Text(uint8_t encoding, std::string_view text) {
    Byte(encoding);
    Number(text.size());
    Raw(text);
  }

  std::vector<char> bytes_;
};

}  // namespace siphon::recorder
