#include "service/commands/scale.h"

#include <strings.h>

namespace siphon {

std::string Scale::Show(int64_t amount, const int64_t* earlier) const {
  const auto rounded = [&](int64_t value) { return (value + bytes / 2) / bytes; };
  std::string text = fmt::format("{}{}", rounded(amount), name);
  const int64_t change = earlier != nullptr ? rounded(amount) - rounded(*earlier) : 0;
  return change != 0 ? fmt::format("{} {:+}{}", text, change, name) : text;
}

ThrowOr<Scale> ParseScale(Thread& self, const std::string& text) {
  constexpr Scale kScales[] = {{"KB", kKiB}, {"MB", kMiB}, {"GB", kGiB}, {"B", 1}};
  const char* unit = text == "1" ? "B" : text.c_str();
  for (const Scale& scale : kScales) {
    if (strncasecmp(unit, scale.name, text.size()) == 0) return scale;
  }
  return self.Throw(CoreClass::kIllegalArgumentException, "Incorrect scale value: {}", text);
}

}  // namespace siphon
