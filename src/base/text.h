// Small pieces of parsing that options, the log and system files share.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace siphon {

// Removes `prefix` from `text` if it is there.
inline bool SkipPrefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Removes and returns what comes before the first `separator`, or everything if there is none.
inline std::string_view TakeUntil(std::string_view& text, char separator) {
  const size_t end = text.find(separator);
  const std::string_view taken = text.substr(0, end);
  text.remove_prefix(end == std::string_view::npos ? text.size() : end + 1);
  return taken;
}

// Decimal or 0x hexadecimal, with an optional k, m, g or t in either case.
std::optional<uint64_t> ParseSize(std::string_view text);

// Replaces %p by the process id, %t by the local time and %% by %.
std::string ExpandPlaceholders(std::string_view pattern);

// Nothing if it cannot be read, and then `errno` says why.
std::optional<std::string> ReadWholeFile(const std::string& path);

}  // namespace siphon
