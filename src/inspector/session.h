// One VM under inspection, and what is remembered of it for when it has gone or is saved.
#pragma once

#include <atomic>
#include <deque>
#include <list>

#include "inspector/connection.h"
#include "inspector/processes.h"

namespace siphon::inspector {

// {"error": message}
std::string ErrorJson(const std::string& message);
bool IsError(const std::string& answer);
std::string QuoteJson(const std::string& text);

struct SessionOptions {
  std::vector<std::string> stops;
  std::vector<std::string> source_folders;
  std::string example;
  // Our ends of an example's standard streams. It ends when its input does.
  int input = -1, output = -1;
};

class Session {
 public:
  Session(Link link, SessionOptions options);
  ~Session();

  // Sets the breakpoints and lets the program run. Gives what went wrong, if so.
  std::string Start();

  // These give JSON, and any thread may call them.
  std::string Status();
  std::string Query(const std::string& name, const Arguments& arguments);
  std::string Act(const std::string& name, const Arguments& arguments);
  std::string Recording(bool with_heap_values);

  // Lets go of the VM, and ends it if it is an example.
  void Close();

 private:
  // Texts of which the oldest are dropped.
  struct Log {
    std::deque<std::string> entries;
    size_t dropped = 0, bytes = 0;
    void Add(const std::string& entry, size_t most);
    std::string ToJson(const char* key, size_t from) const;
  };

  void OnEvent(const std::string& event);
  void WatchEnd();
  void CollectOutput();
  void RefreshViews();
  std::string AddResident(const std::string& areas);
  std::string Source(const std::string& path);
  void Remember(const std::string& key, const std::string& answer);

  const Link link_;
  SessionOptions options_;
  std::string vm_ = "{}";
  std::atomic<int> progress_ = -1;

  std::mutex lock_;
  std::condition_variable changed_;
  bool is_ending_ = false, has_ended_ = false;
  std::optional<int> exit_code_;
  std::string output_;
  Log steps_, history_;
  std::list<std::pair<std::string, std::string>> answers_;  // By request, the newest last.
  size_t answer_bytes_ = 0;

  Connection connection_;
  std::thread end_watcher_, output_reader_;
};

}  // namespace siphon::inspector
