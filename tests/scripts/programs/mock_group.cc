// Preloaded, it makes the working folder's `cgroup` and `groups/` stand for /proc/self/cgroup and
// /sys/fs/cgroup/.
#include <linux/fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdarg>
#include <string>

// NOLINTNEXTLINE(readability-identifier-naming): the C library's name.
extern "C" [[gnu::visibility("default")]] int open(const char* path, int flags, ...) {
  va_list arguments;
  va_start(arguments, flags);
  const bool has_mode = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
  const int mode = has_mode ? va_arg(arguments, int) : 0;
  va_end(arguments);
  constexpr std::string_view kMount = "/sys/fs/cgroup/";
  std::string name = path;
  if (name == "/proc/self/cgroup") name = "cgroup";
  if (name.starts_with(kMount)) name.replace(0, kMount.size(), "groups/");
  return static_cast<int>(syscall(SYS_openat, AT_FDCWD, name.c_str(), flags, mode));
}
