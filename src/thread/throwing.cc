#include "thread/thread.h"
#include "thread/thread_support.h"

namespace siphon {

Thrown Thread::Throw(CoreClass type) { return thread_support->throw_new(*this, type, nullptr); }

Thrown Thread::ThrowFormatted(CoreClass type, fmt::string_view format, fmt::format_args arguments) {
  return thread_support->throw_new(*this, type, fmt::vformat(format, arguments).c_str());
}

Thrown Thread::ThrowStackOverflow() { return thread_support->throw_stack_overflow(*this); }

}  // namespace siphon
