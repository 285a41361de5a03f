#include "snapshot/cache_folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <map>
#include <vector>

#include "base/log.h"

namespace siphon {
namespace {

constexpr mode_t kPrivateFolder = 0700;
constexpr mode_t kPrivateFile = 0600;
constexpr int kOpenFlags = O_CLOEXEC | O_NOFOLLOW;
constexpr std::string_view kSuffixes[] = {".image",  ".checked", ".code",
                                          ".builds", ".saves",   ".prints"};
// A program that makes new classes in each run would otherwise have its image rebuilt each time.
constexpr int64_t kPromptBuilds = 3;
constexpr time_t kSecondsPerDay = 86'400;

// Any write to a file moves its ctime, and no call can set that back.
std::array<int64_t, 5> IdentityOf(int file) {
  struct stat status {};
  fstat(file, &status);
  return {static_cast<int64_t>(status.st_dev), static_cast<int64_t>(status.st_ino), status.st_size,
          status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
}

}  // namespace

std::string FindCacheFolder(bool create) {
  const char* given = secure_getenv("XDG_CACHE_HOME");
  const char* home = secure_getenv("HOME");
  const bool is_given = given != nullptr && given[0] == '/';
  if (!is_given && (home == nullptr || home[0] != '/')) return "";
  const std::string parent = is_given ? given : std::string(home) + "/.cache";
  std::string folder = parent + "/siphon";
  struct stat status {};
  if (create) {
    mkdir(parent.c_str(), kPrivateFolder);
    mkdir(folder.c_str(), kPrivateFolder);
  }
  if (stat(folder.c_str(), &status) != 0) return "";
  if ((status.st_uid != geteuid() && status.st_uid != 0) ||
      (status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
    LOG(kCache, kInfo, "{} is not used: another user can write to it", folder);
    return "";
  }
  return folder;
}

bool MayOthersWrite(const struct stat& file) {
  return (file.st_uid != geteuid() && file.st_uid != 0) || (file.st_mode & S_IWOTH) != 0;
}

bool WriteAt(int file, std::string_view bytes, size_t offset) {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count =
        pwrite(file, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    if (count <= 0) return false;
    done += count;
  }
  return true;
}

bool ReplaceFile(const std::string& path, FunctionRef<bool(int file)> fill) {
  // Its suffix lets the cache's trimming remove what a killed writer leaves.
  const std::string draft =
      fmt::format("{}-{}{}", path, getpid(), path.substr(std::min(path.rfind('.'), path.size())));
  const int file = open(draft.c_str(), O_RDWR | O_CREAT | O_TRUNC | kOpenFlags, 0644);
  if (file < 0) return false;
  const bool is_written = fill(file) && rename(draft.c_str(), path.c_str()) == 0;
  const int error = errno;
  if (!is_written) unlink(draft.c_str());
  close(file);
  errno = error;
  return is_written;
}

bool IsChecked(const std::string& stem, int file) {
  const int stamp = open((stem + ".checked").c_str(), O_RDONLY | kOpenFlags);
  if (stamp < 0) return false;
  std::array<int64_t, 5> noted{};
  const bool matches =
      read(stamp, &noted, sizeof noted) == sizeof noted && noted == IdentityOf(file);
  futimens(stamp, nullptr);
  close(stamp);
  return matches;
}

void MarkChecked(const std::string& stem, int file) {
  const int stamp =
      open((stem + ".checked").c_str(), O_WRONLY | O_CREAT | kOpenFlags, kPrivateFile);
  if (stamp < 0) return;
  const auto identity = IdentityOf(file);
  if (write(stamp, &identity, sizeof identity) < 0) LOG(kCache, kDebug, "Cannot mark {}", stem);
  close(stamp);
}

int ClaimWriting(const std::string& tally, bool insist) {
  const int file = open(tally.c_str(), O_RDWR | O_CREAT | kOpenFlags, kPrivateFile);
  if (file < 0) return -1;
  struct stat status {};
  if (flock(file, LOCK_EX | (insist ? 0 : LOCK_NB)) == 0 && fstat(file, &status) == 0) {
    // The file's length is the count of builds, and the pause before the next grows with it.
    const time_t age = time(nullptr) - status.st_mtime;
    const int64_t builds = age > kSecondsPerDay ? 0 : status.st_size;
    const bool is_due = builds < kPromptBuilds || age > time_t{1}
                                                            << std::min<int64_t>(2 * builds, 16);
    if ((insist || is_due) && ftruncate(file, builds + 1) == 0) return file;
  }
  close(file);
  return -1;
}

void TrimCache(const std::string& folder, uint64_t limit) {
  struct Entry {
    time_t last_use = 0;
    uint64_t bytes = 0;
    std::vector<std::string> paths;
  };
  std::map<std::string, Entry> by_stem;
  DIR* listing = opendir(folder.c_str());
  if (listing == nullptr) return;
  while (const dirent* item = readdir(listing)) {
    const std::string_view name = item->d_name;
    const auto has_suffix = [&](std::string_view suffix) { return name.ends_with(suffix); };
    if (std::ranges::none_of(kSuffixes, has_suffix)) continue;
    const std::string path = folder + '/' + item->d_name;
    struct stat status {};
    if (lstat(path.c_str(), &status) != 0) continue;
    Entry& entry = by_stem[path.substr(0, path.rfind('.'))];
    entry.last_use = std::max(entry.last_use, status.st_mtime);
    entry.bytes += std::max<uint64_t>(status.st_size, status.st_blksize);
    entry.paths.push_back(path);
  }
  closedir(listing);
  std::multimap<time_t, const Entry*, std::greater<>> newest_first;
  for (const auto& [stem, entry] : by_stem) newest_first.emplace(entry.last_use, &entry);
  uint64_t total = 0;
  for (const auto& [last_use, entry] : newest_first) {
    total += entry->bytes;
    if (total <= limit) continue;
    for (const std::string& path : entry->paths) unlink(path.c_str());
  }
}

}  // namespace siphon
