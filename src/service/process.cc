#include "service/process.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <ctime>

#include "jdk/boot.h"

namespace siphon {
namespace {

constinit int64_t start_nanos = 0;
constinit int64_t start_millis = 0;

int64_t ReadClock(clockid_t clock) {
  timespec time;
  if (clock_gettime(clock, &time) != 0) return -1;
  return time.tv_sec * kNanosPerSecond + time.tv_nsec;
}

}  // namespace

void NoteVmStart() {
  start_nanos = MonotonicNanos();
  start_millis = ReadClock(CLOCK_REALTIME) / kNanosPerMilli;
}

int64_t VmStartNanos() { return start_nanos; }
int64_t VmStartMillis() { return start_millis; }

std::string InitialProperty(std::string_view key) {
  std::string value;
  for (SystemProperty& property : InitialSystemProperties()) {
    if (property.key == key) value = std::move(property.value);
  }
  return value;
}

std::string JvmArguments() {
  std::string text;
  for (const std::string& argument : GetLibraryOptions().jvm_arguments) {
    if (!text.empty()) text += ' ';
    text += argument;
  }
  return text;
}

int64_t CpuNanos(const Thread& thread, bool with_system_time) {
  // Linux's clock ids for a thread. libc has a name only for the one that counts both times.
  constexpr unsigned kPerThread = 4, kUserTime = 1, kScheduledTime = 2;
  if (thread.os_id == 0) return 0;  // It has yet to run.
  return ReadClock(static_cast<clockid_t>(~static_cast<unsigned>(thread.os_id) << 3 | kPerThread |
                                          (with_system_time ? kScheduledTime : kUserTime)));
}

bool WriteFully(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return true;
}

std::string WriteReportFile(const std::string& path, std::string_view text) {
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0644);
  bool is_written = file >= 0 && WriteFully(file, text);
  if (file >= 0 && close(file) != 0) is_written = false;
  return is_written ? "" : fmt::format("Unable to write {}: {}", path, std::strerror(errno));
}

}  // namespace siphon
