#pragma once

#include <string>

namespace siphon::inspector {

template <typename T>
struct Result {
  T value{};
  std::string error;  // A sentence for the user, or empty.
};

}  // namespace siphon::inspector
