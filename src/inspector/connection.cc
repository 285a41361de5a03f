#include "inspector/connection.h"

#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <string_view>
#include <utility>

namespace siphon::inspector {
namespace {

constexpr std::chrono::milliseconds kPatience{50};

std::string WithoutSeparators(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](char c) { return c == '\t' || c == '\n'; }, ' ');
  return text;
}

}  // namespace

Connection::Connection(int socket, std::function<void(const std::string&)> on_event)
    : socket_(socket), on_event_(std::move(on_event)), reader_([this] { Read(); }) {}

Connection::~Connection() {
  Close();
  reader_.join();
  close(socket_);
}

std::optional<std::string> Connection::Ask(const std::string& name, const Arguments& arguments,
                                           const GivesUp& gives_up) {
  std::string line = name;
  for (const auto& [key, value] : arguments) line += '\t' + WithoutSeparators(key + '=' + value);
  line += '\n';
  std::unique_lock turn(turn_, std::defer_lock);
  while (!turn.try_lock_for(kPatience)) {
    if (gives_up && gives_up()) return std::nullopt;
  }
  for (std::string_view rest = line; !rest.empty();) {
    const ssize_t sent = send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return std::nullopt;
    if (sent > 0) rest.remove_prefix(sent);
  }
  std::unique_lock lock(lock_);
  while (!changed_.wait_for(lock, kPatience, [&] { return answer_ || has_ended_; })) {
    if (!gives_up || !gives_up()) continue;
    ++unwanted_answers_;
    Cancel();
    break;
  }
  return std::exchange(answer_, std::nullopt);
}

void Connection::Cancel() const { send(socket_, "\n", 1, MSG_NOSIGNAL | MSG_DONTWAIT); }

void Connection::Close() const { shutdown(socket_, SHUT_RDWR); }

void Connection::AwaitEnd() {
  std::unique_lock lock(lock_);
  changed_.wait(lock, [&] { return has_ended_; });
}

void Connection::Read() {
  std::string line;
  char buffer[1 << 16];
  for (ssize_t count; (count = read(socket_, buffer, sizeof buffer)) > 0;) {
    std::string_view rest(buffer, count);
    for (size_t end; (end = rest.find('\n')) != std::string::npos; rest.remove_prefix(end + 1)) {
      line += rest.substr(0, end);
      if (line.starts_with("{\"event\"")) {
        on_event_(std::exchange(line, ""));
        continue;
      }
      const std::lock_guard lock(lock_);
      std::string answer = std::exchange(line, "");
      if (unwanted_answers_ == 0) answer_ = std::move(answer);
      unwanted_answers_ = std::max(unwanted_answers_ - 1, 0);
      changed_.notify_all();
    }
    line += rest;
  }
  on_event_("");
  const std::lock_guard lock(lock_);
  has_ended_ = true;
  changed_.notify_all();
}

}  // namespace siphon::inspector
