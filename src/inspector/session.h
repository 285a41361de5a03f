// One VM under inspection, and what is remembered of it for when it has gone or is saved.
#pragma once

#include <atomic>
#include <chrono>
#include <deque>
#include <list>

#include "inspector/connection.h"
#include "inspector/processes.h"

namespace siphon::inspector {

// {"error": message}
std::string ErrorJson(const std::string& message);
bool IsError(const std::string& answer);
std::string QuoteJson(const std::string& text);
// Under which an answer is remembered. The page spells the keys of a recording in the same way.
std::string KeyOf(const std::string& name, const Arguments& arguments);

struct SessionOptions {
  std::vector<std::string> stops;
  std::vector<std::string> source_folders;
  std::string example;
  // Our ends of an example's standard streams. It ends when its input does.
  int input = -1, output = -1;
  bool wants_histogram = false;  // At the exit, whatever it costs.
};

class Session {
 public:
  Session(Link link, SessionOptions options);
  ~Session();

  // Sets the breakpoints and lets the program run. Gives what went wrong, if so.
  std::string Start();

  // These give JSON, and any thread may call them.
  std::string Status();
  std::string Query(const std::string& name, const Arguments& arguments,
                    const GivesUp& gives_up = nullptr);
  std::string Act(const std::string& name, const Arguments& arguments);

  // Asks what the views that need no long work would.
  void RefreshViews();
  // Those that the last CPU profile leads to.
  void KeepHottestListings();
  // The last answer to each request, by its key.
  using Answers = std::list<std::pair<std::string, std::string>>;
  Answers Remembered();

  // Whether this is a VM's session that has not ended.
  bool IsWith(int pid);
  // False if the time ran out first.
  bool AwaitEnd(std::chrono::milliseconds time);
  // Of a program that we started, once it has ended.
  int exit_code();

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
  void TakeLastState();
  void TakeLastHistogram();
  std::optional<std::string> Ask(const std::string& name, const Arguments& arguments,
                                 const GivesUp& gives_up);
  std::optional<std::string> Recall(const std::string& key);
  int64_t UptimeMillis() const;
  std::string AddResident(const std::string& areas);
  std::string Source(const std::string& path);
  void Remember(const std::string& key, const std::string& answer);

  const Link link_;
  SessionOptions options_;
  std::string vm_ = "{}";
  std::chrono::steady_clock::time_point vm_start_;
  std::atomic<int> progress_ = -1;

  std::mutex lock_;
  std::condition_variable changed_;
  bool is_ending_ = false, has_ended_ = false, has_last_state_ = false;
  int64_t end_millis_ = 0;
  std::string stopped_in_;  // The last step, until its thread is let go.
  std::string mark_ = "{}";
  std::optional<int> exit_code_;
  std::string output_;
  Log steps_, history_;
  Answers answers_;  // The newest last.
  size_t answer_bytes_ = 0;

  Connection connection_;
  std::thread end_watcher_, output_reader_;
};

}  // namespace siphon::inspector
