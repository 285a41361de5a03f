#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace siphon {

// Numbers distinct strings from zero, so that they compare as integers. It borrows the text.
class NameTable {
 public:
  uint32_t IdOf(std::string_view text);
  std::string_view operator[](uint32_t id) const { return names_[id].text; }

 private:
  struct Name {
    std::string_view text;
    size_t hash;
  };
  void Grow();

  std::vector<Name> names_;
  std::vector<uint32_t> buckets_;  // An id plus one, or zero. Open-addressed, at most half full.
};

}  // namespace siphon
