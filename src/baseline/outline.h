// What the baseline compiler must know of a method before its one pass.
#pragma once

#include <vector>

#include "codegen/profile.h"

namespace siphon {

struct Outline {
  enum Mark : uint8_t { kBlockStart = 1, kLoopHead = 2, kHandler = 4 };

  std::vector<uint8_t> marks;  // By bci.
  bool enters_monitors = false;
  bool overwrites_local_zero = false;
};

Outline OutlineOf(const Method& method);

Profile* EnsureProfile(Method& method, const Outline& outline);

}  // namespace siphon
