#include "snapshot/files/writer.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "base/address_map.h"
#include "base/log.h"
#include "jdk/boot.h"
#include "snapshot/files/cache_folder.h"

namespace siphon {
namespace {

constexpr size_t kLongText = 256 * kKiB;

// The locale says how the names of files are encoded.
std::vector<char*> EnvironmentOfWriter() {
  std::vector<char*> environment;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (text.starts_with("LANG=") || text.starts_with("LC_")) environment.push_back(*entry);
  }
  environment.push_back(nullptr);
  return environment;
}

// Each call gives 0 or an error number.
int ArrangeDescriptors(posix_spawn_file_actions_t* actions, const WriterJob& job, int recipe) {
  // The two may have any numbers, even those of standard streams, so one waits out of the way.
  const int aside = std::max({recipe, job.claim, kClaimDescriptor}) + 1;
  const auto silence = [&](int file) {
    return posix_spawn_file_actions_addopen(actions, file, "/dev/null", O_WRONLY, 0);
  };
  int error = posix_spawn_file_actions_adddup2(actions, recipe, aside);
  if (error == 0) {
    error = job.claim >= 0 ? posix_spawn_file_actions_adddup2(actions, job.claim, kClaimDescriptor)
                           : silence(kClaimDescriptor);
  }
  if (error == 0) error = posix_spawn_file_actions_adddup2(actions, aside, STDIN_FILENO);
  if (error == 0) error = silence(STDOUT_FILENO);
  if (error == 0 && !job.is_awaited) error = silence(STDERR_FILENO);
  if (error == 0) error = posix_spawn_file_actions_addclosefrom_np(actions, kClaimDescriptor + 1);
  return error == 0 ? posix_spawn_file_actions_addchdir_np(actions, "/") : error;
}

int Spawn(const WriterJob& job, int recipe, pid_t& writer) {
  // An application's run-time image may have no `java`.
  const std::string java = GetLibraryOptions().java_home + "/bin/siphon";
  const std::string image = "-XX:BuildImage=" + job.file;
  const char* log =
      IsLogged(LogTags::kCache, LogLevel::kDebug) ? "-Xlog:cache=debug:stderr" : "-Xlog:cache=off";
  const char* arguments[] = {java.c_str(), "-Xmx512m", log, image.c_str(), "-version", nullptr};
  sigset_t no_signals;
  sigemptyset(&no_signals);
  posix_spawnattr_t attributes;
  posix_spawn_file_actions_t actions;
  int error = posix_spawnattr_init(&attributes);
  if (error == 0) error = posix_spawn_file_actions_init(&actions);
  if (error != 0) return error;
  error = ArrangeDescriptors(&actions, job, recipe);
  if (error == 0) error = posix_spawnattr_setsigmask(&attributes, &no_signals);
  if (error == 0) {
    error = posix_spawnattr_setflags(
        &attributes, POSIX_SPAWN_SETSIGMASK | (job.is_awaited ? 0 : POSIX_SPAWN_SETSID));
  }
  if (error == 0) {
    error = posix_spawn(&writer, java.c_str(), &actions, &attributes, const_cast<char**>(arguments),
                        EnvironmentOfWriter().data());
  }
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  return error;
}

}  // namespace

RecipeFile::RecipeFile() : file_(memfd_create("siphon-recipe", MFD_CLOEXEC)) {
  text.reserve(2 * kLongText);  // Growing would touch each page twice.
}

RecipeFile::~RecipeFile() {
  if (file_ >= 0) close(file_);
}

void RecipeFile::Flush() {
  is_whole_ = is_whole_ && WriteAt(file_, text, size_);
  size_ += text.size();
  text.clear();
}

bool RecipeFile::FlushIfLong() {
  if (text.size() < kLongText) return false;
  Flush();
  return true;
}

int RecipeFile::Finish() {
  Flush();
  return is_whole_ ? file_ : -1;
}

pid_t StartWriter(const WriterJob& job, RecipeFile& recipe) {
  const int file = recipe.Finish();
  pid_t writer = -1;
  const int error = file >= 0 ? Spawn(job, file, writer) : errno;
  if (error == 0) return writer;
  LOG(kCache, kInfo, "Cannot start the writer of {}: {}", job.file, std::strerror(error));
  return -1;
}

bool AwaitWriter(pid_t writer) {
  int status = 0;
  // If that fails, the program has reaped it.
  return writer > 0 && TEMP_FAILURE_RETRY(waitpid(writer, &status, 0)) == writer && status == 0;
}

}  // namespace siphon
