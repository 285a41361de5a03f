#include "inspector/server.h"

#include <fmt/core.h>
#include <httplib.h>
#include <poll.h>
#include <sys/random.h>

#include "inspector/recording.h"
#include "inspector/reports.h"

namespace siphon::inspector {
namespace {

using httplib::Request;
using httplib::Response;

constexpr char kLoopback[] = "127.0.0.1";
constexpr char kJson[] = "application/json";
constexpr char kHtml[] = "text/html; charset=utf-8";
constexpr int kWorkers = 24;  // An open connection takes one, and a browser keeps six.
constexpr int kBeatMicros = 300'000;
constexpr int kReloadMicros = 1'500'000;

// Empty if the system has no randomness.
std::string NewToken() {
  uint64_t random[2];
  if (getrandom(random, sizeof random, 0) != sizeof random) return "";
  return fmt::format("{:016x}{:016x}", random[0], random[1]);
}

// Takes as long wherever the first difference is.
bool StartsWithSecret(const std::string& text, const std::string& secret) {
  if (text.size() < secret.size()) return false;
  int difference = 0;
  for (size_t i = 0; i < secret.size(); ++i) difference |= text[i] ^ secret[i];
  return difference == 0;
}

// The library does not give a handler its socket, so that is found by the port of its other end.
bool HasHungUp(int client_port) {
  constexpr int kMostDescriptors = 256;
  for (int descriptor = 0; descriptor < kMostDescriptors; ++descriptor) {
    sockaddr_in peer;
    socklen_t size = sizeof peer;
    if (getpeername(descriptor, reinterpret_cast<sockaddr*>(&peer), &size) != 0 ||
        peer.sin_family != AF_INET || ntohs(peer.sin_port) != client_port) {
      continue;
    }
    pollfd state = {.fd = descriptor, .events = POLLRDHUP, .revents = 0};
    return poll(&state, 1, 0) > 0;
  }
  return true;  // The connection was reset.
}

class Site {
 public:
  Site(Api& api, std::string token) : api_(api), prefix_('/' + std::move(token) + '/') {}

  const std::string& prefix() const { return prefix_; }

  void Handle(const Request& request, Response& response) {
    response.headers = {{"Cache-Control", "no-store"},
                        {"Referrer-Policy", "no-referrer"},
                        {"X-Content-Type-Options", "nosniff"},
                        {"X-Frame-Options", "DENY"}};
    response.status = 200;
    if (!IsLocal(request)) return Refuse(response, 403, "The Host or Origin is not this server.");
    if (!StartsWithSecret(request.path, prefix_)) {
      return Refuse(response, 403, "Use the URL that siphon-inspect printed, with its token.");
    }
    const std::string path = request.path.substr(prefix_.size());
    if (path.empty()) return Send(response, std::string(LivePage()), kHtml);
    constexpr std::string_view kApi = "api/v1/";
    if (!path.starts_with(kApi)) return Refuse(response, 404, "There is no such page.");
    const std::string name = path.substr(kApi.size());
    const Arguments arguments(request.params.begin(), request.params.end());
    if (name == "presence") return KeepPresence(response);
    if (name == "recording") return Save(request.get_param_value("heapValues") == "1", response);
    if (name == "collapsed") return Export(request.get_param_value("kind"), response);
    const GivesUp gives_up = [&] { return HasHungUp(request.remote_port); };
    const std::optional<std::string> answer =
        request.method == "POST" ? api_.Post(name, arguments) : api_.Get(name, arguments, gives_up);
    if (!answer) return Refuse(response, 404, "There is no such request with this HTTP method.");
    if (IsError(*answer)) response.status = 409;
    Send(response, *answer, kJson);
  }

 private:
  // The port is not compared, so that a tunnel may have another.
  static bool IsLocal(const Request& request) {
    const std::string host = request.get_header_value("Host");
    const std::string name = host.substr(0, host.find(':'));
    return (name == kLoopback || name == "localhost") &&
           (!request.has_header("Origin") ||
            request.get_header_value("Origin") == "http://" + host);
  }

  // Through a provider, since the library would spend seconds compressing a large body.
  static void Send(Response& response, std::string body, const char* type) {
    const size_t size = body.size();
    response.set_content_provider(
        size, type,
        [text = std::move(body)](size_t offset, size_t length, httplib::DataSink& sink) {
          return offset <= text.size() &&
                 sink.write(text.data() + offset, std::min(length, text.size() - offset));
        });
  }

  static void Refuse(Response& response, int status, const std::string& message) {
    response.status = status;
    response.set_content(ErrorJson(message), kJson);
  }

  void Save(bool with_heap_values, Response& response) {
    const std::shared_ptr<Session> session = api_.session();
    if (!session) return Refuse(response, 409, "No VM is attached.");
    response.set_header("Content-Disposition", R"(attachment; filename="siphon-recording.html")");
    Send(response, RecordedPage(*session, with_heap_values), kHtml);
  }

  void Export(const std::string& kind, Response& response) {
    const std::shared_ptr<Session> session = api_.session();
    if (!session) return Refuse(response, 409, "No VM is attached.");
    const Result<std::string> stacks = CollapsedStacks(*session, kind);
    if (!stacks.error.empty()) return Refuse(response, 409, stacks.error);
    if (!stacks.value.empty()) Send(response, stacks.value, "text/plain; charset=utf-8");
  }

  // Each page holds this stream open. A browser slows the timers of a hidden page, so silence would
  // not tell that it was closed.
  void KeepPresence(Response& response) {
    if (pages_++ == 0 && has_released_.exchange(false)) api_.Post("profiling", {});
    const auto beat = [](size_t /*offset*/, httplib::DataSink& sink) {
      usleep(kBeatMicros);
      return sink.write(":\n\n", 3);
    };
    response.set_chunked_content_provider("text/event-stream", beat, [this](bool /*succeeded*/) {
      usleep(kReloadMicros);
      if (--pages_ != 0) return;
      api_.Post("cancel", {});
      api_.Post("release", {});
      has_released_ = true;
      if (pages_ != 0) api_.Post("profiling", {});
    });
  }

  Api& api_;
  const std::string prefix_;
  std::atomic<int> pages_ = 0;
  std::atomic<bool> has_released_ = false;
};

}  // namespace

std::string Serve(Api& api, int port,
                  const std::function<std::string(const std::string&)>& on_ready) {
  const std::string token = NewToken();
  if (token.empty()) return "The system gives no random numbers.";
  Site site(api, token);
  httplib::Server server;
  server.new_task_queue = [] { return new httplib::ThreadPool(kWorkers); };
  server.set_tcp_nodelay(true);
  // The library's default would let another process share the port.
  server.set_socket_options([](int socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  server.set_pre_routing_handler([&](const Request& request, Response& response) {
    site.Handle(request, response);
    return httplib::Server::HandlerResponse::Handled;
  });
  const int bound = port == 0                              ? server.bind_to_any_port(kLoopback)
                    : server.bind_to_port(kLoopback, port) ? port
                                                           : -1;
  if (bound < 0) return fmt::format("Cannot listen on port {}.", port);
  std::string error = on_ready(fmt::format("http://{}:{}{}", kLoopback, bound, site.prefix()));
  if (!error.empty()) return error;
  server.listen_after_bind();
  return "The server has stopped.";
}

}  // namespace siphon::inspector
