// Reads classes from the JDK's `lib/modules`.
//
// Only the index is mapped. A class is read into a buffer, which leaves no pages of the file in the
// process; libjimage cannot do that, as it does not tell where a resource lies.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace siphon {

class Jimage {
 public:
  // Returns what went wrong, if so.
  std::string Open(const std::string& path);
  // `class_name` is in internal form.
  std::optional<std::string> ReadClass(std::string_view module, std::string_view class_name) const;
  std::optional<std::string> Read(std::string_view module, std::string_view name) const;
  std::string folder() const { return path_.substr(0, path_.rfind('/')); }

 private:
  struct Header;
  struct Location;
  std::optional<Location> Find(std::string_view path) const;

  std::string path_;
  int file_ = -1;
  const Header* header_ = nullptr;
  const int32_t* redirects_ = nullptr;
  const uint32_t* location_offsets_ = nullptr;
  const uint8_t* locations_ = nullptr;
  const char* strings_ = nullptr;
};

}  // namespace siphon
