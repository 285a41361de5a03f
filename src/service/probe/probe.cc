#include "service/probe/probe.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <cstdlib>
#include <utility>

#include "base/text.h"
#include "runtime/objects/collection.h"
#include "service/probe/characters.h"
#include "service/probe/request.h"
#include "service/probe/values.h"
#include "service/process.h"
#include "thread/handles.h"
#include "thread/threads.h"

namespace siphon::probe {
namespace {

constexpr char kConnectionVariable[] = "SIPHON_INSPECTOR_FD";
constexpr int64_t kLingerNanos = 2 * kNanosPerSecond;
constexpr size_t kLongestRequest = 64 * kKiB;

constinit bool is_open = false;
constinit Mutex<LockRank::kProbeConnection> send_lock;
constinit int connection GUARDED_BY(send_lock) = -1;
constinit bool lingers = false;
constinit uint32_t may_run = 0;  // Futex: a VM that an inspector started waits for it.

void SendAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = send(descriptor, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;
    if (sent > 0) bytes.remove_prefix(sent);
  }
}

// A connection that has ended is ready for anything.
bool IsReady(int16_t events) {
  pollfd state = {.fd = LoadWithoutLock(&connection), .events = events, .revents = 0};
  return poll(&state, 1, 0) > 0;
}

// For a short line. False if the inspector is not reading, or another line is on its way.
bool SendWithoutWaiting(std::string_view line) {
  if (!send_lock.TryLock()) return false;
  const bool has_room = IsReady(POLLOUT);
  if (has_room) SendAll(connection, line);
  send_lock.Unlock();
  return has_room;
}

void LetProgramRun() {
  StoreRelease(may_run, 1U);
  FutexWake(may_run);
}

// Chains of comparisons, since a table of names would add relocations to the start-up.
bool AnswerAboutHeap(std::string_view name, const Request& request) {
  if (name == "collections") return DescribeCollections(request), true;
  if (name == "collect") return CollectFully(request.self, "Inspector"), true;
  if (name == "oldLayout") return DescribeOldLayout(request), true;
  if (name == "histogram") return DescribeHistogram(request), true;
  if (name == "retained") return DescribeRetained(request), true;
  if (name == "instances") return DescribeInstances(request), true;
  if (name == "object") return DescribeObject(request), true;
  if (name == "path") return DescribePath(request), true;
  if (name == "follow") return FollowObject(request), true;
  if (name == "followed") return DescribeFollowed(request), true;
  if (name == "sample") return SampleAllocations(request), true;
  if (name == "allocations") return DescribeAllocations(request), true;
  return false;
}

bool AnswerAboutTime(std::string_view name, const Request& request) {
  if (name == "profiling") return SwitchProfiling(request), true;
  if (name == "profile") return DescribeProfile(request), true;
  if (name == "timeline") return DescribeTimeline(request), true;
  if (name == "startup") return DescribeStart(request), true;
  return false;
}

void Release(Thread& self) {
  EndStepping(self);
  StopAllocationSites();
  StopProfiling(self);
}

void Answer(std::string_view name, const Request& request) {
  if (AnswerAboutHeap(name, request) || AnswerAboutTime(name, request)) return;
  if (name == "vm") return DescribeVm(request);
  if (name == "areas") return DescribeAreas(request);
  if (name == "loaders") return DescribeLoaders(request);
  if (name == "classes") return DescribeClasses(request);
  if (name == "class") return DescribeClass(request);
  if (name == "method") return DescribeMethod(request);
  if (name == "strings") return DescribeStrings(request);
  if (name == "threads") return DescribeThreads(request);
  if (name == "stack") return DescribeStack(request);
  if (name == "virtualThreads") return DescribeVirtualThreads(request);
  if (name == "arenas") return DescribeArenas(request);
  if (name == "code") return DescribeCode(request);
  if (name == "break") return SetBreakpoint(request);
  if (name == "stepping") return DescribeStepping(request);
  if (name == "step") return Step(request);
  if (name == "release") return Release(request.self);
  if (name == "run") {
    StoreRelease(lingers, request.Number("linger") != 0);
    return LetProgramRun();
  }
  request.Fail("There is no such request.");
}

Json AnswerWithMoment(Thread& self, std::string_view line) {
  const std::string_view name = TakeUntil(line, '\t');
  const HandleScope scope(self);
  Json out;
  Outcome outcome;
  out.Object(nullptr, [&] {
    Answer(name, {self, line, out, outcome});
    if (out.text() == "{") return;
    out.Number("atMillis", UptimeNanos() / kNanosPerMilli);
    out.Number("stoppedMicros", outcome.stopped_nanos / 1000);
    out.Number("longestMicros", outcome.longest_nanos / 1000);
  });
  if (outcome.failure == nullptr) return out;
  Json failure;
  failure.Object(nullptr, [&] {
    failure.Text("error", outcome.failure);
    if (outcome.failure == kTooLong) failure.Number("longestMicros", outcome.longest_nanos / 1000);
  });
  return failure;
}

// False at the end of the connection.
bool ReceiveLine(Thread& self, std::string& received) {
  const BlockedScope blocked(self);
  while (received.find('\n') == std::string::npos) {
    char buffer[kKiB];
    const ssize_t count = read(LoadWithoutLock(&connection), buffer, sizeof buffer);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0 || received.size() > kLongestRequest) return false;
    received.append(buffer, count);
  }
  return true;
}

void Serve(Thread& self) {
  StartHeapHistory();
  StartTimeline();
  for (std::string received; ReceiveLine(self, received);) {
    const std::string line = received.substr(0, received.find('\n'));
    received.erase(0, line.size() + 1);
    if (!line.empty()) SendEvent(self, AnswerWithMoment(self, line));
  }
  shutdown(LoadWithoutLock(&connection), SHUT_RDWR);  // Frees a thread that is sending.
  StoreRelease(lingers, false);
  Release(self);
  ForgetAllocationSites();
  ForgetProfiles();
  EndTimeline();
  {
    const SafepointScope safepoint(self, "Inspector");
    EndHeapHistory();
    ForgetObjects();
  }
  LetProgramRun();
  const BlockedScope blocked(self);
  const MutexLock lock(send_lock);
  close(std::exchange(connection, -1));
  StoreRelease(is_open, false);
}

}  // namespace

std::string_view Request::Text(std::string_view key) const {
  for (std::string_view rest = arguments; !rest.empty();) {
    std::string_view pair = TakeUntil(rest, '\t');
    if (TakeUntil(pair, '=') == key) return pair;
  }
  return {};
}

int64_t Request::Number(std::string_view key, int64_t otherwise) const {
  const std::string_view text = Text(key);
  std::from_chars(text.begin(), text.end(), otherwise);
  return otherwise;
}

size_t Request::Limit(size_t usual) const {
  const int64_t limit = Number("limit");
  return limit > 0 ? static_cast<size_t>(limit) : usual;
}

bool Request::Matches(std::string_view name) const {
  return ContainsInAnyCase(name, Text("filter"));
}

bool SendProgress(size_t percent) {
  SendWithoutWaiting(fmt::format("{{\"event\":\"progress\",\"percent\":{}}}\n", percent));
  return !IsReady(POLLIN);
}

void SendEvent(Thread& self, const Json& event) {
  const BlockedScope blocked(self);
  const MutexLock lock(send_lock);
  if (connection >= 0) SendAll(connection, event.text() + '\n');
}

bool IsAskedFor(std::string_view attach_request) {
  return TakeUntil(attach_request, '\0') == "1" && TakeUntil(attach_request, '\0') == "inspect";
}

void Open(int descriptor) {
  if (bool expected = false; !CompareAndSwap(is_open, expected, true)) {
    SendAll(descriptor, "{\"error\":\"Another inspector is attached to this VM.\"}\n");
    close(descriptor);
    return;
  }
  {
    const MutexLock lock(send_lock);
    StoreRelease(connection, descriptor);
  }
  const timeval no_timeout = {};
  if (setsockopt(descriptor, SOL_SOCKET, SO_RCVTIMEO, &no_timeout, sizeof no_timeout) == 0) {
    SendAll(descriptor, "{}\n");
    if (StartInternalThread("Inspector", Serve)) return;
  }
  {
    const MutexLock lock(send_lock);
    close(std::exchange(connection, -1));
  }
  StoreRelease(is_open, false);
  LetProgramRun();
}

void LingerAtExit(Thread& self) {
  if (!LoadAcquire(lingers)) return;
  StoreRelease(may_run, 0U);
  const BlockedScope blocked(self);
  if (!SendWithoutWaiting("{\"event\":\"exit\"}\n")) return;
  FutexWait(may_run, 0, kLingerNanos);
}

void AwaitLaunchingInspector(Thread& self) {
  const char* text = secure_getenv(kConnectionVariable);
  if (text == nullptr) return;
  const int descriptor = atoi(text);
  unsetenv(kConnectionVariable);
  // A process that this VM starts early on may inherit the variable.
  ucred peer;
  socklen_t size = sizeof peer;
  if (getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || peer.pid != getppid()) {
    return;
  }
  if (fcntl(descriptor, F_SETFD, FD_CLOEXEC) != 0) return;
  Open(descriptor);
  const BlockedScope blocked(self);
  while (LoadAcquire(may_run) == 0) FutexWait(may_run, 0);
}

}  // namespace siphon::probe
