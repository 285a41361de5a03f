#include "inspector/connection.h"

#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <string_view>
#include <utility>

namespace siphon::inspector {
namespace {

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

std::optional<std::string> Connection::Ask(const std::string& name, const Arguments& arguments) {
  std::string line = name;
  for (const auto& [key, value] : arguments) line += '\t' + WithoutSeparators(key + '=' + value);
  line += '\n';
  const std::lock_guard turn(turn_);
  for (std::string_view rest = line; !rest.empty();) {
    const ssize_t sent = send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return std::nullopt;
    if (sent > 0) rest.remove_prefix(sent);
  }
  std::unique_lock lock(lock_);
  changed_.wait(lock, [&] { return answer_ || has_ended_; });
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
    for (const char next : std::string_view(buffer, count)) {
      if (next != '\n') {
        line += next;
      } else if (line.starts_with("{\"event\"")) {
        on_event_(std::exchange(line, ""));
      } else {
        const std::lock_guard lock(lock_);
        answer_ = std::exchange(line, "");
        changed_.notify_all();
      }
    }
  }
  on_event_("");
  const std::lock_guard lock(lock_);
  has_ended_ = true;
  changed_.notify_all();
}

}  // namespace siphon::inspector
