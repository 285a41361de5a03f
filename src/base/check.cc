#include "base/check.h"

#include <cstdio>
#include <cstdlib>

#include "base/fatal_handlers.h"

namespace siphon {

void FatalWith(fmt::string_view format, fmt::format_args arguments) {
  char message[1024] = {};  // The heap may be what ran out.
  fmt::vformat_to_n(message, sizeof message - 1, format, arguments);
  if (fatal_handlers.report != nullptr) {
    fatal_handlers.report(message, reinterpret_cast<uintptr_t>(__builtin_return_address(0)));
  }
  std::fprintf(stderr, "Siphon: fatal error: %s\n", message);
  std::abort();
}

void CheckFailed(const char* file, int line, const char* condition) {
  Fatal("{}:{}: check failed: {}", file, line, condition);
}

}  // namespace siphon
