// How the process ends after a fatal error. A started VM sets these. If one returns, the caller
// aborts.
#pragma once

#include <cstdint>

namespace siphon {

struct FatalHandlers {
  // For Fatal(), which was called from `pc`.
  void (*report)(const char* message, uintptr_t pc) = nullptr;
  // For a mistake of native code, which has been described already.
  void (*abort)() = nullptr;
};
inline constinit FatalHandlers fatal_handlers;

}  // namespace siphon
