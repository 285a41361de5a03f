// Something that happens, and those who want to be told. With no listener, a post is one test.
#pragma once

#include <cstdint>

#include "base/check.h"
#include "base/sync.h"

namespace siphon {

// Any thread may call any method at any time. None takes a lock or allocates.
template <typename... Arguments>
class EventSource {
 public:
  using Listener = void (*)(Arguments...);
  static constexpr int kMostListeners = 8;

  // For a poster that has work to do before it can post.
  bool has_listeners() const { return LoadAcquire(count_) != 0; }

  // Calls each listener, on this thread, in no promised order.
  void Post(Arguments... arguments) const {
    if (has_listeners()) [[unlikely]] {
      Deliver(arguments...);
    }
  }

  // Does nothing if it listens already. Calls about one listener must not race with each other.
  void Subscribe(Listener listener) {
    if (Replace(listener, listener)) return;
    CHECK(Replace(nullptr, listener));
    FetchAdd(count_, 1);
  }

  // A post that has begun on another thread may still reach the listener afterwards.
  void Unsubscribe(Listener listener) {
    if (Replace(listener, nullptr)) FetchAdd(count_, -1);
  }

 private:
  [[gnu::noinline]] void Deliver(Arguments... arguments) const {
    for (const Listener& slot : listeners_) {
      if (const Listener listener = LoadAcquire(slot)) listener(arguments...);
    }
  }

  bool Replace(Listener from, Listener to) {
    for (Listener& slot : listeners_) {
      if (Listener expected = from; CompareAndSwap(slot, expected, to)) return true;
    }
    return false;
  }

  int32_t count_ = 0;
  Listener listeners_[kMostListeners] = {};
};

}  // namespace siphon
