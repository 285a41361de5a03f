// Lets the VM that builds an image see what the library calls. No other VM has an observer.
#pragma once

#include "thread/thread.h"

namespace siphon {

// Its methods are called on any thread, and must not collect.
class CallObserver {
 public:
  // Before the call has a frame. Threads that race may each report it.
  virtual void OnFirstCall(Method& method) = 0;
  // The method's interpreter countdown ran out, at its entry or at a loop. If this gives true, the
  // method stays in the interpreter and is reported again at the next such place.
  virtual bool OnCountdown(Thread& self, Method& method, int bci) = 0;

 protected:
  ~CallObserver() = default;
};

inline constinit CallObserver* call_observer = nullptr;

}  // namespace siphon
