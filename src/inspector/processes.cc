#include "inspector/processes.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <cstring>

namespace siphon::inspector {
namespace {

constexpr int kAttachTries = 1000;
constexpr int kAttachPauseMicros = 10'000;

std::string ReadProcessFile(int pid, const char* name) {
  return ReadFile(fmt::format("/proc/{}/{}", pid, name));
}

// A line of /proc/PID/status, after its key.
std::string Status(int pid, const std::string& key) {
  const std::string text = ReadProcessFile(pid, "status");
  const size_t at = text.find('\n' + key + ':');
  return at != std::string::npos ? text.substr(at + key.size() + 2) : "";
}

bool IsOwn(int pid) {
  unsigned real, effective;
  return sscanf(Status(pid, "Uid").c_str(), "%u %u", &real, &effective) == 2 &&
         effective == geteuid();
}

// Its libjvm.so lies in a Java home that has Siphon's own command.
bool IsSiphon(int pid) {
  const std::string maps = ReadProcessFile(pid, "maps");
  const size_t end = maps.find("/lib/server/libjvm.so");
  if (end == std::string::npos) return false;
  const size_t start = maps.find('/', maps.rfind('\n', end) + 1);
  return access((maps.substr(start, end - start) + "/bin/siphon").c_str(), F_OK) == 0;
}

bool CatchesQuit(int pid) {
  return (strtoull(Status(pid, "SigCgt").c_str(), nullptr, 16) >> (SIGQUIT - 1) & 1) != 0;
}

// -1 unless that very process listens.
int Connect(int pid) {
  sockaddr_un address = {.sun_family = AF_UNIX, .sun_path = ""};
  fmt::format("/tmp/.java_pid{}", pid).copy(address.sun_path, sizeof address.sun_path - 1);
  const int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  ucred peer;
  socklen_t size = sizeof peer;
  if (connect(descriptor, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0 &&
      getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.pid == pid) {
    return descriptor;
  }
  close(descriptor);
  return -1;
}

// The JDK's convention: a file says that the SIGQUIT asks for the attach listener.
int StartListener(int pid) {
  const std::string request = fmt::format("/tmp/.attach_pid{}", pid);
  const int file =
      open(request.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (file < 0 && errno != EEXIST) return -1;  // The signal would only print the VM's threads.
  if (file >= 0) close(file);
  int descriptor = -1;
  bool is_signalled = false;
  for (int i = 0; i < kAttachTries && descriptor < 0 && IsOwn(pid); ++i) {
    if (!is_signalled && CatchesQuit(pid)) is_signalled = kill(pid, SIGQUIT) == 0;
    usleep(kAttachPauseMicros);
    descriptor = Connect(pid);
  }
  unlink(request.c_str());
  return descriptor;
}

// The probe's first line is {}, or an error.
Result<Link> AwaitGreeting(Link link) {
  std::string line;
  for (char next; read(link.socket, &next, 1) == 1 && next != '\n';) line += next;
  if (line == "{}") return {link, ""};
  close(link.socket);
  if (link.is_child) {
    return {{}, fmt::format("The VM did not start (exit code {}).", AwaitExitCode(link.pid))};
  }
  return {{},
          line.starts_with('{')
              ? fmt::format("Another inspector is attached to {}.", link.pid)
              : fmt::format("The VM {} has no probe for the inspector.", link.pid)};
}

std::vector<char*> Pointers(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

std::string ReadFile(const std::string& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return "";
  std::string text;
  char buffer[1 << 16];
  for (ssize_t count; (count = read(file, buffer, sizeof buffer)) > 0;) text.append(buffer, count);
  close(file);
  return text;
}

std::string JavaHome() {
  char buffer[PATH_MAX] = "";
  const std::string path(buffer,
                         std::max<ssize_t>(readlink("/proc/self/exe", buffer, PATH_MAX), 0));
  return path.substr(0, path.rfind("/bin/"));
}

std::vector<RunningVm> FindVms() {
  std::vector<RunningVm> vms;
  DIR* directory = opendir("/proc");
  if (directory == nullptr) return vms;
  while (const dirent* entry = readdir(directory)) {
    const int pid = atoi(entry->d_name);
    if (pid <= 0 || !IsOwn(pid) || !IsSiphon(pid)) continue;
    std::string command = ReadProcessFile(pid, "cmdline");
    std::replace_if(
        command.begin(), command.end(), [](unsigned char c) { return c < ' '; }, ' ');
    vms.push_back({pid, command});
  }
  closedir(directory);
  return vms;
}

bool IsSuspended(int pid) {
  const std::string state = Status(pid, "State");
  return state.starts_with("\tT") || state.starts_with("\tt");
}

Result<Link> Attach(int pid) {
  if (atoi(Status(pid, "Tgid").c_str()) != pid || pid <= 0) {
    return {{}, fmt::format("There is no process {}.", pid)};
  }
  if (!IsOwn(pid)) return {{}, fmt::format("Process {} belongs to another user.", pid)};
  if (!IsSiphon(pid)) return {{}, fmt::format("Process {} is not a Siphon VM.", pid)};
  if (ReadProcessFile(pid, "cmdline").find("-XX:+DisableAttachMechanism") != std::string::npos) {
    return {{}, fmt::format("The VM {} was started with -XX:+DisableAttachMechanism.", pid)};
  }
  if (IsSuspended(pid)) return {{}, fmt::format("The VM {} is suspended.", pid)};
  int descriptor = Connect(pid);
  if (descriptor < 0) descriptor = StartListener(pid);
  if (descriptor < 0) return {{}, fmt::format("The VM {} does not answer.", pid)};
  constexpr char kRequest[] = "1\0inspect\0\0\0";
  if (send(descriptor, kRequest, sizeof kRequest, MSG_NOSIGNAL) != sizeof kRequest) {
    close(descriptor);
    return {{}, fmt::format("The VM {} does not answer.", pid)};
  }
  return AwaitGreeting({pid, descriptor, false});
}

Result<Link> Launch(const std::vector<std::string>& java_arguments, Streams streams) {
  constexpr int kHandedDown = 3;
  int pair[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) != 0) return {{}, strerror(errno)};
  std::vector<std::string> arguments = {JavaHome() + "/bin/java"};
  arguments.insert(arguments.end(), java_arguments.begin(), java_arguments.end());
  std::vector<std::string> variables = {fmt::format("SIPHON_INSPECTOR_FD={}", kHandedDown)};
  for (char** variable = environ; *variable != nullptr; ++variable)
    variables.emplace_back(*variable);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int target = 0;
  for (const int source : {streams.input, streams.output, streams.errors, pair[1]}) {
    posix_spawn_file_actions_adddup2(&actions, source, target++);
  }
  posix_spawn_file_actions_addclosefrom_np(&actions, kHandedDown + 1);
  int pid;
  const int error = posix_spawn(&pid, arguments[0].c_str(), &actions, nullptr,
                                Pointers(arguments).data(), Pointers(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  close(pair[1]);
  if (error == 0) return AwaitGreeting({pid, pair[0], true});
  close(pair[0]);
  return {{}, fmt::format("Cannot start {}: {}.", arguments[0], strerror(error))};
}

int AwaitExitCode(int pid) {
  int status = 0;
  while (waitpid(pid, &status, 0) < 0) {
    if (errno != EINTR) return EXIT_FAILURE;
  }
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace siphon::inspector
