#include "jdk/thread_priority.h"

#include <fmt/core.h>
#include <sys/resource.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <optional>

#include "base/flag_table.h"
#include "base/flags.h"
#include "base/warning.h"
#include "jdk/threads.h"
#include "thread/threads.h"

namespace siphon {
namespace {

constexpr int kNormalPriority = 5;
constexpr int kNotGiven = -1;

int NiceValueOf(int priority) {
  const std::optional<FlagState> flag =
      ReadFlag(fmt::format("JavaPriority{}_To_OSPriority", priority));
  const int given = flag ? std::atoi(flag->value.c_str()) : kNotGiven;
  return given != kNotGiven ? given : kNormalPriority - priority;
}

// 0, or why the kernel refused.
int SetNiceValue(Ref<> java_thread, int nice) {
  const ThreadListScope list;  // So that the thread cannot end, and its id go to another.
  const Thread* thread = NativeThreadOf(java_thread);
  // One that is just starting applies its priority itself.
  if (thread == nullptr || thread->os_id == 0) return 0;
  return setpriority(PRIO_PROCESS, thread->os_id, nice) == 0 ? 0 : errno;
}

}  // namespace

void ApplyThreadPriority(Ref<> java_thread) {
  if (flags.thread_priority_policy == 0 || !flags.use_thread_priorities) return;
  const int nice =
      NiceValueOf(PlatformFieldsOf(java_thread)->At<int32_t>(core.offsets.thread_priority));
  const int error = SetNiceValue(java_thread, nice);
  static constinit bool has_warned = false;
  if (bool expected = false; error != 0 && CompareAndSwap(has_warned, expected, true)) {
    Warn(
        fmt::format("Cannot give a thread the nice value {}: {}. Raising a priority needs "
                    "CAP_SYS_NICE or a higher `ulimit -e`.",
                    nice, std::strerror(error)));
  }
}

}  // namespace siphon
