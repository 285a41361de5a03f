#include "vm/crash_output.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdarg>
#include <cstdio>
#include <cstring>

#include "base/flags.h"
#include "base/text.h"
#include "service/process.h"

namespace siphon {
namespace {

constexpr int kWriteFlags = O_WRONLY | O_CLOEXEC | O_NOCTTY;

constinit const char* chosen_path = nullptr;
constinit int error_file = -1;

// The file is always a new one, so that it is ours alone and no link leads us elsewhere.
int CreatePrivate(const char* path) {
  if (unlink(path) != 0 && errno != ENOENT) return -1;
  return open(path, kWriteFlags | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
}

// The user may also name a device, a pipe, or a file that was made ready in a closed folder.
int OpenChosen(const char* path) {
  struct stat status;
  if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
    return open(path, kWriteFlags | O_APPEND | O_NONBLOCK);
  }
  const int file = CreatePrivate(path);
  return file >= 0 ? file : open(path, kWriteFlags | O_TRUNC | O_NOFOLLOW);
}

// A write that fails is given up: there is no one left to tell.
void Write(CrashPart part, std::string_view text) {
  if (error_file >= 0) WriteFully(error_file, text);
  if (part == CrashPart::kSummary && error_file != STDOUT_FILENO) WriteFully(STDOUT_FILENO, text);
  const bool is_on_a_stream = flags.error_file_to_stdout || flags.error_file_to_stderr;
  if (part == CrashPart::kStacks && !is_on_a_stream) WriteFully(STDERR_FILENO, text);
}

}  // namespace

void PrepareErrorFile() {
  if (flags.error_file != nullptr && *flags.error_file != '\0') {
    chosen_path = strdup(ExpandPlaceholders(flags.error_file).c_str());
  }
}

const char* OpenErrorFile() {
  if (flags.error_file_to_stdout || flags.error_file_to_stderr) {
    error_file = flags.error_file_to_stdout ? STDOUT_FILENO : STDERR_FILENO;
    return nullptr;
  }
  // The user did not start an image's builder, and would not know its file.
  if (flags.build_image != nullptr) return nullptr;
  if (chosen_path != nullptr && (error_file = OpenChosen(chosen_path)) >= 0) return chosen_path;
  static char working_folder[PATH_MAX];
  static char path[PATH_MAX + sizeof "/hs_err_pid2147483647.log"];
  const char* const folders[] = {getcwd(working_folder, sizeof working_folder), kToolDirectory};
  for (const char* folder : folders) {
    if (folder == nullptr) continue;
    std::snprintf(path, sizeof path, "%s/hs_err_pid%d.log", folder[1] != '\0' ? folder : "",
                  getpid());
    if ((error_file = CreatePrivate(path)) >= 0) return path;
  }
  return nullptr;
}

void CloseErrorFile() {
  if (error_file > STDERR_FILENO) close(error_file);
  error_file = -1;
}

void Say(CrashPart part, const char* format, ...) {
  static char line[4 * PATH_MAX];
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(line, sizeof line - 1, format, arguments);
  va_end(arguments);
  size_t length = std::strlen(line);
  line[length++] = '\n';
  Write(part, {line, length});
}

void SayContentsOf(CrashPart part, const char* path) {
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return Say(part, "(%s cannot be read: %s)", path, strerrorname_np(errno));
  char buffer[4096];
  for (ssize_t count; (count = read(file, buffer, sizeof buffer)) > 0;) {
    Write(part, {buffer, static_cast<size_t>(count)});
  }
  close(file);
}

}  // namespace siphon
