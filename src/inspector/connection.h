// The conversation with the probe, whose protocol service/probe/probe.h describes.
#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

namespace siphon::inspector {

using Arguments = std::map<std::string, std::string>;
// Asked now and then while a request waits.
using GivesUp = std::function<bool()>;

class Connection {
 public:
  // Takes over the socket. `on_event` runs on a thread of the connection's own and must not ask.
  // It gets an empty line at the end.
  Connection(int socket, std::function<void(const std::string&)> on_event);
  ~Connection();

  // Any thread. Nothing once the VM has gone, or if the caller gives up, which stops the work.
  std::optional<std::string> Ask(const std::string& name, const Arguments& arguments = {},
                                 const GivesUp& gives_up = nullptr);
  // Stops long work, whose Ask then returns an error.
  void Cancel() const;
  void Close() const;
  void AwaitEnd();

 private:
  void Read();

  const int socket_;
  const std::function<void(const std::string&)> on_event_;
  std::timed_mutex turn_;  // Held from a request to its answer.
  std::mutex lock_;
  std::condition_variable changed_;
  std::optional<std::string> answer_;
  int unwanted_answers_ = 0;
  bool has_ended_ = false;
  std::thread reader_;
};

}  // namespace siphon::inspector
