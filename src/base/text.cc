#include "base/text.h"

#include <fcntl.h>
#include <unistd.h>

#include <charconv>
#include <ctime>

namespace siphon {

std::optional<uint64_t> ParseSize(std::string_view text) {
  const int base = SkipPrefix(text, "0x") || SkipPrefix(text, "0X") ? 16 : 10;
  uint64_t number = 0;
  const char* end = text.data() + text.size();
  const auto [rest, error] = std::from_chars(text.data(), end, number, base);
  if (error != std::errc{} || end - rest > 1) return {};
  if (rest == end) return number;
  const size_t unit = std::string_view("kKmMgGtT").find(*rest);
  if (unit == std::string_view::npos) return {};
  const size_t shift = 10 * (unit / 2 + 1);
  if (number > UINT64_MAX >> shift) return {};
  return number << shift;
}

std::string ExpandPlaceholders(std::string_view pattern) {
  std::string expanded;
  while (!pattern.empty()) {
    if (SkipPrefix(pattern, "%p")) {
      expanded += std::to_string(getpid());
    } else if (SkipPrefix(pattern, "%hn")) {
      char host[256] = {};
      expanded += gethostname(host, sizeof host - 1) == 0 ? host : "unknown";
    } else if (SkipPrefix(pattern, "%t")) {
      const time_t now = time(nullptr);
      tm local{};
      char text[32];
      strftime(text, sizeof text, "%F_%H-%M-%S", localtime_r(&now, &local));
      expanded += text;
    } else {
      expanded += pattern.front();
      pattern.remove_prefix(pattern.starts_with("%%") ? 2 : 1);
    }
  }
  return expanded;
}

std::optional<std::string> ReadWholeFile(const std::string& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  std::string text;
  char buffer[4096];
  ssize_t count = 0;
  while ((count = read(file, buffer, sizeof buffer)) > 0) text.append(buffer, count);
  close(file);
  if (count < 0) return {};
  return text;
}

}  // namespace siphon
