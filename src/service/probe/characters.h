// The characters of names and strings, which are in UTF-8, modified or not.
#pragma once

#include <cstdint>
#include <string_view>

namespace siphon::probe {

// `text` is not empty. What is no character gives U+FFFD.
uint32_t TakeCharacter(std::string_view& text);

bool ContainsInAnyCase(std::string_view text, std::string_view part);

}  // namespace siphon::probe
