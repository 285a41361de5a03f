// Text for people, built line by line.
#pragma once

#include <fmt/core.h>

#include <string>

namespace siphon {

class Report {
 public:
  template <typename... Args>
  void Line(fmt::format_string<const Args&...> format, const Args&... arguments) {
    text_ += fmt::vformat(format, fmt::make_format_args(arguments...));
    text_ += '\n';
  }
  void Add(std::string_view text) { text_ += text; }
  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

}  // namespace siphon
