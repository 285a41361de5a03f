// Checks for bugs in Siphon itself. A fault in the user's program is a Java exception, never this.
#pragma once

#include <fmt/core.h>

namespace siphon {

// Prints the message and aborts, which brings up the crash report.
[[noreturn, gnu::cold]] void FatalWith(fmt::string_view format, fmt::format_args arguments);
[[noreturn, gnu::cold]] void CheckFailed(const char* file, int line, const char* condition);

template <typename... Args>
[[noreturn]] void Fatal(fmt::format_string<const Args&...> format, const Args&... arguments) {
  FatalWith(format, fmt::make_format_args(arguments...));
}

}  // namespace siphon

#define CHECK(condition)                                                                     \
  (__builtin_expect(!(condition), 0) ? ::siphon::CheckFailed(__FILE__, __LINE__, #condition) \
                                     : void())
#define UNREACHABLE() ::siphon::CheckFailed(__FILE__, __LINE__, "unreachable")
#ifdef SIPHON_DEBUG
#define DCHECK(condition) CHECK(condition)
#else
#define DCHECK(condition) static_cast<void>(sizeof(!(condition)))
#endif
