// How the threads of this layer sleep and are woken.
#pragma once

#include "thread/thread.h"

namespace siphon {

// Shows a status in the java.lang.Thread while it lasts, and counts the wait for ThreadMXBean.
class StatusScope {
 public:
  StatusScope(Thread& self, ThreadStatus status);
  ~StatusScope();
  StatusScope(const StatusScope&) = delete;

  int64_t start_nanos() const { return start_nanos_; }

 private:
  Thread& self_;
  ThreadStatus status_;
  int64_t start_nanos_;
};
void SetStatus(Thread& thread, ThreadStatus status);

// Until `is_done`, which is asked in running mode, or for at most `nanos`. Objects may move.
void SleepUntil(Thread& self, int64_t nanos, FunctionRef<bool()> is_done);
void Wake(Thread& thread);

bool IsInterrupted(const Thread& thread);
// Clears the interrupt status, and tells whether it was set.
bool TakeInterrupt(Thread& self);

}  // namespace siphon
