// Threads for tests that have no VM around them.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <thread>

#include "thread/threads.h"

namespace siphon {

// An attached thread that runs `body` in running mode. The destructor waits for it.
class Worker {
 public:
  explicit Worker(const std::function<void(Thread&)>& body)
      : os_thread_([this, body] {
          Thread& self = *AttachCurrentThread();
          thread_ = &self;
          {
            const RunningScope running(self);
            body(self);
          }
          DetachCurrentThread(self);
        }) {}

  Thread& thread() const {
    while (thread_ == nullptr) std::this_thread::yield();
    return *thread_;
  }

 private:
  std::atomic<Thread*> thread_ = nullptr;
  std::jthread os_thread_;
};

inline void Await(Thread& self, const std::function<bool()>& holds) {
  const BlockedScope blocked(self);
  while (!holds()) std::this_thread::yield();
}

inline void Nap() { std::this_thread::sleep_for(std::chrono::milliseconds(5)); }

}  // namespace siphon
