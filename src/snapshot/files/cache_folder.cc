#include "snapshot/files/cache_folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <ctime>
#include <filesystem>
#include <map>
#include <vector>

#include "base/log.h"

namespace siphon {
namespace {

constexpr mode_t kPrivateFolder = 0700;
constexpr mode_t kPrivateFile = 0600;
constexpr mode_t kSharedFile = 0644;  // The installed boot image, or an archive.
constexpr int kOpenFlags = O_CLOEXEC | O_NOFOLLOW;
constexpr std::string_view kSuffixes[] = {".image",  ".checked", ".code",
                                          ".builds", ".saves",   ".prints"};
// A program that makes new classes in each run would otherwise have its image rebuilt each time.
constexpr int64_t kPromptBuilds = 3;
constexpr time_t kSecondsPerDay = 86'400;

// In the name of every file. Those without it are of releases that stored secrets.
constexpr std::string_view kFormat = ".v2";

constinit int own_claim = -1;
constinit int folder_watch = -1;

// Any write to a file moves its ctime, and no call can set that back.
FileIdentity IdentityIn(const struct stat& status) {
  return {static_cast<int64_t>(status.st_dev), static_cast<int64_t>(status.st_ino), status.st_size,
          status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
}

FileIdentity IdentityOf(int file) {
  struct stat status {};
  return fstat(file, &status) == 0 ? IdentityIn(status) : FileIdentity{};
}

// Since the last call.
bool HasFolderBeenListed() {
  alignas(inotify_event) char events[4096];
  bool has_been = false;
  for (ssize_t size; (size = read(folder_watch, events, sizeof events)) > 0;) {
    for (const char* next = events; next < events + size;) {
      const auto* event = reinterpret_cast<const inotify_event*>(next);
      has_been |= (event->mask & (IN_ISDIR | IN_Q_OVERFLOW)) != 0;
      next += sizeof(inotify_event) + event->len;
    }
  }
  return has_been;
}

// An rm fails at a name that is newer than its listing. So whoever has just listed the folder gets
// the time to remove the tally.
bool IsClaimWithdrawn() {
  constexpr int kMostWaits = 4;
  constexpr useconds_t kWaitMicros = 50'000;
  for (int i = 0; i < kMostWaits && folder_watch >= 0 && HasFolderBeenListed(); ++i)
    usleep(kWaitMicros);
  struct stat status {};
  return own_claim >= 0 && (fstat(own_claim, &status) != 0 || status.st_nlink == 0);
}

void ForEachCacheFile(const std::string& folder, FunctionRef<void(std::string_view name)> visit) {
  DIR* listing = opendir(folder.c_str());
  if (listing == nullptr) return;
  while (const dirent* item = readdir(listing)) {
    const std::string_view name = item->d_name;
    if (std::ranges::any_of(kSuffixes, [&](auto suffix) { return name.ends_with(suffix); })) {
      visit(name);
    }
  }
  closedir(listing);
}

void Remove(const std::string& path) {
  if (unlink(path.c_str()) != 0 && errno != ENOENT) {
    LOG(kCache, kInfo, "Cannot remove {}: {}", path, std::strerror(errno));
  }
}

// Root may write anywhere, but what it leaves in another user's folder, that user cannot remove.
bool IsAnotherUsers(const std::string& folder) {
  struct stat status {};
  return geteuid() == 0 && stat(folder.c_str(), &status) == 0 && status.st_uid != 0;
}

std::string ParentOf(const std::string& path) {
  return path.substr(0, path.rfind('/', path.find_last_not_of('/')) + 1);
}

// Gives the finished `file` its name. A link replaces nothing, so it may take a second step.
bool Publish(int file, const std::string& path, const std::string& draft) {
  const std::string self = fmt::format("/proc/self/fd/{}", file);
  const auto link_as = [&](const std::string& name) {
    return linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
  };
  return link_as(path) ||
         (errno == EEXIST && link_as(draft) && rename(draft.c_str(), path.c_str()) == 0);
}

}  // namespace

CacheFolder OpenCacheFolder() {
  const char* given = secure_getenv("XDG_CACHE_HOME");
  const char* home = secure_getenv("HOME");
  const bool is_given = given != nullptr && given[0] == '/';
  if (!is_given && (home == nullptr || home[0] != '/')) return {};
  const std::string parent = is_given ? given : std::string(home) + "/.cache";
  CacheFolder folder{parent + "/siphon"};
  struct stat status {};
  const bool exists = stat(folder.path.c_str(), &status) == 0;
  if (exists) {
    ForEachCacheFile(folder.path, [&](std::string_view name) {
      if ((name.starts_with("app-") || name.starts_with("boot-")) &&
          name.find(std::string(kFormat) + '.') == std::string_view::npos) {
        Remove(fmt::format("{}/{}", folder.path, name));
      }
    });
  }
  if (IsAnotherUsers(parent) ||
      ((!is_given || access(parent.c_str(), F_OK) != 0) && IsAnotherUsers(ParentOf(parent)))) {
    LOG(kCache, kInfo, "{} is not used: it lies in another user's folder", folder.path);
    return {};
  }
  if (!exists) {
    if (mkdir(parent.c_str(), kPrivateFolder) != 0 && errno != EEXIST) return {};
    folder.is_new = mkdir(folder.path.c_str(), kPrivateFolder) == 0;
    if (stat(folder.path.c_str(), &status) != 0) return {};
  }
  if (MayOthersWrite(status) || (status.st_mode & S_IWGRP) != 0) {
    LOG(kCache, kInfo, "{} is not used: another user can write to it", folder.path);
    return {};
  }
  if ((status.st_mode & (S_IRWXG | S_IRWXO)) != 0 &&
      chmod(folder.path.c_str(), status.st_mode & S_IRWXU) != 0) {
    LOG(kCache, kDebug, "Cannot make {} private: {}", folder.path, std::strerror(errno));
  }
  return folder;
}

std::string StemIn(const std::string& folder, std::string_view name) {
  return fmt::format("{}/{}{}", folder, name, kFormat);
}

FileIdentity IdentityOf(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 ? IdentityIn(status) : FileIdentity{};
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
      fmt::format("{}-{}{}", path, getpid(), std::filesystem::path(path).extension().string());
  const mode_t mode = own_claim >= 0 ? kPrivateFile : kSharedFile;
  Remove(draft);
  int file = open((ParentOf(path) + '.').c_str(), O_RDWR | O_TMPFILE | O_CLOEXEC, mode);
  // Network file systems have no nameless files.
  const bool is_nameless = file >= 0 || (errno != EOPNOTSUPP && errno != EISDIR);
  if (!is_nameless) file = open(draft.c_str(), O_RDWR | O_CREAT | O_EXCL | kOpenFlags, mode);
  if (file < 0) return false;
  bool is_written = fill(file);
  if (is_written && IsClaimWithdrawn()) {
    is_written = false;
    errno = ENOENT;
  }
  is_written = is_written && (is_nameless ? Publish(file, path, draft)
                                          : rename(draft.c_str(), path.c_str()) == 0);
  const int error = errno;
  if (!is_written) Remove(draft);
  close(file);
  errno = error;
  return is_written;
}

bool IsChecked(const std::string& stem, int file) {
  const int stamp = open((stem + ".checked").c_str(), O_RDONLY | kOpenFlags);
  if (stamp < 0) return false;
  FileIdentity noted{};
  const bool matches =
      read(stamp, &noted, sizeof noted) == sizeof noted && noted == IdentityOf(file);
  if (futimens(stamp, nullptr) != 0) LOG(kCache, kDebug, "Cannot note the use of {}", stem);
  close(stamp);
  return matches;
}

void MarkChecked(const std::string& stem, int file) {
  if (IsClaimWithdrawn()) return;
  const int stamp =
      open((stem + ".checked").c_str(), O_WRONLY | O_CREAT | kOpenFlags, kPrivateFile);
  if (stamp < 0) return;
  const auto identity = IdentityOf(file);
  if (write(stamp, &identity, sizeof identity) < 0) LOG(kCache, kDebug, "Cannot mark {}", stem);
  close(stamp);
}

int ClaimWriting(const std::string& tally, Urgency urgency) {
  const bool insist = urgency == Urgency::kInsistent;
  const int file = open(tally.c_str(), O_RDWR | O_CREAT | kOpenFlags, kPrivateFile);
  if (file < 0) return -1;
  struct stat status {};
  if (flock(file, LOCK_EX | (insist ? 0 : LOCK_NB)) == 0 && fstat(file, &status) == 0) {
    // The file's length is the count of builds, and the pause before the next grows with it.
    const time_t age = time(nullptr) - status.st_mtime;
    const int64_t builds = age > kSecondsPerDay ? 0 : status.st_size;
    const bool is_due = builds < kPromptBuilds || age > time_t{1}
                                                            << std::min<int64_t>(2 * builds, 16);
    if (urgency == Urgency::kFollowUp) return file;
    if ((insist || is_due) && ftruncate(file, builds + 1) == 0) return file;
  }
  close(file);
  return -1;
}

void WriteUnderClaim(int claim, const std::string& folder) {
  own_claim = claim;
  folder_watch = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
  if (folder_watch < 0 || inotify_add_watch(folder_watch, folder.c_str(), IN_ACCESS) < 0)
    LOG(kCache, kDebug, "Cannot watch {}: {}", folder, std::strerror(errno));
}

void TrimCache(const std::string& folder, uint64_t limit) {
  struct Entry {
    time_t last_use = 0;
    uint64_t bytes = 0;
    std::vector<std::string> paths;
  };
  std::map<std::string, Entry> by_stem;
  ForEachCacheFile(folder, [&](std::string_view name) {
    const std::string path = fmt::format("{}/{}", folder, name);
    struct stat status {};
    if (lstat(path.c_str(), &status) != 0) return;
    Entry& entry = by_stem[path.substr(0, path.rfind('.'))];
    entry.last_use = std::max(entry.last_use, status.st_mtime);
    entry.bytes += std::max<uint64_t>(status.st_size, status.st_blksize);
    entry.paths.push_back(path);
  });
  std::multimap<time_t, const Entry*, std::greater<>> newest_first;
  for (const auto& [stem, entry] : by_stem) newest_first.emplace(entry.last_use, &entry);
  uint64_t total = 0;
  for (const auto& [last_use, entry] : newest_first) {
    total += entry->bytes;
    if (total <= limit) continue;
    for (const std::string& path : entry->paths) Remove(path);
  }
}

}  // namespace siphon
