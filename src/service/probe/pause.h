// Stopping the program for a request.
//
// What the page asks by itself is `brief`: none of its pauses may exceed the pause goal. Such work
// is either cut into several pauses, or given up in time.
#pragma once

#include "service/probe/request.h"
#include "thread/threads.h"

namespace siphon::probe {

class Pause {
 public:
  // Brief work is given up after that share of the goal. The rest is for what follows its checks.
  explicit Pause(const Request& request, int percent_of_goal = 60);
  ~Pause();
  Pause(const Pause&) = delete;

  // If one of these two gives false, the request has failed. Each costs a look at the clock.
  bool IsInTime();
  // Tells the inspector how far long work is, and learns whether it is still wanted.
  bool ReportProgress(size_t done, size_t total);

  // For work that can go on in another pause.
  bool IsTimeToRest() const;

 private:
  const Request& request_;
  SafepointScope safepoint_;
  const int64_t allowed_nanos_;
  const int64_t start_nanos_;
  const int64_t start_cpu_nanos_;
  int64_t next_check_nanos_;
};

// Stops the program again and again, with a rest for it in between, until `work` gives true.
void InPauses(const Request& request, FunctionRef<bool(Pause&)> work);

}  // namespace siphon::probe
