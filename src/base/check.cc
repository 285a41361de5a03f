#include "base/check.h"

#include <cstdio>
#include <cstdlib>

namespace siphon {

void FatalWith(fmt::string_view format, fmt::format_args arguments) {
  std::fprintf(stderr, "Siphon: fatal error: %s\n", fmt::vformat(format, arguments).c_str());
  std::abort();
}

void CheckFailed(const char* file, int line, const char* condition) {
  Fatal("{}:{}: check failed: {}", file, line, condition);
}

}  // namespace siphon
