// One destination of the log: a standard stream, or a file that is rotated by size.
#pragma once

#include <string>

#include "base/address_map.h"
#include "base/log.h"

namespace siphon {

inline constexpr size_t kLogTagSetCount = static_cast<size_t>(LogTags::kCount);
inline constexpr char kLogTagSetNames[][24] = {
#define SIPHON_LOG_TAG_SET(id, tags) tags,
    SIPHON_LOG_TAG_SETS(SIPHON_LOG_TAG_SET)
#undef SIPHON_LOG_TAG_SET
};
inline constexpr char kLogLevelNames[][8] = {"off", "error", "warning", "info", "debug", "trace"};

// In the order in which they appear on a line.
enum class Decorator : uint8_t {
  kTime,
  kUtcTime,
  kUptime,
  kTimeMillis,
  kUptimeMillis,
  kTimeNanos,
  kUptimeNanos,
  kHostname,
  kPid,
  kTid,
  kLevel,
  kTags,
  kCount,
};
inline constexpr size_t kDecoratorCount = static_cast<size_t>(Decorator::kCount);
constexpr uint32_t BitOf(Decorator decorator) { return 1U << static_cast<int>(decorator); }

struct LogRotation {
  uint64_t file_count = 5;  // Old files to keep; 0 never rotates.
  uint64_t file_size = 20 * kMiB;
};

class LogOutput {
 public:
  static constexpr uint32_t kDefaultDecorators =
      BitOf(Decorator::kUptime) | BitOf(Decorator::kLevel) | BitOf(Decorator::kTags);

  // `name` is "stdout", "stderr" or a path with placeholders.
  explicit LogOutput(std::string_view name) : name_(name) {}
  // Returns what went wrong, if so.
  std::string Open(LogRotation rotation);
  void Write(LogTags tags, LogLevel level, int64_t uptime_nanos, std::string_view line);
  // Does nothing unless it is a file that keeps old ones.
  void Rotate();
  void Close();
  const std::string& name() const { return name_; }
  bool is_file() const { return name_ != "stdout" && name_ != "stderr"; }
  LogRotation rotation() const { return rotation_; }

  LogLevel levels[kLogTagSetCount] = {};
  std::string selections = "all=off";  // What led to `levels`.
  uint32_t decorators = kDefaultDecorators;
  bool folds_lines = false;  // Writes a message's line breaks as \n, and its backslashes twice.
  LogOutput* next = nullptr;

 private:
  std::string ArchivePath(uint64_t number) const;
  uint64_t OldestArchive() const;
  void ArchiveAndReopen();

  std::string name_;
  std::string path_;
  LogRotation rotation_{.file_count = 0};
  int descriptor_ = -1;
  uint64_t written_ = 0;
  uint64_t next_archive_ = 0;
  size_t widths_[kDecoratorCount] = {};  // Each column keeps the widest it has been.
};

}  // namespace siphon
