#include "base/log_output.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <ctime>

#include "base/check.h"
#include "base/log_options.h"
#include "base/sync.h"
#include "base/text.h"

namespace siphon {
namespace {

constexpr int64_t kNanosPerMilli = 1'000'000;

int64_t EpochMillis() {
  timespec now{};
  CHECK(clock_gettime(CLOCK_REALTIME, &now) == 0);
  return now.tv_sec * 1000 + now.tv_nsec / kNanosPerMilli;
}

std::string IsoTime(tm* (*split)(const time_t*, tm*)) {
  const int64_t millis = EpochMillis();
  const time_t seconds = millis / 1000;
  tm parts{};
  char date[32];
  char zone[8];
  strftime(date, sizeof date, "%FT%T", split(&seconds, &parts));
  strftime(zone, sizeof zone, "%z", &parts);
  return fmt::format("{}.{:03}{}", date, millis % 1000, zone);
}

std::string Decoration(Decorator decorator, LogTags tags, LogLevel level, int64_t uptime_nanos) {
  const int64_t uptime_millis = uptime_nanos / kNanosPerMilli;
  switch (decorator) {
    case Decorator::kTime:
      return IsoTime(localtime_r);
    case Decorator::kUtcTime:
      return IsoTime(gmtime_r);
    case Decorator::kUptime:
      return fmt::format("{}.{:03}s", uptime_millis / 1000, uptime_millis % 1000);
    case Decorator::kTimeMillis:
      return fmt::format("{}ms", EpochMillis());
    case Decorator::kUptimeMillis:
      return fmt::format("{}ms", uptime_millis);
    case Decorator::kTimeNanos:
      return fmt::format("{}ns", MonotonicNanos());
    case Decorator::kUptimeNanos:
      return fmt::format("{}ns", uptime_nanos);
    case Decorator::kHostname:
      return ExpandPlaceholders("%hn");
    case Decorator::kPid:
      return std::to_string(getpid());
    case Decorator::kTid:
      return std::to_string(gettid());
    case Decorator::kLevel:
      return kLogLevelNames[static_cast<int>(level)];
    default:
      return kLogTagSetNames[static_cast<int>(tags)];
  }
}

int OpenEmpty(const std::string& path) {
  return open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
}

}  // namespace

std::string LocalIsoTime() { return IsoTime(localtime_r); }

std::string LogOutput::Open(LogRotation rotation) {
  if (!is_file()) {
    descriptor_ = name_ == "stdout" ? STDOUT_FILENO : STDERR_FILENO;
    return {};
  }
  path_ = ExpandPlaceholders(name_);
  struct stat status {};
  const bool exists = lstat(path_.c_str(), &status) == 0;
  // A pipe, a device or a link such as /dev/stdout must not be renamed.
  if (!exists || S_ISREG(status.st_mode)) rotation_ = rotation;
  if (exists && rotation_.file_count > 0) {
    next_archive_ = OldestArchive();
    ArchiveAndReopen();
  } else {
    descriptor_ = OpenEmpty(path_);
  }
  if (descriptor_ >= 0) return {};
  return fmt::format("Error opening log file '{}': {}", path_, std::strerror(errno));
}

void LogOutput::Write(LogTags tags, LogLevel level, int64_t uptime_nanos, std::string_view line) {
  std::string text;
  for (size_t i = 0; i < kDecoratorCount; ++i) {
    const auto decorator = static_cast<Decorator>(i);
    if ((decorators & BitOf(decorator)) == 0) continue;
    const std::string decoration = Decoration(decorator, tags, level, uptime_nanos);
    widths_[i] = std::max(widths_[i], decoration.size());
    text += fmt::format("[{:{}}]", decoration, widths_[i]);
  }
  if (!text.empty()) text += ' ';
  for (const char letter : line) {
    const bool is_escaped = folds_lines && (letter == '\n' || letter == '\\');
    if (is_escaped) text += '\\';
    text += is_escaped && letter == '\n' ? 'n' : letter;
  }
  text += '\n';
  // A full disk loses lines, but does not stop the program.
  if (write(descriptor_, text.data(), text.size()) > 0) written_ += text.size();
  if (rotation_.file_size > 0 && written_ >= rotation_.file_size) Rotate();
}

void LogOutput::Rotate() {
  if (rotation_.file_count == 0) return;
  Close();
  ArchiveAndReopen();
}

void LogOutput::Close() {
  if (descriptor_ >= 0) close(descriptor_);
  descriptor_ = -1;
}

std::string LogOutput::ArchivePath(uint64_t number) const {
  return fmt::format("{}.{:0{}}", path_, number, std::to_string(rotation_.file_count - 1).size());
}

// The first number that is free, or else that of the oldest file.
uint64_t LogOutput::OldestArchive() const {
  uint64_t oldest = 0;
  std::pair<time_t, int64_t> oldest_time{INT64_MAX, 0};
  for (uint64_t number = 0; number < rotation_.file_count; ++number) {
    struct stat status {};
    if (stat(ArchivePath(number).c_str(), &status) != 0) return number;
    const std::pair<time_t, int64_t> time{status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
    if (time < oldest_time) {
      oldest_time = time;
      oldest = number;
    }
  }
  return oldest;
}

void LogOutput::ArchiveAndReopen() {
  std::rename(path_.c_str(), ArchivePath(next_archive_).c_str());
  next_archive_ = (next_archive_ + 1) % rotation_.file_count;
  written_ = 0;
  descriptor_ = OpenEmpty(path_);
}

}  // namespace siphon
