// The unit in which a command prints sizes.
#pragma once

#include <string>

#include "thread/thread.h"

namespace siphon {

struct Scale {
  const char* name;
  int64_t bytes;

  // With the change since `earlier`, if there is any.
  std::string Show(int64_t amount, const int64_t* earlier = nullptr) const;
};

// Kilobytes if `text` is empty.
ThrowOr<Scale> ParseScale(Thread& self, const std::string& text);

}  // namespace siphon
