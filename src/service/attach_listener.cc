#include "service/attach_listener.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include "base/text.h"
#include "jdk/threads.h"
#include "service/attach_operations.h"
#include "service/counters/counter_file.h"
#include "service/probe/probe.h"
#include "service/process.h"

namespace siphon {
namespace {

constexpr int kBacklog = 8;
constexpr timeval kPeerTimeout = {.tv_sec = 10, .tv_usec = 0};
constexpr size_t kMaxRequestSize = 16 * kKiB;
constexpr int kRequestParts = 5;  // The version, the operation and three arguments.
constexpr int kFailed = -1, kBadVersion = 101;

constinit Mutex<LockRank::kAttachListener> lock;
constinit bool is_started GUARDED_BY(lock) = false;
constinit int listening GUARDED_BY(lock) = -1;
constinit char socket_path[sizeof(sockaddr_un::sun_path)] = "";

std::string SocketPath() { return fmt::format("{}/.java_pid{}", kToolDirectory, getpid()); }

// The socket gets its name only when it is ready and private. Returns -1 if it cannot be made.
int Listen() REQUIRES(lock) {
  const std::string path = SocketPath();
  sockaddr_un address = {.sun_family = AF_UNIX, .sun_path = ""};
  (path + ".tmp").copy(address.sun_path, sizeof address.sun_path - 1);
  unlink(address.sun_path);
  const int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (descriptor < 0) return -1;
  // The tools also insist on our group, which a set-group-id directory would not give it.
  if (bind(descriptor, reinterpret_cast<sockaddr*>(&address), sizeof address) != 0 ||
      chmod(address.sun_path, S_IRUSR | S_IWUSR) != 0 ||
      chown(address.sun_path, geteuid(), getegid()) != 0 || listen(descriptor, kBacklog) != 0 ||
      rename(address.sun_path, path.c_str()) != 0) {
    unlink(address.sun_path);
    close(descriptor);
    return -1;
  }
  path.copy(socket_path, sizeof socket_path - 1);
  return descriptor;
}

bool IsTrusted(uid_t user) { return user == geteuid() || user == 0; }

bool HasTrustedPeer(int connection) {
  ucred peer;
  socklen_t size = sizeof peer;
  return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && IsTrusted(peer.uid);
}

// Each part ends with a zero byte. Empty if the request is cut short or too long.
std::string ReadRequest(int connection) {
  if (setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &kPeerTimeout, sizeof kPeerTimeout) != 0) {
    return "";
  }
  std::string request;
  while (std::count(request.begin(), request.end(), '\0') < kRequestParts) {
    char buffer[kKiB];
    const ssize_t count = read(connection, buffer, sizeof buffer);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0 || request.size() > kMaxRequestSize) return "";
    request.append(buffer, count);
  }
  return request;
}

void SendReply(int connection, std::string_view reply) {
  while (!reply.empty()) {
    const ssize_t sent = send(connection, reply.data(), reply.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;
    if (sent > 0) reply.remove_prefix(sent);
  }
}

std::string Answer(Thread& self, std::string_view request) {
  if (TakeUntil(request, '\0') != "1") return fmt::format("{}\n", kBadVersion);
  AttachRequest parts{.operation = std::string(TakeUntil(request, '\0')), .arguments = {}};
  for (std::string& argument : parts.arguments) argument = TakeUntil(request, '\0');
  const RunningScope running(self);
  const HandleScope scope(self);
  Report report;
  const bool succeeded = RunAttachOperation(self, parts, report);
  RefreshCounters();  // A script may run jstat next, and expects to see the effect.
  return fmt::format("{}\n{}", succeeded ? 0 : kFailed, report.text());
}

// Until the socket is shut down.
void Serve(Thread& self, int descriptor) {
  while (true) {
    const int connection = accept4(descriptor, nullptr, nullptr, SOCK_CLOEXEC);
    if (connection < 0 && (errno == EINTR || errno == ECONNABORTED)) continue;
    if (connection < 0) return;
    const std::string request = HasTrustedPeer(connection) ? ReadRequest(connection) : "";
    if (probe::IsAskedFor(request)) {
      probe::Open(connection);
      continue;
    }
    if (!request.empty()) SendReply(connection, Answer(self, request));
    close(connection);
  }
}

void RunListener(Thread& self) {
  const NativeScope native(self);
  const MutexLock hold(lock);
  for (; listening >= 0; listening = Listen()) {
    const int descriptor = listening;
    lock.Unlock();
    Serve(self, descriptor);
    lock.Lock();
    close(listening);
  }
  is_started = false;
}

}  // namespace

bool IsAttachRequested() {
  for (const char* directory : {".", kToolDirectory}) {
    struct stat status;
    const std::string path = fmt::format("{}/.attach_pid{}", directory, getpid());
    if (lstat(path.c_str(), &status) == 0 && IsTrusted(status.st_uid)) return true;
  }
  return false;
}

ThrowOr<void> StartAttachListener(Thread& self) {
  {
    const MutexLock hold(lock);
    if (is_started) {
      if (listening >= 0 && access(socket_path, F_OK) != 0) shutdown(listening, SHUT_RDWR);
      return {};
    }
    // Here, so that the socket exists once this returns.
    listening = Listen();
    if (listening < 0) return {};
    is_started = true;
  }
  const ThrowOr<void> result = StartDaemonThread(self, "Attach Listener", RunListener);
  if (result.threw()) {
    const MutexLock hold(lock);
    RemoveAttachSocket();
    close(std::exchange(listening, -1));
    is_started = false;
  }
  return result;
}

void RemoveAttachSocket() {
  if (socket_path[0] != '\0') unlink(socket_path);
}

void RemoveStaleAttachSocket() {
  const MutexLock hold(lock);
  if (!is_started) unlink(SocketPath().c_str());
}

}  // namespace siphon
