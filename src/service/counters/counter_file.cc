#include "service/counters/counter_file.h"

#include <dirent.h>
#include <fcntl.h>
#include <pwd.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "base/flags.h"
#include "base/virtual_memory.h"
#include "service/counters/vm_counters.h"
#include "service/process.h"

namespace siphon {
namespace {

constexpr int kOpenFlags = O_NOFOLLOW | O_CLOEXEC;

constinit Mutex<LockRank::kCounterPass> pass_lock;
constinit char* memory GUARDED_BY(pass_lock) = nullptr;

constinit Mutex<LockRank::kCounterFile> file_lock;
constinit bool is_exiting GUARDED_BY(file_lock) = false;
constinit char file_path[kKiB] GUARDED_BY(file_lock) = "";

// Empty if the user has no name.
std::string OwnUserName() {
  passwd entry;
  passwd* found = nullptr;
  char buffer[4 * kKiB];
  getpwuid_r(geteuid(), &entry, buffer, sizeof buffer, &found);
  return found != nullptr ? found->pw_name : "";
}

std::string DirectoryOf(const std::string& user) {
  return fmt::format("{}/hsperfdata_{}", kToolDirectory, user);
}

// Anyone can make a directory of that name, so we use it only if no one else can write there.
DIR* OpenOwnDirectory(const std::string& path) {
  constexpr mode_t kMode = S_IRWXU | S_IRGRP | S_IXGRP | S_IROTH | S_IXOTH;
  if (mkdir(path.c_str(), kMode) != 0 && errno != EEXIST) return nullptr;
  const int directory = open(path.c_str(), O_RDONLY | O_DIRECTORY | kOpenFlags);
  if (directory < 0) return nullptr;
  struct stat status;
  if (fstat(directory, &status) == 0 && status.st_uid == geteuid() &&
      (status.st_mode & (S_IWGRP | S_IWOTH)) == 0) {
    if (DIR* listing = fdopendir(directory)) return listing;
  }
  close(directory);
  return nullptr;
}

// Those of killed VMs. The lock tells of a VM that lives in another namespace of process ids.
void RemoveStaleFiles(DIR* directory) {
  while (const dirent* entry = readdir(directory)) {
    char* end;
    const long pid = strtol(entry->d_name, &end, 10);
    if (*end != '\0' || pid <= 0 || pid > INT32_MAX) continue;
    if (pid != getpid() && (kill(pid, 0) == 0 || errno != ESRCH)) continue;
    const int file = openat(dirfd(directory), entry->d_name, O_RDONLY | O_NONBLOCK | kOpenFlags);
    if (file < 0) continue;
    if (flock(file, LOCK_EX | LOCK_NB) == 0) unlinkat(dirfd(directory), entry->d_name, 0);
    close(file);
  }
}

// Null if there can be no file.
char* MapNewFile() {
  const std::string user = OwnUserName();
  const MutexLock lock(file_lock);
  DIR* directory = is_exiting || user.empty() ? nullptr : OpenOwnDirectory(DirectoryOf(user));
  if (directory == nullptr) return nullptr;
  RemoveStaleFiles(directory);
  const std::string name = fmt::format("{}", getpid());
  const int file = openat(dirfd(directory), name.c_str(), O_RDWR | O_CREAT | O_EXCL | kOpenFlags,
                          S_IRUSR | S_IWUSR);
  void* address = MAP_FAILED;
  if (file >= 0) {
    // The mapping holds the lock. Without its blocks, a full disk would make a store fault.
    // Whoever else has the lock is removing the file. Some file systems have no locks.
    const bool is_taken = flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (!is_taken && posix_fallocate(file, 0, kCounterFileSize) == 0) {
      address = mmap(nullptr, kCounterFileSize, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    }
    if (address == MAP_FAILED) unlinkat(dirfd(directory), name.c_str(), 0);
    close(file);
  }
  closedir(directory);
  if (address == MAP_FAILED) return nullptr;
  (DirectoryOf(user) + '/' + name).copy(file_path, sizeof file_path - 1);
  return static_cast<char*>(address);
}

void WritePass() REQUIRES(pass_lock) {
  CounterPass pass({memory, kCounterFileSize}, UptimeNanos());
  WriteCounters(pass);
}

}  // namespace

std::span<const char> PublishCounters() {
  if (!flags.use_perf_data) return {};
  const MutexLock lock(pass_lock);
  if (memory == nullptr) {
    if (!flags.perf_disable_shared_mem) memory = MapNewFile();
    if (memory == nullptr) memory = static_cast<char*>(AllocatePages(kCounterFileSize));
    if (memory == nullptr) return {};
  }
  WritePass();
  return {memory, kCounterFileSize};
}

void RefreshCounters() {
  const MutexLock lock(pass_lock);
  if (memory != nullptr) WritePass();
}

void RemoveCounterFile() {
  const MutexLock lock(file_lock);
  is_exiting = true;
  if (file_path[0] != '\0') unlink(file_path);
}

int OpenCounterFileOf(int pid, const std::string& user) {
  const auto open_in = [&](const std::string& directory) {
    return open(fmt::format("{}/{}", directory, pid).c_str(), O_RDONLY | O_NONBLOCK | kOpenFlags);
  };
  if (pid <= 0 || (kill(pid, 0) != 0 && errno == ESRCH)) return -1;
  if (!user.empty()) return user.find('/') == std::string::npos ? open_in(DirectoryOf(user)) : -1;
  DIR* directory = opendir(kToolDirectory);
  if (directory == nullptr) return -1;
  int file = -1;
  for (const dirent* entry; file < 0 && (entry = readdir(directory)) != nullptr;) {
    if (!std::string_view(entry->d_name).starts_with("hsperfdata_")) continue;
    file = open_in(fmt::format("{}/{}", kToolDirectory, entry->d_name));
  }
  closedir(directory);
  return file;
}

}  // namespace siphon
