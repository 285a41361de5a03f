// Arrays of plain data, one after another in a string, for files that the same build reads back.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "base/check.h"

namespace siphon {

template <typename... Arrays>
std::string Pack(const Arrays&... arrays) {
  std::string bytes;
  const auto append = [&](const auto& array) {
    const uint32_t size = array.size() * sizeof(*array.data());
    bytes.append(reinterpret_cast<const char*>(&size), sizeof size);
    bytes.append(reinterpret_cast<const char*>(array.data()), size);
  };
  (append(arrays), ...);
  return bytes;
}

// The bytes must be whole: check their sum first.
class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes) : rest_(bytes) {}

  template <typename T>
  std::vector<T> Next() {
    uint32_t size = 0;
    Take(&size, sizeof size);
    std::vector<T> array(size / sizeof(T));
    Take(array.data(), size);
    return array;
  }

 private:
  void Take(void* place, size_t size) {
    CHECK(rest_.copy(static_cast<char*>(place), size) == size);
    rest_.remove_prefix(size);
  }

  std::string_view rest_;
};

}  // namespace siphon
